package promote

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yamledit"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// itemsPointer is where the items are in a Config.
const itemsPointer = "/spec/config"

// A spec is a Config's items as the user wrote them, with the changes made so far.
type spec struct {
	root      *schema.Node
	overrides bool // the deviations are another Config's
	items     *node
	patch     []yamledit.Op
}

// A node is a JSON value that knows its place, as items come and go around it.
type node struct {
	parent   *node
	name     string // of a member
	kind     byte   // { or [, or else 0
	scalar   any
	children []*node

	// at is the place in the config that an item or a value is for, once that has been asked.
	at path.Path
}

func parseNode(data []byte) (*node, error) {
	var v any
	in := json.NewDecoder(bytes.NewReader(data))
	in.UseNumber()
	err := in.Decode(&v)
	return newNode(nil, "", v), err
}

func newNode(parent *node, name string, v any) *node {
	n := &node{parent: parent, name: name}
	switch v := v.(type) {
	case map[string]any:
		n.kind = '{'
		for _, name := range slices.Sorted(maps.Keys(v)) {
			n.children = append(n.children, newNode(n, name, v[name]))
		}
	case []any:
		n.kind = '['
		for _, item := range v {
			n.children = append(n.children, newNode(n, "", item))
		}
	default:
		n.scalar = v
	}
	return n
}

func (n *node) plain() any {
	members, items := map[string]any{}, []any{}
	switch n.kind {
	case '{':
		for _, c := range n.children {
			members[c.name] = c.plain()
		}
		return members
	case '[':
		for _, c := range n.children {
			items = append(items, c.plain())
		}
		return items
	default:
		return n.scalar
	}
}

func (n *node) json() []byte { return marshal(n.plain()) }

// marshal is for values that came from JSON, and so cannot fail.
func marshal(v any) []byte {
	data, _ := json.Marshal(v)
	return data
}

// member returns a null for one that is not there.
func (n *node) member(name string) *node {
	if i := slices.IndexFunc(n.children, func(c *node) bool { return c.name == name }); i >= 0 {
		return n.children[i]
	}
	return &node{}
}

func (n *node) index() int { return slices.Index(n.parent.children, n) }

// pointer returns a JSON Pointer. No name in YANG needs escaping.
func (n *node) pointer() string {
	switch {
	case n.parent == nil:
		return itemsPointer
	case n.parent.kind == '[':
		return n.parent.pointer() + "/" + strconv.Itoa(n.index())
	default:
		return n.parent.pointer() + "/" + n.name
	}
}

func (s *spec) parse(items []byte) (err error) {
	if s.items, err = parseNode(items); err != nil || s.items.kind != '[' {
		return errors.New("spec.config is not a list")
	}
	return nil
}

// compile returns the intent of the items, with a placeholder for each Secret.
func (s *spec) compile() (tree.Node, error) {
	var items []intent.Item
	for _, n := range s.items.children {
		item := intent.Item{Path: fmt.Sprint(n.member("path").scalar), Value: n.member("value").json()}
		if n.member("valueFrom").kind != 0 {
			item.Value, item.Secret = []byte(intent.Placeholder), true
		}
		item.Feature, _ = n.member("feature").scalar.(string)
		items = append(items, item)
	}
	content, errs := intent.Compile(s.root, items)
	if len(errs) > 0 {
		return tree.Node{}, errors.New(deviation.Describe(errs))
	}
	return content.Tree, nil
}

// pathOf returns the path of an item that has compiled.
func (s *spec) pathOf(item *node) path.Path {
	if item.at == nil {
		item.at, _ = path.Parse(s.root, fmt.Sprint(item.member("path").scalar))
	}
	return item.at
}

// nearest yields, for each item whose path is p or above it, the part of its value that is nearest to p.
func (s *spec) nearest(p path.Path) iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for _, item := range slices.Clone(s.items.children) {
			if n := item.member("value"); n.parent != nil && s.pathOf(item).Contains(p) {
				if n.at = item.at; !yield(s.descend(n, p)) {
					return
				}
			}
		}
	}
}

func (s *spec) descend(n *node, p path.Path) *node {
	at := s.placeOf(n)
	if at.Equal(p) || n.at.Equal(p) || !at.Contains(p) {
		return n
	}
	for _, c := range n.children {
		switch {
		case c.at != nil:
		case isList(at):
			c.at = s.entryPath(at, c)
		case len(at) == 0:
			c.at = at.Child(s.root.Child(c.name))
		default:
			c.at = at.Child(at.Last().Node.Child(c.name))
		}
		if c.at.Contains(p) {
			return s.descend(c, p)
		}
	}
	return n
}

// placeOf is n.at, but for an entry that stands without its list.
func (s *spec) placeOf(n *node) path.Path {
	if isList(n.at) && n.kind == '{' {
		return s.entryPath(n.at, n)
	}
	return n.at
}

func isList(p path.Path) bool {
	return len(p) > 0 && p.Last().Node.Kind == schema.List && p.Last().Keys == nil
}

func (s *spec) entryPath(list path.Path, entry *node) path.Path {
	decoded, _ := codec.DecodeIntent(s.root, list, entry.json())
	for e := range decoded.All() {
		return e.Under(list)
	}
	return list
}

// These make a change, and note it in the patch.

func (s *spec) add(parent *node, name string, value []byte) *node {
	n, _ := parseNode(value)
	n.parent, n.name, parent.children = parent, name, append(parent.children, n)
	s.patch = append(s.patch, yamledit.Op{Op: "add", Path: n.pointer(), Value: value})
	return n
}

func (s *spec) replace(old *node, value []byte) {
	n, _ := parseNode(value)
	n.parent, n.name, old.parent.children[old.index()] = old.parent, old.name, n
	s.patch = append(s.patch, yamledit.Op{Op: "replace", Path: n.pointer(), Value: value})
}

func (s *spec) remove(n *node) {
	s.patch = append(s.patch, yamledit.Op{Op: "remove", Path: n.pointer()})
	n.parent.children = slices.Delete(n.parent.children, n.index(), n.index()+1)
}

// sort orders the items of a list that have a rank. They trade places, and no other moves.
func (s *spec) sort(list *node, rank map[*node]int) {
	ranked := slices.DeleteFunc(slices.Clone(list.children), func(n *node) bool { return rank[n] == 0 })
	slices.SortStableFunc(ranked, func(a, b *node) int { return rank[a] - rank[b] })
	for to, n := range slices.Clone(list.children) {
		if rank[n] != 0 {
			n, ranked = ranked[0], ranked[1:]
		}
		if list.children[to] != n {
			from := n.pointer()
			list.children = slices.Insert(slices.Delete(list.children, n.index(), n.index()+1), to, n)
			s.patch = append(s.patch, yamledit.Op{Op: "move", From: from, Path: n.pointer()})
		}
	}
}
