package intent

// sortBy returns the numbers below n in an order that agrees with the sequences, and is otherwise
// as near to rising as it can be. A sequence that closes a circle with those before it is passed over.
func sortBy(n int, sequences [][]int) []int {
	all := newPrecedence(n)
	for _, sequence := range sequences {
		for i := 1; i < len(sequence); i++ {
			all.link(sequence[i-1], sequence[i])
		}
	}
	sorted, circular := all.sort()
	if !circular {
		return sorted
	}
	// Most sequences agree with that attempt, and so take no search.
	kept := newPrecedence(n)
	kept.rankAs(sorted)
	s := search{mostMoved: 1 << 60}
	for _, sequence := range sequences {
		kept.admit(sequence, &s)
	}
	sorted, _ = kept.sort()
	return sorted
}

// rankGap leaves room for numbers to move between two others.
const rankGap = 1 << 10

// The two directions in a precedence.
const (
	ahead = iota
	behind
)

// A precedence says, for each number, which must be next ahead of it and behind it.
type precedence []struct {
	next [2][]int
	rank int64 // higher than those of the numbers ahead, where admit has made the links
	mark int   // of the last side of a search to come by
}

func newPrecedence(n int) precedence { return make(precedence, n) }

func (p precedence) link(first, second int) {
	p[first].next[behind] = append(p[first].next[behind], second)
	p[second].next[ahead] = append(p[second].next[ahead], first)
}

// unlink undoes the last link.
func (p precedence) unlink(first, second int) {
	for _, links := range []*[]int{&p[first].next[behind], &p[second].next[ahead]} {
		*links = (*links)[:len(*links)-1]
	}
}

// sort is a stable topological sort. It breaks a link of each circle.
func (p precedence) sort() (sorted []int, circular bool) {
	begun, done := make([]bool, len(p)), make([]bool, len(p))
	sorted = make([]int, 0, len(p))
	var visit func(int)
	visit = func(number int) {
		if begun[number] {
			circular = circular || !done[number]
			return
		}
		begun[number] = true
		for _, other := range p[number].next[ahead] {
			visit(other)
		}
		sorted, done[number] = append(sorted, number), true
	}
	for number := range p {
		visit(number)
	}
	return sorted, circular
}

func (p precedence) rankAs(sorted []int) {
	for i, number := range sorted {
		p[number].rank = int64(i) * rankGap
	}
}

// admit links the whole sequence, or none of it if that would close a circle.
func (p precedence) admit(sequence []int, s *search) {
	for i := 1; i < len(sequence); i++ {
		if !s.makeRoom(p, sequence[i-1], sequence[i]) {
			for i--; i > 0; i-- {
				p.unlink(sequence[i-1], sequence[i])
			}
			return
		}
		p.link(sequence[i-1], sequence[i])
	}
}

// A search goes ahead from one number and behind from another, a link at a time by turns.
// So it costs no more than twice what the lesser side holds.
type search struct {
	// Each move can double the ranks. They are set anew once the moves add up to mostMoved.
	moved, mostMoved int64

	marks int
	sides [2]struct {
		found        []int
		number, link int // the places, in found and among its links, of the next link to follow
	}
}

// makeRoom gives first a lower rank than second. It returns false if second must be ahead of first.
func (s *search) makeRoom(p precedence, first, second int) bool {
	if s.moved > s.mostMoved {
		sorted, _ := p.sort()
		p.rankAs(sorted)
		s.moved = 0
	}
	lack := p[first].rank + 1 - p[second].rank
	if lack <= 0 {
		return true
	}
	s.marks += 2
	for direction, start := range [2]int{ahead: first, behind: second} {
		side := &s.sides[direction]
		side.found, side.number, side.link, p[start].mark = append(side.found[:0], start), 0, 0, s.marks+direction
	}
	for direction := ahead; ; direction = 1 - direction {
		side := &s.sides[direction]
		if side.number == len(side.found) {
			// All that is on this side moves away, by just enough.
			for _, number := range side.found {
				p[number].rank += [2]int64{ahead: -lack, behind: lack}[direction]
			}
			s.moved += lack
			return true
		}
		links := p[side.found[side.number]].next[direction]
		if side.link == len(links) {
			side.number, side.link = side.number+1, 0
			continue
		}
		next := links[side.link]
		switch side.link++; {
		case p[next].mark < s.marks:
			p[next].mark, side.found = s.marks+direction, append(side.found, next)
		case p[next].mark != s.marks+direction:
			return false
		}
	}
}
