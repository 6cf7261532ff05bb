package graph

import (
	"maps"
	"slices"
	"strings"
)

// channelsKey is the metadata that lists the channels of a release.
const channelsKey = "io.openshift.upgrades.graph.release.channels"

// filter returns the part of a graph that is in a channel, less its blocked
// edges and with the risks of the others.
func (d *data) filter(all *Graph, channel string) (*Graph, error) {
	b, channels := newBuilder(), slices.Sorted(maps.Keys(d.channels))
	for _, n := range all.nodes {
		if !d.has(channel, n.Version) {
			continue
		}
		metadata := map[string]string{}
		maps.Copy(metadata, n.metadata)
		others := func(c string) bool { return !d.has(c, n.Version) }
		metadata[channelsKey] = strings.Join(slices.DeleteFunc(slices.Clone(channels), others), ",")
		if err := b.addNode(n.Release, metadata); err != nil {
			return nil, err
		}
	}

	open := map[string]bool{} // for each release that had an edge to it: is one left, with no risk?
	for _, from := range all.nodes {
		for _, e := range from.edges {
			to := all.nodes[e.to].Version
			if b.nodes[from.Version] == nil || b.nodes[to] == nil {
				continue
			}
			risks, dropped := d.judge(from.Version, to)
			open[to] = open[to] || !dropped && len(risks)+len(e.risks) == 0
			if dropped {
				continue
			}
			if err := b.addEdge(from.Version, to, slices.Concat(e.risks, risks)...); err != nil {
				return nil, err
			}
		}
	}
	for version, n := range b.nodes {
		// A rule that holds from anywhere also holds from no version at all.
		risks, dropped := d.judge("", version)
		if left, had := open[version]; dropped || len(risks) > 0 || had && !left {
			n.metadata[installableKey] = "false"
		}
	}

	g := b.graph(channel)
	if _, err := g.ordered(); err != nil {
		return nil, err
	}
	return g, nil
}

// spellings returns the ways in which graph data may name a version.
func spellings(version string) []string {
	if bare, _, built := strings.Cut(version, "+"); built {
		return []string{version, bare}
	}
	return []string{version}
}

func (d *data) has(channel, version string) bool {
	return slices.ContainsFunc(spellings(version), func(v string) bool { return d.channels[channel][v] })
}

// judge returns what the blocked edges say of one edge.
func (d *data) judge(from, to string) (risks []*risk, dropped bool) {
	// OpenShift matches while a version still has its architecture as a build
	// suffix, so its patterns often end in [+].*$.
	froms := spellings(from)
	froms = append(froms, froms[len(froms)-1]+"+")
	for _, v := range spellings(to) {
		for _, b := range d.blocks[v] {
			if !slices.ContainsFunc(froms, b.from.MatchString) {
				continue
			}
			if b.risk == nil {
				return nil, true
			}
			risks = append(risks, b.risk)
		}
	}
	return risks, false
}
