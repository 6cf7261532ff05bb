package git_test

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/plumb-net/plumb/internal/schemastore/git"
	"github.com/plumb-net/plumb/internal/schemastore/git/gittest"
)

type files = map[string]string

// overBoth runs a test over each protocol, with a server of its own.
func overBoth(t *testing.T, test func(t *testing.T, s *gittest.Server, r git.Remote)) {
	for _, protocol := range []string{"https", "ssh"} {
		t.Run(protocol, func(t *testing.T) {
			s := gittest.Start(t)
			test(t, s, git.Remote{URL: map[string]string{"https": s.HTTPS, "ssh": s.SSH}[protocol], Login: s.Login})
		})
	}
}

func wantError(t *testing.T, err error, words string, secrets ...string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got error %v, want one with %q", err, words)
	}
	for _, secret := range secrets {
		if strings.Contains(fmt.Sprint(err), secret) {
			t.Errorf("%v gives away %q", err, secret)
		}
	}
}

func TestRefsResolve(t *testing.T) {
	overBoth(t, func(t *testing.T, s *gittest.Server, r git.Remote) {
		_, err := git.Fetch(t.Context(), r, "")
		wantError(t, err, "empty")
		ids := map[string]string{}
		for _, version := range []string{"old", "tagged", "new"} {
			ids[version] = s.Commit("main", files{"a": version})
		}
		ids["side"] = s.Commit("v1", files{"a": "side"})
		s.Tag("v1", ids["tagged"])
		for ref, want := range map[string]string{
			"": "new", "HEAD": "new", "main": "new", "v1": "tagged", "refs/tags/v1": "tagged", "refs/heads/v1": "side",
			ids["new"]: "new", ids["old"]: "old", strings.ToUpper(ids["tagged"]): "tagged",
		} {
			r.Ref = ref
			commit, err := git.Fetch(t.Context(), r, "")
			if err != nil {
				t.Fatalf("%q: %v", ref, err)
			}
			if got, err := fs.ReadFile(commit.Files, "a"); string(got) != want || commit.ID != ids[want] {
				t.Errorf("%q: got %q at %s, error %v; want %q at %s", ref, got, commit.ID, err, want, ids[want])
			}
		}
		for ref, want := range map[string]string{"v2": `no tag or branch "v2"`, ids["old"][:7]: "40 digits", strings.Repeat("a", 40): "no commit aaaa"} {
			r.Ref = ref
			_, err := git.Fetch(t.Context(), r, "")
			wantError(t, err, want)
		}
	})
}

func TestAKnownCommitIsNotDownloaded(t *testing.T) {
	overBoth(t, func(t *testing.T, s *gittest.Server, r git.Remote) {
		id := s.Commit("main", files{"a": ""})
		s.Tag("v1", id)
		for _, r.Ref = range []string{"main", "v1", id} {
			if r.Ref == id {
				s.Set(gittest.Down)
			}
			if commit, err := git.Fetch(t.Context(), r, id); err != nil || commit.ID != id || commit.Files != nil || s.Downloads() > 0 {
				t.Errorf("%s: got %v, %v after %d downloads", r.Ref, commit, err, s.Downloads())
			}
		}
	})
}

func TestAFetchHasLimits(t *testing.T) {
	overBoth(t, func(t *testing.T, s *gittest.Server, r git.Remote) {
		var noise strings.Builder
		for noise.Len() < 20_000 {
			noise.WriteString(rand.Text())
		}
		// These travel as one file and deltas on it.
		alike := files{}
		for i := range 20 {
			alike[fmt.Sprint(i)] = fmt.Sprint(noise.String(), i)
		}
		s.Commit("main", alike)
		if _, err := (git.Limits{Download: 30_000, Unpacked: 500_000, Objects: 22}).Fetch(t.Context(), r); err != nil {
			t.Fatal(err)
		}
		for want, limits := range map[string]git.Limits{
			"download is larger": {Download: 10_000}, "files are larger": {Unpacked: 100_000}, "more git objects": {Objects: 21},
		} {
			_, err := limits.Fetch(t.Context(), r)
			wantError(t, err, want)
		}
		s.Set(gittest.Silent)
		_, err := git.Limits{Time: 20 * time.Millisecond}.Fetch(t.Context(), r)
		wantError(t, err, "longer than the limit")
	})
}

func TestBadLoginsAreExplained(t *testing.T) {
	s, other := gittest.Start(t), gittest.Start(t)
	s.Commit("main", files{"a": ""})
	good, wrong := s.Login, other.Login
	for _, c := range []struct {
		url   string
		login git.Login
		want  string
	}{
		{s.HTTPS, git.Login{CA: good.CA}, "refuses access"},
		{s.HTTPS, git.Login{CA: good.CA, Password: wrong.Password}, "refuses access"},
		{s.HTTPS, git.Login{Password: good.Password}, "unknown authority"},
		{s.HTTPS, git.Login{CA: good.PrivateKey}, "ca.crt holds no PEM certificate"},
		{s.HTTPS + "x", good, "no such repository"},
		{strings.Replace(s.HTTPS, "https", "http", 1), good, "not sent in the clear"},
		{s.SSH, git.Login{PrivateKey: good.PrivateKey}, "ssh-privatekey and known_hosts"},
		{s.SSH, git.Login{PrivateKey: wrong.PrivateKey, KnownHosts: good.KnownHosts}, "unable to authenticate"},
		{s.SSH, git.Login{PrivateKey: good.PrivateKey, KnownHosts: wrong.KnownHosts}, "host key is not in known_hosts"},
		{s.SSH, git.Login{PrivateKey: good.PrivateKey, KnownHosts: "@revoked " + good.KnownHosts + good.KnownHosts}, "host key is revoked"},
		{s.SSH, git.Login{PrivateKey: good.PrivateKey, KnownHosts: "# keys\n" + good.PrivateKey}, "known_hosts, line 2:"},
		{s.SSH, git.Login{PrivateKey: good.Password, KnownHosts: good.KnownHosts}, "not a private key"},
		{s.SSH + "x", good, "no such repository"},
	} {
		_, err := git.Fetch(t.Context(), git.Remote{URL: c.url, Login: c.login}, "")
		wantError(t, err, c.want, good.Password, wrong.Password, "PRIVATE")
	}
	if _, err := git.Fetch(t.Context(), git.Remote{URL: s.HTTPS + "/", Login: git.Login{CA: good.CA, Password: good.Password}}, ""); err != nil {
		t.Errorf("with a token alone: %v", err)
	}
}

func TestWhatAServerEchoesIsHidden(t *testing.T) {
	login := gittest.Start(t).Login // Test servers share one certificate.
	echo := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		if line := "ERR " + password + " in " + r.Header.Get("Authorization"); strings.HasPrefix(r.URL.Path, "/echo") {
			fmt.Fprintf(w, "%04x%s", len(line)+4, line)
		} else {
			fmt.Fprint(w, "<html>Sign in</html>")
		}
	}))
	defer echo.Close()
	for path, want := range map[string]string{"/echo": "*** in Basic ***", "/page": "not git's smart protocol"} {
		_, err := git.Fetch(t.Context(), git.Remote{URL: echo.URL + path, Login: login}, "")
		wantError(t, err, want, login.Password)
	}
}

func TestOnlyRemoteURLsWithoutCredentialsPass(t *testing.T) {
	for want, urls := range map[string][]string{
		"local path": {"/srv/models.git", "file:///srv/models.git", "FILE:///srv", "../models", "models", "file://localhost/srv"},
		"look like":  {"git://host/a", "ftp://host/a", "https:///a", "https://u:hunter2@host:port/a"},
		"a dash":     {"git@host:--help"},
		"no login": {
			"https://u:hunter2@host/a", "https://hunter2@host/a", "http://host/a?token=hunter2", "ssh://u:hunter2@host/a",
			"https://u:12/hunter2@host/a", "u:hunter2@host:a",
		},
	} {
		for _, url := range urls {
			wantError(t, git.CheckURL(url), want, "hunter2")
		}
	}
	for _, url := range []string{"https://host/a.git", "http://[::1]:8080/a", "ssh://git@host:2222/a.git", "git@host:team/a.git"} {
		if err := git.CheckURL(url); err != nil {
			t.Errorf("%s: %v", url, err)
		}
	}
	_, err := git.Fetch(t.Context(), git.Remote{URL: "file://" + t.TempDir()}, "")
	wantError(t, err, "local path")
}
