// Package graph is the update graph: the releases of a channel, and the steps
// between them that are safe. It reads and serves the graph in the JSON of
// OpenShift's Cincinnati, signs and verifies it, and finds routes through it.
//
// A Graph is immutable, and a Server may be used by many goroutines. Both are
// sized for thousands of releases.
package graph

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/blang/semver/v4"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	// MaxSize is the most bytes that the JSON of one channel may have.
	MaxSize = 8 << 20

	// MaxReleases is the most releases that a graph may have.
	MaxReleases = 10_000

	maxRisks   = 32  // of one edge
	maxVersion = 128 // bytes, which is also the limit of an OCI tag
	maxText    = 500 // characters of a foreign text that are passed on
)

// A Release is a version, and where its content is.
type Release struct {
	Version string
	Payload string // an image reference by digest
}

// A Graph is the releases of one channel and the edges between them. It has no cycle.
type Graph struct {
	// Signed says that the signature was verified. Without it, the times are zero.
	Signed          bool
	Issued, Expires time.Time

	channel string
	nodes   []*node // oldest first
	index   map[string]int
}

type node struct {
	Release
	semver   semver.Version
	metadata map[string]string
	edges    []edge // in the order of their targets
}

// An edge with risks is conditional.
type edge struct {
	to    int
	risks []*risk
}

type risk struct {
	URL           string         `json:"url"`
	Name          string         `json:"name"`
	Message       string         `json:"message"`
	MatchingRules jsontext.Value `json:"matchingRules,omitzero"`
}

// CheckVersion returns an error unless text is a Semantic Version.
func CheckVersion(text string) error {
	_, err := parseVersion(text)
	return err
}

func parseVersion(text string) (semver.Version, error) {
	v, err := semver.Parse(text)
	if err != nil || len(text) > maxVersion {
		return v, fmt.Errorf("%.140q is not a Semantic Version such as 1.4.0", text)
	}
	return v, nil
}

var channelName = regexp.MustCompile(`^[0-9a-z.-]{1,253}$`)

func checkChannel(name string) error {
	if !channelName.MatchString(name) {
		return fmt.Errorf("%.80q is not a channel name: use lower-case letters, digits, dots and dashes", name)
	}
	return nil
}

// A builder collects releases and edges in any order.
type builder struct {
	nodes map[string]*node
	edges map[[2]string][]*risk
}

func newBuilder() *builder {
	return &builder{nodes: map[string]*node{}, edges: map[[2]string][]*risk{}}
}

func (b *builder) addNode(r Release, metadata map[string]string) error {
	v, err := parseVersion(r.Version)
	switch {
	case err != nil:
		return err
	case b.nodes[r.Version] != nil:
		return fmt.Errorf("version %s is there twice", r.Version)
	case r.Payload == "":
		return fmt.Errorf("version %s has no payload", r.Version)
	case len(b.nodes) == MaxReleases:
		return fmt.Errorf("there are more than %d releases", MaxReleases)
	}
	b.nodes[r.Version] = &node{Release: r, semver: v, metadata: metadata}
	return nil
}

// addEdge joins two releases that were added. Of an edge that is added again,
// the risks add up, and the later of two with one name holds.
func (b *builder) addEdge(from, to string, risks ...*risk) error {
	key := [2]string{from, to}
	all := b.edges[key]
	for _, r := range risks {
		all = append(slices.DeleteFunc(all, func(had *risk) bool { return had.Name == r.Name }), r)
		if len(all) > maxRisks {
			return fmt.Errorf("the edge from %s to %s has more than %d risks", from, to, maxRisks)
		}
	}
	b.edges[key] = all
	return nil
}

// graph returns what was added, which may still have a cycle.
func (b *builder) graph(channel string) *Graph {
	g := &Graph{channel: channel, index: make(map[string]int, len(b.nodes))}
	for _, n := range b.nodes {
		g.nodes = append(g.nodes, n)
	}
	slices.SortFunc(g.nodes, func(a, b *node) int {
		return cmp.Or(a.semver.Compare(b.semver), strings.Compare(a.Version, b.Version))
	})
	for i, n := range g.nodes {
		g.index[n.Version] = i
	}
	for key, risks := range b.edges {
		from := b.nodes[key[0]]
		from.edges = append(from.edges, edge{to: g.index[key[1]], risks: risks})
	}
	for _, n := range g.nodes {
		slices.SortFunc(n.edges, func(a, b edge) int { return a.to - b.to })
	}
	return g
}

// ordered returns the nodes so that each comes before all that it leads to, or
// an error that names a cycle.
func (g *Graph) ordered() ([]int, error) {
	var order, trail []int
	onTrail, done := make([]bool, len(g.nodes)), make([]bool, len(g.nodes))
	var visit func(int) error
	visit = func(i int) error {
		if done[i] {
			return nil
		}
		trail = append(trail, i)
		if onTrail[i] {
			var versions []string
			for _, j := range trail[slices.Index(trail, i):] {
				versions = append(versions, g.nodes[j].Version)
			}
			return fmt.Errorf("it has a cycle: %s", plain(strings.Join(versions, " -> ")))
		}
		onTrail[i] = true
		for _, e := range g.nodes[i].edges {
			if err := visit(e.to); err != nil {
				return err
			}
		}
		trail, done[i], order = trail[:len(trail)-1], true, append(order, i)
		return nil
	}
	for i := range g.nodes {
		if err := visit(i); err != nil {
			return nil, err
		}
	}
	slices.Reverse(order)
	return order, nil
}

// plain makes a foreign text fit for one line of a terminal or a condition.
func plain(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	runes := []rune(strings.Join(words, " "))
	if len(runes) > maxText {
		return string(runes[:maxText]) + "..."
	}
	return string(runes)
}
