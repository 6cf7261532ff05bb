// Package yamledit changes values in a YAML file, and leaves every other byte as it is.
//
// It takes a JSON Patch, and writes what is new in the style of what stands
// around it. It knows YAML as people write it, and not all that the standard
// allows, so a caller reads the result back before it trusts it. It holds no state.
package yamledit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// An Op is one operation of a JSON Patch (RFC 6902): add, remove, replace, or
// a move towards the start of the same list.
type Op struct {
	Op    string          `json:"op"`
	From  string          `json:"from,omitempty"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}

// An Object is the Kubernetes object that a patch is for. It may be an item of a List.
type Object struct {
	Line       int // on which it starts
	Kind, Name string
}

// An Error is why the text on a line cannot be changed.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// Apply returns a file with the patch made to one of its objects.
func Apply(file []byte, o Object, patch []Op) ([]byte, error) {
	enc := encodingOf(file)
	text, err := enc.NewDecoder().Bytes(file)
	if err != nil {
		return nil, err
	}
	if again, err := enc.NewEncoder().Bytes(text); err != nil || !bytes.Equal(again, file) {
		return nil, errors.New("the file is not sound UTF-16; save it as UTF-8")
	}
	start, end, before := documentAt(text, o.Line)
	d := &document{text: string(text[start:end]), before: before, object: o, newline: "\n"}
	if newline := lineBreak.Find(text[start:]); newline != nil {
		d.newline = string(newline)
	}
	if err := d.apply(patch); err != nil {
		return nil, err
	}
	return enc.NewEncoder().Bytes(bytes.Join([][]byte{text[:start], []byte(d.text), text[end:]}, nil))
}

// encodingOf returns an encoding that keeps a byte order mark as a character.
func encodingOf(file []byte) encoding.Encoding {
	switch {
	case len(file) < 2:
	case file[0] == 0 || file[0] == 0xfe && file[1] == 0xff:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case file[1] == 0 || file[0] == 0xff && file[1] == 0xfe:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	return encoding.Nop
}

const byteOrderMark = "\ufeff"

var (
	lineBreak = regexp.MustCompile(`\r\n|\r|\n`)
	marker    = regexp.MustCompile(`^\x{FEFF}?---(\s|$)`)
)

// documentAt returns the bounds of the document that holds a line, and the number of lines before it.
func documentAt(text []byte, line int) (start, end, before int) {
	end = len(text)
	for i, at := range lineBreak.FindAllIndex(text, -1) {
		if !marker.Match(text[at[1]:min(at[1]+8, len(text))]) {
			continue
		}
		if i+2 > line {
			end = at[1]
			break
		}
		start, before = at[1], i+1
	}
	if bytes.HasPrefix(text[start:], []byte(byteOrderMark)) {
		start += len(byteOrderMark)
	}
	return start, end, before
}

func (d *document) apply(patch []Op) error {
	if len(patch) == 0 {
		return nil
	}
	if err := d.parse(); err != nil {
		return err
	}
	played := d.root
	d.steps = map[*yaml.Node][]step{}
	for _, op := range patch {
		if err := d.play(op); err != nil {
			return err
		}
	}
	for {
		if err := d.parse(); err != nil {
			return err
		}
		if !d.advance(played, d.root) {
			return d.unsafe()
		}
		if len(d.edits) == 0 {
			return nil
		}
		d.flush()
	}
}

func (d *document) unsafe() error {
	return &Error{d.object.Line, "this document is written in a way that cannot be edited safely"}
}

var unescape = strings.NewReplacer("~1", "/", "~0", "~")

// holder returns the map or list that holds what a JSON Pointer names, and its name there.
func (d *document) holder(pointer string) (n *yaml.Node, name string, _ error) {
	n = d.root
	names := strings.Split(strings.TrimPrefix(pointer, "/"), "/")
	for depth, escaped := range names {
		name = unescape.Replace(escaped)
		if err := d.unshared(n, false); err != nil {
			return nil, "", err
		}
		if depth == len(names)-1 {
			break
		}
		i := indexOf(n, name)
		if i < 0 || i >= count(n) {
			return nil, "", d.absent(n, name)
		}
		n = child(n, i)
	}
	return n, name, nil
}

func (d *document) absent(n *yaml.Node, name string) error {
	if n.Kind == yaml.MappingNode && indexOf(n, "<<") >= 0 {
		return d.errorAt(child(n, indexOf(n, "<<")), "%s is merged in with <<, so others may share it; write it out here", name)
	}
	return d.errorAt(n, "there is no %q here", name)
}

// unshared makes sure that a change to n, or if deep to anything in it, shows nowhere else.
func (d *document) unshared(n *yaml.Node, deep bool) error {
	if n.Kind == yaml.AliasNode {
		return d.errorAt(n, "the value comes from the alias *%s, so others share it; write it out here", n.Value)
	}
	if d.aliased[n] {
		return d.errorAt(n, "the value has the anchor &%s, so others share it; write it out where they use it", n.Anchor)
	}
	if !deep {
		return nil
	}
	for _, c := range n.Content {
		// An alias may go with what holds it.
		if c.Kind != yaml.AliasNode {
			if err := d.unshared(c, true); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *document) errorAt(n *yaml.Node, format string, args ...any) error {
	return &Error{d.before + n.Line, fmt.Sprintf(format, args...)}
}

// count returns the number of members or items.
func count(n *yaml.Node) int {
	if n.Kind == yaml.MappingNode {
		return len(n.Content) / 2
	}
	return len(n.Content)
}

// child returns the value of a member, or an item.
func child(n *yaml.Node, i int) *yaml.Node {
	if n.Kind == yaml.MappingNode {
		return n.Content[2*i+1]
	}
	return n.Content[i]
}

// indexOf returns the place of a member or an item, or -1.
func indexOf(n *yaml.Node, name string) int {
	if i, err := strconv.Atoi(name); err == nil && n.Kind == yaml.SequenceNode {
		return i
	}
	for i := count(n) - 1; i >= 0 && n.Kind == yaml.MappingNode; i-- {
		if n.Content[2*i].Value == name {
			return i
		}
	}
	return -1
}
