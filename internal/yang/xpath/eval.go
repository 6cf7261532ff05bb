package xpath

import (
	"math"
)

// A focus is XPath's context: a node, and its place among those being filtered.
type focus struct {
	node           *Node
	position, size int
}

func (r *run) nodes(t *term, at focus) []*Node {
	if t.op == opPath && r.spend(1) {
		return r.path(t, at)
	}
	return r.eval(t, at).nodes
}

func (r *run) number(t *term, at focus) float64 { return r.toNumber(r.eval(t, at)) }

func (r *run) text(t *term, at focus) string {
	var text string
	switch {
	case t.op == opLiteral && t.kind == stringKind && r.spend(1):
		text = t.value.text
	case t.kind != nodesKind:
		text = r.toString(r.eval(t, at))
	default:
		if nodes := r.nodes(t, at); len(nodes) > 0 {
			text = r.stringOf(nodes[0])
		}
	}
	if !r.spend(len(text) / 16) {
		return ""
	}
	return text
}

func (r *run) boolean(t *term, at focus) bool {
	// Most of a condition is these, which need no value to be made.
	switch t.op {
	case opOr, opAnd:
		return r.spend(1) && r.logic(t, at)
	case opEqual, opUnequal, opLess, opAtMost, opGreater, opAtLeast:
		return r.spend(1) && r.compare(t.op, r.eval(t.args[0], at), r.eval(t.args[1], at))
	case opCall:
		if t.kind == booleanKind {
			return r.spend(1) && t.function.run(call{r, t, at}).number != 0
		}
	default:
	}
	// The context always exists, so SR Linux can only be asking for its value.
	if t.isContext() {
		return r.truthOf(r.eval(t, at))
	}
	return r.eval(t, at).boolean()
}

func (r *run) eval(t *term, at focus) value {
	if !r.spend(1) {
		return value{kind: t.kind}
	}
	switch t.op {
	case opLiteral:
		return t.value
	case opCall:
		return t.function.run(call{r, t, at})
	case opPath:
		return ofNodes(r.path(t, at))
	case opUnion:
		return ofNodes(r.inOrder(append(r.nodes(t.args[0], at), r.nodes(t.args[1], at)...)))
	case opNegate:
		return ofNumber(-r.number(t.args[0], at))
	case opOr, opAnd:
		return ofBoolean(r.logic(t, at))
	case opEqual, opUnequal, opLess, opAtMost, opGreater, opAtLeast:
		return ofBoolean(r.compare(t.op, r.eval(t.args[0], at), r.eval(t.args[1], at)))
	default:
		return ofNumber(calculate(t.op, r.number(t.args[0], at), r.number(t.args[1], at)))
	}
}

// logic evaluates and or or. One side that surely decides it makes up for doubt about the other.
func (r *run) logic(t *term, at focus) bool {
	decisive, outer := t.op == opOr, r.unsure
	result, doubt := !decisive, false
	for _, side := range t.args {
		r.unsure = false
		if r.boolean(side, at) == decisive {
			if result = decisive; !r.unsure {
				doubt = false
				break
			}
		}
		doubt = doubt || r.unsure
	}
	r.unsure = outer || doubt
	return result
}

func calculate(op operator, a, b float64) float64 {
	switch op {
	case opAdd:
		return a + b
	case opSubtract:
		return a - b
	case opMultiply:
		return a * b
	case opDivide:
		return a / b
	default:
		return math.Mod(a, b)
	}
}

// compare follows section 3.4 of XPath 1.0: nodes compare true if any one of them does.
func (r *run) compare(op operator, a, b value) bool {
	if a.atoms() == 0 || b.atoms() == 0 {
		if holds, applies := r.compareAbsent(op, a, b); applies {
			return holds
		}
	}
	switch {
	case a.kind == nodesKind && b.kind == booleanKind:
		a = ofBoolean(r.truthOf(a))
	case b.kind == nodesKind && a.kind == booleanKind:
		b = ofBoolean(r.truthOf(b))
	}
	for i := range a.atoms() {
		for j := range b.atoms() {
			if !r.spend(1) {
				return false
			}
			if r.compareAtoms(op, a.atom(i), b.atom(j)) {
				return true
			}
		}
	}
	return false
}

func (v *value) atoms() int {
	if v.kind == nodesKind {
		return len(v.nodes)
	}
	return 1
}

// atom returns one of the nodes, or else the value itself.
func (v value) atom(i int) value {
	if v.kind == nodesKind {
		v.nodes = v.nodes[i : i+1]
	}
	return v
}

func (r *run) compareAtoms(op operator, a, b value) bool {
	if op == opEqual || op == opUnequal {
		return r.equal(a, b) == (op == opEqual)
	}
	switch x, y := r.toNumber(a), r.toNumber(b); op {
	case opLess:
		return x < y
	case opAtMost:
		return x <= y
	case opGreater:
		return x > y
	default:
		return x >= y
	}
}

func (r *run) equal(a, b value) bool {
	switch x, y := a.leaf(), b.leaf(); {
	case a.kind == booleanKind || b.kind == booleanKind:
		return a.boolean() == b.boolean()
	case a.kind == numberKind || b.kind == numberKind:
		return r.toNumber(a) == r.toNumber(b)
	case x != nil && y != nil:
		return x.Value == y.Value || isIdentity(x) != isIdentity(y) && r.stringOf(x) == r.stringOf(y)
	case x != nil:
		return r.means(r.toString(b), x)
	case y != nil:
		return r.means(r.toString(a), y)
	}
	return r.toString(a) == r.toString(b)
}

// leaf returns the node with a type that an atom stands for, or nil.
func (v *value) leaf() *Node {
	if len(v.nodes) == 0 || v.nodes[0].Schema.Type() == nil {
		return nil
	}
	return v.nodes[0]
}
