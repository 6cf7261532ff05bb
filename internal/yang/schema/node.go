package schema

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
)

// Kind is the sort of a data node.
type Kind uint8

// The kinds of node. AnyData covers anyxml too.
const (
	Container Kind = iota
	List
	Leaf
	LeafList
	AnyData
)

// String returns the YANG keyword.
func (k Kind) String() string {
	return [...]string{"container", "list", "leaf", "leaf-list", "anydata"}[k]
}

// A Node is a data node in its place. Each has one address, so nodes compare with ==.
type Node struct {
	Name   string
	Module *Module
	Kind   Kind
	Parent *Node // the data parent: choices and cases are not nodes
	Index  int   // the position in Parent.Children()

	Config, Presence, OrderedByUser, Mandatory bool
	// Conditional is set by a when, or an if-feature whose features are unknown, on the node or
	// on the uses, augment, choice or case that brought it. Uncertain is set by the latter alone.
	Conditional, Uncertain   bool
	MinElements, MaxElements int   // 0 is no bound
	Case                     *Case // the innermost between it and Parent, or nil

	schema   *Schema
	def      clause
	edits    []edit
	whens    []clause
	namesake *Node // the next sibling of the same name
	bare     bool  // whether Name alone means this node

	declaredSecret bool // named in Options.Sensitive

	family    atomic.Pointer[family]
	leaf      atomic.Pointer[leaf]
	unique    atomic.Pointer[[][]*Node]
	referrers atomic.Pointer[[]*Node]
}

// A Choice lets the nodes of only one of its cases exist.
type Choice struct {
	Name                   string
	Mandatory              bool
	Conditional, Uncertain bool // as for a Node
	Default                *Case
	Cases                  []*Case
	Case                   *Case // the enclosing one, or nil

	parent *Node
	module *Module
	whens  []clause
}

// A Case is one branch of a choice.
type Case struct {
	Name   string
	Choice *Choice
}

func (n *Node) holdsNodes() bool { return n.Kind == Container || n.Kind == List }

func (n *Node) expanded() *family {
	if f := n.family.Load(); f != nil {
		return f
	}
	return n.expand()
}

// Modules returns the modules of the schema that n belongs to, sorted by name.
func (n *Node) Modules() []*Module { return n.schema.modules }

// ModuleNamed returns one of the modules of the schema that n belongs to, or nil.
func (n *Node) ModuleNamed(name string) *Module {
	i, found := slices.BinarySearchFunc(n.Modules(), name, func(m *Module, name string) int { return strings.Compare(m.Name, name) })
	if !found {
		return nil
	}
	return n.Modules()[i]
}

// IsKey reports whether n is a key of a list.
func (n *Node) IsKey() bool {
	return n.Parent != nil && n.Parent.Kind == List && n.Index < len(n.Parent.Keys())
}

// Children returns the child nodes, state included. A list's keys come first,
// in the order of its key statement.
func (n *Node) Children() []*Node { return slices.Clip(n.expanded().children) }

// Keys returns a list's keys, in the order of its key statement.
func (n *Node) Keys() []*Node {
	f := n.expanded()
	return f.children[:f.keys:f.keys]
}

// Choices returns every choice between n and its children, outer ones first.
func (n *Node) Choices() []*Choice { return slices.Clip(n.expanded().choices) }

// Child returns the child called "name" or "module:name", or nil if there is not exactly one.
// Among namesakes a bare name means the one in the parent's module or, at the top level,
// the one whose module imports the others. A module's prefix may stand for its name.
// It does not allocate.
func (n *Node) Child(name string) *Node {
	qualifier, name := splitName(name)
	var byPrefix *Node
	prefixed := 0
	for c := n.expanded().byName[name]; c != nil; c = c.namesake {
		if qualifier == c.Module.Name || qualifier == "" && c.bare {
			return c
		}
		if qualifier == c.Module.Prefix {
			byPrefix = c
			prefixed++
		}
	}
	if prefixed != 1 {
		return nil
	}
	return byPrefix
}

// childIn returns the child of exactly that module and name, or nil.
func (n *Node) childIn(module *Module, name string) *Node {
	c := n.expanded().byName[name]
	for c != nil && c.Module != module {
		c = c.namesake
	}
	return c
}

// Lookup is Child, with an error that says what to write instead.
func (n *Node) Lookup(name string) (*Node, error) {
	if c := n.Child(name); c != nil {
		return c, nil
	}
	qualifier, bare := splitName(name)
	var namesakes []string
	for c := n.expanded().byName[bare]; c != nil; c = c.namesake {
		namesakes = append(namesakes, quote(c.Module.Name+":"+c.Name))
	}
	switch choices := strings.Join(namesakes, " or "); {
	case len(namesakes) > 0 && qualifier == "":
		return nil, fmt.Errorf("%s is ambiguous; write %s", quote(name), choices)
	case len(namesakes) > 0:
		return nil, fmt.Errorf("no child %s; did you mean %s?", quote(name), choices)
	}
	if lacks := n.expanded().removed[bare]; lacks != nil {
		return nil, fmt.Errorf("no child %s with the device's features: it needs %s", quote(name), quote(lacks.Argument))
	}
	if slices.Contains(n.expanded().keyless, bare) {
		return nil, fmt.Errorf("the list %s cannot be managed: its model gives it no key", quote(name))
	}
	for _, c := range n.Choices() {
		if c.Name == bare || slices.ContainsFunc(c.Cases, func(c *Case) bool { return c.Name == bare }) {
			return nil, fmt.Errorf("no child %s: choices and cases are not written; give the nodes in it directly", quote(name))
		}
	}
	var names []string
	for _, c := range n.Children() {
		names = append(names, c.Name)
	}
	return nil, fmt.Errorf("no child %s%s", quote(name), DidYouMean(bare, names))
}

// Label returns the bare name if that means n, and module:name otherwise.
func (n *Node) Label() string {
	if n.bare || n.Parent == nil {
		return n.Name
	}
	return n.Module.Name + ":" + n.Name
}

// String returns the path of labels from the root.
func (n *Node) String() string {
	if n.Parent == nil || n.Parent.Parent == nil {
		return "/" + n.Label()
	}
	return n.Parent.String() + "/" + n.Label()
}

// Excludes reports whether n and a sibling lie in different cases of one choice.
func (n *Node) Excludes(sibling *Node) bool {
	for a := n.Case; a != nil; a = a.Choice.Case {
		for b := sibling.Case; b != nil; b = b.Choice.Case {
			if a.Choice == b.Choice {
				return a != b
			}
		}
	}
	return false
}

// Unique returns the leaves that each of a list's unique statements names.
func (n *Node) Unique() [][]*Node {
	if n.Kind != List {
		return nil
	}
	if known := n.unique.Load(); known != nil {
		return *known
	}
	var all [][]*Node
	for _, u := range propertiesOf(n.def, n.edits).unique {
		var leaves []*Node
		for path := range strings.FieldsSeq(u.Argument) {
			leaves = append(leaves, n.descendantLeaf(path, u.src))
		}
		if len(leaves) == 0 || slices.Contains(leaves, nil) {
			n.schema.warn(u.statement, "unique %s is skipped: it must name leaves of the entry", quote(u.Argument))
			continue
		}
		all = append(all, leaves)
	}
	n.unique.Store(&all)
	return all
}

// descendantLeaf follows a path that also names the choices and cases on the way.
func (n *Node) descendantLeaf(path string, src *source) *Node {
	at := n
	for steps := strings.Split(path, "/"); len(steps) > 0; steps = steps[1:] {
		prefix, name := splitName(steps[0])
		if len(steps) > 2 && slices.ContainsFunc(at.Choices(), func(c *Choice) bool { return c.Name == name }) {
			steps = steps[1:]
			continue
		}
		if at = at.childAsWritten(prefix, name, src, n.Module); at == nil || at.Kind == List {
			return nil
		}
	}
	if at.Kind != Leaf {
		return nil
	}
	return at
}

// childAsWritten resolves a step of a path in a model. home is the module of the node that has the path.
func (n *Node) childAsWritten(prefix, name string, src *source, home *Module) *Node {
	if prefix != "" {
		module := src.module(prefix)
		// A grouping's own prefix also means whichever module uses the grouping.
		if c := n.childIn(module, name); c != nil || module != src.unit.module {
			return c
		}
	}
	if c := n.childIn(home, name); c != nil {
		return c
	}
	return n.Child(name) // Vendors leave out the prefixes of other modules.
}
