package graph

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

// document is a graph in Cincinnati's JSON.
type document struct {
	Version          int           `json:"version"`
	Nodes            []wireNode    `json:"nodes"`
	Edges            [][2]position `json:"edges"`
	ConditionalEdges []conditional `json:"conditionalEdges"`
}

type wireNode struct {
	Version  string            `json:"version"`
	Payload  string            `json:"payload"`
	Metadata map[string]string `json:"metadata"`
}

type conditional struct {
	Edges []namedEdge `json:"edges"`
	Risks []*risk     `json:"risks"`
}

type namedEdge struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// A position is an index into the nodes.
type position int

// UnmarshalJSON refuses null, which would otherwise name the first node.
func (p *position) UnmarshalJSON(text []byte) error {
	n, err := strconv.Atoi(string(text))
	if err != nil {
		return errors.New("not a whole number")
	}
	*p = position(n)
	return nil
}

// parse reads the graph of a channel, and refuses all of it for any fault.
func parse(channel string, body []byte) (*Graph, error) {
	var doc document
	if err := json.Unmarshal(body, &doc); err != nil {
		return nil, fmt.Errorf("it is not a graph in JSON: %s", plain(err.Error()))
	}
	if doc.Nodes == nil || doc.Edges == nil {
		return nil, errors.New(`it is not a graph: "nodes" or "edges" is missing`)
	}
	if doc.Version > 1 {
		return nil, fmt.Errorf("it has format version %d, and this plumb reads version 1", doc.Version)
	}
	b := newBuilder()
	for i, n := range doc.Nodes {
		if err := b.addNode(Release{Version: n.Version, Payload: n.Payload}, n.Metadata); err != nil {
			return nil, fmt.Errorf("nodes[%d]: %w", i, err)
		}
	}
	for i, e := range doc.Edges {
		if min(e[0], e[1]) < 0 || int(max(e[0], e[1])) >= len(doc.Nodes) {
			return nil, fmt.Errorf("edges[%d]: [%d, %d] is outside the %d nodes", i, e[0], e[1], len(doc.Nodes))
		}
		if err := b.addEdge(doc.Nodes[e[0]].Version, doc.Nodes[e[1]].Version); err != nil {
			return nil, err
		}
	}
	for i, c := range doc.ConditionalEdges {
		if err := b.addConditional(c); err != nil {
			return nil, fmt.Errorf("conditionalEdges[%d]: %w", i, err)
		}
	}
	g := b.graph(channel)
	if _, err := g.ordered(); err != nil {
		return nil, err
	}
	return g, nil
}

func (b *builder) addConditional(c conditional) error {
	if len(c.Risks) == 0 || len(c.Risks) > maxRisks || slices.Contains(c.Risks, nil) {
		return fmt.Errorf("it must have 1 to %d risks", maxRisks)
	}
	for _, e := range c.Edges {
		for _, version := range []string{e.From, e.To} {
			if b.nodes[version] == nil {
				return fmt.Errorf("%.140q is not among the nodes", version)
			}
		}
		if err := b.addEdge(e.From, e.To, c.Risks...); err != nil {
			return err
		}
	}
	return nil
}

// encode returns Cincinnati's JSON. Equal graphs give equal bytes.
func (g *Graph) encode() ([]byte, error) {
	doc := document{Version: 1}
	groups := map[string]int{} // edges with the very same risks share an entry
	for i, n := range g.nodes {
		doc.Nodes = append(doc.Nodes, wireNode{Version: n.Version, Payload: n.Payload, Metadata: n.metadata})
		for _, e := range n.edges {
			if len(e.risks) == 0 {
				doc.Edges = append(doc.Edges, [2]position{position(i), position(e.to)})
				continue
			}
			var key strings.Builder
			for _, r := range e.risks {
				fmt.Fprintf(&key, "%p", r)
			}
			at, found := groups[key.String()]
			if !found {
				at = len(doc.ConditionalEdges)
				groups[key.String()] = at
				doc.ConditionalEdges = append(doc.ConditionalEdges, conditional{Risks: e.risks})
			}
			group := &doc.ConditionalEdges[at]
			group.Edges = append(group.Edges, namedEdge{From: n.Version, To: g.nodes[e.to].Version})
		}
	}
	body, err := json.Marshal(doc, json.Deterministic(true))
	if len(body) > MaxSize {
		return nil, errTooLarge
	}
	return body, err
}

var errTooLarge = fmt.Errorf("it is over the limit of %d MiB", MaxSize>>20)
