//go:build interop

// Package promenv gives a test a real Prometheus of its own. The program comes
// from hack/install-tools.sh.
//
// It listens on loopback and ends with the test. Tests may start several in parallel.
package promenv

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"
)

const (
	startTimeout = 2 * time.Minute

	// logTail is how many bytes of the log a failed test shows.
	logTail = 2 << 10

	preamble = "global: {scrape_interval: 1s, evaluation_interval: 1s}\nrule_files: [rules.yaml]\n"
)

var listening = regexp.MustCompile(`msg="Listening on" .*address=(127\.0\.0\.1:\d+)`)

// Start starts Prometheus, and returns its URL once it answers queries. It scrapes
// and evaluates every second. config is the rest of its configuration, such as
// scrape_configs, and rules is the text of a rule file. Either may be empty.
func Start(t testing.TB, config, rules string) (url string) {
	t.Helper()
	dir := t.TempDir()
	log, err := os.Create(filepath.Join(dir, "log"))
	check(t, err)
	defer log.Close()
	check(t, os.WriteFile(filepath.Join(dir, "prometheus.yaml"), []byte(preamble+config), 0o600))
	check(t, os.WriteFile(filepath.Join(dir, "rules.yaml"), []byte(rules), 0o600))

	cmd := exec.Command("prometheus", "--config.file=prometheus.yaml", "--storage.tsdb.path=data", "--web.listen-address=127.0.0.1:0")
	cmd.Dir, cmd.Stderr = dir, log
	if err := cmd.Start(); err != nil {
		t.Fatalf("%v; run hack/install-tools.sh", err)
	}
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // It ends by being killed.
		close(ended)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-ended
		if text, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("the end of Prometheus's log:\n%s", text[max(0, len(text)-logTail):])
		}
	})

	for timeout := time.After(startTimeout); ; {
		text, _ := os.ReadFile(log.Name())
		if match := listening.FindSubmatch(text); match != nil && isReady("http://"+string(match[1])) {
			return "http://" + string(match[1])
		}
		select {
		case <-ended:
			t.Fatalf("Prometheus ended: %v", cmd.ProcessState)
		case <-timeout:
			t.Fatal("Prometheus did not start")
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func isReady(url string) bool {
	reply, err := (&http.Client{Timeout: 5 * time.Second}).Get(url + "/-/ready")
	if err != nil {
		return false
	}
	defer reply.Body.Close()
	return reply.StatusCode == http.StatusOK
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
