// Package pattern translates the regular expressions of XML Schema, which YANG
// patterns use, into Go's.
//
// The two look alike and differ in meaning: a pattern matches the whole value,
// ^ and $ are letters, \d and \w range over Unicode, and classes subtract.
// Compile runs once per pattern when models load. What it returns matches in
// linear time, and is safe for concurrent use.
package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

const (
	maxLength     = 64 << 10 // bytes of a pattern
	maxTranslated = 4 << 20  // bytes of its translation, in which classes are spelled out
	maxNesting    = 100      // groups, or subtracted classes, inside one another
)

// Dialect says how ^ and $ read outside a class.
type Dialect uint8

const (
	// XSD is the standard's reading: they are letters.
	XSD Dialect = iota
	// Anchored reads them as POSIX does.
	Anchored
)

// Compile returns an expression that matches exactly the values that the pattern allows.
func Compile(pattern string, dialect Dialect) (*regexp.Regexp, error) {
	if len(pattern) > maxLength {
		return nil, fmt.Errorf("it is longer than %d bytes", maxLength)
	}
	if !utf8.ValidString(pattern) {
		return nil, errors.New("it is not UTF-8")
	}
	t := translator{rest: pattern, dialect: dialect}
	if err := t.translate(); err != nil {
		return nil, err
	}
	re, err := regexp.Compile(`\A(?:` + t.out.String() + `)\z`)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		// The whole error quotes the translation, which the author never wrote.
		return nil, errors.New(bad.Code.String())
	}
	return re, err
}

type translator struct {
	rest    string
	dialect Dialect
	out     strings.Builder
	groups  int  // how many are open
	atom    bool // whether a quantifier may come next
}

var quantifier = regexp.MustCompile(`\A(?:[?*+]|\{[0-9]+(?:,[0-9]*)?\})`)

// Go would read a count such as {01} as letters.
var leadingZeros = regexp.MustCompile(`\b0+([0-9])`)

func (t *translator) translate() error {
	for t.rest != "" {
		if err := t.piece(); err != nil {
			return err
		}
		if t.groups > maxNesting || t.out.Len() > maxTranslated {
			return errors.New("it is too complex")
		}
	}
	if t.groups > 0 {
		return errors.New("a ( is not closed")
	}
	return nil
}

func (t *translator) piece() error {
	if q := quantifier.FindString(t.rest); q != "" {
		if !t.atom {
			return fmt.Errorf("%s has nothing to repeat", q)
		}
		t.rest = t.rest[len(q):]
		t.emit(leadingZeros.ReplaceAllString(q, "$1"), false)
		return nil
	}
	switch r := t.next(); {
	case r == '(':
		t.groups++
		t.emit("(?:", false)
	case r == ')':
		if t.groups--; t.groups < 0 {
			return errors.New("a ) closes nothing")
		}
		t.emit(")", true)
	case r == '|', t.dialect == Anchored && (r == '^' || r == '$'):
		t.emit(string(r), false)
	case r == '.':
		t.emit(`[^\n\r]`, true)
	case r == '[':
		s, err := t.class(0)
		t.emit(s.String(), true)
		return err
	case r == '\\':
		s, err := t.escape()
		t.emit(s.String(), true)
		return err
	default:
		t.emit(regexp.QuoteMeta(string(r)), true)
	}
	return nil
}

func (t *translator) emit(text string, atom bool) {
	t.out.WriteString(text)
	t.atom = atom
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return r
}

func (t *translator) accept(prefix string) (ok bool) {
	t.rest, ok = strings.CutPrefix(t.rest, prefix)
	return ok
}

// class reads what follows a [.
func (t *translator) class(depth int) (set, error) {
	if depth > maxNesting {
		return nil, errors.New("it is too complex")
	}
	negated := t.accept("^")
	if strings.HasPrefix(t.rest, "]") {
		return nil, errors.New("a class is empty")
	}
	var s set
	for !strings.HasPrefix(t.rest, "]") && !strings.HasPrefix(t.rest, "-[") {
		part, err := t.classRange()
		if err != nil {
			return nil, err
		}
		s = s.union(part)
	}
	if negated {
		s = s.complement()
	}
	if t.accept("-[") {
		less, err := t.class(depth + 1)
		if err != nil {
			return nil, err
		}
		s = s.complement().union(less).complement()
	}
	if !t.accept("]") {
		return nil, errors.New("a subtraction does not end its class")
	}
	return s, nil
}

func (t *translator) classRange() (set, error) {
	from, err := t.classAtom()
	if err != nil || !from.single() || strings.HasPrefix(t.rest, "-]") ||
		strings.HasPrefix(t.rest, "-[") || strings.HasPrefix(t.rest, "--[") || !t.accept("-") {
		return from, err
	}
	to, err := t.classAtom()
	if err != nil {
		return nil, err
	}
	if !to.single() || to[0].lo < from[0].lo {
		return nil, fmt.Errorf("the range from %q has a bad end", from[0].lo)
	}
	return set{{from[0].lo, to[0].lo}}, nil
}

func (t *translator) classAtom() (set, error) {
	switch {
	case t.rest == "":
		return nil, errors.New("a [ is not closed")
	case posixClass.MatchString(t.rest):
		return nil, errors.New("XML Schema has no classes such as [:alpha:]")
	case t.accept(`\`):
		return t.escape()
	}
	return letter(t.next()), nil
}

var posixClass = regexp.MustCompile(`\A\[:[a-z]+:\]`)

// escape reads what follows a backslash.
func (t *translator) escape() (set, error) {
	if t.rest == "" {
		return nil, errors.New("it ends in a backslash")
	}
	switch r := t.next(); r {
	case 'n':
		return letter('\n'), nil
	case 'r':
		return letter('\r'), nil
	case 't':
		return letter('\t'), nil
	case 's', 'd', 'w', 'i', 'c':
		return shorthand(r), nil
	case 'S', 'D', 'W', 'I', 'C':
		return shorthand(r - 'A' + 'a').complement(), nil
	case 'p':
		return t.property()
	case 'P':
		s, err := t.property()
		return s.complement(), err
	default:
		// Vendors escape more punctuation than the standard lists, and the meaning is plain.
		if strings.ContainsRune(" !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", r) {
			return letter(r), nil
		}
		return nil, fmt.Errorf(`XML Schema has no escape \%c`, r)
	}
}

func (t *translator) property() (set, error) {
	opened := t.accept("{")
	name, rest, closed := strings.Cut(t.rest, "}")
	if !opened || !closed {
		return nil, errors.New(`\p needs a name in braces`)
	}
	t.rest = rest
	if s := named(name); s != nil {
		return s, nil
	}
	return nil, fmt.Errorf("the Unicode category or block %.40q is unknown", name)
}
