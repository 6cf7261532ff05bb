package sim

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/plumb-net/plumb/internal/sim/element"
	"github.com/plumb-net/plumb/internal/yang/codec/xmlcodec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A vocabulary reads XML names and values in the terms of a schema.
type vocabulary struct {
	modules map[string]*schema.Module // by namespace

	// bare lets an element without a namespace of its own go by its name.
	bare bool
}

func newVocabulary(s *schema.Schema, bare bool) vocabulary {
	v := vocabulary{map[string]*schema.Module{}, bare}
	for _, m := range s.Modules() {
		v.modules[m.Namespace] = m
	}
	return v
}

// child returns the child of s that e is, or nil.
func (v vocabulary) child(s *schema.Node, e *element.Element) *schema.Node {
	if m := v.modules[e.Namespace]; m != nil {
		if c := s.Child(m.Name + ":" + e.Local); c != nil && c.Module == m {
			return c
		}
	}
	if v.bare && (e.Namespace == "" || e.Namespace == baseNamespace) {
		return s.Child(e.Local)
	}
	return nil
}

// module returns what a prefix stands for at e.
func (v vocabulary) module(e *element.Element, prefix string) (*schema.Module, error) {
	namespace, declared := e.Lookup(prefix)
	if !declared {
		return nil, fmt.Errorf("the prefix %q is not declared", prefix)
	}
	if v.modules[namespace] == nil {
		return nil, fmt.Errorf("no module has the namespace %q", namespace)
	}
	return v.modules[namespace], nil
}

// leaf returns the canonical value of e, which is the leaf, anydata or leaf-list item at p.
func (v vocabulary) leaf(p path.Path, e *element.Element) (string, error) {
	s := p.Last().Node
	if s.Kind == schema.AnyData {
		holder, _, err := xmlcodec.DecodeRunning(s.Parent, strings.NewReader(e.String()))
		return holder.Child(s).Value(), err
	}
	if len(e.Children) > 0 {
		return "", unknownElement(p, e.Children[0])
	}
	value, err := v.value(s.Type(), e, e.Text)
	switch {
	case err == nil:
		return value, nil
	case !s.Sensitive():
		return "", faultAt(p, "invalid-value", "%v", err)
	case s.Kind == schema.Leaf && !s.IsKey() && onlyOwnTexts([]*path.Error{{At: p, Rule: path.RuleType}}, p, tree.NewLeaf(s, e.Text)):
		return e.Text, nil
	}
	return "", faultAt(p, "invalid-value", "the value does not fit its type")
}

// value returns the canonical form of a text, whose prefixes are those in force at e.
func (v vocabulary) value(t *schema.Type, e *element.Element, text string) (string, error) {
	word := strings.Trim(text, element.Space)
	if t.Kind == schema.String {
		return t.Parse(text, schema.Text)
	}
	value, err := t.Parse(text, schema.Text)
	if err != nil {
		value, err = t.Parse(word, schema.Text)
	}
	prefixed := err == nil && (isKind(t, value, schema.IdentityRef) || isKind(t, value, schema.InstanceIdentifier))
	if t.Kind != schema.IdentityRef && t.Kind != schema.InstanceIdentifier && !prefixed && (err == nil || t.Kind != schema.Union) {
		return value, err
	}
	qualify, kind := v.identity, schema.IdentityRef
	if strings.HasPrefix(word, "/") {
		qualify, kind = v.instance, schema.InstanceIdentifier
	}
	qualified, unresolved := qualify(e, word)
	if unresolved == nil {
		if value, unresolved = t.Parse(qualified, schema.Text); unresolved == nil && isKind(t, value, kind) {
			return value, nil
		}
	}
	if t.Kind == schema.Union && err != nil {
		return "", err
	}
	if unresolved == nil {
		unresolved = errors.New("the prefix does not lead to a value of the type")
	}
	return "", unresolved
}

func isKind(t *schema.Type, value string, kind schema.TypeKind) bool {
	member := t.Member(value)
	return member != nil && member.Kind == kind
}

// identity puts a module's name in place of a prefix, or of the lack of one.
func (v vocabulary) identity(e *element.Element, text string) (string, error) {
	prefix, name, found := strings.Cut(text, ":")
	if !found {
		prefix, name = "", text
	}
	m, err := v.module(e, prefix)
	if err != nil && v.bare && !found {
		return name, nil
	}
	if err != nil {
		return "", err
	}
	return m.Name + ":" + name, nil
}

// instanceToken matches a quoted value, or the prefix of a step or of a key.
var instanceToken = regexp.MustCompile(`'[^']*'|"[^"]*"|[/\[]\s*[\pL_][\pL\d_.-]*:`)

// instance respells an instance-identifier as JSON has it: a name has its
// module, unless that is its parent's.
func (v vocabulary) instance(e *element.Element, text string) (respelled string, failed error) {
	var parent *schema.Module
	respelled = instanceToken.ReplaceAllStringFunc(text, func(token string) string {
		mark, inner := token[:1], token[1:len(token)-1]
		if mark == "'" || mark == `"` {
			if identity, err := v.identity(e, inner); err == nil && strings.Contains(inner, ":") {
				return mark + identity + mark
			}
			return token
		}
		m, err := v.module(e, strings.TrimSpace(inner))
		switch {
		case err != nil:
			failed = err
			return token
		case m == parent:
			return mark
		case mark == "/":
			parent = m
		}
		return mark + m.Name + ":"
	})
	return respelled, failed
}

func unknownElement(parent path.Path, e *element.Element) error {
	fault := faultAt(parent, "unknown-element", "there is no config named %q in the namespace %q", e.Local, e.Namespace)
	fault.info = tagged("bad-element", e.Local)
	return fault
}
