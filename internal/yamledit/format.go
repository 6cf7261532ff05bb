package yamledit

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// Format returns JSON as block YAML that kubectl reads back the same, with its members in their order.
func Format(json []byte) (string, error) {
	v, err := parseValue(json)
	if err != nil {
		return "", err
	}
	return strings.Join(style{}.block(v), "\n") + "\n", nil
}

// A value is JSON that keeps the order of its members.
type value struct {
	kind     jsontext.Kind
	text     string   // of a scalar
	names    []string // of the members
	children []*value
}

func parseValue(json []byte) (*value, error) {
	if len(json) == 0 {
		return &value{kind: 'n', text: "null"}, nil
	}
	return readValue(jsontext.NewDecoder(bytes.NewReader(json)))
}

func readValue(in *jsontext.Decoder) (*value, error) {
	token, err := in.ReadToken()
	if err != nil {
		return nil, err
	}
	v := &value{kind: token.Kind(), text: token.String()}
	if !v.isCollection() {
		return v, nil
	}
	for in.PeekKind() != '}' && in.PeekKind() != ']' {
		if v.kind == '{' {
			if token, err = in.ReadToken(); err != nil {
				return nil, err
			}
			v.names = append(v.names, token.String())
		}
		c, err := readValue(in)
		if err != nil {
			return nil, err
		}
		v.children = append(v.children, c)
	}
	_, err = in.ReadToken()
	return v, err
}

func (v *value) isCollection() bool { return v.kind == '{' || v.kind == '[' }

// A style is a way to write values.
type style struct {
	flow    bool       // within brackets
	json    bool       // within brackets, and all quoted
	compact bool       // each on one line
	quotes  yaml.Style // for a string, where they can hold it
}

// oneLine reports whether v is written on the line of its key or dash.
func (s style) oneLine(v *value) bool {
	return s.flow || s.compact || len(v.children) == 0 || v.kind == '[' && !slices.ContainsFunc(v.children, (*value).isCollection)
}

func (s style) block(v *value) (lines []string) {
	if s.oneLine(v) {
		return []string{s.inline(v)}
	}
	for i, c := range v.children {
		if v.kind == '{' {
			lines = append(lines, s.member(v.names[i], c)...)
		} else {
			lines = append(lines, s.item(c)...)
		}
	}
	return lines
}

func (s style) member(name string, v *value) []string {
	key := style{flow: s.flow, json: s.json}.text(name) + ":"
	if s.oneLine(v) {
		return []string{key + " " + s.inline(v)}
	}
	lines := s.block(v)
	if v.kind == '{' {
		for i := range lines {
			lines[i] = "  " + lines[i]
		}
	}
	return slices.Insert(lines, 0, key)
}

func (s style) item(v *value) []string {
	lines := s.block(v)
	for i, prefix := 0, "- "; i < len(lines) && !s.flow; i, prefix = i+1, "  " {
		lines[i] = prefix + lines[i]
	}
	return lines
}

func (s style) inline(v *value) string {
	if v.kind == '"' {
		return s.text(v.text)
	}
	if !v.isCollection() {
		return v.text
	}
	s.flow = true
	parts := make([]string, len(v.children))
	for i, c := range v.children {
		if parts[i] = s.inline(c); v.kind == '{' {
			parts[i] = style{flow: true, json: s.json}.text(v.names[i]) + ": " + parts[i]
		}
	}
	if v.kind == '{' {
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

var (
	// words is text that needs no quotes, unless it is notText in some version of YAML.
	words   = regexp.MustCompile(`^[\pL\pN/_]([ :]*[-\pL\pN/_.+=@()\[\],])*$`)
	notText = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off|true|false|null|\d{4}-\d\d?-\d.*|[\d_:]+(\.[\d_]*)?(e[-+_\d]+)?|0_*[xob][-+\da-f_]+)$`)
)

func (s style) text(text string) string {
	bare := words.MatchString(text) && !notText.MatchString(text) && !strings.Contains(text, ": ") && !(s.flow && strings.ContainsAny(text, "[],"))
	switch {
	case s.json || s.quotes&yaml.DoubleQuotedStyle != 0 || !printable(text):
	case s.quotes&yaml.SingleQuotedStyle != 0:
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case bare:
		return text
	}
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case r == '\n':
			b.WriteString(`\n`)
		case unicode.IsPrint(r):
			b.WriteRune(r)
		case r <= 0xffff:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			fmt.Fprintf(&b, `\U%08x`, r)
		}
	}
	return `"` + b.String() + `"`
}

func printable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}

// literal returns the header and the lines of v as a block scalar, or no header if one cannot hold it.
func literal(v *value) (header string, lines []string) {
	body, clipped := strings.CutSuffix(v.text, "\n")
	if v.kind != '"' || body == "" || body != strings.TrimSpace(body) || !printable(strings.ReplaceAll(body, "\n", "")) {
		return "", nil
	}
	if header = "|-"; clipped {
		header = "|"
	}
	return header, strings.Split(body, "\n")
}
