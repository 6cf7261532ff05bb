package tree

import (
	"strconv"
	"testing"

	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

// The shared pages are wiped, so a look into any of them would panic or yield rubbish.
func TestSharedPagesAreNotLookedAt(t *testing.T) {
	s := yangtest.Probe(t).Root().Child("acl").Child("rule")
	var entries []Node
	for id := range 4000 {
		entries = append(entries, BareEntry(s, []string{strconv.Itoa(id)}))
	}
	a, _ := NewList(s, entries)
	changed := entries[2000].withChild(s.Child("action"), NewLeaf(s.Child("action"), "deny"))
	finger := a.Finger()
	finger.Swap(changed, changed)
	b := finger.Node()
	if a.slot.height() != 2 {
		t.Fatalf("the list has height %d, want 2", a.slot.height())
	}
	wipeShared(a.slot, b.slot)

	var got []Node
	for x, y := range Pairs(a, b) {
		got = append(got, x, y)
	}
	if len(got) != 2 || got[0] != entries[2000] || got[1] != changed {
		t.Errorf("Pairs yielded %d nodes, want the one entry that changed", len(got))
	}
	if !SameOrder(a, b) {
		t.Error("the order differs")
	}
}

func wipeShared(a, b slot) {
	for i, page := range a.slots() {
		if other := b.slots()[i]; page.same(other) {
			for j := range page.slots() {
				page.slots()[j] = slot{size: 1}
			}
		} else if page.height() > 0 {
			wipeShared(page, other)
		}
	}
}
