// Package instance respells the values that name nodes: instance-identifiers, and
// paths such as a NACM rule's. In XML every name in one has a prefix. In JSON, and
// so in a tree, a name has its module unless that is its parent's.
//
// It leaves alone whatever it does not understand, and holds no state.
package instance

import (
	"regexp"
	"strings"

	"github.com/plumb-net/plumb/internal/yang/schema"
)

// IsXPath reports whether t is a string that holds XPath.
func IsXPath(t *schema.Type) bool {
	return t.Kind == schema.String && (t.Name == "xpath1.0" || t.Name == "node-instance-identifier")
}

// plainPath matches the XPath that has only names and keys. In any other, a word may be an operator.
var plainPath = regexp.MustCompile(`^/[\w.-]+:[\w.-]+(/[\w.:-]+|\[[\w.:-]+=('[^']*'|"[^"]*")\])*$`)

// Is reports whether a value of type t names a node.
func Is(t *schema.Type, value string) bool {
	if !strings.HasPrefix(value, "/") {
		return false
	}
	if IsXPath(t) {
		return plainPath.MatchString(value)
	}
	member := t.Member(value)
	return member != nil && member.Kind == schema.InstanceIdentifier
}

// Canonical returns a value of the leaf s as a tree holds it, if it names a node.
// A key stays as it is, since it must equal its twin in a path.
func Canonical(s *schema.Node, value string) string {
	if !Is(s.Type(), value) || s.IsKey() {
		return value
	}
	return Spelling{
		Module: s.ModuleNamed,
		Name:   JSONName,
		Key:    func(t *schema.Type, value string) string { return t.Canonical(value, schema.Text) },
	}.Apply(s, value)
}

// JSONName is the Name of the spelling in JSON.
func JSONName(m, parent *schema.Module, name string) string {
	if m == parent {
		return name
	}
	return m.Name + ":" + name
}

// A Spelling says how to read the prefixes of a path, and how to write its names and keys.
type Spelling struct {
	// Module returns what a prefix stands for, or nil.
	Module func(prefix string) *schema.Module
	Name   func(m, parent *schema.Module, name string) string
	Key    func(t *schema.Type, value string) string
}

// A step is a name in a path, as far as it is known.
type step struct {
	module *schema.Module
	node   *schema.Node
}

// token matches a quoted value, which may lack its end, a name or a bracket.
var token = regexp.MustCompile(`'[^']*'?|"[^"]*"?|[A-Za-z_][\w.:-]*|[][]`)

// Apply respells a path into the schema that s is in.
func (sp Spelling) Apply(s *schema.Node, text string) string {
	for s.Parent != nil {
		s = s.Parent
	}
	at, key, inPredicate := step{node: s}, step{}, false
	return token.ReplaceAllStringFunc(text, func(word string) string {
		switch first := word[:1]; first {
		case "[", "]":
			inPredicate, key = first == "[", at
		case "'", `"`:
			if value, closed := strings.CutSuffix(word[1:], first); closed && key.node != nil && key.node.Type() != nil {
				return first + sp.Key(key.node.Type(), value) + first
			}
		default:
			if key, word = sp.step(at, word); !inPredicate {
				at = key
			}
		}
		return word
	})
}

func (sp Spelling) step(parent step, written string) (step, string) {
	next, name := step{module: parent.module}, written
	prefix, bare, prefixed := strings.Cut(written, ":")
	if prefixed {
		next.module, name = sp.Module(prefix), bare
	}
	if name == "" || strings.Contains(name, ":") {
		return step{}, written
	}
	if parent.node != nil && next.module != nil {
		next.node = parent.node.Child(next.module.Name + ":" + name)
	}
	if parent.node != nil && next.node == nil && (!prefixed || next.module == nil) {
		next.node = parent.node.Child(written)
	}
	if next.node != nil {
		next.module = next.node.Module
	}
	if next.module == nil {
		return next, written
	}
	return next, sp.Name(next.module, parent.module, name)
}
