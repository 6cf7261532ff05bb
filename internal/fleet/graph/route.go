package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// installableKey is the metadata by which a server says "true" or "false" to a
// release as a Target's first. A client cannot see the edges that were blocked.
const installableKey = "dev.plumb.release.installable"

// A Route is the way from one release to another.
type Route struct {
	Hops  []Release // without the start; empty if there is nowhere to go
	Risks []Risk    // of the edges taken
}

// A Risk is a declared danger of one edge. Its texts are single printable lines.
type Risk struct{ From, To, Name, Message, URL string }

// String gives the edge, the message and where to read more.
func (r Risk) String() string {
	text := fmt.Sprintf("%s to %s has the risk %s: %s", r.From, r.To, r.Name, r.Message)
	if r.URL != "" {
		text += " (" + r.URL + ")"
	}
	return text
}

// Install returns the release for a Target that has none yet: the named one, or
// for "" the newest that is not withdrawn.
func (g *Graph) Install(version string) (Release, error) {
	if version != "" {
		i, err := g.find(version)
		if err != nil {
			return Release{}, err
		}
		return g.nodes[i].Release, nil
	}
	if len(g.nodes) == 0 {
		return Release{}, g.errEmpty()
	}
	for i, installable := range slices.Backward(g.installable()) {
		if installable {
			return g.nodes[i].Release, nil
		}
	}
	return Release{}, fmt.Errorf("every release of channel %s is withdrawn; name a version to install it all the same", g.channel)
}

// Installable reports whether a version is in the channel, and is not withdrawn.
func (g *Graph) Installable(version string) bool {
	i, found := g.index[version]
	return found && g.installable()[i]
}

func (g *Graph) installable() []bool {
	entered := make([]bool, len(g.nodes))
	entered[0] = true // Nothing is expected to lead to the oldest.
	for _, n := range g.nodes {
		for _, e := range n.edges {
			entered[e.to] = entered[e.to] || len(e.risks) == 0
		}
	}
	installable := make([]bool, len(g.nodes))
	for i, n := range g.nodes {
		said := n.metadata[installableKey]
		leftForLower := g.Signed && slices.ContainsFunc(n.edges, func(e edge) bool { return e.to < i && len(e.risks) == 0 })
		installable[i] = (said == "true" || said == "" && entered[i]) && !leftForLower
	}
	return installable
}

// A service answers for a mistyped channel as for an empty one.
func (g *Graph) errEmpty() error {
	return fmt.Errorf("channel %s has no release, or does not exist", g.channel)
}

func (g *Graph) find(version string) (int, error) {
	i, found := g.index[version]
	if !found {
		return 0, fmt.Errorf("version %s is not in channel %s", plain(version), g.channel)
	}
	return i, nil
}

// Route returns the shortest way between two versions, or for to == "" to the
// newest at which the edges from there end. Among equals, it goes by the newer
// releases. It takes edges with risks only if risky, and then as few as it can.
//
// It goes to a lower version only if the graph is signed and has an edge there,
// or if to names it: then by edges if there are any, and else directly.
//
// It is an error that the channel is empty, that a named version cannot be
// reached, and that from is not in the channel while a higher version is.
func (g *Graph) Route(from, to string, risky bool) (Route, error) {
	if from == to {
		return Route{}, nil
	}
	if len(g.nodes) == 0 {
		return Route{}, g.errEmpty()
	}
	have, err := parseVersion(from)
	if err != nil {
		return Route{}, err
	}
	goal, down := len(g.nodes)-1, false
	if to != "" {
		if goal, err = g.find(to); err != nil {
			return Route{}, err
		}
		down = g.nodes[goal].semver.LT(have)
	}
	start, err := g.find(from)
	switch {
	case err != nil && down:
		return Route{Hops: []Release{g.nodes[goal].Release}}, nil
	case err != nil && to == "" && g.nodes[goal].semver.LT(have):
		return Route{}, nil // It is ahead of the channel, which may yet catch up.
	case err != nil:
		return Route{}, fmt.Errorf("%w, so no step from it is known to be safe", err)
	}

	search := func(risky bool) []way {
		return g.search(start, func(at int, e edge) bool {
			return (risky || len(e.risks) == 0) && (g.Signed || e.to > at || down && e.to >= goal)
		})
	}
	ways := search(risky)
	if to == "" {
		for !ways[goal].reached || ways[goal].leadsOn {
			goal--
		}
	}
	if ways[goal].reached {
		return g.trace(ways, goal), nil
	}
	if ways = search(true); ways[goal].reached {
		var risks []string
		for _, r := range g.trace(ways, goal).Risks {
			risks = append(risks, r.String())
		}
		return Route{}, fmt.Errorf("every path from %s to %s has a risk: %s", from, to, plain(strings.Join(risks, "; ")))
	}
	if down {
		return Route{Hops: []Release{g.nodes[goal].Release}}, nil
	}
	return Route{}, fmt.Errorf("channel %s has no path from %s to %s", g.channel, from, to)
}

// A way is the best that is known to one node.
type way struct {
	reached     bool
	leadsOn     bool
	risky, hops int
	from        int
	risks       []*risk // of the last edge
}

func (g *Graph) search(start int, usable func(from int, e edge) bool) []way {
	ways := make([]way, len(g.nodes))
	ways[start].reached = true
	order, _ := g.ordered() // A Graph has no cycle.
	for _, at := range order {
		if !ways[at].reached {
			continue
		}
		for _, e := range g.nodes[at].edges {
			if !usable(at, e) {
				continue
			}
			ways[at].leadsOn = true
			next := way{reached: true, risky: ways[at].risky + min(len(e.risks), 1), hops: ways[at].hops + 1, from: at, risks: e.risks}
			if had := ways[e.to]; !had.reached || cmp.Or(next.risky-had.risky, next.hops-had.hops, had.from-next.from) < 0 {
				ways[e.to] = next
			}
		}
	}
	return ways
}

func (g *Graph) trace(ways []way, goal int) (route Route) {
	for at := goal; ways[at].hops > 0; at = ways[at].from {
		route.Hops = append(route.Hops, g.nodes[at].Release)
		for _, r := range slices.Backward(ways[at].risks) {
			route.Risks = append(route.Risks, Risk{
				From: g.nodes[ways[at].from].Version, To: g.nodes[at].Version,
				Name: plain(r.Name), Message: plain(r.Message), URL: plain(r.URL),
			})
		}
	}
	slices.Reverse(route.Hops)
	slices.Reverse(route.Risks)
	return route
}
