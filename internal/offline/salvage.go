package offline

import (
	"errors"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A Config with a mistake has no intent, and yet its other mistakes should show
// in the same run. So constraints are checked on what can be made of it, and
// those errors are dropped that may only follow from the first.

// gaps are the places where config may be missing because of a mistake.
type gaps []path.Path

// salvage returns the Config's intent or, if it has errors, the nearest thing to one.
func (c *config) salvage(root *schema.Node, missing *gaps) *intent.Intent {
	if c.compiled.Intent != nil {
		return c.compiled.Intent
	}
	in := &intent.Intent{Name: c.Name, Priority: ptr.Deref(c.Spec.Priority, 0), Created: c.CreationTimestamp.Time, Content: c.compiled.Partial}
	done := map[int]bool{}
	for _, err := range c.compiled.Errors {
		if err.Field == "config" && !done[err.Index] {
			done[err.Index] = true
			in.Tree = tree.Merge(c.salvageItem(root, err.Index, missing), in.Tree)
		}
	}
	return in
}

// salvageItem reads an item as leniently as a device's config is read.
func (c *config) salvageItem(root *schema.Node, i int, missing *gaps) tree.Node {
	item := c.Spec.Config[i]
	p, err := path.Parse(root, item.Path)
	if bad, ok := errors.AsType[*path.Error](err); ok {
		p = bad.At
		if elems, _ := path.Split(item.Path); bad.Rule == path.RuleUnknown && len(p) < len(elems) {
			p, _ = meant(root, p, elems[len(p)].Name)
		}
	}
	var (
		value   tree.Node
		unknown []codec.Unknown
	)
	if err == nil && item.Path != "" && item.Value != nil {
		value, unknown, _ = codec.DecodeRunning(root, p, item.Value.Raw)
	}
	if !value.Exists() {
		*missing = append(*missing, p)
		return tree.Node{}
	}
	for _, u := range unknown {
		if p, found := meant(root, u.Parent, u.Name); found {
			*missing = append(*missing, p)
		}
	}
	return withTwins(tree.Node{}.Set(p, value))
}

// meant returns the child of parent that name may be a slip for, or else parent.
func meant(root *schema.Node, parent path.Path, name string) (_ path.Path, found bool) {
	s := root
	if len(parent) > 0 {
		s = parent.Last().Node
	}
	var names []string
	for _, child := range s.Children() {
		names = append(names, child.Label())
	}
	if child := s.Child(schema.Suggest(name, names)); child != nil {
		return parent.Child(child), true
	}
	return parent, false
}

func withTwins(n tree.Node) tree.Node {
	for _, twin := range intent.Twins(n) {
		n = n.Set(twin.Path, twin.To)
	}
	if n.IsValue() {
		return n
	}
	return n.Map(withTwins)
}

// explain reports whether config that is missing at a gap may be all that is wrong.
func (g gaps) explain(err *path.Error) bool {
	return slices.ContainsFunc(g, func(gap path.Path) bool {
		switch err.Rule {
		case path.RuleLeafref:
			return gap.Contains(err.At) || mayHoldTarget(gap, err.At.Last().Node)
		case path.RuleMandatory, path.RuleCount:
			return gap.Contains(err.At) || err.At.Contains(gap)
		case path.RuleMust, path.RuleWhen:
			return true // An expression may read anything.
		default:
			return false
		}
	})
}

func mayHoldTarget(gap path.Path, leaf *schema.Node) bool {
	if len(gap) == 0 || leaf == nil || leaf.Ref() == nil {
		return true
	}
	for s := leaf.Ref().Target; s != nil; s = s.Parent {
		if s == gap.Last().Node {
			return true
		}
	}
	// An item also makes the entries on its path.
	return slices.ContainsFunc(gap, func(step path.Step) bool { return step.Node == leaf.Ref().Target.Parent }) && leaf.Ref().Target.IsKey()
}

// knows reports whether a violation says nothing new: it is at a value that has
// an error or stands in for a Secret's, or an expression beside such a value fails.
func (c *config) knows(violation *path.Error) bool {
	near := func(p path.Path) bool {
		if violation.Rule == path.RuleMust || violation.Rule == path.RuleWhen {
			return violation.At.Contains(p) || len(p) > 0 && p.Parent().Equal(violation.At.Parent())
		}
		return p.Equal(violation.At)
	}
	for _, u := range c.compiled.Unavailable {
		if u.Path.Equal(violation.At) && violation.Rule != path.RuleWhen {
			return true
		}
	}
	return slices.ContainsFunc(c.faults, func(f *path.Error) bool {
		return (f.Rule == path.RuleType || f.Rule == violation.Rule) && near(f.At)
	})
}
