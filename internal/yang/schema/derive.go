package schema

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/plumb-net/plumb/internal/yang/pattern"
)

// builtins holds the built-in types by name. A leafref is a string until it has a place.
var builtins = func() map[string]*Type {
	types := map[string]*Type{"leafref": {Kind: String, Name: "leafref", allowed: widest[String]}}
	for kind := range Union + 1 {
		types[kind.String()] = &Type{Kind: kind, Name: kind.String(), allowed: widest[kind]}
	}
	return types
}()

// essentials holds the substatement that each built-in type cannot do without.
var essentials = map[string]string{
	"decimal64": "fraction-digits", "enumeration": "enum", "bits": "bit",
	"identityref": "base", "leafref": "path", "union": "type",
}

// typedef returns the type that a checked typedef defines. It is nil after an error.
func (c *compiler) typedef(d *definition) *Type {
	s := find(d.statement, "type")
	if s == nil {
		c.fail(d.statement, "typedef %s has no type", quote(d.Argument))
	}
	if c.types[s] == nil {
		return nil
	}
	t := *c.types[s]
	t.Name = d.Argument
	t.marks |= typedefMarks(d.clause, &t)
	if n := notationOf(t.Name); n != verbatim {
		t.takeNotation(n)
	}
	if fallback := find(d.statement, "default"); fallback != nil {
		t.fallback = clause{fallback, d.src}
	}
	return &t
}

// takeNotation gives n to a string that has none, and to the strings that a union spells out itself.
func (t *Type) takeNotation(n notation) {
	if t.Kind == String && t.notation == verbatim {
		t.notation = n
	}
	t.members = slices.Clone(t.members)
	for i, m := range t.members {
		if m.Name == String.String() {
			t.members[i] = new(*m)
			t.members[i].takeNotation(n)
		}
	}
}

// compileType compiles a type statement whose members, if any, are compiled. It is nil after an error.
func (c *compiler) compileType(s clause, in *scope) *Type {
	base := builtins[s.Argument]
	if base == nil {
		d := c.lookup("typedef", s, in)
		if d == nil || d.typ == nil {
			return nil
		}
		base = d.typ
	} else if need := essentials[s.Argument]; need != "" && find(s.statement, need) == nil {
		c.fail(s.statement, "type %s needs a %s statement", s.Argument, need)
		return nil
	}
	if len(s.SubStatements()) == 0 {
		return base
	}
	t := *base
	if base == builtins[s.Argument] && !c.complete(&t, s) {
		return nil
	}
	for _, sub := range s.SubStatements() {
		c.restrict(&t, clause{sub, s.src})
	}
	c.name(&t, s)
	t.marks |= extensionMarks(s.statement)
	return &t
}

// complete gives a built-in type what only it, and no typedef of it, may be given.
func (c *compiler) complete(t *Type, s clause) bool {
	switch s.Argument {
	case "decimal64":
		digits, err := strconv.Atoi(argument(s.statement, "fraction-digits"))
		if err != nil || digits < 1 || digits > 18 {
			c.fail(s.statement, "fraction-digits must be from 1 to 18")
			return false
		}
		t.FractionDigits = digits
	case "leafref":
		t.path = c.compilePath(clause{find(s.statement, "path"), s.src})
	case "identityref":
		bases := c.bases(s)
		if len(bases) == 0 {
			return false
		}
		t.identities = c.identitySet(bases)
	case "union":
		for _, m := range findAll(s.statement, "type") {
			if c.types[m] == nil {
				return false
			}
			if t.addMember(c.types[m]); len(t.members) > maxMembers {
				c.fail(s.statement, "the union has more than the limit of %d members", maxMembers)
				return false
			}
		}
	}
	return true
}

func (t *Type) addMember(m *Type) {
	t.marks |= m.marks
	for _, inner := range m.members {
		t.addMember(inner)
	}
	if m.Kind != Union && !slices.Contains(t.members, m) {
		t.members = append(t.members, m)
	}
}

func (c *compiler) restrict(t *Type, s clause) {
	isString := t.Kind == String && t.path == nil
	switch {
	case s.Keyword == "require-instance":
		t.optional = s.Argument == "false"
	case s.Keyword == "pattern" && isString:
		c.addPattern(t, s)
	case s.Keyword == "range" && t.Kind <= Decimal64, s.Keyword == "length" && (isString || t.Kind == Binary):
		if narrowed, ok := t.allowed.narrow(s.Argument, t.FractionDigits); ok {
			t.allowed = narrowed
		} else {
			c.fail(s.statement, "%s is not a %s within %s", quote(s.Argument), s.Keyword, t.limits())
		}
	case s.Keyword == "pattern", s.Keyword == "range", s.Keyword == "length":
		c.fail(s.statement, "a %s does not apply to type %s", s.Keyword, t.Name)
	}
}

// name gives an enumeration or bits its names, or keeps some of those that it has.
func (c *compiler) name(t *Type, s clause) {
	if t.Kind != Enumeration && t.Kind != Bits {
		return
	}
	names := findAll(s.statement, essentials[t.Kind.String()])
	if len(names) == 0 {
		return
	}
	inherited := t.positions
	t.positions = make(map[string]int64, len(names))
	taken := map[int64]bool{}
	var next int64
	for i, n := range names {
		position, known := inherited[n.Argument]
		switch {
		case inherited == nil:
			position = c.number(n, next)
		case slices.Contains(t.withheld, n.Argument):
			continue
		case !known:
			c.fail(n, "type %s has no %s %s", t.Name, n.Keyword, quote(n.Argument))
			continue
		}
		if t.Kind == Bits {
			if _, repeated := t.positions[n.Argument]; repeated || taken[position] {
				c.fail(n, "bit %s repeats a name or a position", quote(n.Argument))
			}
			taken[position] = true
		}
		if i == 0 || position >= next {
			next = position + 1
		}
		if c.withheld(clause{n, s.src}) {
			t.withheld = append(slices.Clip(t.withheld), n.Argument)
		} else {
			t.positions[n.Argument] = position
		}
	}
}

// number returns the value of an enum or the position of a bit, which is next unless it says otherwise.
func (c *compiler) number(name *statement, next int64) int64 {
	keyword, least, most := "value", int64(math.MinInt32), int64(math.MaxInt32)
	if name.Keyword == "bit" {
		keyword, least, most = "position", 0, math.MaxUint32
	}
	s := find(name, keyword)
	if s == nil {
		return next
	}
	number, err := strconv.ParseInt(s.Argument, 10, 64)
	switch {
	case err == nil && least <= number && number <= most:
	case name.Keyword == "bit":
		c.fail(s, "position must be from %d to %d", least, most)
	default: // Only enum-value() reads it, so it is not worth refusing the module.
		c.warn(s, "value %s is skipped: it must be from %d to %d", quote(s.Argument), least, most)
		return next
	}
	return number
}

// A restriction is a pattern statement.
type restriction struct {
	*statement
	re       *pattern.Matcher
	inverted bool
}

type patternKey struct {
	text    string
	dialect pattern.Dialect
}

type compiledPattern struct {
	re  *pattern.Matcher
	err error
}

func (c *compiler) addPattern(t *Type, s clause) {
	key := patternKey{s.Argument, dialectOf(s)}
	p, known := c.patterns[key]
	if !known {
		re, err := pattern.Compile(key.text, key.dialect)
		p = compiledPattern{pattern.NewMatcher(re), err}
		c.patterns[key] = p
	}
	if p.err != nil {
		c.warn(s.statement, "pattern %s is skipped: %v", quote(s.Argument), p.err)
		return
	}
	t.patterns = append(slices.Clip(t.patterns), restriction{s.statement, p.re, find(s.statement, "modifier") != nil})
}

// dialectOf tells whether a pattern's ^ and $ are anchors. OpenConfig wrote them so for years,
// at first without declaring it, and SR Linux does. Read as letters they would refuse every real value.
func dialectOf(s clause) pattern.Dialect {
	if !strings.HasPrefix(strings.TrimLeft(s.Argument, "("), "^") {
		return pattern.XSD
	}
	module := s.src.unit.module.Name
	if strings.HasPrefix(module, "openconfig-") || strings.HasPrefix(module, "srl_nokia-") ||
		findExtension(s.src.top, "regexp-posix") != nil {
		return pattern.Anchored
	}
	return pattern.XSD
}
