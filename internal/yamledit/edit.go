package yamledit

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// replace gives element i of parent a new value.
func (d *document) replace(parent *yaml.Node, i int, v *value) {
	old := child(parent, i)
	start, end := d.start(old), d.end(old)
	s := d.styleIn(parent)
	switch {
	case isBlockScalar(old):
		d.replaceBlockScalar(old, v, s)
		return
	case old.Kind == yaml.ScalarNode:
		s.quotes = old.Style
	case !isFlow(old) && parent.Kind == yaml.MappingNode:
		d.replaceBlock(d.afterKey(parent, i), span{start, end}, s.inline(v))
		return
	case isFlow(old) && len(old.Content) > 0:
		// A comment before the first element stays, if the brackets do.
		if first, text := d.offset(old.Content[0]), s.inline(v); text[0] == d.at(start) && strings.Contains(d.text[start:first], "#") {
			d.splice(first, end, text[1:])
			return
		}
	}
	d.splice(start, end, s.inline(v))
}

// properties matches the anchors and tags at the start of a line.
var properties = regexp.MustCompile(`(^|[\r\n])(?:[ \t]*[&!]\S*)+`)

// replaceBlock puts text after a key's colon, in place of the map or list below it. The comments between the two stay.
func (d *document) replaceBlock(colon int, old span, text string) {
	between := d.text[colon:max(colon, d.previousEnd(d.lineStart(old.start)))]
	d.splice(colon, d.lineEnd(old.end), " "+text+properties.ReplaceAllString(between, "$1"))
}

var blockHeader = regexp.MustCompile(`^[|>][-+0-9]*`)

// replaceBlockScalar keeps the comment after the header and, if it can hold the value, the block.
func (d *document) replaceBlockScalar(old *yaml.Node, v *value, s style) {
	start, end := d.start(old), d.end(old)
	headerEnd, bodyStart := start+len(blockHeader.FindString(d.text[start:end])), d.lineEnd(start)
	header, lines := literal(v)
	first := end - len(strings.TrimLeft(d.text[bodyStart:end], " \r\n"))
	// At the very end of a file, a block has no last line break to keep.
	if header == "" || first == end || header == "|" && end == len(d.text) {
		d.splice(start, headerEnd, s.inline(v))
		d.splice(bodyStart, end, "")
		return
	}
	var body strings.Builder
	for _, line := range lines {
		if body.WriteString(d.newline); line != "" {
			body.WriteString(d.indent(first) + line)
		}
	}
	d.splice(start, headerEnd, header)
	d.splice(bodyStart, end, body.String())
}

// afterKey returns the place after the colon of a member.
func (d *document) afterKey(n *yaml.Node, i int) int {
	return min(d.skip(d.end(n.Content[2*i]))+1, len(d.text))
}

// styleIn returns how to write in a map or list. Where the nearest keys are quoted, that is JSON.
func (d *document) styleIn(n *yaml.Node) style {
	s := style{flow: isFlow(n)}
	for s.flow && n != nil && (n.Kind != yaml.MappingNode || len(n.Content) == 0) {
		n = d.parents[n]
	}
	s.json = s.flow && n != nil && n.Content[0].Style&yaml.DoubleQuotedStyle != 0
	return s
}

// add puts new items at place i of a list, or one new member last in a map.
func (d *document) add(n *yaml.Node, i int, name string, values []*value) {
	s := d.styleIn(n)
	if n.Kind == yaml.SequenceNode && count(n) > 0 {
		neighbour := child(n, max(i-1, 0))
		s.quotes, s.compact = neighbour.Style, isFlow(neighbour)
	}
	var lines []string
	for _, v := range values {
		if n.Kind == yaml.MappingNode {
			lines = s.member(name, v)
		} else {
			lines = append(lines, s.item(v)...)
		}
	}
	inline := strings.Join(lines, ", ")
	if count(n) == 0 {
		d.splice(d.start(n)+1, d.start(n)+1, inline)
		return
	}
	next := d.element(n, max(i-1, 0))
	switch {
	case !isFlow(n) || d.standsAlone(next):
		d.addLines(n, next, i == 0, lines)
	case i == 0:
		d.splice(next.start, next.start, inline+", ")
	default:
		d.splice(next.end, next.end, ", "+inline)
	}
}

// addLines puts lines before or after an element that has its lines to itself.
func (d *document) addLines(n *yaml.Node, beside span, before bool, lines []string) {
	indent := d.indent(beside.start)
	between := d.newline + indent
	if isFlow(n) {
		between = "," + between
	}
	text := indent + strings.Join(lines, between)
	if isFlow(n) && (before || d.comma(beside.end) >= 0) {
		text += ","
	} else if isFlow(n) {
		d.splice(beside.end, beside.end, ",")
	}
	if before {
		at := d.heading(beside).start
		d.splice(at, at, text+d.newline)
	} else {
		at := d.lineEnd(beside.end)
		d.splice(at, at, d.newline+text)
	}
}

var restOfLine = regexp.MustCompile(`^[ \t]*,?[ \t]*(#.*)?$`)

// standsAlone reports whether an element shares its lines with nothing but a comma and a comment.
func (d *document) standsAlone(e span) bool {
	return d.startsLine(e.start) && restOfLine.MatchString(d.text[e.end:d.lineEnd(e.end)])
}

// heading returns the lines of comment that stand right above an element.
func (d *document) heading(e span) span {
	h := span{d.lineStart(e.start), d.lineStart(e.start)}
	for h.start > 0 {
		above := d.lineStart(d.previousEnd(h.start))
		if !strings.HasPrefix(d.text[above:], d.indent(e.start)+"#") {
			break
		}
		h.start = above
	}
	return h
}

// remove takes element i out of a map or list. A comment on its lines goes with it.
func (d *document) remove(n *yaml.Node, i int) {
	e := d.element(n, i)
	switch parent := d.parents[n]; {
	case isFlow(n):
		d.removeFromFlow(n, i, e)
	case count(n) == 1:
		empty := map[yaml.Kind]string{yaml.MappingNode: "{}", yaml.SequenceNode: "[]"}[n.Kind]
		if parent == nil || parent.Kind != yaml.MappingNode || d.offset(n) != d.start(n) {
			d.splice(e.start, e.end, empty)
			return
		}
		at := d.afterKey(parent, slices.Index(parent.Content, n)/2)
		d.splice(at, at, " "+empty)
		d.removeLines(e)
	case d.startsLine(e.start):
		d.removeLines(e)
	default:
		// It follows a dash. The next takes its place, unless a comment is between them.
		end := d.lineEnd(e.end)
		if next := d.element(n, i+1).start; strings.TrimSpace(d.text[end:next]) == "" {
			d.splice(e.start, next, "")
		} else {
			d.splice(len(strings.TrimRight(d.text[:e.start], " ")), end, "")
		}
	}
}

func (d *document) removeLines(e span) {
	start, end := d.lineStart(e.start), d.lineEnd(e.end)
	if end == len(d.text) {
		d.splice(d.previousEnd(start), end, "")
	} else {
		d.splice(start, end+len(lineBreak.FindString(d.text[end:])), "")
	}
}

func (d *document) removeFromFlow(n *yaml.Node, i int, e span) {
	comma := d.comma(e.end)
	alone := d.standsAlone(e) && comma < d.lineEnd(e.end)
	if comma < 0 && i > 0 {
		// The one before becomes the last, and loses its comma.
		previous := d.element(n, i-1).end
		if !alone && strings.TrimSpace(d.text[previous:e.start]) == "," {
			d.splice(previous, e.end, "")
			return
		}
		d.splice(d.comma(previous), d.comma(previous)+1, "")
	}
	switch {
	case alone:
		d.removeLines(e)
	case comma < 0:
		d.splice(e.start, e.end, "")
	default:
		end := len(d.text) - len(strings.TrimLeft(d.text[comma+1:], " "))
		if d.at(end) == '#' {
			end = comma + 1
		}
		d.splice(e.start, end, "")
	}
}

// arrange puts at each place of a list the item that order names. Items that have their lines to themselves take their comments along.
func (d *document) arrange(list *yaml.Node, order []int) {
	first, last := 0, len(order)-1
	for first < last && order[first] == first {
		first++
	}
	for last > first && order[last] == last {
		last--
	}
	var bodies, headings, tails []span
	for i := first; i <= last; i++ {
		e := d.element(list, i)
		if bodies = append(bodies, e); d.standsAlone(e) {
			tail := span{e.end, d.lineEnd(e.end)}
			if comma := d.comma(e.end); comma >= 0 && comma < tail.end {
				tail.start = comma + 1
			}
			headings, tails = append(headings, d.heading(e)), append(tails, tail)
		}
	}
	for _, parts := range [][]span{headings, bodies, tails} {
		if len(parts) < len(bodies) {
			continue
		}
		for i, part := range parts {
			source := parts[order[first+i]-first]
			d.splice(part.start, part.end, d.text[source.start:source.end])
		}
	}
}
