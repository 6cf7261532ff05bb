package path

import (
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

// Hops returns p as hops. A step to an entry takes two.
func (p Path) Hops() []Hop {
	// For most paths, this is room on the caller's stack.
	hops := make([]Hop, 0, 12)
	for _, s := range p {
		if hops = append(hops, Hop{Node: s.Node}); s.Keys != nil {
			hops = append(hops, EntryHop(s.Keys))
		}
	}
	return hops
}
