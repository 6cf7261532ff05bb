package offline

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	yamlnode "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"
)

// A Format is a way to print a Report.
type Format string

// The formats. Colored is Text for a terminal.
const (
	Text     Format = "text"
	Colored  Format = "colored"
	JSON     Format = "json"
	YAML     Format = "yaml"
	Markdown Format = "markdown"
)

// Print writes the answer. No text from a file can act on a terminal, or as markup.
func (r *Report) Print(w io.Writer, format Format) error {
	var out []byte
	switch format {
	case JSON, YAML:
		return PrintData(w, format, r)
	case Markdown:
		out = r.markdown()
	default:
		out = r.page().text(format == Colored)
	}
	_, err := w.Write(out)
	return err
}

// PrintData writes data as YAML, or else as JSON. No text in it can act on a terminal.
func PrintData(w io.Writer, format Format, data any) error {
	encode := asJSON
	if format == YAML {
		encode = asYAML
	}
	out, err := encode(data)
	if err == nil {
		_, err = w.Write(out)
	}
	return err
}

// Remarks returns what a reader should know beside the answer, a line each.
func (r *Report) Remarks() []string {
	var remarks []string
	for _, note := range r.Notes {
		remarks = append(remarks, Printable(note))
	}
	for _, p := range slices.SortedFunc(slices.Values(r.Unchecked), byPosition) {
		p.Message = "not checked: " + p.Message
		remarks = append(remarks, Printable(p.String()))
	}
	return remarks
}

func asJSON(data any) ([]byte, error) {
	var out bytes.Buffer
	e := json.NewEncoder(&out)
	e.SetEscapeHTML(false)
	e.SetIndent("", "  ")
	err := e.Encode(data)
	return []byte(printableLines(out.String())), err
}

func asYAML(data any) ([]byte, error) {
	out, err := asJSON(data)
	if err == nil {
		out, err = yaml.JSONToYAML(out)
	}
	if err != nil {
		return nil, err
	}
	return printableYAML(out)
}

// printableYAML escapes what the encoder takes to be harmless in a document,
// such as bidirectional marks. Only double quotes give an escape its meaning.
func printableYAML(text []byte) ([]byte, error) {
	if !needsEscapes(string(text)) {
		return text, nil
	}
	var doc yamlnode.Node
	if err := yamlnode.Unmarshal(text, &doc); err != nil {
		return nil, err
	}
	quoteForEscapes(&doc)
	var out bytes.Buffer
	e := yamlnode.NewEncoder(&out)
	e.SetIndent(2)
	e.CompactSeqIndent()
	err := errors.Join(e.Encode(&doc), e.Close())
	return []byte(printableLines(out.String())), err
}

func needsEscapes(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && isActive(r) })
}

func quoteForEscapes(n *yamlnode.Node) {
	if needsEscapes(n.Value) {
		n.Style = yamlnode.DoubleQuotedStyle
	}
	for _, child := range n.Content {
		quoteForEscapes(child)
	}
}

// markdown puts all text from files in code blocks, where nothing is markup.
func (r *Report) markdown() []byte {
	var out bytes.Buffer
	p := r.page()
	fmt.Fprintf(&out, "**%s**\n", p.summary)
	for _, section := range p.sections {
		fmt.Fprintf(&out, "\n### `%s`\n\n", strings.ReplaceAll(Printable(section.title), "`", "'"))
		fence(&out, "diff", string(section.body(false)))
	}
	if remarks := r.Remarks(); len(remarks) > 0 {
		out.WriteString("\n### Notes\n\n")
		fence(&out, "text", strings.Join(remarks, "\n")+"\n")
	}
	return out.Bytes()
}

func fence(out *bytes.Buffer, language, body string) {
	marks := "```"
	for strings.Contains(body, marks) {
		marks += marks
	}
	fmt.Fprintf(out, "%s%s\n%s%s\n", marks, language, body, marks)
}

// isActive reports whether r can move a cursor, start an escape sequence, end a line or reorder one.
func isActive(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// Printable returns text as one line that a terminal only shows.
// Its escapes are those of JSON, so a JSON string keeps its meaning.
func Printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if isActive(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// printableLines is Printable for text whose line ends are its own.
func printableLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	return strings.Join(lines, "\n")
}
