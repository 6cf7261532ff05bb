package validate

import (
	"slices"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/xpath"
)

// checkMusts checks the top frame's own musts.
func (w *walker) checkMusts() {
	f := w.top()
	for _, x := range w.Musts[f.schema] {
		if f.after.inForce() && w.Test(x, f.after.at) == xpath.False && (!f.before.inForce() || w.Test(x, f.before.at) != xpath.False) {
			w.report(w.here(), path.RuleMust, "%s", demand(x))
		}
	}
}

// checkValueMusts checks each value of the top frame's child s, be it set or a default.
// A value that broke a must before may stay, but may not give way to another that does.
func (w *walker) checkValueMusts(s *schema.Node) {
	musts := w.Musts[s]
	if musts == nil {
		return
	}
	f := w.top()
	var had map[string]int
	for i, value := range w.valuesIn(make([]string, 0, 1), f.after, s) {
		w.item = *f.after.at.Item(s, i, value)
		for _, x := range musts {
			if w.Test(x, &w.item) != xpath.False {
				continue
			}
			if had == nil {
				had = positions(w.valuesIn(nil, f.before, s))
			}
			if old, ok := had[value]; !ok || w.Test(x, f.before.at.Item(s, old, value)) != xpath.False {
				w.report(w.here().Child(s), path.RuleMust, "%s%s", subject(s, value, f.after.Child(s).Exists()), demand(x))
			}
		}
	}
}

// valuesIn returns the values of v's child s, or its defaults if they are surely in use.
// A leaf's value goes in buf.
func (w *walker) valuesIn(buf []string, v version, s *schema.Node) []string {
	switch n := v.Child(s); {
	case n.Kind() == tree.Leaf:
		return append(buf, n.Value())
	case n.Exists() || w.implies(v, s) != xpath.True:
		return n.Values()
	}
	return s.Defaults()
}

func positions(values []string) map[string]int {
	at := make(map[string]int, len(values))
	for i, value := range slices.Backward(values) {
		at[value] = i
	}
	return at
}

// checkInstances checks that the nodes which the top frame's child s names exist, if it is an instance-identifier.
func (w *walker) checkInstances(s *schema.Node) {
	if w.instances == nil || s.Type() == nil || !s.Type().RequiresInstance() || s.Ref() != nil {
		return
	}
	f := w.top()
	had := setOf(f.before.Child(s).Values())
	for _, value := range f.after.Child(s).Values() {
		if w.Names(f.after.at.Item(s, 0, value)) == xpath.False && (!had[value] || w.Names(f.before.at.Item(s, 0, value)) != xpath.False) {
			w.report(w.here().Child(s), path.RuleLeafref, "refers to %s, which does not exist", showInstance(s, value))
		}
	}
}
