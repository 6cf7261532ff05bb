package pattern

import (
	"regexp"
	"sync/atomic"
	"unicode/utf8"
)

// tableAfter is how many matches a pattern makes before it is given a table.
// Most of a schema's patterns are never used, or once for a device.
const tableAfter = 1000

// A Matcher matches as a compiled pattern does, and faster once it is much used:
// package regexp takes microseconds for an address. It is safe for concurrent use.
type Matcher struct {
	re    *regexp.Regexp
	uses  atomic.Int64
	table atomic.Pointer[table]
}

// NewMatcher returns a Matcher for a result of Compile.
func NewMatcher(re *regexp.Regexp) *Matcher { return &Matcher{re: re} }

// Matches reports whether the pattern allows text.
func (m *Matcher) Matches(text string) bool {
	t := m.table.Load()
	if t == nil {
		if m.uses.Add(1) == tableAfter {
			m.table.Store(newTable(m.re))
		}
		return m.re.MatchString(text)
	}
	state := 0
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return m.re.MatchString(text)
		}
		state = int(t.next[state*t.classes+int(t.class[text[i]])])
	}
	return t.accepts[state]
}
