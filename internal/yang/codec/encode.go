package codec

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// Encode returns the bare RFC 7951 value of n, for a device or for storage.
// DecodeRunning reads it back as n. An absent node gives {}.
//
// The members of the outermost objects carry their module's name, and others
// only where the module changes. A value outside its built-in type is written
// as a string; one that only breaks a range keeps its form.
func Encode(n tree.Node) []byte {
	var e encoder
	e.node(n, true)
	return e.out
}

// EncodePlain returns the value of n as a user would write it: names and
// identities have a module only where they need one, and an empty leaf is {},
// since Kubernetes drops a null. It is always valid UTF-8.
func EncodePlain(n tree.Node) []byte {
	e := encoder{plain: true}
	e.node(n, true)
	return e.out
}

type encoder struct {
	plain bool
	out   []byte
}

func (e *encoder) write(text string) { e.out = append(e.out, text...) }

// separate writes a comma, unless an object or array has just been opened.
func (e *encoder) separate() {
	if last := e.out[len(e.out)-1]; last != '{' && last != '[' {
		e.write(",")
	}
}

func (e *encoder) node(n tree.Node, outermost bool) {
	switch n.Kind() {
	case tree.Leaf:
		e.leaf(n.Schema(), n.Value())
	case tree.LeafList:
		e.write("[")
		for _, item := range n.Values() {
			e.separate()
			e.leaf(n.Schema(), item)
		}
		e.write("]")
	case tree.List:
		e.write("[")
		for entry := range n.All() {
			e.separate()
			e.node(entry, outermost)
		}
		e.write("]")
	default:
		e.write("{")
		for c := range n.All() {
			e.separate()
			e.name(c.Schema(), outermost)
			e.node(c, false)
		}
		e.write("}")
	}
}

func (e *encoder) name(s *schema.Node, outermost bool) {
	switch {
	case e.plain:
		e.quote(s.Label())
	case outermost || s.Module != s.Parent.Module:
		e.quote(s.Module.Name + ":" + s.Name)
	default:
		e.quote(s.Name)
	}
	e.write(":")
}

func (e *encoder) leaf(s *schema.Node, value string) {
	if s.Kind == schema.AnyData {
		if jsontext.Value(value).IsValid(anyNames, jsontext.AllowInvalidUTF8(!e.plain)) {
			e.write(value)
		} else {
			e.quote(value)
		}
		return
	}
	switch s.Type().KindOf(value) {
	case schema.Boolean, schema.Int8, schema.Int16, schema.Int32, schema.Uint8, schema.Uint16, schema.Uint32:
		e.write(value)
	case schema.Empty:
		if e.plain {
			e.write("{}")
		} else {
			e.write("[null]")
		}
	default:
		if e.plain {
			value = s.Type().Short(value)
		}
		e.quote(value)
	}
}

// quote writes a JSON string. Unlike jsontext it keeps bytes that are not
// UTF-8, so that a device gets back what it sent.
func (e *encoder) quote(text string) {
	if e.plain {
		text = strings.ToValidUTF8(text, "\ufffd")
	}
	const hex = "0123456789abcdef"
	e.write(`"`)
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"' || c == '\\':
			e.out = append(e.out, '\\', c)
		case c >= ' ':
			e.out = append(e.out, c)
		case c == '\n':
			e.write(`\n`)
		case c == '\r':
			e.write(`\r`)
		case c == '\t':
			e.write(`\t`)
		default:
			e.out = append(e.out, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
	e.write(`"`)
}
