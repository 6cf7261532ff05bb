package xpath

import (
	"slices"

	"github.com/plumb-net/plumb/internal/yang/schema"
)

// pinned returns the instances of the child s of n, but may leave out entries that fail the pins.
func (r *run) pinned(n *Node, s *schema.Node, pins []pin) []*Node {
	if pins == nil {
		return r.instances(nil, n, s)
	}
	return r.lookUp(n, s, func(key *schema.Node) ([]string, bool) {
		for _, p := range pins {
			if resolve(r.names, s, p.prefix, p.name) == key {
				return r.keysFor(key, r.eval(p.value, focus{node: n}))
			}
		}
		return nil, false
	})
}

// lookUp finds entries by key if wanted tells the values that each key may have,
// and otherwise returns all the instances of s.
func (r *run) lookUp(n *Node, s *schema.Node, wanted func(key *schema.Node) ([]string, bool)) []*Node {
	list := n.Data.Child(s)
	if s.Kind != schema.List || !list.Exists() {
		return r.instances(nil, n, s)
	}
	choices, keys, tuples := make([][]string, 0, 4), make([]string, 0, 4), 1
	for _, key := range s.Keys() {
		values, known := wanted(key)
		if tuples *= len(values); !known || tuples > 1 && tuples > list.Len() {
			return r.instances(nil, n, s)
		}
		choices = append(choices, values)
	}
	var found []*Node
	r.spend(tuples)
	for tuple := range tuples {
		// A tuple's number has a digit for each key.
		keys = keys[:0]
		for _, values := range choices {
			keys, tuple = append(keys, values[tuple%len(values)]), tuple/len(values)
		}
		if entry := list.Entry(keys...); entry.Exists() {
			found = r.add(found, r.node(Node{Parent: n, Schema: s, Data: entry}))
		}
	}
	return r.inOrder(found)
}

// keysFor returns every value of a key that may equal v, or false if it cannot tell.
func (r *run) keysFor(key *schema.Node, v value) ([]string, bool) {
	var values []string
	switch v.kind {
	case numberKind:
		// Other types spell one number in many ways, or round to it.
		kind := key.Type().Kind
		return []string{formatNumber(v.number)}, kind <= schema.Uint32 && kind != schema.Int64
	case stringKind:
		values = r.spellings(make([]string, 0, 2), key, v.text)
		if len(v.nodes) > 0 {
			values = append(values, v.nodes[0].Value)
		}
		return values, true
	default:
		for _, n := range v.nodes {
			if holdsNodes(n.Schema) {
				return nil, false
			}
			if values = append(values, n.Value); mayBeIdentity(key) || mayBeIdentity(n.Schema) {
				if !isIdentity(n) || key.Type().Kind != schema.IdentityRef {
					return nil, false
				}
			}
		}
		return values, true
	}
}

// targets returns the nodes that a leafref leads to from n, and that have n's value.
func (r *run) targets(ref *schema.Ref, n *Node) []*Node {
	nodes := []*Node{climb(n, ref.Up)}
	for _, s := range ref.Steps {
		operands := make([][]string, len(s.Predicates))
		for i, p := range s.Predicates {
			operands[i] = r.valuesBelow(climb(n, p.Up), p.Down)
		}
		var next []*Node
		for _, holder := range nodes {
			next = append(next, r.lookUp(holder, s.Node, func(key *schema.Node) ([]string, bool) {
				if i := slices.IndexFunc(s.Predicates, func(p schema.RefPredicate) bool { return p.Key == key }); i >= 0 {
					return operands[i], true
				}
				return []string{n.Value}, key == ref.Target
			})...)
		}
		for i, p := range s.Predicates {
			next = slices.DeleteFunc(next, func(entry *Node) bool {
				own := r.valuesBelow(entry, []*schema.Node{p.Key})
				return len(own) == 0 || !slices.Contains(operands[i], own[0])
			})
		}
		nodes = next
	}
	return r.settle(slices.DeleteFunc(nodes, func(target *Node) bool { return target.Value != n.Value }))
}

// climb returns the node that is up steps above n, or the root for 0.
func climb(n *Node, up int) *Node {
	if up == 0 {
		return n.root()
	}
	for range up {
		n = n.Parent
	}
	return n
}

func (r *run) valuesBelow(n *Node, way []*schema.Node) []string {
	nodes := []*Node{n}
	for _, s := range way {
		var next []*Node
		for _, holder := range nodes {
			next = r.instances(next, holder, s)
		}
		nodes = next
	}
	var values []string
	for _, leaf := range r.settle(nodes) {
		values = append(values, leaf.Value)
	}
	return values
}
