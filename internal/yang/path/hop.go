package path

import (
	"iter"
	"strings"

	"github.com/plumb-net/plumb/internal/yang/schema"
)

// A Hop leads to a child, or with a nil Node to an entry. Unlike a Step, it can be the key of a map.
type Hop struct {
	Node *schema.Node
	keys string
}

// EntryHop returns the Hop from a list to its entry with these keys.
func EntryHop(keys []string) Hop { return Hop{keys: strings.Join(keys, "\x00")} }

// Keys returns those of the entry that h leads to.
func (h Hop) Keys() []string { return strings.Split(h.keys, "\x00") }

// Compare orders the hops from one node: children as the schema has them, and entries by their keys, shorter first.
func (h Hop) Compare(other Hop) int {
	switch {
	case h.Node != other.Node:
		return h.Node.Index - other.Node.Index
	case len(h.keys) != len(other.keys):
		return len(h.keys) - len(other.keys)
	default:
		return strings.Compare(h.keys, other.keys)
	}
}

// Hops yields p as hops. A step to an entry takes two.
func (p Path) Hops() iter.Seq[Hop] {
	return func(yield func(Hop) bool) {
		for _, s := range p {
			if !yield(Hop{Node: s.Node}) || s.Keys != nil && !yield(EntryHop(s.Keys)) {
				return
			}
		}
	}
}
