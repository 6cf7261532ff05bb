package tree

import (
	"cmp"
	"math"
	"slices"
)

// fewMoves is how many changes of order are quicker to make in a list than to seat its entries.
const fewMoves = 16

// A Lineup is a user-ordered list under a run of changes to its order.
// Place may have to go over a whole list to find room. In a Lineup, a long run
// costs what it moves, and a short one shares as much with the list as Place would.
// It is for one goroutine.
type Lineup struct {
	list  Node // its order is stale once there are seats
	moves int

	seats map[uint32]*seat // by the rank in list of the entry that is in each
	head  *seat            // holds no entry; the seats go round from it in a ring
}

// A seat is a place in an order. Labels rise from that of the head, and may wrap around.
type seat struct {
	prev, next *seat
	label      uint64
	entry      slot
}

// Lineup returns a Lineup of the list n, which may be nothing.
func (n Node) Lineup() *Lineup { return &Lineup{list: n} }

// List returns the list as it is now.
func (l *Lineup) List() Node {
	if l.seats == nil {
		return l.list
	}
	entries := make([]slot, 0, len(l.seats))
	for s := l.head.next; s != l.head; s = s.next {
		entries = append(entries, s.entry)
	}
	return withGaps(l.list, entries)
}

// SameOrder is SameOrder of the list and like.
func (l *Lineup) SameOrder(like Node) bool {
	if l.seats == nil || !like.Exists() {
		return SameOrder(l.list, like)
	}
	return slices.IsSortedFunc(l.seatsOf(inOrderOfB(common(l.list, like))), l.compare)
}

// Arrange is Arrange of the list.
func (l *Lineup) Arrange(like Node) {
	if l.seats == nil || !like.Exists() {
		l.list = Arrange(l.list, like)
		return
	}
	both := inOrderOfB(common(l.list, like))
	seats := l.seatsOf(both)
	slices.SortFunc(seats, l.compare)
	for i, s := range seats {
		s.entry, l.seats[both[i].a.tag] = both[i].a, s
	}
}

// Place is Place of the list.
func (l *Lineup) Place(before, like Node) {
	if !l.list.Ordered() || !like.Exists() {
		return
	}
	switch runs := runsSince(l.list, before, like); {
	case l.seats != nil:
		l.move(runs)
	case len(runs) > 0:
		l.list = placeRuns(l.list, runs)
		if l.moves++; l.moves == fewMoves {
			l.seat()
		}
	}
}

// move puts the seats of the runs at their anchors.
func (l *Lineup) move(runs []run) {
	for _, r := range runs {
		anchor := l.head
		if r.anchor.data != nil {
			anchor = l.seats[r.anchor.tag]
		}
		behind := anchor != l.head && !r.ahead
		for _, e := range r.entries {
			s := l.seats[e.tag]
			if s.prev.next, s.next.prev = s.next, s.prev; behind {
				anchor.follow(s)
				anchor = s
			} else {
				anchor.prev.follow(s)
			}
		}
	}
}

func (l *Lineup) seat() {
	entries := ranked(l.list.slot, 0)
	ring := make([]seat, len(entries)+1)
	l.seats, l.head = make(map[uint32]*seat, len(entries)), &ring[0]
	var label uint64
	for i := range ring {
		ring[i] = seat{prev: &ring[(i+len(entries))%len(ring)], next: &ring[(i+1)%len(ring)], label: label}
		if label += math.MaxUint64 / uint64(len(ring)); i > 0 {
			ring[i].entry, l.seats[entries[i-1].tag] = entries[i-1], &ring[i]
		}
	}
}

func (l *Lineup) seatsOf(both []match) []*seat {
	seats := make([]*seat, len(both))
	for i, e := range both {
		seats[i] = l.seats[e.a.tag]
	}
	return seats
}

func (l *Lineup) compare(a, b *seat) int {
	return cmp.Compare(a.label-l.head.label, b.label-l.head.label)
}

// follow puts added right after s. To make room it spreads out the next n seats, for the
// least n whose labels span more than n². That is Dietz and Sleator's rule, and costs log n on average.
func (s *seat) follow(added *seat) {
	span := func(to *seat) uint64 {
		if to == s {
			return math.MaxUint64
		}
		return to.label - s.label
	}
	n, end := uint64(1), s.next
	for ; span(end) <= n*n; end = end.next {
		n++
	}
	gap := span(end) / n
	for next := s.next; next != end; next = next.next {
		next.label = next.prev.label + gap
	}
	added.prev, added.next, added.label = s, s.next, s.label+gap/2
	s.next.prev, s.next = added, added
}
