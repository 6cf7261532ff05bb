//go:build interop

package cincinnati

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"
)

const registryConfig = `version: 0.1
log: {level: info, accesslog: {disabled: true}}
storage: {filesystem: {rootdirectory: data}}
http: {addr: "127.0.0.1:0", secret: test}
`

var listening = regexp.MustCompile(`listening on (127\.0\.0\.1:\d+)`)

// startRegistry returns the address of a docker-registry that ends with the test.
func startRegistry(t *testing.T) string {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	must(t, os.WriteFile(filepath.Join(dir, "config.yml"), []byte(registryConfig), 0o600))
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "docker-registry", "serve", filepath.Join(dir, "config.yml"))
	cmd.Dir = dir
	log, err := cmd.StderrPipe()
	must(t, err)
	if err := cmd.Start(); err != nil {
		t.Fatalf("%v; run hack/install-tools.sh", err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // The end of the context kills it.
	var last string
	for lines := bufio.NewScanner(log); lines.Scan(); last = lines.Text() {
		if match := listening.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return match[1]
		}
	}
	t.Fatalf("docker-registry ended with: %s", last)
	return ""
}
