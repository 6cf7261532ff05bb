package xpath

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/plumb-net/plumb/internal/yang/schema"
)

type kind uint8

const (
	nodesKind kind = iota
	stringKind
	numberKind
	booleanKind
)

type value struct {
	kind kind
	// nodes are in document order, and the slice is the value's own. A string that
	// string() made of an identity keeps that node, to compare as an identity still.
	nodes  []*Node
	text   string
	number float64 // 0 or 1 for a boolean
}

func ofNodes(nodes []*Node) value { return value{nodes: nodes} }
func ofString(text string) value  { return value{kind: stringKind, text: text} }
func ofNumber(n float64) value    { return value{kind: numberKind, number: n} }

func ofBoolean(b bool) value {
	if b {
		return value{kind: booleanKind, number: 1}
	}
	return value{kind: booleanKind}
}

func (v value) boolean() bool {
	switch v.kind {
	case nodesKind:
		return len(v.nodes) > 0
	case stringKind:
		return v.text != ""
	default:
		return v.number != 0 && !math.IsNaN(v.number)
	}
}

func (r *run) toString(v value) string {
	switch {
	case v.kind == booleanKind:
		return strconv.FormatBool(v.boolean())
	case v.kind == numberKind:
		return formatNumber(v.number)
	case v.kind == nodesKind && len(v.nodes) > 0:
		return r.stringOf(v.nodes[0])
	}
	return v.text
}

func (r *run) toNumber(v value) float64 {
	if v.kind == numberKind || v.kind == booleanKind {
		return v.number
	}
	return toNumber(r.toString(v))
}

// toNumber takes no plus sign, exponent or word, unlike strconv.
func toNumber(text string) float64 {
	text = strings.Trim(text, space)
	if digits := strings.TrimPrefix(text, "-"); digits == "" || numberSize(digits) < len(digits) {
		return math.NaN()
	}
	n, _ := strconv.ParseFloat(text, 64) // Too many digits give an infinity, as they should.
	return n
}

func formatNumber(n float64) string {
	switch {
	case n == 0:
		return "0"
	case math.IsInf(n, 1):
		return "Infinity"
	case math.IsInf(n, -1):
		return "-Infinity"
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}

// stringOf returns a node's string-value. An identity has the prefix that the expression would give it.
func (r *run) stringOf(n *Node) string {
	if holdsNodes(n.Schema) {
		var all strings.Builder
		for _, text := range r.settle(slices.DeleteFunc(r.descendants(nil, n), func(d *Node) bool { return !d.text })) {
			all.WriteString(r.stringOf(text))
		}
		return all.String()
	}
	if r.names != nil && isIdentity(n) {
		module, name, _ := strings.Cut(n.Value, ":")
		if m := n.Schema.ModuleNamed(module); m != nil {
			return r.names.Prefix(m) + ":" + name
		}
	}
	return n.Value
}

func mayBeIdentity(s *schema.Node) bool {
	t := s.Type()
	return t != nil && t.HoldsIdentities()
}

func isIdentity(n *Node) bool { return mayBeIdentity(n.Schema) && n.is(schema.IdentityRef) }

// is reports whether n has a value of the built-in type.
func (n *Node) is(kind schema.TypeKind) bool {
	t := n.Schema.Type()
	if t == nil || t.Kind != kind && t.Kind != schema.Union {
		return false
	}
	member := t.Member(n.Value)
	return member != nil && member.Kind == kind
}

// means reports whether a string in the expression stands for the value of the leaf n.
func (r *run) means(text string, n *Node) bool {
	// However an identity is spelled, its name is the same.
	if n.Schema.Type().Kind == schema.IdentityRef && !strings.HasSuffix(n.Value, text[strings.LastIndexByte(text, ':')+1:]) {
		return false
	}
	return text == n.Value || slices.Contains(r.spellings(make([]string, 0, 4), n.Schema, text), n.Value)
}

// spellings appends the canonical values of the leaf s that a string in the expression may mean.
func (r *run) spellings(out []string, s *schema.Node, text string) []string {
	t := s.Type()
	out = append(out, text)
	if r.names != nil && t.HoldsIdentities() {
		// A bare name that the leaf cannot take from the expression's own module is another module's.
		if meant := r.names.Identities(text); len(meant) > 1 || len(meant) == 1 && (strings.Contains(text, ":") || t.Member(meant[0]) != nil) {
			return append(out, meant...)
		}
	}
	if canonical := t.Canonical(text, schema.Text); canonical != text {
		out = append(out, canonical)
	}
	return out
}
