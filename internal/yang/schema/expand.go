package schema

import (
	"slices"
	"strings"
)

// An item is a data node, choice, case or operation in its place, before it is built.
type item struct {
	clause
	module *Module
	guard  guard  // of the uses and augments that brought it
	edits  []edit // of it and its descendants, innermost first
}

// unfold appends the items under a statement, with each uses replaced by its grouping.
func (s *Schema) unfold(items []item, parent clause, module *Module, around guard) []item {
	for _, sub := range parent.SubStatements() {
		switch sub.Keyword {
		case "container", "list", "leaf", "leaf-list", "anydata", "anyxml", "choice", "case", "rpc", "action", "notification":
			items = append(items, item{clause: clause{sub, parent.src}, module: module, guard: around})
		case "uses":
			start := len(items)
			items = s.unfold(items, s.groupings[sub].clause, module, around.with(s, clause{sub, parent.src}))
			handDown(usesEdits(clause{sub, parent.src}, module), items[start:])
		}
	}
	return items
}

// contents returns the items in an item: its own, and then those that augments add.
func (s *Schema) contents(it item) []item {
	return s.augmented(s.unfold(nil, it.clause, it.module, guard{}), it.edits)
}

func (s *Schema) augmented(items []item, edits []edit) []item {
	for _, e := range edits {
		if len(e.path) == 0 && e.Keyword == "augment" {
			items = s.unfold(items, e.clause, e.module, guard{}.with(s, e.clause))
		}
	}
	return items
}

// A family is a node's children. It is immutable once published.
type family struct {
	children []*Node
	keys     int
	choices  []*Choice
	byName   map[string]*Node      // the first child of each name
	removed  map[string]*statement // names that are not supported, each with the if-feature at fault or nil
	keyless  []string              // config lists that are left out, since nothing tells their entries apart
}

var childless = &family{}

// expand builds the children. It changes nothing that is shared, so when
// goroutines race, all but the first simply drop their work.
func (n *Node) expand() *family {
	f := childless
	if n.holdsNodes() {
		items := n.schema.contents(item{clause: n.def, module: n.Module, edits: n.edits})
		handDown(n.edits, items)
		f = n.newFamily(items)
	}
	n.family.CompareAndSwap(nil, f)
	return n.family.Load()
}

func (n *Node) newFamily(items []item) *family {
	b := builder{parent: n, family: &family{byName: make(map[string]*Node, len(items))}}
	b.add(items, place{config: n.Config})
	if n.Kind == List {
		b.moveKeysFirst()
	}
	for i, child := range b.children {
		child.Index = i
		child.bare = child.outranksNamesakes(b.byName[child.Name])
	}
	return b.family
}

type builder struct {
	parent *Node
	*family
}

// A place is what an item inherits from the parent, choices and cases around it.
type place struct {
	config  bool
	guard   guard
	removed bool // it lies in what is not supported, and is unfolded only for its names
	in      *Case
}

// settle returns an item's properties and the place inside it.
func (b builder) settle(it item, at place) (properties, place) {
	p := propertiesOf(it.clause, it.edits)
	at.guard = at.guard.and(it.guard).with(b.parent.schema, it.clause)
	for _, e := range it.edits {
		if len(e.path) == 0 && e.Keyword == "refine" {
			at.guard = at.guard.with(b.parent.schema, e.clause)
		}
	}
	if at.removed = at.removed || p.absent || at.guard.support == unsupported; at.removed {
		it.excuseEdits()
	}
	at.config = at.config && !p.state
	return p, at
}

// excuseEdits keeps the edits of an item that is left out from failing for want of a target.
func (it item) excuseEdits() {
	for _, e := range it.edits {
		e.arrive()
	}
}

func (b builder) add(items []item, outer place) {
	for _, it := range items {
		switch p, at := b.settle(it, outer); {
		case it.Keyword == "choice":
			b.addChoice(it, p, at)
		case at.removed:
			b.remove(it, at.guard)
		case it.Keyword == "case":
			b.parent.schema.warn(it.statement, "case %s is skipped: it is not in a choice", it.Argument)
		case it.Keyword == "list" && at.config && strings.TrimSpace(argument(it.statement, "key")) == "":
			b.parent.schema.warn(it.statement, "list %s is skipped: it is config, and has no key", it.Argument)
			b.keyless = append(b.keyless, it.Argument)
			it.excuseEdits()
		default:
			b.addNode(it, p, at)
		}
	}
}

func (b builder) remove(it item, g guard) {
	if _, isData := kinds[it.Keyword]; !isData {
		return
	}
	if b.removed == nil {
		b.removed = map[string]*statement{}
	}
	if b.removed[it.Argument] = nil; g.support == unsupported {
		b.removed[it.Argument] = g.lacks
	}
}

func (b builder) addChoice(it item, p properties, at place) {
	choice := &Choice{
		Name: it.Argument, Mandatory: p.mandatory, Case: at.in,
		Conditional: at.guard.conditional(), Uncertain: at.guard.support == uncertain,
		parent: b.parent, module: it.module, whens: at.guard.whens,
	}
	if !at.removed {
		b.choices = append(b.choices, choice)
	}
	written := b.parent.schema.contents(it)
	// A node that stands directly in a choice implies a case of its name, which paths mention.
	cases := slices.Clone(written)
	for i, c := range cases {
		if c.Keyword != "case" {
			cases[i] = item{clause: clause{&statement{Keyword: "case", Argument: c.Argument}, c.src}, module: c.module}
		}
	}
	handDown(it.edits, cases)
	for i, c := range cases {
		_, inside := b.settle(c, at)
		inside.in = &Case{Name: c.Argument, Choice: choice}
		if !inside.removed {
			choice.Cases = append(choice.Cases, inside.in)
		}
		if len(p.defaults) > 0 && !p.mandatory && !inside.removed {
			if _, name := splitName(p.defaults[0].Argument); name == c.Argument && choice.Default == nil {
				choice.Default = inside.in
			}
		}
		items := b.parent.schema.contents(c)
		if written[i].Keyword != "case" {
			items = slices.Insert(items, 0, written[i])
		}
		handDown(c.edits, items)
		b.add(items, inside)
	}
}

var kinds = map[string]Kind{
	"container": Container, "list": List, "leaf": Leaf, "leaf-list": LeafList, "anydata": AnyData, "anyxml": AnyData,
}

func (b builder) addNode(it item, p properties, at place) {
	var last *Node
	for twin := b.byName[it.Argument]; twin != nil; last, twin = twin, twin.namesake {
		if twin.Module == it.module {
			b.parent.schema.warn(it.statement, "%s %s is skipped: its name is taken at %s", it.Keyword, it.Argument, position(twin.def.statement))
			return
		}
	}
	n := &Node{
		Name: it.Argument, Module: it.module, Kind: kinds[it.Keyword], Parent: b.parent,
		Config: at.config, Case: at.in,
		Conditional: at.guard.conditional(), Uncertain: at.guard.support == uncertain, whens: at.guard.whens,
		Presence: p.presence, OrderedByUser: p.orderedByUser, Mandatory: p.mandatory,
		MinElements: p.minElements, MaxElements: p.maxElements,
		schema: b.parent.schema, def: it.clause, edits: it.edits,
	}
	if last != nil {
		last.namesake = n
	} else {
		b.byName[n.Name] = n
	}
	b.children = append(b.children, n)
}

func (b builder) moveKeysFirst() {
	list := b.parent
	for key := range strings.FieldsSeq(argument(list.def.statement, "key")) {
		_, name := splitName(key)
		rest := b.children[b.keys:]
		i := slices.IndexFunc(rest, func(n *Node) bool { return n.Name == name && n.Module == list.Module && n.Kind == Leaf })
		if i < 0 {
			list.schema.warn(list.def.statement, "key %s of list %s is skipped: its leaf is not supported", name, list.Name)
			continue
		}
		leaf := rest[i]
		copy(rest[1:], rest[:i])
		rest[0] = leaf
		b.keys++
	}
}

// outranksNamesakes reports whether n's bare name means n. first heads the siblings of that name.
func (n *Node) outranksNamesakes(first *Node) bool {
	if n.Module == n.Parent.Module {
		return true
	}
	for other := first; other != nil; other = other.namesake {
		if other != n && (n.Parent.Parent != nil || !slices.Contains(n.Module.imports, other.Module)) {
			return false
		}
	}
	return true
}
