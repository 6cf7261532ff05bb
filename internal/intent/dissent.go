package intent

import (
	"cmp"
	"slices"
	"sync"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// mostMotions is how many orders a dissent remembers.
const mostMotions = 8

// A dissent remembers which intents disagree with the last few orders of a list's widely held entries.
// Many Configs may each have a first and a last rule, and need not each be compared with all the others.
type dissent struct {
	mu      sync.Mutex
	motions []motion
}

type motion struct {
	order   tree.Node
	against []*Intent // sorted by Compare
}

// dissenters returns the intents that have entries of a list in another order at p, which is the place of x.
// They come in two parts, which may overlap. Each is sorted by Compare, and must not be changed or kept.
func (x *Index) dissenters(p path.Path, list tree.Node) (found [2][]*Intent) {
	if !list.LongerThan(1) {
		return found
	}
	if len(x.all()) <= fewSetters {
		return [2][]*Intent{against(p, list, x.all())}
	}
	var few []*Intent // those that have an entry which is not widely held
	widelyHeld := list.Map(func(e tree.Node) tree.Node {
		if holders := x.open(p)[e.Hop()].all(); len(holders) <= fewSetters {
			few = append(few, holders...)
			return tree.Node{}
		}
		return e.Shell()
	})
	found[0] = against(p, list, few)
	if widelyHeld.LongerThan(1) {
		x.dissent.mu.Lock()
		defer x.dissent.mu.Unlock()
		found[1] = x.motion(p, widelyHeld).against
	}
	return found
}

func (x *Index) motion(p path.Path, order tree.Node) motion {
	d := x.dissent
	if i := slices.IndexFunc(d.motions, func(m motion) bool { return tree.Equal(m.order, order) }); i >= 0 {
		return d.motions[i]
	}
	m := motion{order, against(p, order, sharers(order, func(e tree.Node) []*Intent { return x.open(p)[e.Hop()].all() }))}
	d.motions = append(d.motions[max(0, len(d.motions)+1-mostMotions):], m)
	return m
}

// Sharers returns, with repeats, at least the intents that have two of a list's entries at p.
func (x *Index) Sharers(p path.Path, list tree.Node) []*Intent {
	return sharers(list, func(e tree.Node) []*Intent { return x.narrow(e.Under(p)) })
}

func sharers(list tree.Node, holdersOf func(entry tree.Node) []*Intent) []*Intent {
	var holders [][]*Intent
	for e := range list.All() {
		holders = append(holders, holdersOf(e))
	}
	// Each has one besides the entry that most have, such as a last rule.
	slices.SortFunc(holders, func(a, b []*Intent) int { return len(b) - len(a) })
	return slices.Concat(holders[min(1, len(holders)):]...)
}

// against returns, sorted by Compare, those of the intents that have entries of order
// in another at p. They may be given with repeats.
func against(p path.Path, order tree.Node, intents []*Intent) (found []*Intent) {
	asked := map[*Intent]bool{}
	for _, in := range intents {
		if !asked[in] && !tree.SameOrder(order, in.Tree.Get(p)) {
			found = append(found, in)
		}
		asked[in] = true
	}
	slices.SortFunc(found, Compare)
	return found
}

// change is Index.change, at a list of which next has the version now. d may be nil.
func (d *dissent) change(old, next *Intent, now tree.Node) {
	if d == nil {
		return
	}
	for k := range d.motions {
		m := &d.motions[k]
		i, found := slices.BinarySearchFunc(m.against, cmp.Or(old, next), Compare)
		if found && m.against[i] == old {
			m.against = slices.Delete(m.against, i, i+1)
		}
		if !tree.SameOrder(m.order, now) {
			m.against = slices.Insert(m.against, i, next)
		}
	}
}
