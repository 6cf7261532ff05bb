package dashboard

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
)

// maxInline is the length of the longest value in a table's cell, in characters.
const maxInline = 300

// A diffRow is a line of the intended value beside one of the device's. Either may be empty.
type diffRow struct {
	Left, Right string
	Same        bool
}

// sideBySide lines up two JSON values. One that is empty is absent.
func sideBySide(left, right []byte) (rows []diffRow) {
	a, b := valueLines(left), valueLines(right)
	for _, op := range difflib.NewMatcher(a, b).GetOpCodes() {
		for n := range max(op.I2-op.I1, op.J2-op.J1) {
			row := diffRow{Same: op.Tag == 'e'}
			if op.I1+n < op.I2 {
				row.Left = a[op.I1+n]
			}
			if op.J1+n < op.J2 {
				row.Right = b[op.J1+n]
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// valueLines leaves the commas out, or a line would differ for being the last.
func valueLines(value []byte) (lines []string) {
	for line := range strings.Lines(readable(value, "  ")) {
		lines = append(lines, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), ","))
	}
	return lines
}

// inline returns a JSON value on one line, cut short if it is long.
func inline(value string) string {
	text := []rune(readable([]byte(value), ""))
	if len(text) > maxInline {
		return string(text[:maxInline]) + "…"
	}
	return string(text)
}

// readable writes JSON again with sorted members, and with < as itself and not as \u003c.
func readable(value []byte, indent string) string {
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	var decoded any
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if decoder.Decode(&decoded) != nil || encoder.Encode(decoded) != nil {
		return string(value)
	}
	return strings.TrimSuffix(text.String(), "\n")
}
