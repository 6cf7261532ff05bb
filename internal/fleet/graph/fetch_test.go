package graph

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/ed25519"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

const (
	twoNodes = `"nodes":[{"version":"2.0.0","payload":"b"},{"version":"1.0.0","payload":"a"}]`
	goodBody = `{` + twoNodes + `,"edges":[[1,0]]}`
)

func withConditional(from, to, risks string) string {
	return fmt.Sprintf(`{%s,"edges":[[1,0]],"conditionalEdges":[{"edges":[{"from":%q,"to":%q}],"risks":[%s]}]}`, twoNodes, from, to, risks)
}

var badBodies = [][2]string{
	{``, "not a graph in JSON"},
	{`<html>`, "not a graph in JSON"},
	{goodBody[:40], "not a graph in JSON"},
	{goodBody + goodBody, "not a graph in JSON"},
	{`{"x":` + strings.Repeat("[", 20_000), "not a graph in JSON"},
	{`null`, `"nodes" or "edges" is missing`},
	{`{` + twoNodes + `}`, `"nodes" or "edges" is missing`},
	{`{"version":2,"nodes":[],"edges":[]}`, "format version 2"},
	{`{` + twoNodes + `,"edges":[[1,0]],"edges":[]}`, "duplicate"},
	{`{` + twoNodes + `,"edges":[[1]]}`, "not a graph in JSON"},
	{`{` + twoNodes + `,"edges":[[1,0,1]]}`, "not a graph in JSON"},
	{`{` + twoNodes + `,"edges":[[1,null]]}`, "not a whole number"},
	{`{` + twoNodes + `,"edges":[[1,2]]}`, "edges[0]: [1, 2] is outside the 2 nodes"},
	{`{` + twoNodes + `,"edges":[[-1,0]]}`, "is outside"},
	{`{` + twoNodes + `,"edges":[[1,0],[0,1]]}`, "cycle: 1.0.0 -> 2.0.0 -> 1.0.0"},
	{`{` + twoNodes + `,"edges":[[0,0]]}`, "cycle: 2.0.0 -> 2.0.0"},
	{withConditional("2.0.0", "1.0.0", `{"name":"R"}`), "cycle"},
	{withConditional("1.0.0", "3.0.0", `{"name":"R"}`), `conditionalEdges[0]: "3.0.0" is not among the nodes`},
	{withConditional("1.0.0", "2.0.0", ``), "1 to 32 risks"},
	{withConditional("1.0.0", "2.0.0", `null`), "1 to 32 risks"},
	{`{"nodes":[{"version":"v1","payload":"a"}],"edges":[]}`, `nodes[0]: "v1" is not a Semantic Version`},
	{`{"nodes":[{"version":"1.0.0"}],"edges":[]}`, "no payload"},
	{strings.Replace(goodBody, "2.0.0", "1.0.0", 1), "1.0.0 is there twice"},
}

func serving(t *testing.T, h http.Handler) string {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL
}

func fetchFrom(t *testing.T, s Source, header http.Header, body string) (*Graph, error) {
	s.Channel, s.URL = "stable", serving(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		maps.Copy(w.Header(), header)
		fmt.Fprint(w, body)
	}))
	return Fetch(t.Context(), s)
}

func TestABadGraphIsRefusedWhole(t *testing.T) {
	many := make([]string, MaxReleases+1)
	for i := range many {
		many[i] = fmt.Sprintf(`{"version":"1.0.%d","payload":"a"}`, i)
	}
	for _, c := range append(slices.Clone(badBodies),
		[2]string{goodBody + strings.Repeat(" ", MaxSize), "over the limit of 8 MiB"},
		[2]string{`{"edges":[],"nodes":[` + strings.Join(many, ",") + `]}`, "more than 10000 releases"},
	) {
		g, err := fetchFrom(t, Source{}, nil, c[0])
		if says(t, err, c[1]); g != nil {
			t.Errorf("%.80s gives a graph", c[0])
		}
	}

	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	fmt.Fprint(packer, goodBody+strings.Repeat(" ", MaxSize))
	must(t, packer.Close())
	_, err := fetchFrom(t, Source{}, http.Header{"Content-Encoding": {"gzip"}}, packed.String())
	says(t, err, "over the limit")
}

func TestAnEdgeInBothListsIsConditional(t *testing.T) {
	g, err := fetchFrom(t, Source{}, nil, withConditional("1.0.0", "2.0.0", `{"name":"R"}`))
	must(t, err)
	says(t, drawn(g), "1?2")
}

func newKey(t *testing.T) (ed25519.PrivateKey, []byte) {
	private, public, err := NewKey()
	must(t, err)
	key, err := ParsePrivateKey(private)
	must(t, err)
	return key, public
}

func TestSignatures(t *testing.T) {
	key, public := newKey(t)
	otherKey, otherPublic := newKey(t)
	now, body := time.Now().Truncate(time.Second), []byte(goodBody)
	good := sign(key, "stable", body, now, now.Add(time.Hour))
	edited := func(name, value string) http.Header {
		h := good.Clone()
		h.Set(name, value)
		return h
	}
	for _, c := range []struct {
		header http.Header
		want   string
	}{
		{nil, "not signed"},
		{edited(signatureHeader, "v1=!"), "garbled"},
		{edited(issuedHeader, ""), "garbled"},
		{edited(issuedHeader, stamp(now.Add(time.Second))), "does not match"},
		{edited(expiresHeader, stamp(now.Add(2*time.Hour))), "does not match"},
		{sign(otherKey, "stable", body, now, now.Add(time.Hour)), "does not match"},
		{sign(key, "fast", body, now, now.Add(time.Hour)), "does not match"},
		{sign(key, "stable", []byte(emptyGraph), now, now.Add(time.Hour)), "does not match"},
		{sign(key, "stable", body, now, now), "expired"},
		{sign(key, "stable", body, now.Add(-time.Second), now.Add(time.Hour)), "older than the last one seen"},
		{sign(key, "stable", body, now.Add(time.Hour), now.Add(2*time.Hour)), "in the future"},
	} {
		_, err := fetchFrom(t, Source{PublicKey: public, NotBefore: now}, c.header, goodBody)
		says(t, err, c.want)
	}

	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(public)
	must(t, err)
	for _, trusted := range [][]byte{public, slices.Concat(otherPublic, public), utf16, []byte("\ufeff" + strings.ReplaceAll(string(public), "\n", "\r\n"))} {
		g, err := fetchFrom(t, Source{PublicKey: trusted, NotBefore: now}, good, goodBody)
		if must(t, err); !g.Signed || !g.Issued.Equal(now) || !g.Expires.Equal(now.Add(time.Hour)) {
			t.Errorf("got %+v", g)
		}
	}
	if g, err := fetchFrom(t, Source{}, good, goodBody); err != nil || g.Signed {
		t.Errorf("with no key: got %+v and %v, want a graph that does not count as signed", g, err)
	}
	private, _, _ := NewKey()
	for _, notPublic := range [][]byte{{}, []byte("key"), private} {
		_, err := fetchFrom(t, Source{PublicKey: notPublic}, good, goodBody)
		says(t, err, "not an Ed25519 public key")
	}
}

// OpenSSL made this key and signature, from the format as the manual gives it.
func TestTheFirstSignatureFormatStillVerifies(t *testing.T) {
	keys, err := parsePublicKeys([]byte(`-----BEGIN PUBLIC KEY-----
MCowBQYDK2VwAyEARaMaekhFUwKt+5PMEMPifs2/jO5znWgPX1fB5t63/Lw=
-----END PUBLIC KEY-----`))
	must(t, err)
	header := http.Header{
		issuedHeader:    {"2026-03-01T10:00:00Z"},
		expiresHeader:   {"2026-03-02T10:00:00Z"},
		signatureHeader: {"v1=MNubvH161MUkx+AcnwRxN8TsHiuPTIHcuyAFoPwg+B6/5pitHbJAgJWUwENU0/rF4lJnKU93xASnDf1M5S+tCQ=="},
	}
	_, _, err = Source{Channel: "stable"}.verify(keys, header, []byte("{}"), time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC))
	must(t, err)
}

func TestTheRequestCarriesOnlyTheChannel(t *testing.T) {
	seen := make(chan string, 1)
	url := serving(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen <- fmt.Sprint(r.URL, " ", r.Header)
		fmt.Fprint(w, goodBody)
	}))
	_, err := Fetch(t.Context(), Source{URL: url, Channel: "stable"})
	must(t, err)
	says(t, <-seen, Path+"?channel=stable map[Accept:[application/json] Accept-Encoding:[gzip] User-Agent:[plumb]]")
}

func TestAServiceThatFailsIsNamedWithoutItsLogin(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	url := serving(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/silent" {
			cancel()
			<-r.Context().Done()
			return
		}
		refuse(w, http.StatusBadRequest, "invalid_params", "no\x1bthanks")
	}))
	for _, c := range [][2]string{{"/", "it answers 400 Bad Request: no thanks"}, {"/silent", "canceled"}} {
		_, err := Fetch(ctx, Source{URL: strings.Replace(url, "//", "//me:hush@", 1) + c[0] + "?token=hush", Channel: "stable"})
		if says(t, err, c[1]); strings.Contains(fmt.Sprint(err), "hush") {
			t.Errorf("%v holds the login", err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(goodBody))
	f.Add([]byte(withConditional("1.0.0", "2.0.0", `{"name":"R","matchingRules":[{"type":"Always"}]}`)))
	for _, c := range badBodies {
		f.Add([]byte(c[0]))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		g, err := parse("stable", body)
		if err != nil {
			return
		}
		for _, n := range g.nodes {
			_, err := g.Route(n.Version, "", true)
			must(t, err)
		}
		encoded, err := g.encode()
		must(t, err)
		again, err := parse("stable", encoded)
		if must(t, err); again.DOT() != g.DOT() {
			t.Errorf("%s is served as %s", body, encoded)
		}
	})
}
