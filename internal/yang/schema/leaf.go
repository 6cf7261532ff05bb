package schema

import (
	"slices"
	"strconv"
	"strings"
)

// A leaf holds what a leaf or leaf-list's type means in its place. It is immutable once published.
type leaf struct {
	typ      *Type
	refs     []*Ref // one for a leafref, and any number for a union
	ref      *Ref
	members  []member // of a union with leafrefs in it
	marks    marks
	defaults []string
}

// A member is one of a union's types, with its Ref if it is a leafref.
type member struct {
	typ *Type
	ref *Ref
}

var notLeaf = &leaf{}

// Type returns the type of a leaf or leaf-list, and nil for other nodes. A leafref has
// its target's type, also in a union; one that leads nowhere is a string.
func (n *Node) Type() *Type { return n.bound().typ }

// Defaults returns the canonical default values. Keys and mandatory nodes have none.
func (n *Node) Defaults() []string { return n.bound().defaults }

// Ref returns where a leafref leads. It is nil for other types, unions included,
// and for a leafref that leads nowhere.
func (n *Node) Ref() *Ref { return n.bound().ref }

// Refs returns where a leafref, or those in a union, lead.
func (n *Node) Refs() []*Ref { return n.bound().refs }

// Required returns the leafrefs of which one must find a canonical value for it to be valid.
// In a union there are none if a member takes the value without an instance.
func (n *Node) Required(value string) []*Ref {
	l := n.bound()
	if l.ref != nil && l.ref.RequireInstance {
		return l.refs
	}
	var required []*Ref
	for _, m := range l.members {
		switch _, fault := m.typ.parse(value, Text); {
		case fault != sound:
		case m.ref == nil || !m.ref.RequireInstance:
			return nil
		default:
			required = append(required, m.ref)
		}
	}
	return required
}

// Referrers returns the config nodes with a Ref that requires an instance and reads n, as the
// target or in a predicate. It knows those on which Type, Ref or Defaults has been called.
func (n *Node) Referrers() []*Node {
	if known := n.referrers.Load(); known != nil {
		return *known
	}
	return nil
}

// bound returns n's leaf. Goroutines that race build equal ones, and the first is kept.
func (n *Node) bound() *leaf {
	if l := n.leaf.Load(); l != nil {
		return l
	}
	l := notLeaf
	if n.Kind == Leaf || n.Kind == LeafList {
		l = n.newLeaf()
	}
	n.leaf.CompareAndSwap(nil, l)
	return n.leaf.Load()
}

func (n *Node) newLeaf() *leaf {
	p := propertiesOf(n.def, n.edits)
	declared := n.schema.types[p.typ]
	l := &leaf{}
	l.typ, l.refs = n.bind(declared)
	if declared.path != nil && len(l.refs) > 0 {
		l.ref = l.refs[0]
	} else if len(l.refs) > 0 {
		for _, m := range declared.members {
			typ, refs := n.bind(m)
			l.members = append(l.members, member{typ: typ})
			if len(refs) > 0 {
				l.members[len(l.members)-1].ref = refs[0]
			}
		}
	}
	l.marks = n.leafMarks(declared, l.typ, l.refs)
	// This precedes publishing, so that whoever has seen the type is among the referrers.
	for _, ref := range l.refs {
		if ref.RequireInstance && n.Config {
			n.enlist(ref)
		}
	}
	if n.Mandatory || n.MinElements > 0 || n.IsKey() {
		return l
	}
	// Leaf-lists have defaults only since YANG 1.1.
	inherits := n.Kind == Leaf || argument(n.def.src.top, "yang-version") == "1.1"
	if len(p.defaults) == 0 && inherits && declared.fallback.statement != nil {
		p.defaults = []clause{declared.fallback}
	}
	for _, d := range p.defaults {
		if text, ok := n.schema.readDefault(l.typ, d); ok {
			l.defaults = append(l.defaults, text)
		}
	}
	l.defaults = slices.Clip(l.defaults)
	return l
}

// bind returns what a declared type means at n. Most types mean the same everywhere, and are shared.
func (n *Node) bind(t *Type) (*Type, []*Ref) {
	switch {
	case t.path != nil:
		ref := n.resolve(t)
		if ref == nil {
			return builtins["string"], nil
		}
		return ref.Target.bound().typ, []*Ref{ref}
	case t.needsHome():
		local := *t
		local.home = n.Module
		return &local, nil
	case t.hasLeafref() || slices.ContainsFunc(t.members, (*Type).needsHome):
		local := *t
		local.members = nil
		var all []*Ref
		for _, m := range t.members {
			member, refs := n.bind(m)
			local.addMember(member)
			all = append(all, refs...)
		}
		return &local, all
	}
	return t, nil
}

// alternatives returns a union's members, or else the type itself.
func (t *Type) alternatives() []*Type {
	if t.Kind == Union {
		return t.members
	}
	return []*Type{t}
}

func (t *Type) needsHome() bool { return t.identities != nil && t.identities.ambiguous }

func (t *Type) hasLeafref() bool {
	return t.path != nil || slices.ContainsFunc(t.members, (*Type).hasLeafref)
}

// enlist adds n to the referrers of all that its leafref reads.
func (n *Node) enlist(ref *Ref) {
	read := []*Node{ref.Target}
	for _, s := range ref.Steps {
		for _, p := range s.Predicates {
			read = append(read, p.Key, p.Down[len(p.Down)-1])
		}
	}
	n.schema.mu.Lock()
	defer n.schema.mu.Unlock()
	for _, r := range read {
		if known := r.Referrers(); !slices.Contains(known, n) {
			r.referrers.Store(new(slices.Clip(append(known, n))))
		}
	}
}

// readDefault returns the canonical text of a default statement, or warns.
func (s *Schema) readDefault(t *Type, d clause) (string, bool) {
	for _, m := range t.alternatives() {
		if text, fault := m.parse(m.respell(d), Text); fault == sound {
			return text, true
		}
	}
	s.warn(d.statement, "default %s is skipped: it is not a value of type %s", quote(d.Argument), t.Name)
	return "", false
}

// respell turns a value as modules write it into one as data writes it.
func (t *Type) respell(d clause) string {
	text := d.Argument
	switch {
	case t.Kind == IdentityRef:
		prefix, name := splitName(text)
		if m := d.src.module(prefix); m != nil && (prefix != "" || t.identities.find(m.Name+":"+name, nil) != nil) {
			return m.Name + ":" + name
		}
	case t.Kind <= Uint64:
		digits := strings.TrimLeft(text, "+-")
		sign, base := text[:len(text)-len(digits)], 10
		if hex, ok := strings.CutPrefix(digits, "0x"); ok {
			digits, base = hex, 16
		} else if strings.HasPrefix(digits, "0") {
			base = 8
		}
		if n, err := strconv.ParseUint(digits, base, 64); err == nil {
			return sign + strconv.FormatUint(n, 10)
		}
	}
	return text
}
