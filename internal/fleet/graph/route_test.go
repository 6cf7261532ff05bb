package graph

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestRoute(t *testing.T) {
	const signed, risky = 1, 2
	for _, c := range []struct {
		name, graph, from, to string
		flags                 int
		want                  string // the hops, then a "!" for each risk; or the error
	}{
		{"the shortest", "1>2 2>3 3>4 1>3", "1", "", 0, "3 4"},
		{"the newer of two as short", "1>2 1>3 2>4 3>4", "1", "", 0, "3 4"},
		{"not by the longest first step", "1>2 1>3 2>6 3>4 4>5 5>6", "1", "", 0, "2 6"},
		{"versions are not text", "1>9 1>10", "1", "", 0, "10"},
		{"a candidate is before its release", "1>2.0.0-rc.1 1>2", "1", "", 0, "2"},
		{"the newest within reach", "1>2 3>4", "1", "", 0, "2"},
		{"at the newest", "1>2", "2", "", 0, ""},
		{"to a named one", "1>2 2>3", "1", "2", 0, "2"},
		{"named and out of reach", "1>2 3", "1", "3", 0, "channel stable has no path from 1.0.0 to 3.0.0"},
		{"named and absent", "1>2", "1", "3", 0, "version 3.0.0 is not in channel stable"},
		{"stops before a risk", "1>2 2?3", "1", "", 0, "2"},
		{"forced over a risk", "1>2 2?3", "1", "", risky, "2 3 !"},
		{"force takes no needless risk", "1>2 2>3 1?3", "1", "", risky, "2 3"},
		{"named behind a risk", "1?2", "1", "2", 0, "every path from 1.0.0 to 2.0.0 has a risk: 1.0.0 to 2.0.0 has the risk Flap: BGP may flap"},
		{"not down unsigned", "2>1", "2", "", risky, ""},
		{"not through a lower one unsigned", "2>1 1>3", "2", "", 0, ""},
		{"nor so to a named one", "2>1 1>3", "2", "3", 0, "channel stable has no path from 2.0.0 to 3.0.0"},
		{"down if signed", "2>1", "2", "", signed, "1"},
		{"not down without an edge", "1>2", "2", "", signed, ""},
		{"not to one that is to be left", "1>3 3>2 1>2", "1", "", signed, "2"},
		{"named lower, directly", "1>2 2>3", "3", "1", 0, "1"},
		{"named lower, by edges", "3>2 2>1", "3", "1", 0, "2 1"},
		{"named lower, never below it", "3>1 1>2", "3", "2", 0, "2"},
		{"named lower, not around a risk", "2?1", "2", "1", 0, "every path from 2.0.0 to 1.0.0 has a risk: 2.0.0 to 1.0.0 has the risk Flap: BGP may flap"},
		{"left the channel", "1>3", "2", "", 0, "version 2.0.0 is not in channel stable, so no step from it is known to be safe"},
		{"left the channel, named lower", "1>3", "2", "1", 0, "1"},
		{"left the channel, and named", "1>3", "2", "2", 0, ""},
		{"ahead of the channel", "1>2", "3", "", signed, ""},
		{"an empty channel", "", "1", "", 0, "channel stable has no release, or does not exist"},
	} {
		g := sketch(t, c.graph)
		g.Signed = c.flags&signed != 0
		route, err := g.Route(long(c.from), long(c.to), c.flags&risky != 0)
		var words []string
		for _, hop := range route.Hops {
			words = append(words, strings.TrimSuffix(hop.Version, ".0.0"))
		}
		got := strings.Join(words, " ") + strings.Repeat(" !", len(route.Risks))
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// A controller routes afresh at each hop, so it must never be sent another way.
func TestRoutesAreShortestAndHoldFromEachHop(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		order, words := random.Perm(9), []string{}
		for i, from := range order {
			words = append(words, fmt.Sprint(from))
			for _, to := range order[i+1:] {
				if n := random.IntN(10); n < 4 {
					words = append(words, fmt.Sprintf("%d%c%d", from, "?>>>"[n], to))
				}
			}
		}
		g := sketch(t, strings.Join(words, " "))
		g.Signed = seed%2 == 0
		for start, n := range g.nodes {
			route, err := g.Route(n.Version, "", false)
			must(t, err)
			if len(route.Hops) == 0 {
				continue
			}
			if want := fewestHops(g, start, g.index[route.Hops[len(route.Hops)-1].Version]); len(route.Hops) != want || route.Risks != nil {
				t.Fatalf("seed %d: from %s the route is %v, want %d hops and no risk", seed, n.Version, route, want)
			}
			if rest, _ := g.Route(route.Hops[0].Version, "", false); !slices.Equal(rest.Hops, route.Hops[1:]) {
				t.Fatalf("seed %d: from %s the route is %v, and from its first hop %v", seed, n.Version, route.Hops, rest.Hops)
			}
		}
	}
}

// fewestHops tries every path.
func fewestHops(g *Graph, from, to int) int {
	if from == to {
		return 0
	}
	fewest := len(g.nodes)
	for _, e := range g.nodes[from].edges {
		if e.risks == nil && (g.Signed || e.to > from) {
			fewest = min(fewest, 1+fewestHops(g, e.to, to))
		}
	}
	return fewest
}

func TestInstallFromAServiceThatMarksNothing(t *testing.T) {
	for _, c := range []struct{ graph, version, want string }{
		{"1>2 2>3", "", "3.0.0"},
		{"1>2 3", "", "2.0.0"},
		{"1>2 2?3", "", "2.0.0"},
		{"1", "", "1.0.0"},
		{"1>2 2?3", "3", "3.0.0"},
		{"1>2", "3", "version 3.0.0 is not in channel stable"},
		{"", "", "channel stable has no release"},
	} {
		r, err := sketch(t, c.graph).Install(long(c.version))
		says(t, fmt.Sprint(r.Version, err), c.want)
	}
	g := sketch(t, "1>3 3>2")
	g.Signed = true
	r, _ := g.Install("")
	says(t, r.Version, "2.0.0")
}

func TestTheTextOfARiskStaysText(t *testing.T) {
	g := sketch(t, "1?2")
	*g.nodes[0].edges[0].risks[0] = risk{Name: `a"\`, Message: "one\n\x1b[2Jtwo" + strings.Repeat("x", 9999)}
	route, err := g.Route("1.0.0", "", true)
	must(t, err)
	if message := route.Risks[0].Message; !strings.HasPrefix(message, "one [2Jtwo") || len(message) > maxText+3 {
		t.Errorf("the message is %q", message)
	}
	says(t, g.DOT(), `"1.0.0" -> "2.0.0" [style=dashed, label="a\"\\"];`)
}
