// Package path names a place in a config tree.
//
// A Path is resolved: its steps point at schema nodes and its keys are
// canonical, so equal places have equal paths however they were spelled.
// Paths are never changed in place, and may be shared between goroutines.
package path

import (
	"slices"
	"strings"

	"github.com/plumb-net/plumb/internal/yang/schema"
)

// A Step names one child. At a list, Keys holds every key in schema order,
// or is nil for the whole list; only the last step may be a whole list.
type Step struct {
	Node *schema.Node
	Keys []string
}

// Stands reports whether s leads to an entry or a presence container.
func (s Step) Stands() bool { return s.Keys != nil || s.Node != nil && s.Node.Presence }

// A Path leads from the root to a node. The empty path is the root.
type Path []Step

// Child returns the path of a child of the container or list entry at p.
func (p Path) Child(n *schema.Node) Path {
	q := make(Path, len(p)+1)
	q[copy(q, p)].Node = n
	return q
}

// Entry returns the path of one entry of the list at p.
func (p Path) Entry(keys []string) Path {
	q := slices.Clone(p)
	q[len(q)-1].Keys = keys
	return q
}

// Parent returns the container or list entry that holds p.
// The root is its own parent.
func (p Path) Parent() Path {
	if len(p) == 0 {
		return nil
	}
	return slices.Clip(p[:len(p)-1])
}

// Last returns the last step, which is zero for the root.
func (p Path) Last() Step {
	if len(p) == 0 {
		return Step{}
	}
	return p[len(p)-1]
}

// Contains reports whether q is p or lies below it.
// A whole list contains its entries.
func (p Path) Contains(q Path) bool {
	if len(q) < len(p) {
		return false
	}
	for i, s := range p {
		if s.Node != q[i].Node || s.Keys != nil && !slices.Equal(s.Keys, q[i].Keys) {
			return false
		}
	}
	return true
}

// Equal reports whether p and q name the same place.
func (p Path) Equal(q Path) bool {
	return p.Contains(q) && q.Contains(p)
}

// String prints p as a gNMI path that ParsePrinted reads back: keys sorted by name,
// and a module prefix only where the bare name would mean something else.
// A key that is a secret is masked, so only Qualified tells all paths apart.
func (p Path) String() string {
	return p.Masked(func(string) string { return "***" })
}

// Sensitive reports whether a key in p is a secret.
func (p Path) Sensitive() bool {
	return slices.ContainsFunc(p, func(s Step) bool {
		return s.Keys != nil && slices.ContainsFunc(s.Node.Keys(), (*schema.Node).Sensitive)
	})
}

// Masked is String, with what mask returns in place of each key that is a secret.
func (p Path) Masked(mask func(value string) string) string {
	if len(p) == 0 {
		return "/"
	}
	b, keys := make([]byte, 0, usualLength), make([]Key, 0, 4)
	for _, s := range p {
		b = append(append(b, '/'), s.Node.Label()...)
		for _, k := range s.namedKeys(keys, mask) {
			b = appendKey(b, k.Name, k.Value)
		}
	}
	return string(b)
}

// usualLength is how many bytes of a path are printed on the stack.
const usualLength = 256

func appendKey(b []byte, name, value string) []byte {
	b = append(append(b, '['), name...)
	return append(append(append(b, '='), escape(value)...), ']')
}

// namedKeys fills room with the step's keys as they are printed, sorted by name.
func (s Step) namedKeys(room []Key, mask func(value string) string) []Key {
	for i, value := range s.Keys {
		k := s.Node.Keys()[i]
		if value = k.Type().Short(value); k.Sensitive() {
			value = mask(value)
		}
		room = append(room, Key{Name: k.Name, Value: value})
	}
	slices.SortFunc(room, func(a, b Key) int { return strings.Compare(a.Name, b.Name) })
	return room
}

var escaper = strings.NewReplacer(`\`, `\\`, `]`, `\]`, "\n", `\n`, "\r", `\r`)

func escape(value string) string {
	value = escaper.Replace(value)
	if q := strings.TrimLeft(value, " "); q != "" && isQuote(q[0]) {
		return `\` + value
	}
	return value
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }
