package release

import (
	"bytes"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"

	"github.com/plumb-net/plumb/internal/fleet/graph"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func says(t *testing.T, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("got %q, want it to say %q", fmt.Sprint(got), want)
	}
}

// A testRegistry is a real one whose replies can be edited.
type testRegistry struct {
	t          *testing.T
	host, repo string
	inner      http.Handler

	mu   sync.Mutex
	edit func(*http.Request, *httptest.ResponseRecorder)
}

func newRegistry(t *testing.T) *testRegistry {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	r := &testRegistry{t: t, inner: registry.New(registry.Logger(slog.NewLogLogger(slog.DiscardHandler, slog.LevelInfo)))}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.host = server.Listener.Addr().String()
	r.repo = r.host + "/net/base"
	return r
}

func (r *testRegistry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	reply := httptest.NewRecorder()
	if r.inner.ServeHTTP(reply, request); r.edit != nil {
		r.edit(request, reply)
	}
	if maps.Copy(w.Header(), reply.Header()); request.Method != http.MethodHead {
		w.Header().Del("Content-Length")
	}
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w)
}

func (r *testRegistry) editing(edit func(*http.Request, *httptest.ResponseRecorder)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.edit = edit
}

func (r *testRegistry) replacing(old, with string) {
	r.editing(func(_ *http.Request, reply *httptest.ResponseRecorder) {
		reply.Body = bytes.NewBufferString(strings.Replace(reply.Body.String(), old, with, 1))
	})
}

func (r *testRegistry) push(m Metadata) graph.Release {
	pushed, err := Push(r.t.Context(), r.repo, m, []byte(sampleContent))
	must(r.t, err)
	return pushed.Release
}

// put stores a manifest as it is.
func (r *testRegistry) put(version, manifest string) graph.Release {
	request := httptest.NewRequest(http.MethodPut, "/v2/net/base/manifests/"+version, strings.NewReader(manifest))
	request.Header.Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
	r.inner.ServeHTTP(httptest.NewRecorder(), request)
	return graph.Release{Version: version, Payload: r.repo + "@" + digestOf([]byte(manifest)).String()}
}

// The first format. Every later plumb must read it, and must push it for the
// same input, or a repeated push would be refused.
const (
	sampleContent  = `{"config":[{"path":"/system/hostname","value":"$(target.name)"}]}`
	sampleMetadata = `{"kind":"cincinnati-metadata-v0","version":"1.2.0","previous":["1.0.0","1.1.0"],"next":[],"metadata":{"url":"https://example.com"}}`
	sampleManifest = `{"schemaVersion":2,"mediaType":"application/vnd.oci.image.manifest.v1+json",` +
		`"config":{"mediaType":"application/vnd.plumb.release.metadata.v1+json","size":131,"digest":"sha256:af80ae9c9e53ba5101f2b7ed54ccd4e2ccf5db07e174b5d48b521d09ca804b9c"},` +
		`"layers":[{"mediaType":"application/vnd.plumb.release.content.v1+json","size":65,"digest":"sha256:28db2aefffc9358dc6c399de269398431d53c5d88a25fba5efd94ff9fce60fb9"}]}`
)

func TestTheFirstFormatIsWrittenAndRead(t *testing.T) {
	r := newRegistry(t)
	pushed := r.push(Metadata{Version: "1.2.0", Previous: []string{"1.1.0", "1.0.0", "1.1.0"}, Labels: map[string]string{"url": "https://example.com"}})
	says(t, sampleManifest, digestOf([]byte(sampleMetadata)).Hex)
	if sample := r.put("1.2.0", sampleManifest); pushed != sample {
		t.Errorf("pushed %v, want %v", pushed, sample)
	}
	content, err := Pull(t.Context(), pushed, nil)
	must(t, err)
	says(t, string(content), sampleContent)
}

func TestAReleaseNeverChanges(t *testing.T) {
	r := newRegistry(t)
	m := Metadata{Version: "1.0.0+site.1"}
	first := r.push(m)
	if again, err := Push(t.Context(), r.repo, m, []byte(sampleContent)); err != nil || !again.Existed || again.Release != first {
		t.Errorf("the second push gives %v and %v", again, err)
	}
	_, err := Push(t.Context(), r.repo, m, []byte("{}"))
	says(t, err, "exists with other content")
	_, err = Push(t.Context(), r.repo, Metadata{Version: m.Version, Previous: []string{"0.9.0"}}, []byte(sampleContent))
	says(t, err, "exists with other content or edges")

	// A registry that will not say what it has may have the version.
	r.editing(func(request *http.Request, reply *httptest.ResponseRecorder) {
		if request.Method == http.MethodGet && strings.Contains(request.URL.Path, "/manifests/") {
			reply.Code = http.StatusForbidden
		}
	})
	_, err = Push(t.Context(), r.repo, m, []byte("{}"))
	says(t, err, "403")
	if r.editing(nil); r.push(m) != first {
		t.Error("the release has changed")
	}
}

func TestABadPushIsRefused(t *testing.T) {
	r := newRegistry(t)
	for want, m := range map[string]Metadata{
		`"v1.0.0" is not`:       {Version: "v1.0.0"},
		`"1.0" is not`:          {Version: "1.1.0", Previous: []string{"1.0"}},
		"update to itself":      {Version: "1.0.0", Next: []string{"1.0.0"}},
		"both before and after": {Version: "1.1.0", Previous: []string{"1.0.0"}, Next: []string{"1.0.0"}},
	} {
		_, err := Push(t.Context(), r.repo, m, []byte("{}"))
		says(t, err, want)
	}
	for want, content := range map[string]string{"not JSON": "{", "limit of 1 MiB": "{}" + strings.Repeat(" ", MaxSize)} {
		_, err := Push(t.Context(), r.repo, Metadata{Version: "1.0.0"}, []byte(content))
		says(t, err, want)
	}
	for _, repo := range []string{"base", "net/base", "https://example.com/base", "example.com/base:1.0.0", "me:hush@example.com/base", "example.com/Base", "example.com"} {
		_, err := parseRepository(repo)
		says(t, err, "must be HOST/NAME")
	}
}

func TestPullTakesNothingOnTrust(t *testing.T) {
	r := newRegistry(t)
	good := r.push(Metadata{Version: "1.0.0"})
	refused := func(release graph.Release, want string) {
		t.Helper()
		content, err := Pull(t.Context(), release, nil)
		if says(t, err, want); content != nil {
			t.Errorf("got the content %.80s", content)
		}
	}
	refused(graph.Release{Version: "2.0.0", Payload: good.Payload}, "it says that it is version 1.0.0")
	refused(graph.Release{Version: "1.0.0", Payload: r.repo + ":1.0.0"}, "HOST/NAME@sha256:DIGEST")
	refused(r.put("1.2.0", `{"schemaVersion":2}`), "not a plumb release")
	refused(r.put("1.2.0", strings.Replace(sampleManifest, "content.v1", "content.v2", 1)), "a newer one may")
	refused(r.put("1.2.0", strings.Replace(sampleManifest, `"size":`, `"size":99999`, 1)), "over the limit of 1 MiB")
	refused(r.put("1.2.0", sampleManifest), "BLOB_UNKNOWN")

	for _, c := range [][3]string{
		{"hostname", "location", "does not match the digest"},
		{"hostname", "host", "short of the digest"},
		{"hostname", strings.Repeat("x", 2*maxReply), "does not match the digest"},
		{`"previous":[]`, `"previous":{}`, "does not match the digest"},
		{`"schemaVersion":2`, `"schemaVersion": 2`, "does not match requested digest"},
		{`"schemaVersion":2`, strings.Repeat(" ", maxReply), "over the limit of 4 MiB"},
	} {
		r.replacing(c[0], c[1])
		refused(good, c[2])
	}
	r.editing(func(request *http.Request, reply *httptest.ResponseRecorder) {
		if strings.Contains(request.URL.Path, "/manifests/") {
			reply.Header().Set("Content-Type", "application/vnd.docker.distribution.manifest.v1+prettyjws")
			reply.Body.WriteString(" ")
		}
	})
	refused(good, "the manifest does not match its digest")
}

func TestLogins(t *testing.T) {
	r := newRegistry(t)
	r.editing(func(request *http.Request, reply *httptest.ResponseRecorder) {
		if _, password, _ := request.BasicAuth(); password != "hush" {
			reply.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			reply.Code = http.StatusUnauthorized
		}
	})
	login := func(key, password string) []byte {
		return fmt.Appendf(nil, `{"auths":{%q:{"username":"me","password":%q}}}`, key, password)
	}
	must(t, os.WriteFile(filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json"), login(r.host, "hush"), 0o600))
	release := r.push(Metadata{Version: "1.0.0"})
	for _, c := range []struct {
		config []byte
		want   string
	}{
		{nil, "401"},
		{login(r.host, "hush"), "<nil>"},
		{login("https://"+r.host+"/v1/", "hush"), "<nil>"},
		{login(r.host+"/net", "hush"), "<nil>"},
		{login(r.host+"/ne", "hush"), "401"},
		{login(r.host, "hushed"), "401"},
		{[]byte(`{}`), "401"},
		{[]byte(`{"credsStore":"absent"}`), "401"},
		{[]byte(`{"auths":"hush"}`), "not a Docker config.json"},
		{[]byte{}, "not a Docker config.json"},
	} {
		_, err := Pull(t.Context(), release, c.config)
		if says(t, err, c.want); strings.Contains(fmt.Sprint(err), "hush") {
			t.Errorf("%v holds the password", err)
		}
	}
}

func TestScan(t *testing.T) {
	r := newRegistry(t)
	var skipped []error
	scanner, err := NewScanner(r.repo, func(err error) { skipped = append(skipped, err) })
	must(t, err)
	_, err = scanner.Scan(t.Context())
	says(t, err, "NAME_UNKNOWN")

	one, two := r.push(Metadata{Version: "1.0.0"}), r.push(Metadata{Version: "2.0.0+a", Previous: []string{"1.0.0"}})
	r.put("latest", "{}")
	r.put("3.0.0", "{}")
	r.replacing(`"previous":["1.0.0"]`, `"previous":["0.0.0"]`)
	_, err = scanner.Scan(t.Context())
	says(t, err, "version 2.0.0+a: what the registry sent does not match")

	r.editing(nil)
	for range 2 {
		releases, err := scanner.Scan(t.Context())
		must(t, err)
		says(t, releases, fmt.Sprint([]graph.Published{{Release: one}, {Release: two, Previous: []string{"1.0.0"}}}))
		r.editing(func(request *http.Request, _ *httptest.ResponseRecorder) {
			if strings.Contains(request.URL.Path, "sha256:") {
				t.Errorf("%s is read again", request.URL)
			}
		})
	}
	if says(t, skipped, "3.0.0 is left out: it is not a plumb release"); len(skipped) != 1 {
		t.Errorf("skipped %v, want one", skipped)
	}
}

func FuzzParsers(f *testing.F) {
	for _, seed := range []string{sampleManifest, sampleMetadata, `{"auths":{"docker.io":{"auth":"YTpi"}}}`, "null"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if metadata, content, err := parseManifest(data); err == nil && max(metadata.Size, content.Size) > MaxSize {
			t.Errorf("%s is too large to accept", data)
		}
		if m, err := parseMetadata(data); err == nil && versionOf(tagOf(m.Version)) != m.Version {
			t.Errorf("%s has no tag", m.Version)
		}
		_, _ = parseLogins(append([]byte{}, data...))
	})
}
