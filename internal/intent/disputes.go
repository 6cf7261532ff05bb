package intent

import (
	"slices"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// Disputes finds the intents that disagree over an order with an earlier one
// of their priority. Most pairs take no look.
type Disputes map[int32]*orderers

// orderers are the intents of one priority that state an order.
type orderers struct {
	// Any two that fit their sum agree with each other.
	sum          tree.Node
	all, misfits Index
}

// NewDisputes returns the Disputes of intents, with none of them added yet.
func NewDisputes(intents []*Intent) Disputes {
	parts := map[int32][]tree.Node{}
	for _, in := range intents {
		if in.Tree.HasOrder() {
			parts[in.Priority] = append(parts[in.Priority], in.Tree)
		}
	}
	d := Disputes{}
	for priority, trees := range parts {
		if len(trees) > 1 {
			d[priority] = &orderers{sum: join(trees)}
		}
	}
	return d
}

// Add adds one of the intents, and reports whether it disagrees over an order with one added before.
func (d Disputes) Add(in *Intent) bool {
	o := d[in.Priority]
	if o == nil || !in.Tree.HasOrder() {
		return false
	}
	others, fit := &o.misfits, fits(o.sum, in.Tree)
	if !fit {
		others = &o.all
	}
	disputed := others.disputes(nil, in.Tree)
	if o.all.Add(in); !fit {
		o.misfits.Add(in)
	}
	return disputed
}

// disputes reports whether any of the intents has another order than one in the node n at p, which is the place of x.
func (x *Index) disputes(p path.Path, n tree.Node) bool {
	if len(x.all()) <= fewSetters {
		return slices.ContainsFunc(x.all(), func(in *Intent) bool { return disordered(in.Tree.Get(p), n) })
	}
	if n.Ordered() {
		if found := x.dissenters(p, n); len(found[0])+len(found[1]) > 0 {
			return true
		}
	}
	for c := range n.All() {
		if !c.IsValue() && x.open(p)[c.Hop()].disputes(c.Under(p), c) {
			return true
		}
	}
	return false
}

// fits reports whether sum has each order of part. It lacks those in a case that has lost.
func fits(sum, part tree.Node) bool {
	if !sum.Exists() {
		return !part.HasOrder()
	}
	for c := range part.All() {
		if !c.IsValue() && !fits(sum.Peer(c), c) {
			return false
		}
	}
	return tree.SameOrder(part, sum)
}
