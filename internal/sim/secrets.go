package sim

import (
	"strings"

	"github.com/plumb-net/plumb/internal/secret"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// Knows reports whether a clear text is the current secret of the leaf at a
// path, however and in whichever sibling the device stores it.
func (d *Device) Knows(at, text string) bool {
	p, err := path.Parse(d.schema.Root(), at)
	if err != nil || len(p) == 0 {
		return false
	}
	config := d.stored()
	leaf := config.Get(p)
	if readsIn, _ := secret.Companions(p.Last().Node); !leaf.Exists() && readsIn != nil {
		leaf = config.Get(p.Parent().Child(readsIn))
	}
	if leaf.Kind() != tree.Leaf {
		return false
	}
	stored, _ := unseal(leaf.Value())
	return secret.Check(text, stored)
}

// isSecret reports whether a mode applies to n. It does not to either end of a
// reference, nor to a key, since other config names those by their value.
func isSecret(n tree.Node) bool {
	s := n.Schema()
	return n.Kind() == tree.Leaf && s.Kind == schema.Leaf && s.Sensitive() &&
		!s.IsKey() && s.Ref() == nil && len(s.Referrers()) == 0
}

// isText reports whether a leaf can hold a stored form in place of its value.
func isText(leaf tree.Node) bool {
	member := leaf.Schema().Type().Member(leaf.Value())
	return member != nil && member.Kind == schema.String
}

// store returns config with the secrets that were just written in stored form.
// It looks at no others, so those keep their text.
func (m SecretMode) store(config tree.Node, writes []written) tree.Node {
	if m == Clear {
		return config
	}
	var visit func(p path.Path, n tree.Node)
	visit = func(p path.Path, n tree.Node) {
		if !n.IsValue() {
			for child := range n.All() {
				visit(child.Under(p), child)
			}
		} else if leaf := config.Get(p); isSecret(leaf) && isText(leaf) {
			config = m.storeLeaf(config, p, leaf.Value())
		}
	}
	for _, w := range writes {
		visit(w.path, w.value)
	}
	return config
}

func (m SecretMode) storeLeaf(config tree.Node, p path.Path, text string) tree.Node {
	leaf := p.Last().Node
	readsIn, encoding := secret.Companions(leaf)
	set := func(s *schema.Node, value string) { config = config.Set(p.Parent().Child(s), tree.NewLeaf(s, value)) }

	if !secret.IsHash(text) {
		text = m.convert(strings.TrimPrefix(text, clearPrefix))
		if name, ok := m.encodingName(encoding); ok {
			set(encoding, name)
		}
	}
	if readsIn == nil || leaf.Mandatory {
		set(leaf, text)
		return config
	}
	set(readsIn, text)
	return config.Delete(p)
}

// encodingName returns a value of the leaf s, if any, that means "not clear".
func (m SecretMode) encodingName(s *schema.Node) (string, bool) {
	if s == nil {
		return "", false
	}
	names := []string{"6", "7", "encrypted", "hidden", "proprietary", "type7", "type-7", "9", "8", "5", "hashed"}
	if m == Hash {
		names = append([]string{"9", "8", "5", "hashed"}, names...)
	}
	for _, name := range names {
		if value, err := s.Type().Parse(name, schema.Text); err == nil {
			return value, true
		}
	}
	return "", false
}

// show returns n as a reader sees it.
func (m SecretMode) show(n tree.Node) tree.Node {
	switch {
	case m != Hide && m != Vary && m != Placeholder, !n.Exists():
		return n
	case !n.IsValue():
		return n.Map(m.show)
	case !isSecret(n):
		return n
	case m == Hide:
		return tree.Node{}
	case !isText(n):
		return n
	case m == Placeholder:
		return tree.NewLeaf(n.Schema(), secretData)
	}
	text, _ := unseal(n.Value())
	return tree.NewLeaf(n.Schema(), seal(text))
}

// onlyOwnTexts reports whether all of errs are about texts that a device made.
// It takes those back even if its model has no room for them. The value at p
// is what the errors are about, decoded leniently.
func onlyOwnTexts(errs []*path.Error, p path.Path, value tree.Node) bool {
	root := tree.Node{}.Set(p, value)
	for _, e := range errs {
		leaf := root.Get(e.At)
		if e.Rule != path.RuleType || !isSecret(leaf) {
			return false
		}
		text := leaf.Value()
		own := strings.HasPrefix(text, hashPrefix) || strings.HasPrefix(text, junosPrefix)
		if _, sealed := unseal(text); !sealed && (!own || !secret.IsHash(text)) {
			return false
		}
	}
	return true
}
