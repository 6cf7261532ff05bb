package manifest

import (
	"bytes"
	"fmt"
)

var tooDeep = fmt.Sprintf("is nested more than %d levels deep", maxNesting)

// checkSize refuses text with too many values, before memory is spent on them.
func checkSize(text []byte, most int) error {
	total := 0
	for before, doc := range splitYAML(text) {
		values := 0
		for line := range bytes.Lines(doc) {
			values += valuesOn(line)
			if values > maxValues {
				return fmt.Errorf("the document at line %d is over the limit of %d lines and values; split it", before+1, maxValues)
			}
		}
		if total += values; total > most {
			return fmt.Errorf("is over the limit of %d lines and values; split it", most)
		}
	}
	return nil
}

// valuesOn returns about how many values a line of YAML or JSON can start, and at least 1.
func valuesOn(line []byte) int {
	line = bytes.TrimSpace(line)
	// Each of these starts an item, which may be a list or a map.
	values := 1
	for len(line) > 1 && bytes.IndexByte([]byte("-?:"), line[0]) >= 0 && (line[1] == ' ' || line[1] == '\t') {
		line, values = bytes.TrimSpace(line[1:]), values+1
	}
	// What follows the last character is counted on its own line.
	for _, c := range line[:max(0, len(line)-1)] {
		if c == ',' || c == '[' || c == '{' {
			values++
		}
	}
	return values
}
