package promote

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yamledit"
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
	places    place
	patch     []yamledit.Op
}

// A node is a JSON value that knows its place, as items come and go around it.
type node struct {
	parent   *node
	name     string // of a member
	kind     byte   // { or [, or else 0
	scalar   any
	children []*node
	removed  bool

	// at is the path that an item or a value is for, once it has been filed.
	// An entry that stands without its list has that of the list, and its own in entry.
	at, entry path.Path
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

func (n *node) index() int {
	// What was just added is last.
	if last := len(n.parent.children) - 1; n.parent.children[last] == n {
		return last
	}
	return slices.Index(n.parent.children, n)
}

// pointer returns a JSON Pointer. No name in YANG needs escaping.
func (n *node) pointer() string {
	switch {
	case n.parent == nil:
		return itemsPointer
	case n.parent.kind == '[':
		return n.parent.pointerTo(n.index())
	default:
		return n.parent.pointer() + "/" + n.name
	}
}

func (n *node) pointerTo(item int) string { return n.pointer() + "/" + strconv.Itoa(item) }

// gone reports whether n, or what holds it, has been removed.
func (n *node) gone() bool { return n != nil && (n.removed || n.parent.gone()) }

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

// These make a change, and note it in the patch.

func (s *spec) add(parent *node, name string, value []byte) *node {
	n, _ := parseNode(value)
	n.parent, n.name, parent.children = parent, name, append(parent.children, n)
	s.patch = append(s.patch, yamledit.Op{Op: "add", Path: n.pointer(), Value: value})
	return n
}

func (s *spec) replace(old *node, value []byte) *node {
	n, _ := parseNode(value)
	n.parent, n.name, old.parent.children[old.index()], old.removed = old.parent, old.name, n, true
	s.patch = append(s.patch, yamledit.Op{Op: "replace", Path: n.pointer(), Value: value})
	return n
}

func (s *spec) remove(n *node) {
	s.patch = append(s.patch, yamledit.Op{Op: "remove", Path: n.pointer()})
	i := n.index()
	n.parent.children, n.removed = slices.Delete(n.parent.children, i, i+1), true
}
