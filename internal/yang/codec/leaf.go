package codec

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/plumb-net/plumb/internal/yang/codec/internal/instance"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

func (d *decoder) leaf(s *schema.Node) tree.Node {
	t := s.Type()
	if !d.strict && t.Kind == schema.Empty {
		// Devices that do not write RFC 7951 say this in other ways.
		if kind := d.in.PeekKind(); kind == 'n' || kind == 't' {
			d.raw()
			return tree.NewLeaf(s, "")
		} else if kind == 'f' {
			d.raw()
			return tree.Node{}
		}
	}
	// A bad key still names its entry in errors.
	if text, ok := d.scalar(s); ok || text != "" && s.IsKey() {
		return tree.NewLeaf(s, text)
	}
	return tree.Node{}
}

func (d *decoder) leafList(s *schema.Node) tree.Node {
	d.items = d.items[:0]
	if d.in.PeekKind() != '[' {
		d.item(s)
	} else {
		for d.enter(); d.more(']'); {
			d.item(s)
		}
	}
	if d.strict {
		seen := make(map[string]int, len(d.items))
		for _, item := range d.items {
			if seen[item]++; seen[item] == 2 {
				d.reject(path.RuleDuplicate, "%s is given twice", shown(s, item))
			}
		}
	}
	return tree.NewLeafList(s, d.items)
}

func (d *decoder) item(s *schema.Node) {
	if len(d.items) == MaxItems {
		d.abort("the leaf-list has more than %d items", MaxItems)
	} else if text, ok := d.scalar(s); ok {
		d.items = append(d.items, text)
	}
}

// scalar reads a value of s and returns its canonical text.
// If it is refused, the text is as written.
func (d *decoder) scalar(s *schema.Node) (text string, ok bool) {
	t := s.Type()
	switch d.in.PeekKind() {
	case 'n':
		d.null()
		return "", false
	case '{', '[':
		return d.composite(t)
	}
	raw := d.raw()
	if raw == nil {
		return "", false
	}
	if !d.strict {
		return instance.Canonical(s, d.cache.canonical(t, raw)), true
	}
	text, err := d.cache.parse(t, raw)
	if err != nil {
		written, _ := spelling(raw)
		d.reject(path.RuleType, "%s", misfit(s, written, err))
		return written, false
	}
	return instance.Canonical(s, text), true
}

func spelling(scalar []byte) (string, schema.Form) {
	switch scalar[0] {
	case '"':
		return string(unquote(scalar)), schema.Quoted
	case 't', 'f':
		return string(scalar), schema.Bool
	default:
		return string(scalar), schema.Number
	}
}

// composite reads an object or array where a value of type t belongs.
func (d *decoder) composite(t *schema.Type) (text string, ok bool) {
	raw := d.raw()
	switch {
	case raw == nil:
		return "", false
	case (isNullArray(raw) || isEmptyObject(raw)) && takesEmpty(t):
		return "", true
	case d.strict:
		d.reject(path.RuleType, "this takes a single value, not %s", describe(raw.Kind()))
		return "", false
	default:
		return canonicalJSON(raw), true
	}
}

func takesEmpty(t *schema.Type) bool { return t.KindOf("") == schema.Empty }

func (d *decoder) anydata(s *schema.Node) tree.Node {
	if d.in.PeekKind() == 'n' {
		d.null()
	} else if raw := d.raw(); raw != nil {
		return tree.NewLeaf(s, canonicalJSON(raw))
	}
	return tree.Node{}
}

// canonicalJSON sorts members and drops spaces. Numbers stay as they are
// written, since going through a float would lose digits.
func canonicalJSON(wellFormed jsontext.Value) string {
	v := wellFormed.Clone()
	if err := v.Format(anyNames, anyBytes, jsontext.ReorderRawObjects(true)); err != nil {
		return string(wellFormed)
	}
	return string(v)
}
