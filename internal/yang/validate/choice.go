package validate

import (
	"slices"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/xpath"
)

// checkChoices checks that the top frame has one case of each choice at most,
// and one at least of each that is mandatory.
func (w *walker) checkChoices() {
	f := w.top()
	for _, choice := range f.schema.Choices() {
		switch chosen := witnesses(choice, f.after.Node); {
		case len(chosen) > 1:
			if slices.ContainsFunc(chosen, func(s *schema.Node) bool { return !isActive(caseIn(choice, s), f.before.Node) }) {
				w.report(w.here(), path.RuleChoice, "%s are different cases of the choice %q; keep one", labels(chosen, "and"), choice.Name)
			}
		case w.lacks(f.after, choice) && !w.lacks(f.before, choice):
			// A choice does not say whether it is state, but its nodes do.
			if options := options(choice, f.schema); len(options) > 0 {
				w.report(w.here(), path.RuleMandatory, "the choice %q is mandatory; set %s", choice.Name, labels(options, "or"))
			}
		}
	}
}

// lacks reports whether v must have a case of the choice, and has none.
func (w *walker) lacks(v version, choice *schema.Choice) bool {
	return v.inForce() && choice.Mandatory && isActive(choice.Case, v.Node) &&
		len(witnesses(choice, v.Node)) == 0 && w.Applies(v.at, choice) == xpath.True
}

// caseIn returns the case of the choice that s lies in, at any depth, or nil.
func caseIn(choice *schema.Choice, s *schema.Node) *schema.Case {
	c := s.Case
	for c != nil && c.Choice != choice {
		c = c.Choice.Case
	}
	return c
}

// witnesses returns a child of holder for each case of the choice that it has.
func witnesses(choice *schema.Choice, holder tree.Node) []*schema.Node {
	var found []*schema.Node
	for c := range holder.All() {
		found = addCase(found, choice, c.Schema())
	}
	return found
}

// options returns a config child of s for each case of the choice.
func options(choice *schema.Choice, s *schema.Node) []*schema.Node {
	var found []*schema.Node
	for _, c := range s.Children() {
		if c.Config {
			found = addCase(found, choice, c)
		}
	}
	return found
}

// addCase appends s if it lies in a case of the choice that no other does.
func addCase(found []*schema.Node, choice *schema.Choice, s *schema.Node) []*schema.Node {
	c := caseIn(choice, s)
	if c == nil || slices.ContainsFunc(found, func(o *schema.Node) bool { return caseIn(choice, o) == c }) {
		return found
	}
	return append(found, s)
}

// isActive reports whether holder has a node of the case. Nil is always active.
func isActive(c *schema.Case, holder tree.Node) bool {
	if c == nil {
		return true
	}
	for child := range holder.All() {
		if caseIn(c.Choice, child.Schema()) == c {
			return true
		}
	}
	return false
}
