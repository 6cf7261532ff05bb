package printable

import "testing"

func TestALineIsPrintableAndCutBetweenWords(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[31m bad\r\n\tvalue\x00\u202e é \xff": "[31m bad value é ?",
		"just twenty letters.":                     "just twenty letters.",
		"bad value hunter2hunter2 and more":        "bad value …",
		" \n":                                      "",
	} {
		if got := Line(text, 20); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
