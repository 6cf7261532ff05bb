// Package printable makes a text from outside fit for a status, a log or a terminal. It holds no state.
package printable

import (
	"strings"
	"unicode"
)

// Line returns the words of text with one space between them, where anything
// unprintable counts as a space. Past limit bytes it ends in an ellipsis. It cuts
// between words, so that a secret which a device echoes is either gone or whole,
// and can still be found and masked.
func Line(text string, limit int) string {
	var b strings.Builder
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }) {
		if b.Len() > 0 {
			b.WriteByte(' ')
		}
		if b.Len()+len(word) > limit {
			return b.String() + "…"
		}
		b.WriteString(strings.ToValidUTF8(word, "?"))
	}
	return b.String()
}
