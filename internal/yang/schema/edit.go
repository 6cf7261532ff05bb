package schema

import (
	"iter"
	"slices"
	"strings"
)

// An edit is a refine, augment or deviation on its way down to its target.
// Each expansion hands it to the child that the next step names.
type edit struct {
	clause
	path   []step  // what remains
	module *Module // that of the nodes which an augment adds
	// arrived is set for the edits that Compile follows to their end, and nil for the rest.
	arrived *bool
}

type step struct {
	module *Module
	name   string
}

func (e edit) arrive() {
	if e.arrived != nil {
		*e.arrived = true
	}
}

func isUsesEdit(s *statement) bool { return s.Keyword == "refine" || s.Keyword == "augment" }

// newEdit reads the target's path. moduleOf gives the module that a prefix stands for.
func newEdit(s clause, module *Module, moduleOf func(prefix string) *Module) edit {
	e := edit{clause: s, module: module}
	for prefix, name := range targetSteps(s) {
		e.path = append(e.path, step{moduleOf(prefix), name})
	}
	return e
}

// targetSteps yields the prefix and name of each step to an edit's target.
func targetSteps(s clause) iter.Seq2[string, string] {
	return func(yield func(prefix, name string) bool) {
		for part := range strings.SplitSeq(strings.TrimPrefix(strings.TrimSpace(s.Argument), "/"), "/") {
			if !yield(splitName(strings.TrimSpace(part))) {
				return
			}
		}
	}
}

// usesEdits returns the edits of a uses whose nodes join the given module.
func usesEdits(uses clause, module *Module) []edit {
	var edits []edit
	for _, s := range uses.SubStatements() {
		if isUsesEdit(s) {
			edits = append(edits, newEdit(clause{s, uses.src}, module, func(string) *Module { return module }))
		}
	}
	return edits
}

// moduleEdits returns a source's top-level augments and deviations.
func (c *compiler) moduleEdits(src *source) []edit {
	var edits []edit
	for _, s := range src.top.SubStatements() {
		if s.Keyword != "augment" && s.Keyword != "deviation" {
			continue
		}
		e := newEdit(clause{s, src}, src.unit.module, src.module)
		if i := slices.IndexFunc(e.path, func(s step) bool { return !s.module.Implemented }); i >= 0 {
			c.warn(s, "the %s is skipped: module %s is not included", s.Keyword, e.path[i].module.Name)
			continue
		}
		e.arrived = new(bool)
		edits = append(edits, e)
	}
	return edits
}

// module returns the module that a prefix stands for, or nil.
func (src *source) module(prefix string) *Module {
	if prefix == "" {
		return src.unit.module
	}
	if u := src.prefixes[prefix]; u != nil {
		return u.module
	}
	return nil
}

// handDown gives each edit that has further to go to the item that it names next.
func handDown(edits []edit, items []item) {
	for _, e := range edits {
		if len(e.path) == 0 {
			continue
		}
		next := e.path[0]
		e.path = e.path[1:]
		for i := range items {
			if it := &items[i]; it.Argument == next.name && it.module == next.module {
				it.edits = append(slices.Clip(it.edits), e)
				if len(e.path) == 0 {
					e.arrive()
				}
			}
		}
	}
}

func (c *compiler) buildRoot() {
	var items []item
	var edits []edit
	for _, m := range c.modules {
		if !m.Implemented {
			continue
		}
		for _, src := range c.byName[m.Name].sources {
			items = c.unfold(items, clause{src.top, src}, m, guard{})
			edits = append(edits, c.moduleEdits(src)...)
		}
	}
	c.root = c.follow(edits, items)
}

// checkUsesEdits tries each uses that refines or augments once, apart from where it stands.
func (c *compiler) checkUsesEdits() {
	for _, uses := range c.editing {
		module := uses.src.unit.module
		edits := usesEdits(uses, module)
		for i := range edits {
			edits[i].arrived = new(bool)
		}
		c.follow(edits, c.unfold(nil, c.groupings[uses.statement].clause, module, guard{}))
	}
}

// follow builds a root over the items, expands it as far as the edits lead,
// and reports those that find no target.
func (c *compiler) follow(edits []edit, items []item) *Node {
	root := &Node{Kind: Container, Config: true, schema: c.Schema}
	handDown(edits, items)
	root.family.Store(root.newFamily(items))
	c.expandEdited(root)
	for _, e := range edits {
		if !*e.arrived {
			c.fail(e.statement, "the target of %s %q does not exist", e.Keyword, shorten(e.Argument, 400))
		}
	}
	return root
}

func (c *compiler) expandEdited(n *Node) {
	for _, child := range n.Children() {
		followed := false
		for _, e := range child.edits {
			if e.arrived == nil {
				continue
			}
			followed = followed || len(e.path) > 0
			if len(e.path) == 0 && e.Keyword == "augment" && !child.holdsNodes() {
				c.fail(e.statement, "the target of the augment is a %s, which has no children", child.def.Keyword)
			}
		}
		if followed {
			c.expandEdited(child)
		}
	}
}
