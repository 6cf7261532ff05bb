package schema

import (
	"slices"
	"strings"
)

// TypeKind is a built-in type. There is none for leafref, which takes its target's type.
type TypeKind uint8

// The built-in types.
const (
	Int8 TypeKind = iota
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Decimal64
	String
	Boolean
	Enumeration
	Bits
	Binary
	Empty
	IdentityRef
	InstanceIdentifier
	Union
)

// String returns the YANG name.
func (k TypeKind) String() string {
	return [...]string{
		"int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "decimal64", "string",
		"boolean", "enumeration", "bits", "binary", "empty", "identityref", "instance-identifier", "union",
	}[k]
}

// A Type is a built-in type with all the restrictions that its typedefs add.
type Type struct {
	Kind           TypeKind
	Name           string // of the nearest typedef, or else of the built-in type
	FractionDigits int

	notation   notation
	marks      marks
	optional   bool      // require-instance is false
	allowed    intervals // a number's range, or the length of a string or binary
	patterns   []restriction
	positions  map[string]int64 // the enums with their values, or the bits with their positions
	withheld   []string         // the enums or bits that an if-feature took away
	identities *identitySet
	home       *Module // the leaf's, where it decides between identities of one name
	members    []*Type // none is a union
	path       *refPath
	fallback   clause // a typedef's default
}

// Form tells how a value's text arrived.
type Form uint8

// The forms of a value.
const (
	Text   Form = iota // a path key, XML or a default: no hint
	Quoted             // a JSON string
	Number             // a JSON number
	Bool               // JSON true or false
)

// Parse checks a value and returns its canonical text.
func (t *Type) Parse(text string, form Form) (string, error) {
	canonical, fault := t.parse(text, form)
	if fault != sound {
		return "", t.explain(text, form, fault)
	}
	return canonical, nil
}

// Canonical returns what Parse does, or the text unchanged where Parse fails.
// It does not allocate for a text that is canonical, and does not retain the text.
func (t *Type) Canonical(text string, form Form) string {
	if t.leavesAlone(text) {
		return text
	}
	if canonical, fault := t.parse(text, form); fault == sound {
		return canonical
	}
	return text
}

// leavesAlone is a quick proof that Parse either refuses text or returns it as it is,
// so that patterns need not run. False proves nothing.
func (t *Type) leavesAlone(text string) bool {
	switch t.Kind {
	case String:
		return t.notation.isNormal(text)
	case Boolean, Enumeration, Empty:
		return true
	case InstanceIdentifier:
		return isTidyPath(text)
	case IdentityRef:
		id := t.identities.find(text, t.home)
		return id == nil || id.qualified == text
	case Bits, Binary:
		return false
	case Union:
		for _, m := range t.members {
			if !m.leavesAlone(text) {
				return false
			}
		}
		return true
	default:
		if t.Kind != Decimal64 && isPlainInteger(text) {
			return true
		}
		_, ok := splitNumeral(text)
		return !ok
	}
}

// Member returns the type, never a union, that a canonical text belongs to. It is nil if
// the text is outside the built-in type; ranges, lengths and patterns only choose among members.
func (t *Type) Member(canonical string) *Type {
	if t.Kind != Union {
		if t.inBase(canonical) {
			return t
		}
		return nil
	}
	for _, m := range t.members {
		if text, fault := m.parse(canonical, Text); fault == sound && text == canonical {
			return m
		}
	}
	if i := slices.IndexFunc(t.members, func(m *Type) bool { return m.inBase(canonical) }); i >= 0 {
		return t.members[i]
	}
	return nil
}

// KindOf returns the built-in type of a canonical text. One that is outside it counts as a string.
func (t *Type) KindOf(canonical string) TypeKind {
	if m := t.Member(canonical); m != nil {
		return m.Kind
	}
	return String
}

// EnumValue returns the number that a canonical text stands for, if it is an enum.
func (t *Type) EnumValue(canonical string) (int64, bool) {
	if m := t.Member(canonical); m != nil && m.Kind == Enumeration {
		return m.positions[canonical], true
	}
	return 0, false
}

// HoldsIdentities reports whether t, or one of its members, is an identityref.
func (t *Type) HoldsIdentities() bool {
	return t.Kind == IdentityRef || slices.ContainsFunc(t.members, (*Type).HoldsIdentities)
}

// RequiresInstance reports whether t is an instance-identifier whose node must exist.
func (t *Type) RequiresInstance() bool { return t.Kind == InstanceIdentifier && !t.optional }

// inBase reports whether text is canonical for the type without its ranges, lengths and patterns.
func (t *Type) inBase(text string) bool {
	if t.Kind == String {
		return true
	}
	base := *t
	base.allowed = widest[t.Kind]
	canonical, fault := base.parseSimple(text, Text)
	return fault == sound && canonical == text
}

// Short returns a canonical text as people like to read it: an identity loses its
// module where Parse would find the same one again by name alone.
func (t *Type) Short(canonical string) string {
	if t.Kind != IdentityRef && t.Kind != Union {
		return canonical
	}
	_, name, qualified := strings.Cut(canonical, ":")
	if !qualified || t.Canonical(name, Text) != canonical {
		return canonical
	}
	if m := t.Member(canonical); m != nil && m.Kind == IdentityRef && len(m.identities.spellings[name]) == 1 {
		return name
	}
	return canonical
}
