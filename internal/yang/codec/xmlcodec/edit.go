package xmlcodec

import (
	"bufio"
	"io"
	"slices"
	"sync"

	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// Premises returns the places that must be read before the changes can be
// spelled as an edit. NETCONF sets a leaf-list item by item, moves an entry
// next to another, and creates what is on the way to a node that it removes.
func Premises(changes []tree.Change, dialect Dialect) []path.Path {
	var places []path.Path
	for _, c := range changes {
		switch {
		case len(c.Path) == 0:
		case dialect.Deactivates: // A filter that selects nothing hides the marks above it.
			places = append(places, c.Path[:1])
		case c.Reorders(), c.To.Kind() == tree.LeafList,
			!c.To.Exists() && (c.Path.Last().Node.Kind == schema.LeafList || len(holder(c.Path)) > 0):
			places = append(places, c.Path)
		}
	}
	return places
}

// holder returns the nearest entry or presence container above p, or else the root.
func holder(p path.Path) path.Path {
	for p = p.Parent(); len(p) > 0 && !p.Last().Stands(); {
		p = p.Parent()
	}
	return p
}

// EncodeEdit writes the content of an edit-config's config element, for the
// default operation merge. Found holds what the device has at the Premises of
// the changes. What is deactivated on the way to a written node is activated.
//
// It writes nothing if nothing is left to do. Errors are of type *path.Error,
// and what was written is then incomplete.
func EncodeEdit(w io.Writer, root *schema.Node, changes []tree.Change, found Reply, dialect Dialect) error {
	e := editor{
		encoder: encoder{out: bufio.NewWriterSize(w, readSize), root: root},
		index:   map[editKey]*edit{}, marks: found.marks(), result: found.config,
		dialect: dialect, unknown: sync.OnceValue(func() map[string]codec.Unknown { return codec.InOrderedLists(found.unknown) }),
	}
	for _, c := range changes {
		if len(c.Path) == 0 || c.Path.Last().Node.Kind == schema.List && c.Path.Last().Keys == nil && !c.Reorders() {
			return path.Errorf(c.Path, path.RuleKey, "the whole config, or a whole list, is never written or deleted at once")
		}
		e.add(c)
	}
	if e.members(&e.top, found.config); e.fault != nil {
		return path.Errorf(e.fault.steps, e.fault.rule, "%s", e.fault.message)
	}
	return e.out.Flush()
}

// An edit is what happens at one node. As in a tree, a list stands between its parent and its entries.
type edit struct {
	step     path.Step
	removes  bool      // what the device has here goes
	writes   bool      // this, or something below it, is written
	reorders bool      // the entries of this list need their places said
	value    tree.Node // what is written, unless it has been unfolded into children
	children []*edit
}

type editKey struct {
	parent *edit
	node   *schema.Node
	keys   string
}

// An editor gathers changes under their common ancestors, and then writes them.
type editor struct {
	encoder
	dialect Dialect
	unknown func() map[string]codec.Unknown // as codec.InOrderedLists has them
	top     edit
	index   map[editKey]*edit
	marks   map[string]activation
	result  tree.Node // what was found, with the changes so far
	way     path.Path // of the element being written
}

func (e *editor) add(c tree.Change) {
	if entry := c.Path.Parent(); c.Path.Last().Node.IsKey() { // A key stands for its entry.
		if c.Path = entry; c.To.Exists() {
			e.reach(entry, true)
			e.result = e.result.Set(entry.Child(c.To.Schema()), c.To)
			return
		}
	}
	last := c.Path.Last().Node
	switch above := holder(c.Path); {
	case c.Reorders():
		e.reach(c.Path, false).reorders = true
	case c.To.Exists():
		if c.To.Kind() == tree.Entry && last.OrderedByUser && len(e.marks) > 0 && e.result.Get(c.Path).Exists() {
			// It read as absent, so the caller expects it at the end.
			e.reach(c.Path.Parent().Child(last), true).reorders = true
			e.result = e.result.Delete(c.Path)
		}
		at := e.reach(c.Path, true)
		e.forget(at)
		at.value = c.To
	case len(above) > 0 && !e.result.Get(above).Exists() && !last.Sensitive():
		// It is gone already. A secret may only be hidden, and its entry with it.
	default:
		at := e.reach(c.Path, false)
		e.forget(at)
		at.removes, at.writes = true, false
	}
	e.result = e.result.Apply([]tree.Change{c})
}

// reach returns the edit at p, and makes those on the way.
func (e *editor) reach(p path.Path, writes bool) *edit {
	at := &e.top
	for _, step := range p {
		if step.Keys != nil {
			at = e.child(at, path.Step{Node: step.Node})
			at.writes = at.writes || writes
		}
		at = e.child(at, step)
		at.writes = at.writes || writes
	}
	return at
}

func keyOf(parent *edit, step path.Step) editKey {
	return editKey{parent, step.Node, identify(step.Keys)}
}

func (e *editor) child(parent *edit, step path.Step) *edit {
	if parent.value.Exists() {
		parent.children, parent.value = parent.below(), tree.Node{}
		for _, c := range parent.children {
			e.index[keyOf(parent, c.step)] = c
		}
	}
	key := keyOf(parent, step)
	if e.index[key] == nil {
		e.index[key] = &edit{step: step}
		parent.children = append(parent.children, e.index[key])
	}
	return e.index[key]
}

// forget drops what earlier changes did at and below an edit.
func (e *editor) forget(at *edit) {
	for _, c := range at.children {
		delete(e.index, keyOf(at, c.step))
	}
	at.children, at.value = nil, tree.Node{}
}

// below returns the edits of the children or entries, but for keys. Removals
// come first, so that one case of a choice has gone before another comes.
func (at *edit) below() []*edit {
	var removals, writes []*edit
	for _, c := range at.children {
		if c.writes {
			writes = append(writes, c)
		} else {
			removals = append(removals, c)
		}
	}
	for n := range at.value.All() {
		if !n.Schema().IsKey() {
			writes = append(writes, &edit{step: path.Step{Node: n.Schema(), Keys: n.Keys()}, writes: true, value: n})
		}
	}
	return slices.Concat(removals, writes)
}
