package tree

import "slices"

const (
	// fewRuns is how many runs are quicker to fit between the ranks of a list than to rank it anew.
	fewRuns = 4

	// rankRange is what ranks with gaps are spread over. The rest is for entries that go last.
	rankRange = 1 << 30
)

// A run is new entries that go next to an old one, or last if that is a zero slot.
type run struct {
	anchor  slot
	ahead   bool // they go before it
	entries []slot
}

// Place moves each entry of list that was not in before to where like has it:
// right after the entry that precedes it there, else right before the one that
// follows it, else last.
func Place(list, before, like Node) Node {
	if !list.Ordered() || !like.Exists() {
		return list
	}
	return placeRuns(list, runsSince(list, before, like))
}

func placeRuns(list Node, runs []run) Node {
	if len(runs) == 0 {
		return list
	}
	rest := list.Finger()
	for _, r := range runs {
		for _, e := range r.entries {
			rest.Swap(node(list.schema, Entry, e), Node{})
		}
	}
	others := rest.Node()
	if len(runs) <= fewRuns && !slices.ContainsFunc(runs, func(r run) bool { return !r.fit(list, &rest) }) {
		return rest.Node()
	}
	return spread(others, runs)
}

// runsSince returns the runs of the entries that before lacks.
func runsSince(list, before, like Node) []run {
	old := before.Finger()
	return findRuns(list, func(e slot) bool { return old.Peer(node(list.schema, Entry, e)).Exists() }, like)
}

func findRuns(list Node, isOld func(entry slot) bool, like Node) (runs []run) {
	var next run
	for _, e := range inOrderOfB(common(list, like)) {
		if !isOld(e.a) {
			next.entries = append(next.entries, e.a)
			continue
		}
		if next.anchor.data == nil {
			next.anchor, next.ahead = e.a, true
		}
		if next.entries != nil {
			runs = append(runs, next)
		}
		next = run{anchor: e.a}
	}
	if next.entries != nil {
		runs = append(runs, next)
	}
	return runs
}

// fit adds the run to the rest of list, and reports whether there were ranks free for it.
// It takes those farthest from the anchor, where the next run is likely to go too.
func (r run) fit(list Node, rest *Finger) bool {
	others := rest.Node().slot
	first := lastRank(others) + 1
	if anchor := int(r.anchor.tag); r.anchor.data != nil && (r.ahead || anchor+1 < first) {
		below, above := around(others, r.anchor.tag, -1, first)
		if r.ahead {
			first, above = below+1, anchor
		} else {
			first, below = above-len(r.entries), anchor
		}
		if above-below <= len(r.entries) {
			return false
		}
	}
	for i, e := range r.entries {
		rest.rank(list.schema, e, first+i)
	}
	return true
}

// around returns the ranks in a page that are next below and above one, if they are nearer than those given.
func around(page slot, rank uint32, below, above int) (int, int) {
	for i := range page.len() {
		switch s := page.at(i); {
		case s.tag < rank:
			below = max(below, int(s.tag))
		case page.height() > 0:
			below, above = around(s, rank, below, above)
		case s.tag > rank:
			above = min(above, int(s.tag))
		}
	}
	return below, above
}

// spread returns the list with the runs at their anchors.
func spread(list Node, runs []run) Node {
	ahead, behind := map[uint32][]slot{}, map[uint32][]slot{}
	for _, r := range runs {
		if r.ahead {
			ahead[r.anchor.tag] = r.entries
		} else {
			behind[r.anchor.tag] = r.entries
		}
	}
	var entries []slot
	for _, e := range ranked(list.slot, 0) {
		entries = append(append(append(entries, ahead[e.tag]...), e), behind[e.tag]...)
	}
	return withGaps(list, entries)
}

// withGaps returns a version of list that has these entries, in their order, with wide gaps between all ranks.
func withGaps(list Node, entries []slot) Node {
	gap, keys := rankRange/len(entries), len(list.schema.Keys())
	for i := range entries {
		entries[i] = entries[i].tagged((i + 1) * gap)
	}
	slices.SortFunc(entries, func(a, b slot) int { return compareKeys(a, b.first(keys)) })
	return node(list.schema, List, build(entries))
}
