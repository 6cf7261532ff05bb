package intent

import (
	"cmp"
	"slices"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// contested reports whether a child that leaves or comes is in one case of a choice, and any intent has another.
func (at place) contested() bool {
	if at.like.Kind() == tree.List {
		return false
	}
	for _, changed := range []*Index{at.leave, at.come} {
		for step := range changed.open(at.path) {
			if step.Node.Case == nil {
				continue
			}
			for _, others := range []*Index{at.was, at.come} {
				for other := range others.open(at.path) {
					if step.Node.Excludes(other.Node) {
						return true
					}
				}
			}
		}
	}
	return false
}

// A contender is a child of a contested place, with the strongest intent that has it after the revision.
type contender struct {
	place
	by *Intent
}

// mergeCases is merge for a contested place. As in join, a child loses to another
// case that a stronger intent has, unless that has lost itself.
func (r *Revision) mergeCases(at place, old tree.Node) tree.Node {
	contenders := r.contenders(at)
	r.meetInCases(at, contenders)
	sum := at.like.Shell().Finger()
	var winners []tree.Node
	for _, c := range contenders {
		had := old.Peer(c.like)
		merged := had
		if c.leave != nil || c.come != nil {
			// Newcomers may be in conflict inside a case that loses, too.
			merged = r.merge(c.place, had)
		}
		if slices.ContainsFunc(winners, func(w tree.Node) bool { return c.like.Schema().Excludes(w.Schema()) }) {
			continue
		}
		if !had.Exists() && c.setters() > len(c.come.all()) {
			// It had lost, so the old sum has nothing of the intents that stay.
			merged = join(r.parts(c.place))
		}
		if sum.Swap(merged, merged); inCase(merged) {
			winners = append(winners, merged)
		}
	}
	return sum.Node()
}

// contenders returns the children of a place, from the strongest to the weakest.
func (r *Revision) contenders(at place) (all []contender) {
	was, leave, come := at.was.open(at.path), at.leave.open(at.path), at.come.open(at.path)
	add := func(step path.Hop) {
		for by := range r.among(was[step].all(), come[step].all()) {
			p := at.path.Child(step.Node)
			all = append(all, contender{place{p, by.Tree.Get(p), was[step], leave[step], come[step]}, by})
			return
		}
	}
	for step := range was {
		add(step)
	}
	for step := range come {
		if was[step] == nil {
			add(step)
		}
	}
	slices.SortFunc(all, func(a, b contender) int {
		return cmp.Or(Compare(a.by, b.by), a.like.Schema().Index-b.like.Schema().Index)
	})
	return all
}

// meetInCases notes the intents that settle whether a newcomer's case is in conflict: of those that stay
// and have its priority, the first and the last in each case. FindConflict names the one, and compares with the other.
func (r *Revision) meetInCases(at place, contenders []contender) {
	newcomers := at.come.all()
	r.crowd(newcomers...)
	for len(newcomers) > 0 {
		priority := newcomers[0].Priority
		newcomers = newcomers[len(peers(newcomers, priority)):]
		for _, c := range contenders {
			if rivals := peers(c.was.all(), priority); inCase(c.like) {
				r.meetFirst(slices.All(rivals))
				r.meetFirst(slices.Backward(rivals))
			}
		}
	}
}
