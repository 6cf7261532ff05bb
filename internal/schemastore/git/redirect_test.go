package git_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/plumb-net/plumb/internal/schemastore/git"
)

func TestARedirectLeadsOnlyToARepositoryOnTheSameServer(t *testing.T) {
	const refs = "/info/refs?service=git-upload-pack"
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the other server was asked for %s", r.URL)
	}))
	defer other.Close()
	moves := map[string]struct{ to, want string }{
		"away":    {other.URL + "/a" + refs, "another server"},
		"twice":   {"/away" + refs, "another server"},
		"page":    {"/admin?token=hunter2", "no repository"},
		"query":   {"/a/info/refs?token=hunter2", "no repository"},
		"file":    {(&url.URL{Scheme: "file", Path: t.TempDir()}).String() + refs, "unsupported scheme"},
		"renamed": {"/gone" + refs, "no such repository"},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := strings.Split(r.URL.Path, "/")[1]
		if move, found := moves[name]; found {
			http.Redirect(w, r, move.to, http.StatusFound)
		} else if http.NotFound(w, r); name != "gone" {
			t.Errorf("the server was asked for %s", r.URL)
		}
	}))
	defer server.Close()
	for name, move := range moves {
		_, err := git.Fetch(t.Context(), git.Remote{URL: server.URL + "/" + name}, "")
		wantError(t, err, move.want, "hunter2")
	}
}
