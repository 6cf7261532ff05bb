package intent

import (
	"strings"

	"github.com/plumb-net/plumb/internal/secret"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// Placeholder stands in a tree for a secret that is not to be had.
// No YANG string can hold a NUL.
const Placeholder = "\x00unavailable"

// secretLeaf returns the leaf at p with the value of a Secret. No error shows the value.
func secretLeaf(p path.Path, text string) (tree.Node, []*path.Error) {
	fail := func(rule path.Rule, format string, args ...any) (tree.Node, []*path.Error) {
		return tree.Node{}, []*path.Error{path.Errorf(p, rule, format, args...)}
	}
	leaf := p.Last().Node
	switch {
	case leaf == nil || leaf.Kind != schema.Leaf:
		return fail(path.RuleType, "valueFrom needs the path of a leaf")
	case leaf.IsKey():
		return fail(path.RuleKey, "a key cannot come from a Secret")
	case text == Placeholder:
		return tree.NewLeaf(leaf, text), nil
	case leaf.Type().CryptHash() && !secret.IsHash(text) && !strings.HasPrefix(text, "$0$"):
		text = "$0$" + text
	}
	if value, err := leaf.Type().Parse(text, schema.Text); err == nil {
		return tree.NewLeaf(leaf, value), nil
	}
	if _, err := leaf.Type().Parse(strings.TrimRight(text, "\r\n"), schema.Text); err == nil {
		return fail(path.RuleType, "the Secret's value does not fit the type %s because of its trailing newline; make the Secret with printf or echo -n", leaf.Type().Name)
	}
	return fail(path.RuleType, "the Secret's value does not fit the type %s", leaf.Type().Name)
}

// sensitiveLeaves appends the paths of the leaves in n that the schema calls secret.
func sensitiveLeaves(found []path.Path, p path.Path, n tree.Node) []path.Path {
	for c := range n.All() {
		switch s := c.Schema(); {
		case !c.IsValue():
			found = sensitiveLeaves(found, c.Under(p), c)
		case s.Kind == schema.Leaf && s.Sensitive() && !s.IsKey() && !isTwin(s):
			found = append(found, c.Under(p))
		}
	}
	return found
}

// isTwin reports whether a leaf is the copy of a key.
func isTwin(leaf *schema.Node) bool {
	list := leaf.Parent
	for list != nil && list.Kind != schema.List {
		list = list.Parent
	}
	if list == nil {
		return false
	}
	for _, key := range list.Keys() {
		if twinPath(key).Last().Node == leaf {
			return true
		}
	}
	return false
}

// SecretTexts returns the values of the content's secrets.
func (c Content) SecretTexts() []string {
	texts := make([]string, 0, len(c.Secrets))
	for _, p := range c.Secrets {
		if text := c.Tree.Get(p).Value(); text != Placeholder {
			texts = append(texts, text)
		}
	}
	return texts
}
