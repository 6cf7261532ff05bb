package schema

import "strings"

// Suggest returns the candidate that word is most likely a slip for, or "" if none is close.
// Of equally close ones it returns the first in alphabetical order.
func Suggest(word string, among []string) string {
	if len(word) > 4*maxShown {
		return ""
	}
	word = strings.ToLower(word)
	best, limit := "", min(max(len(word)/3, 1), 3)
	for _, candidate := range among {
		if max(len(candidate)-len(word), len(word)-len(candidate)) > limit {
			continue
		}
		d := distance(word, strings.ToLower(candidate))
		if d < len(word) && (d < limit || d == limit && (best == "" || candidate < best)) {
			best, limit = candidate, d
		}
	}
	return best
}

// DidYouMean returns the end of a message that offers what Suggest finds, or "".
func DidYouMean(word string, among []string) string {
	if best := Suggest(word, among); best != "" {
		return "; did you mean " + quote(best) + "?"
	}
	return ""
}

// distance counts the insertions, deletions, replacements and swaps of neighbours that turn a into b.
func distance(a, b string) int {
	older, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, above, row = above, row, older
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = 1 + min(above[j], above[j+1], row[j])
			if a[i] == b[j] {
				row[j+1] = above[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], 1+older[j-1])
			}
		}
	}
	return row[len(b)]
}
