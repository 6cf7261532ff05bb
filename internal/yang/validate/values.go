package validate

import (
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// descend returns the child s of holder. It is reachable if it exists, or if
// it may stand for defaults that are in use.
func descend(holder tree.Node, s *schema.Node) (child tree.Node, reachable bool) {
	if child = holder.Child(s); child.Exists() {
		return child, true
	}
	return child, s.Kind != schema.List && !s.Presence && holder.Chooses(s.Case)
}

// appendValues appends the values that the nodes lead to from holder, in every
// entry on the way. Defaults that are in use count.
func appendValues(values []string, holder tree.Node, nodes []*schema.Node) []string {
	s := nodes[0]
	switch child, reachable := descend(holder, s); {
	case !reachable:
		return values
	case s.Kind == schema.Container:
		return appendValues(values, child, nodes[1:])
	case s.Kind == schema.List:
		return appendFromEntries(values, child, nodes[1:])
	case child.Kind() == tree.Leaf:
		return append(values, child.Value())
	case child.Exists():
		return append(values, child.Values()...)
	default:
		return append(values, s.Defaults()...)
	}
}

func appendFromEntries(values []string, list tree.Node, nodes []*schema.Node) []string {
	for entry := range list.All() {
		values = appendValues(values, entry, nodes)
	}
	return values
}

// without returns the values of the leaf or leaf-list a that b lacks.
func without(a, b tree.Node) []string {
	if !a.Exists() || !b.Exists() {
		return a.Values()
	}
	had := setOf(b.Values())
	var rest []string
	for _, v := range a.Values() {
		if !had[v] {
			rest = append(rest, v)
		}
	}
	return rest
}

func setOf(values []string) map[string]bool {
	set := make(map[string]bool, len(values))
	for _, v := range values {
		set[v] = true
	}
	return set
}
