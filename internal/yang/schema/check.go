package schema

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// An extent bounds what a statement unfolds into: how many items it puts under
// its data parent, how deep it reaches, and what is in it.
type extent struct {
	width, depth int
	traits       traits
}

func (e *extent) add(other extent) {
	e.width += other.width
	e.depth = max(e.depth, other.depth)
	e.traits |= other.traits
}

// checkUnits visits each statement once, and records what every uses and type refers to.
func (c *compiler) checkUnits() {
	needed := slices.DeleteFunc(slices.Clone(c.units), func(u *unit) bool { return u.spare })
	for _, u := range needed {
		for _, src := range u.sources {
			c.define(&u.scope, clause{src.top, src})
		}
	}
	for _, u := range needed {
		if !c.implements(u) {
			continue
		}
		for _, src := range u.sources {
			c.checkBody(clause{src.top, src}, &u.scope)
		}
	}
	for i := 0; i < len(c.unchecked); i++ { // Nested definitions join the queue.
		c.checkDefinition(c.unchecked[i])
	}
}

func (c *compiler) checkBody(parent clause, in *scope) extent {
	var total extent
	for _, s := range parent.SubStatements() {
		if !isDefinition(s) {
			total.add(c.check(clause{s, parent.src}, in))
		}
	}
	if total.width > maxWidth {
		c.fail(parent.statement, "%s %s unfolds into more than the limit of %d children", parent.Keyword, quote(parent.Argument), maxWidth)
		return extent{}
	}
	return total
}

func (c *compiler) check(s clause, in *scope) extent {
	if !c.checkKeyword(s) {
		return extent{}
	}
	c.nesting++
	defer func() { c.nesting-- }()
	var e extent
	if c.nesting <= maxNesting {
		e = c.checkBody(s, c.enter(in, s))
		e = c.checkMeaning(s, in, e)
	}
	if e.traits |= c.ownTraits(s.statement); e.traits != 0 {
		c.traits[s.statement] = e.traits
	}
	if e.depth++; c.nesting > maxNesting || e.depth > maxNesting {
		c.fail(s.statement, "statements, groupings and typedefs nest deeper than the limit of %d", maxNesting)
		return extent{}
	}
	return e
}

// checkKeyword checks a statement's own words, and reports whether to look inside it.
func (c *compiler) checkKeyword(s clause) bool {
	if isIfFeature(s.statement) {
		c.decide(s)
	}
	switch s.Keyword {
	case "description", "reference", "rpc", "action", "notification":
		return false
	case "container", "list", "leaf", "leaf-list", "anydata", "anyxml", "choice", "case":
		if !isIdentifier(s.Argument) {
			c.fail(s.statement, "%s is not a name for a %s", quote(s.Argument), s.Keyword)
		}
	case "config", "mandatory", "require-instance":
		c.checkOneOf(s, "true", "false")
	case "ordered-by":
		c.checkOneOf(s, "user", "system")
	case "modifier":
		c.checkOneOf(s, "invert-match")
	case "deviate":
		c.checkOneOf(s, "not-supported", "add", "replace", "delete")
	case "min-elements", "max-elements":
		if _, ok := elements(s.statement); !ok {
			c.fail(s.statement, "%s is not a value for %s", quote(s.Argument), s.Keyword)
		}
	case "type", "uses", "enum", "default", "key":
	default:
		if prefix, _ := splitName(s.Keyword); prefix != "" {
			c.resolve(s, prefix)
			return false
		}
		if !slices.Contains(otherKeywords, s.Keyword) {
			c.fail(s.statement, "unknown statement %s", quote(s.Keyword))
			return false
		}
	}
	return true
}

var otherKeywords = strings.Fields(`pattern length range units value presence must when if-feature
	argument augment base belongs-to bit contact deviation error-app-tag error-message extension
	feature fraction-digits grouping identity import include namespace organization path position
	prefix refine revision revision-date status typedef unique yang-version yin-element`)

func (c *compiler) checkOneOf(s clause, allowed ...string) {
	if !slices.Contains(allowed, s.Argument) {
		c.fail(s.statement, "%s must be %s, not %s", s.Keyword, strings.Join(allowed, " or "), quote(s.Argument))
	}
}

// elements reads min-elements or max-elements; 0 is no bound.
func elements(s *statement) (int, bool) {
	if s.Keyword == "max-elements" && s.Argument == "unbounded" {
		return 0, true
	}
	n, err := strconv.Atoi(s.Argument)
	return n, err == nil && n >= 0
}

// checkMeaning checks a statement whose substatements are checked, and whose body has the given extent.
func (c *compiler) checkMeaning(s clause, in *scope, body extent) extent {
	switch s.Keyword {
	case "type":
		if t := c.compileType(s, in); t != nil {
			c.types[s.statement] = t
		}
	case "uses":
		return c.checkUses(s, in, body)
	case "choice", "case":
		body.width++
	case "leaf", "leaf-list":
		c.checkLeaf(s)
		body.width = 1
	case "list":
		c.checkKeys(s)
		body.width = 1
	case "container", "anydata", "anyxml":
		body.width = 1
	case "augment", "deviation", "refine":
		for prefix := range targetSteps(s) {
			c.resolve(s, prefix)
		}
	case "unique", "if-feature":
		for name := range strings.FieldsFuncSeq(s.Argument, separatesNames) {
			prefix, _ := splitName(name)
			c.resolve(s, prefix)
		}
	}
	return body
}

func separatesNames(r rune) bool { return r == '/' || r == '(' || r == ')' || unicode.IsSpace(r) }

func (c *compiler) checkUses(s clause, in *scope, edits extent) extent {
	g := c.lookup("grouping", s, in)
	if g == nil || g.broken {
		return extent{}
	}
	c.groupings[s.statement] = g
	if slices.ContainsFunc(s.SubStatements(), isUsesEdit) {
		c.editing = append(c.editing, s)
	}
	return extent{1 + g.extent.width + edits.width, g.extent.depth + edits.depth, g.extent.traits | edits.traits}
}

func (c *compiler) checkLeaf(s clause) {
	typ := find(s.statement, "type")
	if typ == nil {
		c.fail(s.statement, "%s %s has no type", s.Keyword, quote(s.Argument))
		return
	}
	// Reading the defaults now puts the bad ones among the first warnings.
	if t := c.types[typ]; t != nil && !t.hasLeafref() {
		for _, d := range findAll(s.statement, "default") {
			c.readDefault(t, clause{d, s.src})
		}
	}
}

func (c *compiler) checkKeys(list clause) {
	var seen []string
	for key := range strings.FieldsSeq(argument(list.statement, "key")) {
		_, name := splitName(key)
		if slices.Contains(seen, name) {
			c.fail(list.statement, "list %s names its key %s twice", list.Argument, quote(name))
		} else if !c.hasLeaf(list.statement, name) {
			c.fail(list.statement, "list %s has no leaf for its key %s", list.Argument, quote(name))
		}
		seen = append(seen, name)
	}
}

func (c *compiler) hasLeaf(parent *statement, name string) bool {
	return slices.ContainsFunc(parent.SubStatements(), func(s *statement) bool {
		if s.Keyword == "uses" {
			g := c.groupings[s]
			return g == nil || c.hasLeaf(g.statement, name) // A broken grouping is reported already.
		}
		return s.Keyword == "leaf" && s.Argument == name
	})
}
