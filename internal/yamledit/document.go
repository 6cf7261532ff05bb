package yamledit

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// A document is the text of one YAML document, with the edits that wait to be made to it.
// The parser tells where each node starts. Where it ends is worked out here.
type document struct {
	text    string
	before  int // lines of the file
	object  Object
	newline string

	// These describe text, as it was last parsed.
	root    *yaml.Node
	layout  layout
	parents map[*yaml.Node]*yaml.Node
	aliased map[*yaml.Node]bool

	steps map[*yaml.Node][]step // that are yet to become edits, by the nodes on which the patch was played
	edits []edit
}

// A span is a part of the text, from start up to end.
type span struct{ start, end int }

type edit struct {
	span
	text string
}

func (d *document) splice(start, end int, text string) {
	d.edits = append(d.edits, edit{span{start, end}, text})
}

// flush makes the edits, which do not overlap.
func (d *document) flush() {
	slices.SortStableFunc(d.edits, func(a, b edit) int { return a.start - b.start })
	var b strings.Builder
	done := 0
	for _, e := range d.edits {
		b.WriteString(d.text[done:max(done, e.start)])
		b.WriteString(e.text)
		done = max(done, e.end)
	}
	d.text, d.edits = b.String()+d.text[done:], nil
}

func (d *document) parse() error {
	var top yaml.Node
	if yaml.Unmarshal([]byte(d.text), &top) != nil || len(top.Content) == 0 {
		// The parser's words may quote a secret.
		return d.unsafe()
	}
	d.layout = layOut(d.text)
	d.parents, d.aliased = map[*yaml.Node]*yaml.Node{}, map[*yaml.Node]bool{}
	d.index(top.Content[0])
	if d.root = d.find(top.Content[0]); d.root == nil {
		return &Error{d.object.Line, "the kind and name of the object are not written out here"}
	}
	for n := d.root; n != nil; n = d.parents[n] {
		if err := d.unshared(n, false); err != nil {
			return err
		}
	}
	return nil
}

func (d *document) index(n *yaml.Node) {
	if n.Kind == yaml.AliasNode {
		d.aliased[n.Alias] = true
	}
	for _, c := range n.Content {
		d.parents[c] = n
		d.index(c)
	}
}

// find returns the object, which is n or among its items.
func (d *document) find(n *yaml.Node) *yaml.Node {
	if d.before+n.Line >= d.object.Line && field(n, "kind").Value == d.object.Kind && field(field(n, "metadata"), "name").Value == d.object.Name {
		return n
	}
	for _, item := range field(n, "items").Content {
		if found := d.find(item); found != nil {
			return found
		}
	}
	return nil
}

func field(n *yaml.Node, name string) *yaml.Node {
	i := indexOf(n, name)
	if i < 0 {
		return &yaml.Node{}
	}
	if n = child(n, i); n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

func isBlockScalar(n *yaml.Node) bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// offset returns where a node starts, with its anchor and tag.
func (d *document) offset(n *yaml.Node) int { return d.layout.offset(n.Line, n.Column) }

// start returns where a node starts, after its anchor and tag.
func (d *document) start(n *yaml.Node) int {
	at := d.offset(n)
	for (n.Anchor != "" || n.Style&yaml.TaggedStyle != 0) && (d.at(at) == '&' || d.at(at) == '!') {
		for at < len(d.text) && !isSpace(d.text[at]) {
			at++
		}
		at = d.skip(at)
	}
	return at
}

// end returns where a node ends, before any comment.
func (d *document) end(n *yaml.Node) int {
	switch start := d.start(n); {
	case n.Kind == yaml.AliasNode:
		return start + len("*") + len(n.Value)
	case n.Kind == yaml.ScalarNode:
		return d.scalarEnd(n, start)
	case len(n.Content) == 0:
		return min(d.skip(start+1)+1, len(d.text))
	case isFlow(n) && (d.at(start) == '{' || d.at(start) == '['):
		at := d.end(n.Content[len(n.Content)-1])
		if comma := d.comma(at); comma >= 0 {
			at = comma + 1
		}
		return min(d.skip(at)+1, len(d.text))
	default:
		return d.end(n.Content[len(n.Content)-1])
	}
}

func (d *document) scalarEnd(n *yaml.Node, at int) int {
	if n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		quote := d.at(at)
		for at++; at < len(d.text); at++ {
			if c := d.text[at]; quote == '"' && c == '\\' || quote == '\'' && c == quote && d.at(at+1) == quote {
				at++
			} else if c == quote {
				return at + 1
			}
		}
		return len(d.text)
	}
	if isBlockScalar(n) {
		at = d.lineEnd(at)
	}
	// The text has the words of the value, whatever the space between them.
	for word := range strings.FieldsSeq(n.Value) {
		at = min(len(d.text)-len(strings.TrimLeftFunc(d.text[at:], unicode.IsSpace))+len(word), len(d.text))
	}
	if isBlockScalar(n) {
		return d.lineEnd(at)
	}
	return at
}

// element returns the text of a member with its key, or of an item with its dash.
func (d *document) element(n *yaml.Node, i int) span {
	switch end := d.end(child(n, i)); {
	case n.Kind == yaml.MappingNode:
		return span{d.offset(n.Content[2*i]), end}
	case isFlow(n):
		return span{d.offset(n.Content[i]), end}
	case i == 0:
		return span{d.start(n), end}
	default:
		return span{d.skip(d.end(n.Content[i-1])), end}
	}
}

// at returns a byte of the text, or 0 past its end.
func (d *document) at(i int) byte {
	if i >= len(d.text) {
		return 0
	}
	return d.text[i]
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

// skip passes over space and comments.
func (d *document) skip(at int) int {
	for {
		switch c := d.at(at); {
		case c == '#':
			at = d.lineEnd(at)
		case isSpace(c):
			at++
		default:
			return at
		}
	}
}

// comma returns the place of the comma that comes next, or -1.
func (d *document) comma(at int) int {
	if at = d.skip(at); d.at(at) == ',' {
		return at
	}
	return -1
}

// previousEnd returns the end of the line before the one that starts at start.
func (d *document) previousEnd(start int) int {
	return len(strings.TrimSuffix(strings.TrimSuffix(d.text[:start], "\n"), "\r"))
}

func (d *document) startsLine(at int) bool {
	return strings.TrimSpace(d.text[d.lineStart(at):at]) == ""
}

// indent returns the space that puts text in the column of at.
func (d *document) indent(at int) string {
	before := d.text[d.lineStart(at):at]
	if d.startsLine(at) {
		return before
	}
	return strings.Repeat(" ", utf8.RuneCountInString(before))
}
