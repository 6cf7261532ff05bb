package dashboard

import (
	"bufio"
	"crypto/x509"
	"encoding/pem"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// everyRoute returns a request for each route, about leaf1 of a namespace.
func everyRoute(namespace string) (lines []string) {
	fill := strings.NewReplacer("{$}", "", "{namespace}", namespace, "{name}", "leaf1")
	for _, pattern := range append(slices.Sorted(maps.Keys(routes)), "GET /events") {
		if pattern != "/" && pattern != "POST /signout" {
			lines = append(lines, fill.Replace(pattern)+"?namespace="+namespace+"&config=uplinks&path=/mtu")
		}
	}
	return lines
}

func TestNoRouteServesWithoutTheRightToken(t *testing.T) {
	w := newWorld(t, Options{})
	w.addTarget("leaf1", "", "True", "Connected")
	hold := url.Values{"for": {"1 hour"}}
	for _, token := range []string{"", "wrong", "two words", "h\u00e9"} {
		if r := w.ask(http.StatusUnauthorized, "POST /signin", url.Values{"token": {token}, "namespace": {"net"}}); r.header.Get("Set-Cookie") != "" {
			t.Errorf("the token %q got a cookie", token)
		}
	}
	w.ask(http.StatusUnauthorized, "GET /signin?key="+goodToken, nil)
	w.ask(http.StatusBadRequest, "POST /signin", url.Values{"token": {strings.Repeat("x", maxRequestBytes)}})
	w.ask(http.StatusBadRequest, "POST /signin", url.Values{"token": {goodToken}, "namespace": {"../net"}})
	if r := w.ask(http.StatusForbidden, "POST /signin", url.Values{"token": {goodToken}}); !strings.Contains(r.body, "Name one") || strings.Contains(r.body, goodToken) {
		t.Errorf("a token for one namespace, with none named, got:\n%s", r.body)
	}
	for _, line := range everyRoute("net") {
		w.ask(http.StatusUnauthorized, line, hold)
		w.ask(http.StatusUnauthorized, line, hold, "Cookie", "plumb-"+strconv.Itoa(w.server.address().Port)+"=guess")
	}

	w.signIn()
	for _, line := range everyRoute("other") {
		w.ask(http.StatusForbidden, line, hold)
	}
	w.ask(http.StatusBadRequest, "GET /targets/net/..%2fconfigs%2fuplinks", nil)
	w.ask(http.StatusNotFound, "GET /targets/net/leaf2", nil)

	// A token that the API server stops taking ends its session.
	w.change(func() { w.revoked = true })
	w.ask(http.StatusUnauthorized, "GET /targets/net/leaf1", nil)
	w.change(func() { w.revoked = false })
	w.ask(http.StatusUnauthorized, "GET /targets/net/leaf1", nil)
	if writes := w.written(); writes != "" {
		t.Errorf("wrote %s", writes)
	}
}

func TestAnotherSiteCanAskForNothing(t *testing.T) {
	w := newWorld(t, Options{})
	w.addTarget("leaf1", "", "True", "Connected")
	cookie := w.signIn().header.Get("Set-Cookie")
	if !strings.Contains(cookie, "HttpOnly; SameSite=Lax") || strings.Contains(cookie, goodToken) {
		t.Errorf("the cookie is %s", cookie)
	}
	form := url.Values{"for": {"1 hour"}, "token": {goodToken}, "namespace": {"net"}}
	for _, line := range append(everyRoute("net"), "POST /signin", "POST /signout") {
		if strings.HasPrefix(line, "POST ") {
			w.ask(http.StatusForbidden, line, form, "Sec-Fetch-Site", "cross-site")
			w.ask(http.StatusForbidden, line, form, "Sec-Fetch-Site", "same-site")
			w.ask(http.StatusForbidden, line, form, "Origin", "https://example.com")
		}
	}
	if writes := w.written(); writes != "" {
		t.Errorf("wrote %s", writes)
	}
	if got := w.ask(http.StatusOK, "GET /", nil).header.Get("Content-Security-Policy"); !strings.HasPrefix(got, "default-src 'none'") || strings.Contains(got, "unsafe") {
		t.Errorf("the policy is %q", got)
	}
	for next, want := range map[string]string{
		"/timeline?q=a": "/timeline?q=a", "": "/", "//example.com": "/", `/\example.com`: "/", "https://example.com": "/", "/\t/example.com": "/", "/.//example.com": "/example.com",
	} {
		form.Set("next", next)
		if got := w.ask(http.StatusSeeOther, "POST /signin", form).header.Get("Location"); got != want {
			t.Errorf("%q leads to %q", next, got)
		}
	}
}

func TestStreamsAreBoundedAndEndWithTheSession(t *testing.T) {
	w := newWorld(t, Options{})
	w.signIn()
	var streams []io.Reader
	for range maxStreamsEach {
		response, err := w.client.Get(w.server.URL() + "/events")
		must(t, err)
		defer response.Body.Close()
		if line, _ := bufio.NewReader(response.Body).ReadString('\n'); line != "data: changed\n" {
			t.Fatalf("the stream starts with %q", line)
		}
		streams = append(streams, response.Body)
	}
	w.ask(http.StatusTooManyRequests, "GET /events", nil)
	w.ask(http.StatusSeeOther, "POST /signout", nil)
	for _, stream := range streams {
		_, err := io.ReadAll(stream)
		must(t, err)
	}
	w.ask(http.StatusUnauthorized, "GET /", nil)
}

func TestAnOpenPageDoesNotOutlastItsViewersRights(t *testing.T) {
	w := newWorld(t, Options{})
	w.addTarget("leaf1", "", "True", "Connected")
	w.signIn()
	stream, err := w.client.Get(w.server.URL() + "/events")
	must(t, err)
	defer stream.Body.Close()
	w.shows("/", "leaf1")
	w.change(func() { w.denied = true })
	close(w.expire)
	_, err = io.ReadAll(stream.Body)
	must(t, err)
	w.ask(http.StatusForbidden, "GET /", nil)
}

func TestSessionsAreBoundedAndExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var all sessions
		other, first := all.start(viewer{token: "other"}), all.start(viewer{token: "one"})
		for range maxSessions {
			all.start(viewer{token: "one"})
		}
		if all.find(other) == nil || all.find(first) != nil || len(all.open) != maxSessionsEach+1 {
			t.Errorf("one token's sessions left %d, or ended another's", len(all.open))
		}
		for n := range maxSessions {
			all.start(viewer{token: strconv.Itoa(n)})
		}
		time.Sleep(time.Hour)
		last := all.start(viewer{token: "last"})
		if len(all.open) != maxSessions {
			t.Errorf("there are %d sessions", len(all.open))
		}
		time.Sleep(sessionLife - time.Minute)
		synctest.Wait()
		if all.find(last) == nil || len(all.open) != 1 {
			t.Errorf("%d sessions are left", len(all.open))
		}
	})
}

func TestMirrorsAreSharedAndBounded(t *testing.T) {
	w := newWorld(t, Options{})
	w.signIn()
	w.server.sessions.mu.Lock()
	v := w.server.sessions.open[0].viewer
	w.server.sessions.mu.Unlock()
	pool := &mirrors{lifetime: t.Context()}
	borrow := func(n int) (*mirror, error) {
		v.token = strconv.Itoa(n)
		return pool.borrow(v, "net")
	}
	for n := range maxMirrors {
		_, err := borrow(n)
		must(t, err)
	}
	shared, err := borrow(0)
	must(t, err)
	for users := 2; users >= 0; users-- {
		if _, err := borrow(maxMirrors); (err == nil) != (users == 0) {
			t.Errorf("with %d users of one mirror, one more viewer gets %v", users, err)
		}
		if users > 0 {
			pool.giveBack(shared)
		}
	}
}

func TestWithACertificateTheCookieIsSecure(t *testing.T) {
	dir := t.TempDir()
	if _, err := Listen(Options{Address: "127.0.0.1:0", CertDir: dir}); err == nil || !strings.Contains(err.Error(), "tls.crt") {
		t.Errorf("an empty folder gives %v", err)
	}
	// Every test server has the same certificate, which the world's client trusts.
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "tls.crt"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "tls.key"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	w := newWorld(t, Options{CertDir: dir})
	if cookie := w.signIn().header.Get("Set-Cookie"); !strings.Contains(cookie, "; Secure") {
		t.Errorf("the cookie is %s", cookie)
	}
	w.shows("/", "There are no Targets in namespace net")
}
