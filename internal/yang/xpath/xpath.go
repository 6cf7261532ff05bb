// Package xpath evaluates the must and when statements of a schema: XPath 1.0
// with the functions of YANG 1.1, over the accessible tree of RFC 7950, in which
// defaults that are in use and plain containers exist.
//
// An answer may be Unknown: the expression is skipped, it reads a default that
// hangs on an unknown feature, or it passes the limit of steps. Callers treat
// that as no objection, since the device has the last word.
//
// A schema's Model is compiled at first use and is safe for concurrent use.
// An Evaluator and the Nodes that it is given are for one goroutine.
package xpath

import (
	"slices"

	"github.com/plumb-net/plumb/internal/yang/schema"
)

const (
	maxLength    = 64 << 10  // bytes of an expression
	maxNesting   = 64        // brackets and calls inside one another, or whens that wait for one another
	maxSteps     = 2_000_000 // nodes and operators in one evaluation
	maxTraced    = 10_000    // schema nodes and operators that an expression is traced through, before it counts as reading all
	maxModelWork = 5_000_000 // the same, for all of a schema's expressions together
)

// Truth is the answer of three-valued logic. The lesser of two is their conjunction.
type Truth uint8

// The answers.
const (
	False Truth = iota
	Unknown
	True
)

// An Evaluator evaluates the expressions of one Model.
type Evaluator struct {
	model *Model

	depth     int // of the evaluations under way
	steps     int // taken by them
	exhausted map[*Expr]bool

	runs   scratch[run]
	places scratch[Node]
	sets   scratch[*Node]
}

// NewEvaluator returns an Evaluator for m.
func NewEvaluator(m *Model) *Evaluator { return &Evaluator{model: m} }

// A run is one evaluation of one expression.
type run struct {
	*Evaluator
	names   *schema.Condition // nil for an instance-identifier, whose prefixes are modules
	current *Node
	unsure  bool
}

// spend counts work, and reports whether it may go on.
func (r *run) spend(steps int) bool {
	r.steps += steps
	return r.steps <= maxSteps
}

// try runs a test as one evaluation.
func (e *Evaluator) try(names *schema.Condition, current *Node, test func(*run) bool) (holds, sure bool) {
	if e.depth == 0 {
		e.steps = 0
		e.runs.reset()
		e.places.reset()
		e.sets.reset()
	}
	if e.depth > maxNesting {
		return false, false
	}
	e.depth++
	r := &e.runs.one(run{Evaluator: e, names: names, current: current})[0]
	holds = test(r)
	e.depth--
	return holds, !r.unsure && e.steps <= maxSteps
}

// Test evaluates x with n as its context.
func (e *Evaluator) Test(x *Expr, n *Node) Truth {
	if x.term == nil || e.exhausted[x] || x.Loose && x.Keyword == "must" && isEmptyContainer(n) {
		return Unknown
	}
	holds, sure := e.try(x.Condition, n, func(r *run) bool { return r.boolean(x.term, focus{n, 1, 1}) })
	if e.steps > maxSteps && e.depth == 0 {
		// Each further instance would most likely cost as much.
		if e.exhausted == nil {
			e.exhausted = map[*Expr]bool{}
		}
		e.exhausted[x] = true
	}
	return verdict(holds, sure)
}

func verdict(holds, sure bool) Truth {
	switch {
	case !sure:
		return Unknown
	case holds:
		return True
	}
	return False
}

// Allows tells whether the whens and features of the child s let it exist in holder.
// With False it returns the when at fault.
func (e *Evaluator) Allows(holder *Node, s *schema.Node) (Truth, *Expr) {
	if !s.Conditional {
		return True, nil
	}
	return e.all(e.model.Whens[s], s.Uncertain, holder)
}

// Applies tells whether the whens and features of a choice leave it in force in holder.
func (e *Evaluator) Applies(holder *Node, choice *schema.Choice) Truth {
	if !choice.Conditional {
		return True
	}
	truth, _ := e.all(e.model.Choices[choice], choice.Uncertain, holder)
	return truth
}

func (e *Evaluator) all(whens []*Expr, uncertain bool, holder *Node) (Truth, *Expr) {
	// There are no whens if they lie beyond what the schema will unfold.
	truth := verdict(true, !uncertain && len(whens) > 0)
	for _, x := range whens {
		context := holder
		if x.Context != holder.Schema {
			context = &Node{Parent: holder, Schema: x.Context} // the standard's dummy, with no value and no children
		}
		if truth = min(truth, e.Test(x, context)); truth == False {
			return False, x
		}
	}
	return truth, nil
}

// Implied tells whether the child s, which holder lacks, is in the accessible tree all the same.
func (e *Evaluator) Implied(holder *Node, s *schema.Node) Truth {
	if !MayBeImplied(s) || !holder.Data.Chooses(s.Case) {
		return False
	}
	truth, _ := e.Allows(holder, s)
	return truth
}

// MayBeImplied reports whether s is a plain container, or has a default.
func MayBeImplied(s *schema.Node) bool {
	return s.Config && (s.Kind == schema.Container && !s.Presence || len(s.Defaults()) > 0)
}

// Finds tells whether a leafref of the leaf n has a target with n's value.
func (e *Evaluator) Finds(ref *schema.Ref, n *Node) Truth {
	return verdict(e.try(nil, n, func(r *run) bool { return len(r.targets(ref, n)) > 0 }))
}

// Names tells whether the node that the instance-identifier n names exists.
func (e *Evaluator) Names(n *Node) Truth {
	return verdict(e.try(nil, n, func(r *run) bool { return len(r.instance(n)) > 0 }))
}

// instance returns the node that an instance-identifier names.
func (r *run) instance(n *Node) []*Node {
	t, err := parse(n.Value, nil, nil)
	if err != nil || t.op != opPath || !t.absolute || slices.ContainsFunc(t.steps, func(s step) bool { return s.axis != child }) {
		r.unsure = true
		return nil
	}
	inner := run{Evaluator: r.Evaluator, current: n}
	found := inner.nodes(t, focus{n, 1, 1})
	r.unsure = r.unsure || inner.unsure
	return found
}
