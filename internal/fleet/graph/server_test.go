package graph

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/text/encoding/unicode"
)

const (
	stableFile = "channels/stable.yaml"
	blockFile  = "blocked-edges/b.yaml"
	fourStable = "name: stable\nversions: [1.0.0, 2.0.0, 3.0.0, 4.0.0]\n"
	aRisk      = "name: Flap\nmessage: BGP may flap\nmatchingRules: [{type: Always}]\n"
)

func ask(s *Server, method, target, accept string) *httptest.ResponseRecorder {
	request, reply := httptest.NewRequest(method, target, nil), httptest.NewRecorder()
	request.Header.Set("Accept", accept)
	s.ServeHTTP(reply, request)
	return reply
}

func stableOf(s *Server, publicKey []byte) (*Graph, error) {
	source := Source{URL: "http://graph", Channel: "stable", PublicKey: publicKey}
	u, keys, err := source.check()
	if err != nil {
		return nil, err
	}
	reply := ask(s, http.MethodGet, u.String(), "")
	return source.accept(keys, reply.Header(), reply.Body.Bytes())
}

func TestGraphDataShapesAChannel(t *testing.T) {
	const all = "1>2 1>3 2>3 3>4 4>5"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("to: 4.0.0\r\nfrom: .*\r\n")
	must(t, err)
	for _, c := range []struct{ name, graph, block, edges, install string }{
		{"only the channel's", all, "{to: 9.0.0, from: .*}", "1>2 1>3 2>3 3>4", "4"},
		{"one edge", all, `{to: 3.0.0, from: '^1\.0\.0$'}`, "1>2 2>3 3>4", "4"},
		{"unanchored", all, `{to: 3.0.0, from: '0\.0'}`, "1>2 3>4", "4"},
		{"a pattern that expects an architecture", all, `{to: 3.0.0, from: '^1\.0\.0[+].*$'}`, "1>2 2>3 3>4", "4"},
		{"its last edge", all, "{to: 4.0.0, from: ^3}", "1>2 1>3 2>3", "3"},
		{"a risk", all, "to: 4.0.0\nfrom: .*\n" + aRisk, "1>2 1>3 2>3 3?4", "3"},
		{"a block beats a risk", all, "to: 4.0.0\nfrom: .*\n" + aRisk + "---\nto: 4.0.0\nfrom: .*\n---\n", "1>2 1>3 2>3", "3"},
		{"a reason without rules", all, "{to: 4.0.0, from: .*, name: Bad, message: bad}", "1>2 1>3 2>3", "3"},
		{"UTF-16", all, utf16, "1>2 1>3 2>3", "3"},
		{"a byte order mark", all, "\ufeffto: 4.0.0\r\nfrom: .*\r\n", "1>2 1>3 2>3", "3"},
		{"a build suffix", "1+a>2 2>3.0.0+a", "{to: 3.0.0, from: .*}", "1+a>2", "2"},
		{"a release with no edge", "1 2", "{to: 9.0.0, from: .*}", "", "2"},
		{"the same, withdrawn", "1 2", "{to: 2.0.0, from: .*}", "", "1"},
		{"a block opens a cycle", "1>2 2>1", "{to: 2.0.0, from: .*}", "2>1", "1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := files{stableFile: fourStable, blockFile: c.block, "blocked-edges/.#b.yaml": "[", "version": "1.1.0\n"}.writeTo(t, t.TempDir())
			s, err := NewServer(ServerOptions{Origin: fixed(sketch(t, strings.ReplaceAll(c.graph, "1+", "1.0.0+"))), DataDir: dir})
			must(t, err)
			must(t, s.Scan(t.Context()))
			g, err := stableOf(s, nil)
			must(t, err)
			if first, _ := g.Install(""); drawn(g) != c.edges || first.Version != long(c.install) {
				t.Errorf("got %q and first %s, want %q and %s", drawn(g), first.Version, c.edges, c.install)
			}
		})
	}
}

var badData = [][3]string{
	{stableFile, "", "stable.yaml: is empty"},
	{stableFile, "name: stable", `stable.yaml:1: "versions" is missing`},
	{stableFile, "versions: [1.10]", `"1.10" is not a Semantic Version`},
	{stableFile, "versions:\n\t- 1.0.0", "stable.yaml: yaml: line 2"},
	{stableFile, "name: Stable\nversions: []", "not a channel name"},
	{"channels/other.yml", fourStable, "channel stable is there twice"},
	{blockFile, "to: 2.0.0\nform: .*", `b.yaml:1: a blocked edge needs "to"`},
	{blockFile, "to: v2\nfrom: .*", `to: "v2" is not`},
	{blockFile, "to: 2.0.0\nfrom: '*'", "from: error parsing regexp"},
	{blockFile, "to: 2.0.0\nto: 3.0.0\nfrom: .*", "already defined"},
	{blockFile, "- to: 2.0.0", "cannot unmarshal"},
	{blockFile, "to: 2.0.0\nfrom: .*\nmatchingRules: [{type: Always}]", `a risk needs "name" and "message"`},
	{"version", "2.0.0", "this plumb reads 1.x"},
}

func TestBadGraphDataIsRefused(t *testing.T) {
	for _, c := range append(badData, [3]string{blockFile, strings.Repeat("#", maxDataFile+1), "over the limit"}) {
		dir := files{stableFile: fourStable}.writeTo(t, t.TempDir())
		_, err := readData(files{c[0]: c[1]}.writeTo(t, dir))
		says(t, err, c[2])
	}
	_, err := readData(t.TempDir())
	says(t, err, "has no channel")
}

func FuzzGraphData(f *testing.F) {
	f.Add([]byte("to: 2.0.0\nfrom: .*\n" + aRisk))
	for _, c := range badData {
		f.Add([]byte(c[1]))
	}
	all := sketch(f, "1>2 2>3")
	f.Fuzz(func(t *testing.T, text []byte) {
		d := &data{channels: map[string]map[string]bool{"stable": {"1.0.0": true, "2.0.0": true}}, blocks: map[string][]block{}}
		if visitDocuments("fast.yaml", text, d.addChannel) != nil && visitDocuments("b.yaml", text, d.addBlock) != nil {
			return
		}
		if g, err := d.filter(all, "stable"); err == nil {
			body, err := g.encode()
			must(t, err)
			_, err = parse("stable", body)
			must(t, err)
		}
	})
}

func TestTheLastGoodInputsStayInUseUntilTheSignatureExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		key, public := newKey(t)
		dir, registry := files{stableFile: fourStable}.writeTo(t, t.TempDir()), "away"
		s, err := NewServer(ServerOptions{DataDir: dir, Key: key, ValidFor: 10 * time.Hour, Origin: FromReleases(func(context.Context) ([]Published, error) {
			if registry == "away" {
				return nil, errors.New("the registry is away")
			}
			return published(sketch(t, registry)), nil
		})})
		must(t, err)
		scan := func(after time.Duration, wantErr, want string) {
			t.Helper()
			time.Sleep(after)
			says(t, s.Scan(t.Context()), wantErr)
			if g, err := stableOf(s, public); err != nil {
				says(t, err, want)
			} else if drawn(g) != want {
				t.Errorf("got %q, want %q", drawn(g), want)
			}
		}
		says(t, s.Scan(t.Context()), "away")
		says(t, ask(s, http.MethodGet, Path+"?channel=stable", "").Code, "503")

		registry = "1>2 2>3"
		scan(time.Hour, "<nil>", "1>2 2>3")
		registry = "1>2 2>3 3>1"
		scan(time.Hour, "channel stable: it has a cycle", "1>2 2>3")
		registry = "1>2 2>3"
		scan(time.Hour, "<nil>", "1>2 2>3")

		registry = "away"
		files{blockFile: "{to: 3.0.0, from: .*}"}.writeTo(t, dir)
		scan(time.Hour, "away", "1>2")
		scan(9*time.Hour, "away", "expired")

		registry = "1>2 2>3 2>4"
		files{blockFile: "to: ["}.writeTo(t, dir)
		scan(time.Hour, "b.yaml", "1>2 2>4")
		scan(9*time.Hour, "b.yaml", "expired")
	})
}

func TestRepliesAreCincinnatis(t *testing.T) {
	dir := files{stableFile: fourStable, "channels/fast.yaml": "versions: [2.0.0]"}.writeTo(t, t.TempDir())
	s, err := NewServer(ServerOptions{Origin: fixed(sketch(t, "1>2")), DataDir: dir})
	must(t, err)
	must(t, s.Scan(t.Context()))
	for _, c := range [][4]string{
		{"GET", "?channel=stable&arch=amd64&id=1&other", plainJSON, `"edges":[[0,1]],"conditionalEdges":[]}`},
		{"GET", "?channel=fast", "text/html, */*;q=0.8", `200 application/json {"version":1,"nodes":[{"version":"2.0.0"`},
		{"GET", "?channel=fast", "", `.release.channels":"fast,stable"`},
		{"GET", "?channel=none", versionedJSON, "200 " + versionedJSON + " " + emptyGraph},
		{"GET", "", plainJSON, `400 application/json {"kind":"missing_params","value":"mandatory client parameters missing: channel"}`},
		{"GET", "?channel=", plainJSON, `400 application/json {"kind":"invalid_params"`},
		{"GET", "?channel=../%ff", plainJSON, `400 application/json {"kind":"invalid_params"`},
		{"GET", "?channel=stable", "text/html", `406 application/json {"kind":"invalid_content_type"`},
		{"GET", "?channel=stable", "application/json;q=0", "406"},
		{"GET", "/other?channel=stable", "", "404"},
		{"POST", "?channel=stable", "", "405"},
	} {
		reply := ask(s, c[0], Path+c[1], c[2])
		says(t, fmt.Sprint(reply.Code, " ", reply.Header().Get("Content-Type"), " ", reply.Body), c[3])
	}
}

func TestAnUpstreamIsFilteredAndVerified(t *testing.T) {
	key, public := newKey(t)
	_, otherPublic := newKey(t)
	dir := files{stableFile: fourStable, blockFile: "to: 3.0.0\nfrom: .*\n" + aRisk}.writeTo(t, t.TempDir())
	upstream, err := NewServer(ServerOptions{Origin: fixed(sketch(t, "1>2 2>3 3>4")), DataDir: dir, Key: key, ValidFor: time.Hour})
	must(t, err)
	must(t, upstream.Scan(t.Context()))
	url := serving(t, upstream)
	dir = files{stableFile: "versions: [1.0.0, 2.0.0, 3.0.0]", blockFile: "{to: 2.0.0, from: .*}"}.writeTo(t, t.TempDir())
	site := func(trusted []byte) (*Server, error) {
		origin, err := FromUpstream(url, trusted)
		must(t, err)
		s, err := NewServer(ServerOptions{Origin: origin, DataDir: dir, Key: key, ValidFor: 24 * time.Hour})
		must(t, err)
		return s, s.Scan(t.Context())
	}
	_, err = site(otherPublic)
	says(t, err, "signature does not match")
	s, err := site(public)
	must(t, err)
	g, err := stableOf(s, public)
	if must(t, err); drawn(g) != "2?3" || time.Until(g.Expires) > time.Hour {
		t.Errorf("got %q until %v, want 2?3 for no longer than the upstream vouches", drawn(g), g.Expires)
	}
}
