package intent

import (
	"maps"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// Values holds the values and cases of trees that come one at a time, a later in place of an
// earlier. To merge many small trees instead would copy pages of a long list for each.
// The zero Values holds none. It is for one goroutine.
type Values struct {
	node tree.Node

	// below takes the place of node, once that is large and a small tree comes.
	below map[path.Hop]*Values
}

// Add adds a root.
func (v *Values) Add(n tree.Node) {
	if v.below == nil {
		if !large(v.node) || large(n) {
			v.node = tree.Merge(v.node, n)
			return
		}
		v.below = make(map[path.Hop]*Values, v.node.Len())
		for c := range v.node.All() {
			v.below[c.Hop()] = &Values{node: c}
		}
		v.node = tree.Node{}
	}
	for c := range n.All() {
		if own := v.below[c.Hop()]; own != nil {
			own.Add(c)
		} else {
			v.below[c.Hop()] = &Values{node: c}
		}
		if inCase(c) {
			maps.DeleteFunc(v.below, func(other path.Hop, _ *Values) bool { return c.Schema().Excludes(other.Node) })
		}
	}
}

// Contradict reports whether a root has a Clash with the Values that is not over an order.
func (v *Values) Contradict(n tree.Node) bool {
	if v.below == nil {
		return contradicts(v.node, n)
	}
	for c := range n.All() {
		if own := v.below[c.Hop()]; own != nil && own.Contradict(c) || own == nil && v.excludes(c) {
			return true
		}
	}
	return false
}

// excludes reports whether the Values have another case of a choice than their child c would be in.
func (v *Values) excludes(c tree.Node) bool {
	if inCase(c) {
		for other := range v.below {
			if c.Schema().Excludes(other.Node) {
				return true
			}
		}
	}
	return false
}

// contradicts is clash but for orders, and makes no paths.
func contradicts(a, b tree.Node) bool {
	switch {
	case !a.Exists() || tree.Same(a, b):
		return false
	case b.IsValue():
		return !tree.Equal(a, b)
	}
	for c := range shared(a, b).All() {
		if peer := a.Peer(c); contradicts(peer, c) || !peer.Exists() && len(a.Rivals(c.Schema())) > 0 {
			return true
		}
	}
	return false
}
