package xpath

import (
	"regexp"
	"slices"

	"github.com/plumb-net/plumb/internal/yang/schema"
)

type operator uint8

const (
	opLiteral operator = iota
	opCall
	opPath
	opUnion
	opNegate
	opOr
	opAnd
	opEqual
	opUnequal
	opLess
	opAtMost
	opGreater
	opAtLeast
	opAdd
	opSubtract
	opMultiply
	opDivide
	opModulo
)

// A term is a parsed expression. XPath 1.0 tells the kind of each without running it.
type term struct {
	op   operator
	kind kind
	args []*term // operands, arguments, or what a path starts from

	value value // of a literal

	name     string // of the function
	function *function
	re       *regexp.Regexp // the pattern of re-match, if it is a literal

	absolute bool
	filters  []*term // the predicates on what a path starts from
	steps    []step
}

type axis uint8

const (
	child axis = iota
	self
	parent
	descendant
	descendantOrSelf
	followingSibling
	following
	ancestor
	ancestorOrSelf
	precedingSibling
	preceding
	nowhere // config has no attributes or namespace nodes
)

var axes = map[string]axis{
	"child": child, "self": self, "parent": parent, "descendant": descendant, "descendant-or-self": descendantOrSelf,
	"following-sibling": followingSibling, "following": following, "ancestor": ancestor, "ancestor-or-self": ancestorOrSelf,
	"preceding-sibling": precedingSibling, "preceding": preceding, "attribute": nowhere, "namespace": nowhere,
}

type nodeTest uint8

const (
	byName nodeTest = iota
	anyElement
	anyNode
	anyText
	noNode // config has no comments or processing instructions
)

var nodeTypes = map[string]nodeTest{"node": anyNode, "text": anyText, "comment": noNode, "processing-instruction": noNode}

type step struct {
	axis         axis
	test         nodeTest
	prefix, name string
	traced       *schema.Node // what the name was found to mean, which spares looking it up again
	predicates   []*term
	// pins are the tests name = value that the first predicates make, whatever the position.
	pins []pin
}

// A pin compares a child with a value that is the same for every entry.
type pin struct {
	prefix, name string
	value        *term
}

// pinsOf stops at the first predicate that is more than pins, since it may count positions.
func pinsOf(predicates []*term) []pin {
	var pins []pin
	for _, p := range predicates {
		more := p.pins()
		if more == nil {
			break
		}
		pins = append(pins, more...)
	}
	return pins
}

func (t *term) pins() []pin {
	switch t.op {
	case opAnd:
		if left, right := t.args[0].pins(), t.args[1].pins(); left != nil && right != nil {
			return append(left, right...)
		}
	case opEqual:
		for i, side := range t.args {
			if s, other := side.onlyChild(), t.args[1-i]; s != nil && other.kind != booleanKind && !other.usesFocus() {
				return []pin{{s.prefix, s.name, other}}
			}
		}
	default:
	}
	return nil
}

// onlyChild returns the step of a path that is just a name.
func (t *term) onlyChild() *step {
	if t.op != opPath || t.absolute || len(t.args) > 0 {
		return nil
	}
	steps := t.steps
	if len(steps) == 2 && steps[0].isDot() {
		steps = steps[1:]
	}
	if s := &steps[0]; len(steps) == 1 && s.isName() {
		return s
	}
	return nil
}

func (t *term) endsInChild() bool { return len(t.steps) > 0 && t.steps[len(t.steps)-1].axis == child }

func (s *step) isName() bool { return s.axis == child && s.test == byName && len(s.predicates) == 0 }

func (s *step) isDot() bool { return s.axis == self && s.test == anyNode && len(s.predicates) == 0 }

// isContext reports whether t is . or current().
func (t *term) isContext() bool {
	return t.name == "current" || t.op == opPath && !t.absolute && len(t.args) == 0 && len(t.steps) == 1 && t.steps[0].isDot()
}

// usesFocus reports whether t depends on the context node, position or size.
func (t *term) usesFocus() bool {
	if t.op == opPath && !t.absolute && len(t.args) == 0 || t.name == "position" || t.name == "last" {
		return true
	}
	return slices.ContainsFunc(t.args, (*term).usesFocus)
}
