package xpath

import (
	"cmp"
	"slices"

	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A Node is a place in the accessible tree: the root, a container, an entry,
// a leaf, or one item of a leaf-list.
type Node struct {
	Parent *Node
	Schema *schema.Node
	Data   tree.Node // of a container or entry; absent if that is only implied
	Value  string    // of a leaf or item

	item int32 // the position in a leaf-list
	text bool  // it is the text inside a leaf or item
	// pending marks an implied node whose whens have not been asked yet. Most paths
	// that pass through one find nothing there, and never need to.
	pending bool
}

// Child returns the container or entry in n that has the schema node s and holds data.
func (n *Node) Child(s *schema.Node, data tree.Node) *Node {
	return &Node{Parent: n, Schema: s, Data: data}
}

// Item returns the leaf s of n, or the item i of that leaf-list, with a value.
func (n *Node) Item(s *schema.Node, i int, value string) *Node {
	return &Node{Parent: n, Schema: s, Value: value, item: int32(i)}
}

func holdsNodes(s *schema.Node) bool { return s.Kind == schema.Container || s.Kind == schema.List }

func (n *Node) root() *Node {
	for n.Parent != nil {
		n = n.Parent
	}
	return n
}

func (n *Node) depth() int {
	depth := 0
	for ; n.Parent != nil; n = n.Parent {
		depth++
	}
	return depth
}

// compare puts nodes in document order. It is 0 for two that are the same place.
func compare(a, b *Node) int {
	depthA, depthB := a.depth(), b.depth()
	for range depthA - depthB {
		a = a.Parent
	}
	for range depthB - depthA {
		b = b.Parent
	}
	return cmp.Or(compareLevel(a, b), depthA-depthB)
}

func compareLevel(a, b *Node) int {
	if a == b || a.Parent == nil {
		return 0
	}
	if c := cmp.Or(compareLevel(a.Parent, b.Parent), a.Schema.Index-b.Schema.Index); c != 0 {
		return c
	}
	if a.Data.Exists() && b.Data.Exists() && a.Schema.Kind == schema.List {
		return a.Parent.Data.Child(a.Schema).CompareEntries(a.Data, b.Data)
	}
	return int(a.item - b.item)
}

// inOrder sorts nodes in place, and drops repeats.
func (r *run) inOrder(nodes []*Node) []*Node {
	if len(nodes) < 2 || !r.spend(len(nodes)) {
		return nodes
	}
	slices.SortFunc(nodes, compare)
	return slices.CompactFunc(nodes, func(a, b *Node) bool { return compare(a, b) == 0 })
}

// instances appends the nodes of the child s of n. Implied ones may be pending.
func (r *run) instances(out []*Node, n *Node, s *schema.Node) []*Node {
	start, data := len(out), n.Data.Child(s)
	switch {
	case !r.spend(1):
		return out
	case !s.Config:
		r.unsure = true
		return out
	case !data.Exists() && (!MayBeImplied(s) || !n.Data.Chooses(s.Case)):
		return out
	case s.Kind == schema.Container:
		out = r.add(out, r.node(Node{Parent: n, Schema: s, Data: data}))
	case s.Kind == schema.List:
		out = append(out, entries(n, data)...)
	case data.Kind() == tree.Leaf:
		out = r.add(out, r.node(Node{Parent: n, Schema: s, Value: data.Value()}))
	default:
		values := data.Values()
		if values == nil {
			values = s.Defaults()
		}
		for i, value := range values {
			out = r.add(out, r.node(Node{Parent: n, Schema: s, Value: value, item: int32(i)}))
		}
	}
	r.spend(len(out) - start)
	for _, found := range out[start:] {
		found.pending = !data.Exists() && (n.pending || s.Conditional)
	}
	return out
}

func entries(holder *Node, list tree.Node) []*Node {
	var all []*Node
	for entry := range list.All() {
		all = append(all, holder.Child(list.Schema(), entry))
	}
	return all
}

// settle drops the implied nodes that a when rules out.
func (r *run) settle(nodes []*Node) []*Node {
	if len(nodes) == 1 && !nodes[0].pending {
		return nodes
	}
	return slices.DeleteFunc(nodes, func(n *Node) bool {
		truth := r.exists(n)
		r.unsure = r.unsure || truth == Unknown
		return truth == False
	})
}

func (r *run) exists(n *Node) Truth {
	if !n.pending {
		return True
	}
	truth := r.exists(n.Parent)
	if truth != False && !n.text {
		// The when must not ask again about the nodes that it climbs through.
		own, _ := r.Allows(n.Parent.settled(), n.Schema)
		truth = min(truth, own)
	}
	n.pending = truth != True
	return truth
}

// settled returns n as if it were known to exist.
func (n *Node) settled() *Node {
	if !n.pending {
		return n
	}
	return n.Parent.settled().Child(n.Schema, n.Data)
}

// children returns all the children of n, in document order. Implied ones may be pending.
func (r *run) children(n *Node) []*Node {
	if !holdsNodes(n.Schema) {
		if n.text || n.Value == "" {
			return nil
		}
		return []*Node{{Parent: n, Schema: n.Schema, Value: n.Value, text: true, pending: n.pending}}
	}
	var all []*Node
	for _, s := range n.Schema.Children() {
		if s.Config {
			all = r.instances(all, n, s)
		}
	}
	return all
}

// descendants appends all below n, in document order.
func (r *run) descendants(out []*Node, n *Node) []*Node {
	for _, c := range r.children(n) {
		out = r.descendants(append(out, c), c)
	}
	return out
}
