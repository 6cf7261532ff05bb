package xmlcodec

import (
	"slices"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// members writes the edits below a container or entry, of which the device has found.
func (e *editor) members(at *edit, found tree.Node) {
	for _, c := range at.below() {
		switch s := c.step.Node; s.Kind {
		case schema.List:
			e.entries(c, found.Child(s))
		case schema.LeafList:
			e.within(c.step, func() { e.items(c, found.Child(s).Values()) })
		default:
			e.element(c, found.Child(s), position{})
		}
	}
}

// within runs write one step further down, which is where its fault lies.
func (e *editor) within(step path.Step, write func()) {
	if e.fault != nil {
		return
	}
	e.way = append(e.way, step)
	if write(); e.fault != nil && e.fault.steps == nil {
		e.fault.steps = slices.Clone(e.way)
	}
	e.way = e.way[:len(e.way)-1]
}

// element writes a container, an entry, a leaf or anydata.
func (e *editor) element(at *edit, found tree.Node, place position) {
	e.within(at.step, func() {
		s, operation := at.step.Node, ""
		switch {
		case at.removes && !at.writes:
			operation = "remove"
		case at.removes, s.Kind == schema.AnyData:
			operation, found = "replace", tree.Node{}
		}
		e.open(s, operation, at.writes, place)
		if s.Kind == schema.Leaf || s.Kind == schema.AnyData {
			e.content(s, at.value.Value())
			return
		}
		e.write(">")
		for i, key := range at.step.Keys {
			e.leaf(s.Keys()[i], key)
		}
		if operation != "remove" {
			e.members(at, found)
		}
		e.write("</", s.Name, ">")
	})
}

// open writes the start tag of the element at e.way, up to its closing bracket.
func (e *editor) open(s *schema.Node, operation string, writes bool, place position) {
	e.start(s.Name, s.Module, s.Parent.Module)
	if operation != "" {
		e.attribute("xmlns:nc", netconfNamespace)
		e.attribute("nc:operation", operation)
	}
	if writes && len(e.marks) > 0 {
		switch e.marks[e.way.Qualified()] {
		case plainMark:
			e.attribute("active", "active")
		case yangMark:
			e.attribute("xmlns:jcmd", jcmdNamespace)
			e.attribute("jcmd:active", "true")
		}
	}
	e.position(s, place)
}

func (e *editor) entries(at *edit, found tree.Node) {
	s := at.step.Node
	var result tree.Node
	if at.reorders {
		result = e.result.Get(e.way.Child(s))
	}
	for _, c := range at.below() {
		if !result.Entry(c.step.Keys...).Exists() {
			e.element(c, found.Entry(c.step.Keys...), position{})
		}
	}
	if !at.reorders {
		return
	}
	order := keysOf(result)
	places, kept := e.arrange(s, keysOf(found), order)
	for i, keys := range order {
		switch step := (path.Step{Node: s, Keys: keys}); {
		case i >= kept:
			e.resend(step, found.Entry(keys...), result.Entry(keys...))
		case e.index[keyOf(at, step)] != nil, places[i].insert != "", at.value.Exists():
			e.element(e.child(at, step), found.Entry(keys...), places[i])
		}
	}
}

// arrange returns where each of wanted goes, and how many of them a device can
// keep. The others must be removed and sent again.
func (e *editor) arrange(s *schema.Node, found, wanted [][]string) (places []position, kept int) {
	switch {
	case !s.OrderedByUser:
		return make([]position, len(wanted)), len(wanted)
	case e.dialect.IgnoresInsert:
		return make([]position, len(wanted)), inPlace(found, wanted)
	default:
		return positions(s, found, wanted), len(wanted)
	}
}

// resend puts an entry last.
func (e *editor) resend(step path.Step, found, entry tree.Node) {
	if found.Exists() {
		e.within(step, func() {
			if _, has := e.unknown()[e.way.Qualified()]; has {
				e.refuse("the device moves an entry only by creating it anew, which would lose what the schema lacks in it")
			}
		})
		e.element(&edit{step: step, removes: true}, found, position{})
	}
	e.element(&edit{step: step, writes: true, value: entry}, tree.Node{}, position{})
}

func keysOf(list tree.Node) [][]string {
	keys := make([][]string, 0, list.Len())
	for entry := range list.All() {
		keys = append(keys, entry.Keys())
	}
	return keys
}

// items makes a leaf-list one value. Those that the device has are sent again,
// since they may be only its defaults.
func (e *editor) items(at *edit, found []string) {
	s, values := at.step.Node, at.value.Values()
	places, kept := e.arrange(s, slices.Collect(slices.Chunk(found, 1)), slices.Collect(slices.Chunk(values, 1)))
	stays := make(map[string]bool, kept)
	for _, v := range values[:kept] {
		stays[v] = true
	}
	for _, v := range found {
		if !stays[v] {
			e.open(s, "remove", false, position{})
			e.content(s, v)
		}
	}
	for i, v := range values {
		e.open(s, "", true, places[i])
		e.content(s, v)
	}
}
