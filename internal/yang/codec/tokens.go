package codec

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/plumb-net/plumb/internal/yang/path"
)

const space = " \t\r\n"

// Repeated names are found by schema node, which also sees through prefixes.
var (
	anyNames = jsontext.AllowDuplicateNames(true)
	anyBytes = jsontext.AllowInvalidUTF8(true)
)

func (d *decoder) open(data []byte) {
	d.data = data
	// jsontext reads a bytes.Buffer in place. A device may hold text in an old
	// encoding, and that must not stop a sync.
	d.in.Reset(bytes.NewBuffer(data), anyNames, jsontext.AllowInvalidUTF8(!d.strict))
}

// close checks that nothing follows the value.
func (d *decoder) close() {
	if d.stopped {
		return
	}
	if end := d.in.InputOffset(); len(bytes.Trim(d.data[end:], space)) > 0 {
		d.abort("there is more after the JSON value, which ends at byte %d", end)
	}
}

func (d *decoder) malformed(err error) {
	var syntax *jsontext.SyntacticError
	switch {
	case errors.Is(err, io.EOF):
		d.abort("the value is empty; it should be JSON")
	case errors.Is(err, io.ErrUnexpectedEOF):
		d.abort("the JSON is cut off after %d bytes", len(d.data))
	case errors.As(err, &syntax):
		d.abort("bad JSON at byte %d: %s", syntax.ByteOffset, withoutExcerpt(syntax.Err))
	default:
		d.abort("bad JSON: %v", err)
	}
}

// enter reads the bracket that opens an object or array.
func (d *decoder) enter() {
	if _, err := d.in.ReadToken(); err != nil {
		d.malformed(err)
	} else if d.in.StackDepth() > MaxDepth {
		d.abort("the value nests deeper than %d levels", MaxDepth)
	}
}

// more reports whether a member or item follows. If not, it reads the bracket.
func (d *decoder) more(bracket jsontext.Kind) bool {
	if d.stopped {
		return false
	}
	if kind := d.in.PeekKind(); kind != bracket && kind != 0 {
		return true
	}
	if _, err := d.in.ReadToken(); err != nil {
		d.malformed(err)
	}
	return false
}

// raw reads a whole value, and returns that part of the input.
// It is empty if the decoder has stopped.
func (d *decoder) raw() jsontext.Value {
	if d.stopped {
		return nil
	}
	value, err := d.in.ReadValue()
	if err != nil {
		d.malformed(err)
		return nil
	}
	if (value[0] == '{' || value[0] == '[') && nestsDeeper(value, MaxDepth-d.in.StackDepth()) {
		d.abort("the value nests deeper than %d levels", MaxDepth)
		return nil
	}
	end := int(d.in.InputOffset())
	return d.data[end-len(value) : end : end]
}

// nestsDeeper reports whether a well-formed value has more than limit levels.
func nestsDeeper(value []byte, limit int) bool {
	if len(value) <= 2*limit {
		return false
	}
	depth, quoted := 0, false
	for i := 0; i < len(value) && depth <= limit; i++ {
		switch c := value[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return depth > limit
}

// name reads a member's name.
func (d *decoder) name() []byte {
	if quoted := d.raw(); quoted != nil {
		return unquote(quoted)
	}
	return nil
}

// unquote returns the text of a well-formed JSON string. Unlike jsontext it
// keeps bytes that are not UTF-8, so that two such keys stay two.
func unquote(quoted []byte) []byte {
	rest := quoted[1 : len(quoted)-1]
	if bytes.IndexByte(rest, '\\') < 0 {
		return rest
	}
	var text []byte
	for len(rest) > 0 {
		n := validPrefix(rest)
		// The one error left is half a surrogate pair, which becomes U+FFFD.
		text, _ = jsontext.AppendUnquote(text, `"`+string(rest[:n])+`"`)
		if n < len(rest) {
			text = append(text, rest[n])
			n++
		}
		rest = rest[n:]
	}
	return text
}

// validPrefix returns the length of the UTF-8 that text starts with.
func validPrefix(text []byte) int {
	n := 0
	for n < len(text) {
		r, size := utf8.DecodeRune(text[n:])
		if r == utf8.RuneError && size == 1 {
			break
		}
		n += size
	}
	return n
}

// null refuses the null that comes next.
func (d *decoder) null() {
	switch {
	case d.raw() == nil:
	case d.strict:
		d.reject(path.RuleType, "null is not a value; leave the node out, or write {} for an empty leaf or container")
	default:
		d.reject(path.RuleType, "null does not say what is configured here")
	}
}

// misshapen refuses the value that comes next.
func (d *decoder) misshapen(want string) {
	if d.in.PeekKind() == 'n' {
		d.null()
	} else if value := d.raw(); value != nil {
		d.reject(path.RuleType, "%s, not %s", want, describe(value.Kind()))
	}
}

func describe(kind jsontext.Kind) string {
	switch kind {
	case '{':
		return "a map"
	case '[':
		return "a list"
	case '"':
		return "a string"
	case '0':
		return "a number"
	default:
		return "a boolean"
	}
}
