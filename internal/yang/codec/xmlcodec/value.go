package xmlcodec

import (
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/plumb-net/plumb/internal/yang/codec/internal/instance"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// Config repeats itself, so most values need no parsing and no memory of their own.
type cachedValue struct {
	typ        *schema.Type
	raw, value string
}

// leaf reads a leaf, an item of a leaf-list, or anydata.
func (d *decoder) leaf(s *schema.Node) tree.Node {
	var value string
	switch nested := d.child(); {
	case nested || s.Kind == schema.AnyData:
		value = d.anydata(s.Module, nested)
	default:
		value = instance.Canonical(s, d.value(s.Type()))
	}
	if d.fault != nil {
		d.fault.steps = append(d.fault.steps, path.Step{Node: s})
		return tree.Node{}
	}
	d.leave()
	if s.Kind == schema.Leaf && s.Type().Kind == schema.Empty {
		// Some devices write an empty leaf as a boolean.
		switch value {
		case "true":
			value = ""
		case "false":
			return tree.Node{}
		}
	}
	return tree.NewLeaf(s, value)
}

// value returns the canonical form of the text that was just read.
func (d *decoder) value(t *schema.Type) string {
	if t.Kind == schema.IdentityRef || t.Kind == schema.InstanceIdentifier || t.Kind == schema.Union || instance.IsXPath(t) {
		return d.canonical(t, string(d.text)) // It depends on the prefixes in force.
	}
	// With a random seed, common values would push each other out in some runs and not in others.
	cached := &d.values[xxhash.Sum64(d.text)%uint64(len(d.values))]
	if cached.typ != t || cached.raw != string(d.text) {
		raw := string(d.text)
		*cached = cachedValue{t, raw, d.canonical(t, raw)}
	}
	return cached.value
}

func (d *decoder) canonical(t *schema.Type, text string) string {
	switch trimmed := strings.Trim(text, space); t.Kind {
	case schema.String:
		if instance.Is(t, trimmed) {
			return d.instance(trimmed)
		}
		return t.Canonical(text, schema.Text)
	case schema.IdentityRef:
		return d.identity(t, trimmed)
	case schema.InstanceIdentifier:
		return t.Canonical(d.instance(trimmed), schema.Text)
	case schema.Union:
		if trimmed != text {
			if _, err := t.Parse(text, schema.Text); err != nil {
				text = trimmed
			}
		}
		return d.union(t, text)
	default:
		return t.Canonical(trimmed, schema.Text)
	}
}

// identity resolves the prefix of an identity. One that nothing declares is
// taken for a module's name or its usual prefix.
func (d *decoder) identity(t *schema.Type, text string) string {
	prefix, name := splitName(text)
	switch ns := d.lookup(prefix); {
	case ns.module != nil:
		if qualified := ns.module.Name + ":" + name; prefix != "" || t.KindOf(qualified) == schema.IdentityRef {
			return qualified
		}
	case ns == foreign && prefix != "":
		return text
	}
	return t.Canonical(text, schema.Text)
}

func (d *decoder) union(t *schema.Type, text string) string {
	value := t.Canonical(text, schema.Text)
	prefix, name := splitName(text)
	switch {
	case strings.HasPrefix(text, "/"):
		if resolved := t.Canonical(d.instance(text), schema.Text); t.KindOf(resolved) == schema.InstanceIdentifier {
			return resolved
		}
	case isName(name) && d.lookup(prefix).module != nil:
		// A bare name is an identity only if no earlier member takes it.
		if prefix == "" && value == text && t.Member(value) != nil {
			return value
		}
		if resolved := d.identity(t, text); t.KindOf(resolved) == schema.IdentityRef {
			return resolved
		}
	}
	return value
}
