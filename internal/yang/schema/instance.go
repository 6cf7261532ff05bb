package schema

import (
	"regexp"
	"strings"
)

// parseInstancePath spells an instance-identifier as devices do: with no space around
// a predicate's parts, and with single quotes where the value allows them.
func parseInstancePath(text string) (string, fault) {
	if !isInstancePath(text) {
		return "", malformed
	}
	if isTidyPath(text) {
		return text, sound
	}
	var tidy strings.Builder
	for text != "" {
		size := 1
		switch text[0] {
		case ' ', '\t':
		case '\'', '"':
			size = through(text, text[:1])
			if value := text[1 : size-1]; strings.Contains(value, "'") {
				tidy.WriteString(text[:size])
			} else {
				tidy.WriteString("'" + value + "'")
			}
		default:
			tidy.WriteByte(text[0])
		}
		text = text[size:]
	}
	return tidy.String(), sound
}

func isTidyPath(text string) bool { return !strings.ContainsAny(text, " \t\"") }

// instancePredicate is a position, or the value of a key or an item. Unlike
// RFC 7950, it takes a number without quotes.
var instancePredicate = regexp.MustCompile(`^\[[ \t]*(\d+|(\.|[A-Za-z_][\w.:-]*)[ \t]*=[ \t]*('[^']*'|"[^"]*"|-?[\d.]+))[ \t]*\]$`)

// isInstancePath checks the shape /name[predicate]/name. It does not look up the names.
func isInstancePath(text string) bool {
	if text == "" || forbiddenAt(text) >= 0 {
		return false
	}
	for text != "" {
		end := len(text)
		if i := strings.IndexAny(text[1:], "/["); i >= 0 {
			end = 1 + i
		}
		if prefix, name := splitName(text[1:end]); text[0] != '/' || !isIdentifier(name) || prefix != "" && !isIdentifier(prefix) {
			return false
		}
		for text = text[end:]; strings.HasPrefix(text, "["); text = text[end:] {
			if end = predicateSize(text); !instancePredicate.MatchString(text[:end]) {
				return false
			}
		}
	}
	return true
}

// predicateSize returns the size of the [predicate] that opens text, or 0.
func predicateSize(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case ']':
			return i + 1
		case '\'', '"':
			i += through(text[i:], text[i:i+1]) - 1
		}
	}
	return 0
}
