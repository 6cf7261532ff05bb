package tree

import (
	"slices"

	"github.com/plumb-net/plumb/internal/yang/schema"
)

// IsValue reports whether n is a leaf or a leaf-list.
func (n Node) IsValue() bool { return n.Kind() == Leaf || n.Kind() == LeafList }

// Rivals returns the children of the container or entry n that cannot be had
// together with its child s, being in another case of a choice.
func (n Node) Rivals(s *schema.Node) []Node {
	if s.Case == nil || !n.hasChildren() {
		return nil
	}
	var rivals []Node
	for c := range n.All() {
		if s.Excludes(c.schema) {
			rivals = append(rivals, c)
		}
	}
	return rivals
}

// Chooses reports whether the case c is in force in the container or entry n:
// it has a node of that case, or c is the default and it has none of another.
// The nil case is always in force. A device may hold several cases at once.
func (n Node) Chooses(c *schema.Case) bool {
	if c == nil {
		return true
	}
	other := false
	for child := range n.All() {
		for in := child.schema.Case; in != nil; in = in.Choice.Case {
			if in == c {
				return true
			}
			other = other || in.Choice == c.Choice
		}
	}
	return !other && c.Choice.Default == c && n.Chooses(c.Choice.Case)
}

// IsDefault reports whether n is a leaf or leaf-list that holds its default.
func (n Node) IsDefault() bool {
	if !n.IsValue() {
		return false
	}
	defaults := n.schema.Defaults()
	if n.Kind() == Leaf {
		return len(defaults) == 1 && defaults[0] == n.Value()
	}
	return Equal(n, NewLeafList(n.schema, slices.Clone(defaults)))
}
