package path

import (
	"maps"
	"slices"
	"strings"

	"github.com/plumb-net/plumb/internal/yang/schema"
)

// A Pattern is a path whose keys may be * or left out, to match any entry.
type Pattern []patternStep

type patternStep struct {
	node *schema.Node
	keys map[int]string // by position; the others match anything
}

// ParsePattern reads a pattern. Errors are of type *Error.
func ParsePattern(root *schema.Node, text string) (Pattern, error) {
	elems, err := Split(text)
	if err != nil {
		return nil, err
	}
	var (
		pattern Pattern
		p       Path
	)
	at := root
	for _, e := range elems {
		step, err := lookup(at, p, e)
		if err != nil {
			return nil, err
		}
		p, at = p.Child(step), step
		keys, err := patternKeys(p, e.Keys)
		if err != nil {
			return nil, err
		}
		pattern = append(pattern, patternStep{step, keys})
	}
	return pattern, nil
}

func patternKeys(p Path, given []Key) (map[int]string, error) {
	leaves := p.Last().Node.Keys()
	keys, seen := map[int]string{}, make([]bool, len(leaves))
	for _, k := range given {
		name := k.Name[strings.IndexByte(k.Name, ':')+1:]
		i := slices.IndexFunc(leaves, func(n *schema.Node) bool { return n.Name == name })
		if i < 0 {
			return nil, Errorf(p, RuleKey, "no key %q; write %s", k.Name, keyForm(leaves))
		}
		if seen[i] {
			return nil, Errorf(p, RuleKey, "the key %q is given twice", k.Name)
		}
		if seen[i] = true; k.Value == "*" {
			continue
		}
		var err error
		if keys[i], err = parseKey(p, leaves[i], k.Value); err != nil {
			return nil, err
		}
	}
	return keys, nil
}

// Matches reports whether p is at or below a place that the pattern names.
func (pt Pattern) Matches(p Path) bool {
	if len(p) < len(pt) {
		return false
	}
	for i, s := range pt {
		if s.node != p[i].Node {
			return false
		}
		for k, value := range s.keys {
			if p[i].Keys == nil || p[i].Keys[k] != value {
				return false
			}
		}
	}
	return true
}

// Passes reports whether p is at or above a place that the pattern names.
func (pt Pattern) Passes(p Path) bool {
	if len(p) == 0 || len(p) > len(pt) {
		return len(p) == 0
	}
	if last := len(p) - 1; p[last].Keys == nil {
		return pt[last].node == p[last].Node && pt[:last].Matches(p)
	}
	return pt[:len(p)].Matches(p)
}

// Sensitive reports whether the pattern gives a key of a list that has a secret for a key.
func (pt Pattern) Sensitive() bool {
	return slices.ContainsFunc(pt, func(s patternStep) bool {
		return len(s.keys) > 0 && slices.ContainsFunc(s.node.Keys(), (*schema.Node).Sensitive)
	})
}

// Equal reports whether two patterns are the same.
func (pt Pattern) Equal(other Pattern) bool {
	return slices.EqualFunc(pt, other, func(a, b patternStep) bool { return a.node == b.node && maps.Equal(a.keys, b.keys) })
}

// Compare orders patterns from general to specific: by length, and then by
// the number of keys that they give.
func (pt Pattern) Compare(other Pattern) int {
	if len(pt) != len(other) {
		return len(pt) - len(other)
	}
	keys := 0
	for i := range pt {
		keys += len(pt[i].keys) - len(other[i].keys)
	}
	return keys
}
