package manifest

import (
	"bytes"
	"fmt"
	"slices"
)

// A Fault is a mistake in a file. It never quotes a value, which may be a secret.
type Fault struct {
	File    string
	Line    int
	Message string

	// Duplicate says that a key is given twice. Any other fault costs its document.
	Duplicate bool
}

func (f *Fault) Error() string { return fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Message) }

// parsed is the documents of a file that are not empty, and what is wrong in it.
type parsed struct {
	documents []Source
	faults    []*Fault
}

func parse(text []byte) parsed {
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return parseYAML(text)
	}
	asJSON := parseJSON(text)
	if asJSON.whole() {
		return asJSON
	}
	// YAML can start with a brace too, and --- can part JSON documents.
	if asYAML := parseYAML(text); asYAML.whole() || bytes.Contains(text, []byte("\n---")) {
		return asYAML
	}
	return asJSON
}

// whole reports whether every document could be read.
func (p *parsed) whole() bool {
	return !slices.ContainsFunc(p.faults, func(f *Fault) bool { return !f.Duplicate })
}

func (p *parsed) refuse(line int, message string) {
	p.faults = append(p.faults, &Fault{Line: line, Message: message})
}

func (p *parsed) findDuplicates(members []position) {
	first := make(map[string]int, len(members))
	for _, m := range members {
		if line, seen := first[m.name]; !seen {
			first[m.name] = m.line
		} else if len(p.faults) < maxFaults {
			message := fmt.Sprintf("duplicate key %.80q, first on line %d; keep one", m.name, line)
			if m.name == "apiVersion" {
				message += ", or put a line with only --- between two objects"
			}
			p.faults = append(p.faults, &Fault{Line: m.line, Message: message, Duplicate: true})
		}
	}
}
