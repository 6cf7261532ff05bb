package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"

	yamlnode "go.yaml.in/yaml/v3"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	kubeyaml "sigs.k8s.io/yaml"
)

// A yamlParser reads a stream of YAML documents.
type yamlParser struct {
	parsed
	before  int // lines before the document being read
	aliased int // the size of what the file's aliases stand for
	anchors map[*yamlnode.Node]*anchored
}

func parseYAML(text []byte) parsed {
	var p yamlParser
	for before, doc := range splitYAML(text) {
		p.before, p.anchors = before, map[*yamlnode.Node]*anchored{}
		if fault := p.document(doc); fault != nil {
			p.refuse(before+fault.Line, fault.Message)
			if len(p.faults) >= maxFaults || p.aliased > maxAliased {
				break
			}
		}
	}
	return p.parsed
}

// documentMarker matches the start of a line that begins a YAML document. Such
// a line cannot occur inside a scalar.
var documentMarker = regexp.MustCompile(`^\x{FEFF}?---(\s|$)`)

// splitYAML yields each document with the number of lines before it.
func splitYAML(text []byte) func(yield func(int, []byte) bool) {
	return func(yield func(int, []byte) bool) {
		var start, end, before, lines int
		for line := range bytes.Lines(text) {
			if bytes.Contains(line, []byte("---")) && documentMarker.Match(line) {
				if !yield(before, text[start:end]) {
					return
				}
				start, before = end, lines
			}
			end += len(line)
			lines++
		}
		yield(before, text[start:])
	}
}

// document parses twice. kubectl's parser decides what the scalars mean, but it
// keeps no positions, and lets a later key replace an earlier one.
// A fault's line counts from the start of text.
func (p *yamlParser) document(text []byte) *Fault {
	text, fault := withoutDirectives(text, p.before == 0)
	if fault != nil {
		return fault
	}
	var root, next yamlnode.Node
	decoder := yamlnode.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return yamlFault(err, text)
	}
	// Both parsers stop at the end of a document, and would drop what follows.
	if err := decoder.Decode(&next); err == nil {
		return &Fault{Line: next.Line, Message: "a second document starts here; put a line with only --- before it"}
	} else if !errors.Is(err, io.EOF) {
		return yamlFault(err, text)
	}
	at, _, fault := p.position(root.Content[0])
	if fault != nil {
		return fault
	}
	value, err := asKubectlReads(text)
	if err != nil {
		// The parser's words quote values.
		message := "kubectl cannot read this document; check its tags, and that each << merges maps"
		if strings.Contains(err.Error(), "excessive aliasing") {
			message = "aliases make up more of this document than kubectl allows; write more of it out"
		}
		return &Fault{Line: at.line - p.before, Message: message}
	}
	if value != nil {
		p.documents = append(p.documents, at.source(value))
	}
	return nil
}

func asKubectlReads(text []byte) (value any, err error) {
	data, err := kubeyaml.YAMLToJSON(text)
	if err == nil {
		err = kubejson.Unmarshal(data, &value)
	}
	return value, err
}

var (
	yamlErrorText = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

	yamlAdvice = map[string]string{
		"could not find expected ':'":                    "write key: value, or part two documents with ---",
		"did not find expected key":                      "check the indentation and the quotes",
		"did not find expected '-' indicator":            "check the indentation",
		"did not find expected ',' or ']'":               "close the bracket, or quote a value that holds [ or {",
		"did not find expected ',' or '}'":               "close the brace, or quote a value that holds [ or {",
		"mapping values are not allowed in this context": `check the indentation, or quote a value that holds ": "`,
		"found character that cannot start any token":    "indent with spaces, and quote a value that starts with a sign",
		"found unexpected end of stream":                 "close the quote",
	}
)

// yamlFault puts a parser's error into words. All its messages are fixed text,
// but for the one that names an anchor.
func yamlFault(err error, text []byte) *Fault {
	parts := yamlErrorText.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	fault := &Fault{Line: firstBadLine(text, max(line, 1), err), Message: parts[2]}
	if strings.HasPrefix(fault.Message, "unknown anchor") {
		fault.Message = "an alias names no anchor; quote a value that starts with *"
	} else if strings.HasPrefix(fault.Message, "exceeded max depth") {
		fault.Message = tooDeep
	} else if advice := cmp.Or(pastedAdvice(text, fault.Line), yamlAdvice[fault.Message]); advice != "" {
		fault.Message += "; " + advice
	}
	return fault
}

// pastedAdvice names what a web page or a merge has left on a line, or on the one before.
func pastedAdvice(text []byte, at int) string {
	n := 0
	for line := range bytes.Lines(text) {
		switch n++; {
		case n < at-1 || n > at:
		case bytes.HasPrefix(line, []byte("```")):
			return "remove the ``` lines of Markdown"
		case bytes.HasPrefix(line, []byte("<<<<<<< ")), bytes.HasPrefix(line, []byte("=======")):
			return "resolve the merge conflict"
		case bytes.HasPrefix(bytes.TrimSpace(line), []byte("\u2013 ")):
			return "replace the typographic dash with a hyphen"
		case bytes.Contains(line, []byte("\u00a0")):
			return "replace the no-break spaces here and above with plain ones"
		}
	}
	return ""
}

// maxBisected is the size of the largest document that firstBadLine searches.
const maxBisected = 1 << 20

// firstBadLine returns the first line, from the one that the parser names, by
// which text has the error. The parser often names the start of the enclosing map.
func firstBadLine(text []byte, from int, err error) int {
	if len(text) > maxBisected {
		return from
	}
	ends := []int{0}
	for line := range bytes.Lines(text) {
		ends = append(ends, ends[len(ends)-1]+len(line))
	}
	from = min(from, len(ends)-1)
	n := sort.Search(len(ends)-from, func(i int) bool {
		var root yamlnode.Node
		found := yamlnode.Unmarshal(text[:ends[from+i]], &root)
		return found != nil && found.Error() == err.Error()
	})
	if from+n == len(ends) {
		return from
	}
	return from + n
}
