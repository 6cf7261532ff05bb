package xmlcodec

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/plumb-net/plumb/internal/yang/schema"
)

// A tree holds anydata as JSON, and no model says how that maps to XML. Here
// repeated elements are an array, and an empty one is [null]. Text is a string,
// unless it spells a number or a boolean, or is blank, which stands for {}.
// CDATA is always a string. XML cannot tell an array of one from its item.

// textMember holds the text of an element that also has children.
const textMember = "#text"

// anydata returns the rest of the open element as JSON. If nested, its first child is open.
func (d *decoder) anydata(m *schema.Module, nested bool) string {
	if value := d.appendAny(nil, m, nested); string(value) != "null" {
		return string(value)
	}
	return "{}"
}

func (d *decoder) appendAny(out []byte, m *schema.Module, nested bool) []byte {
	if !nested {
		return appendScalar(out, d.text, d.cdata)
	}
	members := map[string][][]byte{}
	text := slices.Clone(d.text)
	for ; nested; text = append(text, d.text...) {
		name, inner := d.jsonName(m), m
		if d.namespace.module != nil {
			inner = d.namespace.module
		}
		members[name] = append(members[name], d.appendAny(nil, inner, d.child()))
		d.leave()
		nested = d.child()
	}
	if text = bytes.Trim(text, space); len(text) > 0 {
		members[textMember] = [][]byte{appendScalar(nil, text, true)}
	}
	separator := byte('{')
	for _, name := range slices.Sorted(maps.Keys(members)) {
		out = append(appendScalar(append(out, separator), []byte(name), true), ':')
		if values := members[name]; len(values) == 1 && string(values[0]) != "null" {
			out = append(out, values[0]...)
		} else {
			out = append(append(append(out, '['), bytes.Join(values, []byte(","))...), ']')
		}
		separator = ','
	}
	return append(out, '}')
}

func appendScalar(out, text []byte, isString bool) []byte {
	if literal := literalOf(text); literal != "" && !isString {
		return append(out, literal...)
	}
	out, _ = jsontext.AppendQuote(out, text) // What is not UTF-8 becomes U+FFFD.
	return out
}

// literalOf returns the JSON that a text stands for, or "" if that is a string.
func literalOf(text []byte) string {
	switch trimmed := jsontext.Value(bytes.Trim(text, space)); {
	case len(text) == 0:
		return "null"
	case len(trimmed) == 0:
		return "{}"
	case len(trimmed) == len(text) && strings.ContainsRune("0tf", rune(trimmed.Kind())) && trimmed.IsValid():
		return string(text)
	}
	return ""
}

// anydata writes the content of an element in the namespace of m.
func (e *encoder) anydata(m *schema.Module, text string) {
	if text == "{}" {
		return
	}
	in := json.NewDecoder(strings.NewReader(text))
	in.UseNumber()
	var value any
	if err := in.Decode(&value); err != nil {
		value = text
	}
	e.any(m, value)
}

func (e *encoder) any(m *schema.Module, value any) {
	switch v := value.(type) {
	case nil:
	case string:
		if literalOf([]byte(v)) != "" {
			e.write("<![CDATA[]]>")
		}
		e.escape(v)
	case map[string]any:
		if len(v) == 0 {
			e.write(" ")
		}
		for _, name := range slices.Sorted(maps.Keys(v)) {
			e.anyMember(m, name, v[name])
		}
	case []any:
		e.refuse("XML has no form for a list here")
	default:
		text, _ := json.Marshal(v) // a number or a boolean
		e.write(string(text))
	}
}

func (e *encoder) anyMember(parent *schema.Module, qualified string, value any) {
	if text, ok := value.(string); ok && qualified == textMember {
		e.escape(text)
		return
	}
	m := parent
	module, name := splitName(qualified)
	if module != "" {
		m = e.root.ModuleNamed(module)
	}
	if m == nil || !isName(name) {
		e.refuse("a member's name is not valid in XML, or its module is not in the schema")
		return
	}
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		e.start(name, m, parent)
		e.write(">")
		e.any(m, item)
		e.write("</", name, ">")
	}
}
