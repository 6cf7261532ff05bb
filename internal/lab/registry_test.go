package lab

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumb-net/plumb/internal/fleet/release"
)

func TestTheRegistryKeepsItsReleasesAndItsAddress(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	l := &lab{Options: Options{Dir: t.TempDir(), Notes: io.Discard}}
	var pushed []release.Pushed
	for _, version := range []string{"1.0.0", "1.1.0", "1.2.0"} {
		address, stop, err := l.startRegistry()
		must(t, err)
		for _, p := range pushed {
			content, err := release.Pull(t.Context(), p.Release, nil)
			must(t, err)
			says(t, string(content), p.Version)
		}
		p, err := release.Push(t.Context(), address+"/base", release.Metadata{Version: version}, []byte(`"`+version+`"`))
		must(t, err)
		pushed = append(pushed, p)
		stop()

		journal, err := os.OpenFile(filepath.Join(l.Dir, "registry", "manifests-v1.jsonl"), os.O_WRONLY|os.O_APPEND, 0)
		must(t, err)
		_, err = journal.WriteString("\n" + `{"method":"PUT","path":"/v2/base/manif`) // as a crash leaves it
		must(t, err)
		must(t, journal.Close())
	}
}

func TestTheRegistryReadsItsFirstJournalFormat(t *testing.T) {
	dir := t.TempDir()
	line := `{"method":"PUT","path":"/v2/base/manifests/1.0.0","contentType":"application/vnd.oci.image.manifest.v1+json","body":"e30="}`
	must(t, os.WriteFile(filepath.Join(dir, "manifests-v1.jsonl"), []byte("\n"+line), 0o600))
	r, err := openRegistry(dir)
	must(t, err)
	defer r.journal.Close()
	ask := func(method, host, body string) *httptest.ResponseRecorder {
		reply := httptest.NewRecorder()
		r.ServeHTTP(reply, httptest.NewRequest(method, "http://"+host+"/v2/base/manifests/1.0.0", strings.NewReader(body)))
		return reply
	}
	says(t, ask(http.MethodPut, "127.0.0.1:1", strings.Repeat(" ", maxRegistryRequest+1)).Code, "413")
	says(t, ask(http.MethodGet, "example.com:1", "").Code, "403")
	says(t, ask(http.MethodGet, "127.0.0.1:1", "").Body, "{}")
}
