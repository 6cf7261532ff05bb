package pattern

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// used returns a Matcher that has had its chance of a table.
func used(t *testing.T, pattern string, dialect Dialect) *Matcher {
	t.Helper()
	re, err := Compile(pattern, dialect)
	if err != nil {
		t.Fatalf("%s: %v", pattern, err)
	}
	m := NewMatcher(re)
	for range tableAfter {
		m.Matches("")
	}
	return m
}

func TestTablesAgreeOnTheExamples(t *testing.T) {
	for _, e := range examples {
		m := used(t, e.pattern, XSD)
		for want, texts := range map[bool][]string{true: e.accept, false: e.refuse} {
			for _, text := range texts {
				if m.table.Load() == nil || m.Matches(text) != want {
					t.Errorf("%s on %q: want %t, from a table", e.pattern, text, want)
				}
			}
		}
	}
}

func randomPattern(r *rand.Rand, depth int) string {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	if depth == 0 {
		return pick("a", "b", "1", "é", ".", "[aA]", "[^a]", "[a-[a]]", `[\s\S]`, `[^\n]`, `\d`, `\n`, "^", "$", "")
	}
	left, right := randomPattern(r, r.IntN(depth)), randomPattern(r, depth-1)
	return "(" + left + pick("", "", "|") + right + ")" + pick("", "", "", "?", "*", "+", "{2}", "{0,2}")
}

func TestTablesAgreeWithRegexp(t *testing.T) {
	r, letters, matched := rand.New(rand.NewPCG(1, 2)), []rune("aaabb1A\n^$é"), 0
	for range 1000 {
		pattern := randomPattern(r, 1+r.IntN(4))
		m := used(t, pattern, Dialect(r.IntN(2)))
		for range 200 {
			text := make([]rune, r.IntN(6))
			for i := range text {
				text[i] = letters[r.IntN(len(letters))]
			}
			want := m.re.MatchString(string(text))
			if m.Matches(string(text)) != want {
				t.Fatalf("%s as %s on %q: want %t", pattern, m.re, string(text), want)
			}
			if want && len(text) > 0 && m.table.Load() != nil {
				matched++
			}
		}
	}
	if matched < 10_000 {
		t.Errorf("only %d texts matched", matched)
	}
}

func TestPatternWithTooManyStatesStillMatches(t *testing.T) {
	m := used(t, `[ab]*a[ab]{20}`, XSD)
	if m.table.Load() != nil || !m.Matches(strings.Repeat("a", 21)) || m.Matches(strings.Repeat("b", 21)) {
		t.Error("want no table, and the right answers")
	}
}
