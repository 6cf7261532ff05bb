package xmlcodec

import (
	"bufio"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

// mostSelected is how many entries of one list a filter names before it asks
// for them all. Devices try each against every entry.
const mostSelected = 64

// EncodeFilter writes the content of a subtree filter that selects what is at
// each path, and may select more. No path is the root.
func EncodeFilter(w io.Writer, paths []path.Path) error {
	e := encoder{out: bufio.NewWriter(w)}
	e.selections(paths)
	return e.out.Flush()
}

// selections takes what is left of some paths below one parent. No two of the
// elements overlap, since a device may then answer twice.
func (e *encoder) selections(paths []path.Path) {
	for _, same := range groups(paths, func(p path.Path) *schema.Node { return p[0].Node }) {
		s := same[0][0].Node
		entries := groups(same, func(p path.Path) string { return identify(p[0].Keys) })
		if len(entries) > mostSelected || s.Kind == schema.List && slices.ContainsFunc(same, unmatchable) {
			entries = [][]path.Path{{{{Node: s}}}}
		}
		for _, entry := range entries {
			e.selection(entry)
		}
	}
}

// selection takes paths that start with the same step.
func (e *encoder) selection(paths []path.Path) {
	step := paths[0][0]
	e.start(step.Node.Name, step.Node.Module, step.Node.Parent.Module)
	whole := slices.ContainsFunc(paths, func(p path.Path) bool { return len(p) == 1 || p[1].Node.IsKey() })
	if whole && step.Keys == nil {
		e.write("/>")
		return
	}
	e.write(">")
	for i, value := range step.Keys {
		name := step.Node.Keys()[i].Name
		e.write("<", name, ">")
		e.escape(value)
		e.write("</", name, ">")
	}
	if !whole {
		below := make([]path.Path, len(paths))
		for i, p := range paths {
			below[i] = p[1:]
		}
		e.selections(below)
	}
	e.write("</", step.Node.Name, ">")
}

// unmatchable reports whether the first step cannot be asked for by its keys.
// A filter may match text, and an entry that it missed would look absent.
func unmatchable(p path.Path) bool {
	for i, value := range p[0].Keys {
		if !hasOneSpelling(p[0].Node.Keys()[i].Type(), value) {
			return true
		}
	}
	return p[0].Keys == nil
}

func hasOneSpelling(t *schema.Type, value string) bool {
	member := t.Member(value)
	if member == nil || value == "" || value != strings.TrimSpace(value) ||
		strings.ContainsFunc(value, func(r rune) bool { return r == utf8.RuneError || !unicode.IsPrint(r) }) {
		return false
	}
	switch member.Kind {
	case schema.Decimal64, schema.Bits, schema.Binary, schema.IdentityRef, schema.InstanceIdentifier:
		return false
	case schema.String: // IPv6 and MAC addresses, and hex digits
		upper := strings.ToUpper(value)
		return strings.Count(value, ":") < 2 && (upper == value || t.Canonical(upper, schema.Text) != value)
	default:
		return true
	}
}

// identify tells the entries of a list apart.
func identify(keys []string) string { return strings.Join(keys, "\x00") }

// groups returns the items that have the same key together, in the order of their first.
func groups[T any, K comparable](items []T, key func(T) K) [][]T {
	var all [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := index[k]; !seen {
			index[k], all = len(all), append(all, nil)
		}
		all[index[k]] = append(all[index[k]], item)
	}
	return all
}
