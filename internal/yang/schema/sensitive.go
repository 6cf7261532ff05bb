package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// marks are what a type's ancestry, or a leaf's extensions, tell about secrecy.
type marks uint8

const (
	secret marks = 1 << iota
	cryptHash
	denied // nacm:default-deny-all
)

// secretEndings end the names of leaves and typedefs that hold secrets.
var secretEndings = strings.Fields(`password password-hashed secret passphrase psk shared-key private-key
	secret-key auth-key authentication-key key-string plain-text-password-value`)

// secretTypedefs are the vendors' types for secrets whose names have none of those endings.
var secretTypedefs = strings.Fields(`crypt-hash crypt-password-type unreadable macsec-cak`)

// Sensitive reports whether n holds a secret, as its type, an extension, its name or
// [Options.Sensitive] tells. So does a leafref to one. A container or list never does.
func (n *Node) Sensitive() bool {
	if n.Kind == AnyData {
		return n.declaredSensitive()
	}
	return n.bound().marks&secret != 0
}

// CryptHash reports whether t, or one of its members, derives from iana-crypt-hash's crypt-hash.
func (t *Type) CryptHash() bool { return t.marks&cryptHash != 0 }

func (t *Type) holdsText() bool {
	return slices.ContainsFunc(t.alternatives(), func(m *Type) bool { return m.Kind == String || m.Kind == Binary })
}

func hasSecretEnding(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(secretEndings, func(end string) bool { return strings.HasSuffix(name, end) })
}

// extensionMarks reads the extensions directly under a statement.
func extensionMarks(s *statement) (m marks) {
	for _, sub := range s.SubStatements() {
		switch _, name := splitName(sub.Keyword); name {
		case "openconfig-hashed-value":
			m |= secret
		case "default-deny-all":
			m |= denied
		case "generated-class-name":
			if sub.Argument == "PasswordHash" || sub.Argument == "SecretKey" {
				m |= secret
			}
		}
	}
	return m
}

// typedefMarks returns what a typedef adds to its type t.
func typedefMarks(d clause, t *Type) marks {
	m, name := extensionMarks(d.statement), d.Argument
	if name == "crypt-hash" && d.src.unit.module.Name == "iana-crypt-hash" {
		m |= cryptHash
	}
	// SR OS has families of these, such as encrypted-leaf-hex.
	family := strings.HasPrefix(name, "hashed-leaf") || strings.HasPrefix(name, "encrypted-leaf")
	if t.holdsText() && (family || slices.Contains(secretTypedefs, name) || hasSecretEnding(name)) {
		m |= secret
	}
	return m
}

// leafMarks judges a leaf with the type that it declares, and the one that this means in its place.
func (n *Node) leafMarks(declared, bound *Type, refs []*Ref) marks {
	m := n.ownMarks() | declared.marks | bound.marks&secret
	for above := n.Parent; above.Parent != nil; above = above.Parent {
		m |= above.ownMarks() & denied
	}
	if n.declaredSensitive() || bound.holdsText() && (hasSecretEnding(n.Name) || m&denied != 0 && !n.IsKey()) ||
		slices.ContainsFunc(refs, func(r *Ref) bool { return r.Target.Sensitive() }) {
		m |= secret
	}
	return m
}

func (n *Node) ownMarks() marks {
	m := extensionMarks(n.def.statement)
	for _, e := range n.edits {
		if len(e.path) > 0 || e.Keyword == "augment" {
			continue
		}
		m |= extensionMarks(e.statement)
		for _, d := range findAll(e.statement, "deviate") {
			m |= extensionMarks(d)
		}
	}
	return m
}

func (n *Node) declaredSensitive() bool {
	return n != nil && (n.declaredSecret || n.Parent.declaredSensitive())
}

// markSensitive runs before any leaf is bound.
func (c *compiler) markSensitive(paths []string) {
	for _, text := range paths {
		n, err := c.root.Descendant(text)
		if err != nil {
			c.report(fmt.Errorf("sensitive path %q: %w", shorten(text, 400), err))
			continue
		}
		n.declaredSecret = true
	}
}

// Descendant follows a path as users write it, and passes over its keys.
func (n *Node) Descendant(text string) (*Node, error) {
	var names strings.Builder
	inKey := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case !inKey && c != '[':
			names.WriteByte(c)
		case c == '\\':
			i++
		default:
			inKey = c != ']'
		}
	}
	if inKey {
		return nil, errors.New("a key lacks its ]")
	}
	for name := range strings.SplitSeq(strings.Trim(names.String(), "/"), "/") {
		child, err := n.Lookup(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", n, err)
		}
		n = child
	}
	return n, nil
}
