package tree

import (
	"cmp"
	"slices"

	"github.com/plumb-net/plumb/internal/yang/schema"
)

// fewParts is how many trees are quicker to lay on one another than to join in one pass.
const fewParts = 16

// OverlayAll returns what comes of laying each part on those before it, as by Overlay.
// The parts must agree on the case of each choice. The cost follows their sizes.
func OverlayAll(parts []Node) (sum Node) {
	first := slices.IndexFunc(parts, Node.Exists)
	if len(parts) <= fewParts || first < 0 || parts[first].IsValue() {
		for _, part := range parts {
			sum = Overlay(sum, part)
		}
		return sum
	}
	s := parts[first].schema
	if parts[first].Kind() == List {
		return overlayLists(s, parts)
	}
	versions := map[*schema.Node][]Node{}
	for _, part := range parts {
		for c := range part.All() {
			versions[c.schema] = append(versions[c.schema], c)
		}
	}
	children := make([]Node, 0, len(versions))
	for _, child := range versions {
		children = append(children, OverlayAll(child))
	}
	return holder(s, childSlots(children))
}

func overlayLists(s *schema.Node, parts []Node) Node {
	// An entry is ranked by when it first comes. So those of
	// later parts wait at the end, where they are in nobody's way.
	entries, starts := make([]slot, 0, len(parts)), make([]uint32, len(parts))
	for i, part := range parts {
		starts[i] = uint32(len(entries))
		for e := range part.All() {
			entries = append(entries, e.slot.tagged(len(entries)))
		}
	}
	merged := overlayEntries(s, entries)
	list := node(s, List, build(merged))
	if !list.Ordered() || len(merged) == len(entries) {
		return list
	}
	lineup := list.Lineup()
	lineup.seat()
	for i, part := range parts {
		if part.Len() < 2 {
			continue
		}
		runs := findRuns(list, func(e slot) bool { return e.tag < starts[i] }, part)
		if len(runs) == 0 || runs[0].anchor.data != nil {
			lineup.move(runs)
			lineup.Arrange(part)
		}
	}
	return lineup.List()
}

// overlayEntries sorts entries of the list s by key, and makes one of those that
// have the same, with the lowest of their ranks. It overwrites entries.
func overlayEntries(s *schema.Node, entries []slot) []slot {
	keys := len(s.Keys())
	byKey := func(a, b slot) int { return compareKeys(a, b.first(keys)) }
	slices.SortFunc(entries, func(a, b slot) int { return cmp.Or(byKey(a, b), byRank(a, b)) })
	var versions []Node
	merged := entries[:0]
	for rest := entries; len(rest) > 0; rest = rest[len(versions):] {
		for versions = versions[:0]; len(versions) < len(rest) && byKey(rest[0], rest[len(versions)]) == 0; {
			versions = append(versions, node(s, Entry, rest[len(versions)]))
		}
		merged = append(merged, OverlayAll(versions).slot.tagged(int(rest[0].tag)))
	}
	return slices.Clone(merged)
}
