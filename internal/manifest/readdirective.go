package manifest

import (
	"bytes"
	"regexp"
)

var (
	directiveLine = regexp.MustCompile(`^%(YAML[ \t]+\d+\.\d+|TAG[ \t]+\S+[ \t]+\S+)(\s+#.*)?\s*$`)
	usualVersion  = regexp.MustCompile(`^%YAML[ \t]+1\.1\b`)
	emptyLine     = regexp.MustCompile(`^(---(\s|$))?\s*(#.*)?\s*$`)
)

// withoutDirectives drops the directives at the end of a document's text. YAML
// gives them to the next document, but kubectl cuts a file at each ---, and so
// passes over those that follow a document and fails on those that follow none.
// Of the latter, the %YAML 1.1 that editors put at the top of a file is let pass.
func withoutDirectives(text []byte, opensFile bool) ([]byte, *Fault) {
	if !bytes.HasPrefix(text, []byte("%")) && !bytes.Contains(text, []byte("\n%")) {
		return text, nil
	}
	var (
		end, offset, number int // end is where the trailing directives start
		stray               *Fault
		trailing            bool
	)
	for line := range bytes.Lines(text) {
		offset, number = offset+len(line), number+1
		switch {
		case directiveLine.Match(line):
			if !trailing {
				end, trailing = offset-len(line), true
			}
			if stray == nil && (!opensFile || !usualVersion.Match(line)) {
				stray = &Fault{Line: number, Message: "kubectl cannot read a directive that follows no document; remove this line"}
			}
		case !emptyLine.Match(line):
			trailing = false
		}
	}
	if !trailing {
		return text, nil
	}
	for line := range bytes.Lines(text[:end]) {
		if !emptyLine.Match(line) {
			return text[:end], nil
		}
	}
	return nil, stray
}
