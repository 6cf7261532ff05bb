package path

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// MaxLength is the size in bytes of the longest path that Split reads.
const MaxLength = 16 << 10

// An Elem is one element of a path that has not met a schema yet.
type Elem struct {
	Name string
	Keys []Key
}

// A Key is a list key by name.
type Key struct{ Name, Value string }

// Split reads the syntax of a gNMI path string. The leading slash is
// optional, and key values may be bare, with \] and \\ escaped, or quoted.
func Split(text string) ([]Elem, error) {
	if len(text) > MaxLength {
		return nil, &Error{
			Path: strings.ToValidUTF8(text[:60], "") + "…", Rule: RuleSyntax,
			Message: fmt.Sprintf("the path is longer than %d bytes", MaxLength),
		}
	}
	var elems []Elem
	rest := strings.TrimPrefix(strings.TrimSpace(text), "/")
	for rest != "" {
		elem, after, err := cutElem(rest)
		if err != nil {
			return nil, &Error{Path: text, Rule: RuleSyntax, Message: err.Error()}
		}
		elems, rest = append(elems, elem), after
	}
	return elems, nil
}

func cutElem(s string) (elem Elem, rest string, err error) {
	end := strings.IndexAny(s, "/[")
	if end < 0 {
		end = len(s)
	}
	elem.Name, rest = strings.TrimSpace(s[:end]), s[end:]
	if elem.Name == "" {
		return elem, "", fmt.Errorf("a name is missing before %q", rest)
	}
	for strings.HasPrefix(rest, "[") {
		var key Key
		if key, rest, err = cutKey(rest[1:]); err != nil {
			return elem, "", err
		}
		elem.Keys = append(elem.Keys, key)
	}
	if rest != "" && rest[0] != '/' {
		junk, _, _ := strings.Cut(rest, "/")
		return elem, "", fmt.Errorf(`unexpected %q after a key; write a ] inside a key as \]`, junk)
	}
	return elem, strings.TrimPrefix(rest, "/"), nil
}

// cutKey reads "name=value]".
func cutKey(s string) (Key, string, error) {
	eq := strings.IndexAny(s, "=]")
	if eq < 0 || s[eq] != '=' || strings.TrimSpace(s[:eq]) == "" {
		return Key{}, "", errors.New("a key is written [name=value]")
	}
	name, s := strings.TrimSpace(s[:eq]), s[eq+1:]
	if q := strings.TrimLeft(s, " "); q != "" && isQuote(q[0]) {
		if value, rest, ok := strings.Cut(q[1:], q[:1]+"]"); ok && !strings.Contains(value, q[:1]) {
			return Key{name, value}, rest, nil
		}
	}
	var value strings.Builder
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == ']' {
			return Key{name, value.String()}, s[i+1:], nil
		}
		if c == '\\' && i+1 < len(s) {
			if plain, ok := unescaped[s[i+1]]; ok {
				c = plain
				i++
			}
		}
		value.WriteByte(c)
	}
	return Key{}, "", fmt.Errorf("the key %q has no closing ]", name)
}

var unescaped = map[byte]byte{'\\': '\\', ']': ']', '[': '[', '"': '"', '\'': '\'', ' ': ' ', 'n': '\n', 'r': '\r'}

// Join returns text from which Split reads the same elements.
func Join(elems []Elem) string {
	var b strings.Builder
	for _, e := range elems {
		b.WriteString("/" + e.Name)
		for _, k := range e.Keys {
			b.WriteString("[" + k.Name + "=" + escape(k.Value) + "]")
		}
	}
	return cmp.Or(b.String(), "/")
}
