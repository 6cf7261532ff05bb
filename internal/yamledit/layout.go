package yamledit

import (
	"slices"
	"sort"
	"unicode/utf8"
)

// A layout finds places in a text without a walk along the line, which in JSON may be the whole file.
type layout struct {
	size   int
	lines  []int // how many characters come before each, as the parser counts lines
	wide   []wideChar
	breaks []int // the places of \r and \n
}

// A wideChar has more than one byte.
type wideChar struct {
	before  int // characters
	surplus int // how many more bytes than characters the text has, up to its end
}

func layOut(text string) layout {
	l, chars := layout{size: len(text), lines: []int{0}}, 0
	for at := 0; at < len(text); {
		c, size := utf8.DecodeRuneInString(text[at:])
		if c == '\r' || c == '\n' {
			l.breaks = append(l.breaks, at)
		}
		if at, chars = at+size, chars+1; size > 1 {
			l.wide = append(l.wide, wideChar{chars - 1, at - chars})
		}
		if c == '\n' || c == '\u0085' || c == '\u2028' || c == '\u2029' || c == '\r' && (at == len(text) || text[at] != '\n') {
			l.lines = append(l.lines, chars)
		}
	}
	return l
}

// offset returns the place of what the parser gives a line and a column.
func (l layout) offset(line, column int) int {
	at := l.lines[min(line, len(l.lines))-1] + column - 1
	if i := sort.Search(len(l.wide), func(i int) bool { return l.wide[i].before >= at }); i > 0 {
		at += l.wide[i-1].surplus
	}
	return min(at, l.size)
}

func (d *document) lineStart(at int) int {
	if i, _ := slices.BinarySearch(d.layout.breaks, at); i > 0 {
		return d.layout.breaks[i-1] + 1
	}
	return 0
}

// lineEnd returns the place of the next line break.
func (d *document) lineEnd(at int) int {
	if i, _ := slices.BinarySearch(d.layout.breaks, at); i < len(d.layout.breaks) {
		return d.layout.breaks[i]
	}
	return len(d.text)
}
