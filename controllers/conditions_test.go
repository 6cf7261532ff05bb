package controllers

import "testing"

func TestAMessageIsOnePrintableLine(t *testing.T) {
	for text, want := range map[string]string{
		"one\ntwo\x1b[2J":         "one; two [2J",
		"right\u202eto\u2028left": "right to left",
		`"two  spaces"`:           `"two  spaces"`,
		"fifteen letteré":         "fifteen letter…",
	} {
		if got := oneLine(text, 15); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
