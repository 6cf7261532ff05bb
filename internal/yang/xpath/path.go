package xpath

import (
	"slices"

	"github.com/plumb-net/plumb/internal/yang/schema"
)

// path returns the nodes of a location path, in document order.
func (r *run) path(t *term, at focus) []*Node {
	var nodes []*Node
	switch {
	case len(t.args) > 0:
		nodes = r.filter(r.nodes(t.args[0], at), t.filters)
	case t.absolute:
		nodes = r.add(nil, at.node.root())
	default:
		nodes = r.add(nil, at.node)
	}
	// The children of nodes in order are in order, unless one node lies inside another.
	nested := len(nodes) > 1
	for i := range t.steps {
		s := &t.steps[i]
		if s.axis != child || s.test != byName {
			nodes = r.settle(nodes)
		}
		if len(nodes) == 1 && s.isDot() {
			continue
		}
		if len(nodes) == 1 && s.axis == parent && s.test == anyNode && s.predicates == nil && nodes[0].Parent != nil {
			nodes[0] = nodes[0].Parent
			continue
		}
		if len(nodes) == 0 {
			return nil
		}
		// The commonest step is a name that was traced, from one node.
		if n := nodes[0]; len(nodes) == 1 && !nested && s.traced != nil && s.traced.Parent == n.Schema && s.isName() && r.spend(1) {
			nodes = r.instances(nil, n, s.traced)
			continue
		}
		var next []*Node
		for _, n := range nodes {
			if found := r.step(s, n); next == nil {
				next = found
			} else {
				next = append(next, found...)
			}
		}
		if nested = nested || s.axis != child; nested {
			next = r.inOrder(next)
		}
		nodes = next
	}
	nodes = r.settle(nodes)
	r.unsure = r.unsure || r.loose() && t.endsInChild() && slices.ContainsFunc(nodes, isEmptyContainer)
	return nodes
}

// step returns what one step selects from n, in the order of its axis.
func (r *run) step(s *step, n *Node) []*Node {
	if !r.spend(1) {
		return nil
	}
	var found []*Node
	if s.axis != child || s.test != byName {
		found = slices.DeleteFunc(r.along(s.axis, n), func(c *Node) bool { return !s.admits(r.names, c.Schema, c.text) })
	} else if target := s.target(r.names, n.Schema); target != nil {
		found = r.pinned(n, target, s.pins)
	}
	if len(s.predicates) == 0 {
		return found
	}
	return r.filter(r.settle(found), s.predicates)
}

// target returns the child of parent that the step names, or nil.
func (s *step) target(names *schema.Condition, parent *schema.Node) *schema.Node {
	if s.traced != nil && s.traced.Parent == parent {
		return s.traced
	}
	return resolve(names, parent, s.prefix, s.name)
}

func resolve(names *schema.Condition, parent *schema.Node, prefix, name string) *schema.Node {
	switch {
	case names != nil:
		return names.Child(parent, prefix, name)
	case prefix != "":
		return parent.Child(prefix + ":" + name)
	}
	return parent.Child(name)
}

// admits applies the step's test to an element, or to the text in it.
func (s *step) admits(names *schema.Condition, element *schema.Node, text bool) bool {
	switch {
	case s.test == anyNode:
		return true
	case s.test == anyText:
		return text
	case s.test == noNode, text, element.Parent == nil:
		return false
	case s.test == byName:
		return element.Name == s.name && resolve(names, element.Parent, s.prefix, s.name) == element
	}
	return s.prefix == "" || names != nil && names.Module(s.prefix) == element.Module
}

func (r *run) filter(nodes []*Node, predicates []*term) []*Node {
	for _, p := range predicates {
		kept, size := nodes[:0], len(nodes)
		for i, n := range nodes {
			at := focus{n, i + 1, size}
			if p.kind == numberKind && r.number(p, at) == float64(at.position) || p.kind != numberKind && r.boolean(p, at) {
				kept = append(kept, n)
			}
		}
		nodes = kept
	}
	return nodes
}

// along returns the nodes on an axis, nearest first.
func (r *run) along(a axis, n *Node) []*Node {
	var found []*Node
	switch a {
	case self:
		return []*Node{n}
	case child:
		return r.children(n)
	case descendant:
		return r.descendants(nil, n)
	case descendantOrSelf:
		return r.descendants([]*Node{n}, n)
	case parent:
		if n.Parent != nil {
			return []*Node{n.Parent}
		}
	case ancestor, ancestorOrSelf:
		if a == ancestor {
			n = n.Parent
		}
		for ; n != nil; n = n.Parent {
			found = append(found, n)
		}
	case followingSibling, precedingSibling:
		return r.siblings(n, a == followingSibling)
	case following, preceding:
		for ; n != nil; n = n.Parent {
			for _, sibling := range r.siblings(n, a == following) {
				start := len(found)
				if found = r.descendants(append(found, sibling), sibling); a == preceding {
					slices.Reverse(found[start:])
				}
			}
		}
	case nowhere:
	}
	return found
}

func (r *run) siblings(n *Node, later bool) []*Node {
	if n.Parent == nil {
		return nil
	}
	found := slices.DeleteFunc(r.children(n.Parent), func(c *Node) bool {
		order := compareLevel(c, n)
		return order == 0 || order > 0 != later
	})
	if !later {
		slices.Reverse(found)
	}
	return found
}
