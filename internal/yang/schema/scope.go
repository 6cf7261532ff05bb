package schema

import (
	"maps"
	"slices"
)

// A scope holds the typedefs and groupings that one statement, or a whole unit, defines.
type scope struct {
	outer       *scope
	definitions map[definitionKey]*definition
}

type definitionKey struct{ keyword, name string }

// A definition is a typedef or a grouping.
type definition struct {
	clause
	scope  *scope
	state  progress
	broken bool

	typ    *Type  // of a typedef; nil if it is broken
	extent extent // of a grouping
}

type progress uint8

const (
	unvisited progress = iota
	visiting
	visited
)

// define adds the definitions directly under a statement to a scope, and queues them to be checked.
func (c *compiler) define(in *scope, parent clause) {
	for _, s := range parent.SubStatements() {
		if !isDefinition(s) {
			continue
		}
		key := definitionKey{s.Keyword, s.Argument}
		if first := in.definitions[key]; first != nil {
			c.fail(s, "%s %s is already defined at %s", s.Keyword, quote(s.Argument), position(first.statement))
			continue
		}
		if in.definitions == nil {
			in.definitions = map[definitionKey]*definition{}
		}
		d := &definition{clause: clause{s, parent.src}, scope: in}
		in.definitions[key] = d
		c.unchecked = append(c.unchecked, d)
	}
}

func isDefinition(s *statement) bool { return s.Keyword == "typedef" || s.Keyword == "grouping" }

// enter returns the scope inside a statement.
func (c *compiler) enter(outer *scope, s clause) *scope {
	if !slices.ContainsFunc(s.SubStatements(), isDefinition) {
		return outer
	}
	inner := &scope{outer: outer}
	c.define(inner, s)
	return inner
}

// lookup returns the checked definition that a type or uses statement names. It is nil after an error.
func (c *compiler) lookup(keyword string, by clause, in *scope) *definition {
	prefix, name := splitName(by.Argument)
	u := c.resolve(by, prefix)
	if u == nil {
		return nil
	}
	if u != by.src.unit {
		in = &u.scope
	}
	for s := in; s != nil; s = s.outer {
		d := s.definitions[definitionKey{keyword, name}]
		if d == nil {
			continue
		}
		if d.state == visiting {
			c.fail(by.statement, "%s %s refers to itself", keyword, quote(name))
			return nil
		}
		c.checkDefinition(d)
		return d
	}
	if !u.partial {
		c.fail(by.statement, "unknown %s %s%s", keyword, quote(by.Argument), c.suggestDefinition(keyword, name, in))
	}
	return nil
}

func (c *compiler) suggestDefinition(keyword, name string, in *scope) string {
	if len(c.errs) > maxErrors {
		return ""
	}
	var names []string
	if keyword == "typedef" {
		names = slices.Collect(maps.Keys(builtins))
	}
	for ; in != nil; in = in.outer {
		for key := range in.definitions {
			if key.keyword == keyword {
				names = append(names, key.name)
			}
		}
	}
	return DidYouMean(name, names)
}

func (c *compiler) checkDefinition(d *definition) {
	if d.state != unvisited {
		return
	}
	d.state = visiting
	faults := len(c.errs)
	d.extent = c.check(d.clause, d.scope)
	d.broken = len(c.errs) > faults
	if d.Keyword == "typedef" {
		d.typ = c.typedef(d)
	}
	d.state = visited
}
