//go:build interop

// Package cincinnati tests the graph service on OpenShift's own graph and graph
// data, and releases on Debian's docker-registry. What it expects is worked out
// here from the files, with none of plumb's parsers.
package cincinnati

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"golang.org/x/mod/semver"
	"golang.org/x/sync/errgroup"

	"github.com/plumb-net/plumb/internal/fleet/graph"
	"github.com/plumb-net/plumb/internal/fleet/release"
)

var channels = []string{"fast-4.7", "stable-4.7"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func shared(t *testing.T, name string) string {
	dir := cmp.Or(os.Getenv("PLUMB_SHARED"), "../shared")
	if !filepath.IsAbs(dir) {
		dir = filepath.Join("../../..", dir)
	}
	if _, err := os.Stat(filepath.Join(dir, "cincinnati")); err != nil {
		t.Skipf("OpenShift's graph is absent; set PLUMB_SHARED to the folder that holds cincinnati/: %v", err)
	}
	return filepath.Join(dir, "cincinnati", name)
}

func read(t *testing.T, file string) string {
	text, err := os.ReadFile(file)
	must(t, err)
	return string(text)
}

// A reply has the payload of each version, and the sorted names of the risks of each edge.
type reply struct {
	Payloads map[string]string
	Edges    map[[2]string]string
}

func decode(t *testing.T, text string) reply {
	var doc struct {
		Nodes            []struct{ Version, Payload string }
		Edges            [][2]int
		ConditionalEdges []struct {
			Edges []struct{ From, To string }
			Risks []struct {
				Name, Message, URL string
				MatchingRules      []struct{ PromQL struct{ PromQL string } }
			}
		}
	}
	must(t, json.Unmarshal([]byte(text), &doc))
	r := reply{map[string]string{}, map[[2]string]string{}}
	for _, n := range doc.Nodes {
		r.Payloads[n.Version] = n.Payload
	}
	for _, e := range doc.Edges {
		r.Edges[[2]string{doc.Nodes[e[0]].Version, doc.Nodes[e[1]].Version}] = ""
	}
	for _, c := range doc.ConditionalEdges {
		var names []string
		for _, risk := range c.Risks {
			if names = append(names, risk.Name); risk.Message == "" || risk.URL == "" || risk.MatchingRules[0].PromQL.PromQL == "" {
				t.Errorf("a part of this risk is lost: %+v", risk)
			}
		}
		for _, e := range c.Edges {
			if _, twice := r.Edges[[2]string{e.From, e.To}]; twice {
				t.Errorf("%v is there twice", e)
			}
			r.Edges[[2]string{e.From, e.To}] = strings.Join(slices.Sorted(slices.Values(names)), " ")
		}
	}
	return r
}

// serve returns the URL of a graph service with OpenShift's graph data.
func serve(t *testing.T, origin graph.Origin) string {
	s, err := graph.NewServer(graph.ServerOptions{Origin: origin, DataDir: shared(t, "graph-data")})
	must(t, err)
	must(t, s.Scan(t.Context()))
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	return server.URL
}

func get(t *testing.T, url, channel string) reply {
	response, err := http.Get(url + "/api/upgrades_info/v1/graph?arch=amd64&channel=" + channel)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return decode(t, string(body))
}

// OpenShift has applied these blocks to its reply, so they must leave it as it is.
func TestTheRealGraphIsServedAgain(t *testing.T) {
	file := shared(t, "stable-4.7.json")
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, file) }))
	defer upstream.Close()
	origin, err := graph.FromUpstream(upstream.URL, nil)
	must(t, err)
	url, want := serve(t, origin), decode(t, read(t, file))
	if len(want.Payloads) != 102 || len(want.Edges) != 3244+13 {
		t.Fatalf("the file has %d nodes and %d edges", len(want.Payloads), len(want.Edges))
	}
	for _, channel := range channels {
		if diff := gocmp.Diff(want, get(t, url, channel)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", channel, diff)
		}
	}

	g, err := graph.Fetch(t.Context(), graph.Source{URL: url, Channel: "stable-4.7"})
	must(t, err)
	for from := range want.Payloads {
		route, err := g.Route(from, "", false)
		must(t, err)
		at := from
		for _, hop := range route.Hops {
			if risks, found := want.Edges[[2]string{at, hop.Version}]; !found || risks != "" {
				t.Errorf("%s to %s is not a plain edge", at, hop.Version)
			}
			at = hop.Version
		}
		hops := distances(want, from)
		if newest := slices.MaxFunc(slices.Collect(maps.Keys(hops)), byVersion); at != newest || len(route.Hops) != hops[newest] {
			t.Errorf("from %s: %d hops to %s, want %d to %s", from, len(route.Hops), at, hops[newest], newest)
		}
	}
}

func byVersion(a, b string) int { return semver.Compare("v"+a, "v"+b) }

func distances(r reply, from string) map[string]int {
	hops := map[string]int{from: 0}
	for queue := []string{from}; len(queue) > 0; queue = queue[1:] {
		for to := range r.Payloads {
			risks, found := r.Edges[[2]string{queue[0], to}]
			if _, seen := hops[to]; found && risks == "" && !seen {
				hops[to], queue = hops[queue[0]]+1, append(queue, to)
			}
		}
	}
	return hops
}

// values returns what follows a prefix on each line that has it.
func values(text, prefix string) (found []string) {
	for line := range strings.Lines(text) {
		if value, ok := strings.CutPrefix(line, prefix); ok {
			found = append(found, strings.TrimSpace(value))
		}
	}
	return found
}

// Here every release claims an edge from every lower one, so each block has work to do.
func TestTheRealGraphDataOnARealRegistry(t *testing.T) {
	files, err := filepath.Glob(shared(t, "graph-data/blocked-edges/*.yaml"))
	must(t, err)
	var blocks, versions []string
	for _, file := range files {
		blocks = append(blocks, read(t, file))
		versions = append(versions, values(read(t, file), "to: ")...)
	}
	members := map[string][]string{}
	for _, channel := range channels {
		members[channel] = values(read(t, shared(t, "graph-data/channels/"+channel+".yaml")), "- ")
		versions = append(versions, members[channel]...)
	}
	versions = slices.Compact(slices.SortedFunc(slices.Values(versions), byVersion))

	repo, pushed := startRegistry(t)+"/net/base", make([]release.Pushed, len(versions))
	var group errgroup.Group
	group.SetLimit(4)
	for i, version := range versions {
		group.Go(func() (err error) {
			pushed[i], err = release.Push(t.Context(), repo, release.Metadata{Version: version, Previous: versions[:i]}, fmt.Appendf(nil, "[%d]", i))
			return err
		})
	}
	must(t, group.Wait())
	if content, err := release.Pull(t.Context(), pushed[7].Release, nil); string(content) != "[7]" {
		t.Errorf("pulled %q and %v", content, err)
	}
	if _, err := release.Push(t.Context(), repo, release.Metadata{Version: versions[0]}, []byte("{}")); !strings.Contains(fmt.Sprint(err), "never changes") {
		t.Errorf("replacing a release gives %v", err)
	}
	scanner, err := release.NewScanner(repo, func(err error) { t.Error(err) })
	must(t, err)
	url, openShifts := serve(t, graph.FromReleases(scanner.Scan)), decode(t, read(t, shared(t, "stable-4.7.json")))

	for _, channel := range channels {
		want, dropped := reply{map[string]string{}, map[[2]string]string{}}, 0
		for _, to := range members[channel] {
			want.Payloads[to] = pushed[slices.Index(versions, to)].Payload
			for _, from := range members[channel] {
				if byVersion(from, to) >= 0 {
					continue
				}
				if risks, open := verdict(blocks, from, to); open {
					want.Edges[[2]string{from, to}] = risks
				} else {
					dropped++
				}
			}
		}
		got := get(t, url, channel)
		if diff := gocmp.Diff(want, got); diff != "" || dropped == 0 {
			t.Errorf("%s, with %d edges blocked (-want +got):\n%s", channel, dropped, diff)
		}
		for e, risks := range openShifts.Edges {
			if ours, found := got.Edges[e]; !found || ours != risks {
				t.Errorf("%s: OpenShift serves %v with the risks %q, and plumb %t with %q", channel, e, risks, found, ours)
			}
		}
		t.Logf("%s: %d of %d releases, %d edges, %d blocked", channel, len(got.Payloads), len(versions), len(got.Edges), dropped)
	}
}

func verdict(blocks []string, from, to string) (risks string, open bool) {
	var names []string
	for _, text := range blocks {
		if !strings.Contains(text, "to: "+to+"\n") || !regexp.MustCompile(values(text, "from: ")[0]).MatchString(from+"+amd64") {
			continue
		}
		if values(text, "matchingRules:") == nil {
			return "", false
		}
		names = append(names, values(text, "name: ")...)
	}
	slices.Sort(names)
	return strings.Join(names, " "), true
}
