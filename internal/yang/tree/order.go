package tree

import (
	"cmp"
	"slices"
)

// Each entry of a user-ordered list has a rank, and no two have the same. Ranks
// may leave gaps, so that most edits can leave those of other entries alone.

// Ordered reports whether n is a list whose order the user chooses.
func (n Node) Ordered() bool { return n.Kind() == List && n.schema.OrderedByUser }

func byRank(a, b slot) int { return cmp.Compare(a.tag, b.tag) }

// ranked returns the entries of a list from one rank on, in the user's order.
func ranked(list slot, from int) []slot {
	var entries []slot
	if from == 0 {
		entries = make([]slot, 0, count(list))
	}
	entries = appendFrom(entries, list, from)
	slices.SortFunc(entries, byRank)
	return entries
}

func appendFrom(entries []slot, page slot, from int) []slot {
	for i := range page.len() {
		switch s := page.at(i); {
		case int(s.tag) < from:
		case page.height() > 0:
			entries = appendFrom(entries, s, from)
		default:
			entries = append(entries, s)
		}
	}
	return entries
}

// SameOrder reports whether the entries that are in both a and b come in the
// same order in each. It is true of anything but two user-ordered lists.
func SameOrder(a, b Node) bool {
	if !a.Ordered() || !b.Ordered() || a.slot.height() == b.slot.height() && keepsRanks(a, b) {
		return true
	}
	return slices.IsSortedFunc(inOrderOfB(common(a, b)), func(x, y match) int { return byRank(x.a, y.a) })
}

// keepsRanks is a quick proof that two lists have the same order, as they do after
// an edit that moves no entry. False proves nothing.
func keepsRanks(a, b Node) bool {
	kept := true
	pairEntries(a.slot, b.slot, len(a.schema.Keys()), true, func(x, y slot) bool {
		kept = x.data == nil || y.data == nil || x.tag == y.tag
		return kept
	})
	return kept
}

func inOrderOfB(both []match) []match {
	slices.SortFunc(both, func(x, y match) int { return byRank(x.b, y.b) })
	return both
}

// CompareEntries orders two entries of the list n as All yields them.
func (n Node) CompareEntries(a, b Node) int {
	if !n.Ordered() {
		return compareKeys(a.slot, b.keys())
	}
	x, _ := lookup(n.slot, a.keys())
	y, _ := lookup(n.slot, b.keys())
	return byRank(x, y)
}

// Arrange returns list with the entries that like has too in the order of
// like. They trade places among themselves, and no other entry moves.
func Arrange(list, like Node) Node {
	if SameOrder(list, like) {
		return list
	}
	both := common(list, like)
	own, wanted := make([]uint32, len(both)), make([]uint32, len(both))
	for i, e := range both {
		own[i], wanted[i] = e.a.tag, e.b.tag
	}
	slices.Sort(own)
	slices.Sort(wanted)
	finger := list.Finger()
	for _, e := range both {
		place, _ := slices.BinarySearch(wanted, e.b.tag)
		finger.rank(list.schema, e.a, int(own[place]))
	}
	return finger.Node()
}

// HasOrder reports whether n is or holds a user-ordered list of two entries or more.
func (n Node) HasOrder() bool {
	if n.Ordered() && n.LongerThan(1) {
		return true
	}
	for c := range n.All() {
		if c.HasOrder() {
			return true
		}
	}
	return false
}
