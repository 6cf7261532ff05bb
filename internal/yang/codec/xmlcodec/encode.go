package xmlcodec

import (
	"bufio"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/plumb-net/plumb/internal/yang/codec/internal/instance"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// Encode writes the top-level elements of a tree, with no envelope and no
// indentation. An empty tree is an empty data element, since no output at all
// would look like a failed read. DecodeRunning reads either back as root.
//
// A value that XML cannot carry, such as a control character, gives a *path.Error.
// After an error, what was written is incomplete.
func Encode(w io.Writer, root tree.Node) error {
	e := encoder{out: bufio.NewWriterSize(w, readSize), root: root.Schema()}
	if root.Len() == 0 {
		e.write(`<data xmlns="`, netconfNamespace, `"/>`)
	}
	for c := range root.All() {
		if e.node(c); e.fault != nil {
			return path.Errorf(pathOf(e.fault.steps), e.fault.rule, "%s", e.fault.message)
		}
	}
	return e.out.Flush()
}

type encoder struct {
	out      *bufio.Writer
	root     *schema.Node
	declared []*schema.Module // on the tag being written
	fault    *fault
}

func (e *encoder) write(parts ...string) {
	for _, part := range parts {
		_, _ = e.out.WriteString(part) // Flush has the error.
	}
}

func (e *encoder) refuse(message string) { e.fault = &fault{rule: path.RuleType, message: message} }

func (e *encoder) node(n tree.Node) {
	s := n.Schema()
	switch n.Kind() {
	case tree.Leaf:
		e.leaf(s, n.Value())
	case tree.LeafList:
		for _, item := range n.Values() {
			e.leaf(s, item)
		}
	case tree.List:
		e.children(n)
		return
	default:
		e.start(s.Name, s.Module, s.Parent.Module)
		e.write(">")
		e.children(n)
		e.write("</", s.Name, ">")
	}
	if e.fault != nil {
		step := path.Step{Node: s}
		if n.Kind() == tree.Entry {
			step.Keys = n.Keys()
		}
		e.fault.steps = append(e.fault.steps, step)
	}
}

func (e *encoder) children(n tree.Node) {
	for c := range n.All() {
		if e.node(c); e.fault != nil {
			return
		}
	}
}

// start writes a start tag up to its closing bracket.
func (e *encoder) start(name string, m, parent *schema.Module) {
	e.write("<", name)
	e.declared = e.declared[:0]
	if m != parent {
		e.attribute("xmlns", m.Namespace)
	}
}

func (e *encoder) attribute(name, value string) {
	e.write(" ", name, `="`)
	for line := range strings.Lines(value) { // A parser would turn a line end here into a space.
		text, ended := strings.CutSuffix(line, "\n")
		if e.escape(text); ended {
			e.write("&#10;")
		}
	}
	e.write(`"`)
}

// declare makes a module's name its prefix. Unlike the prefixes in the models, names cannot clash.
func (e *encoder) declare(m *schema.Module) {
	if m != nil && !slices.Contains(e.declared, m) {
		e.declared = append(e.declared, m)
		e.attribute("xmlns:"+m.Name, m.Namespace)
	}
}

func (e *encoder) declareIdentity(t *schema.Type, value string) {
	if t.Kind != schema.IdentityRef && t.Kind != schema.Union {
		return
	}
	if module, _, qualified := strings.Cut(value, ":"); qualified {
		if m := e.root.ModuleNamed(module); m != nil && (t.Kind == schema.IdentityRef || t.KindOf(value) == schema.IdentityRef) {
			e.declare(m)
		}
	}
}

func (e *encoder) leaf(s *schema.Node, value string) {
	e.start(s.Name, s.Module, s.Parent.Module)
	e.content(s, value)
}

// content ends the start tag of a leaf, and writes the rest of it.
func (e *encoder) content(s *schema.Node, value string) {
	switch t := s.Type(); {
	case value == "":
		e.write("/>")
		return
	case s.Kind == schema.AnyData:
		e.write(">")
		e.anydata(s.Module, value)
	default:
		if instance.Is(t, value) {
			value = e.instance(value)
		} else {
			e.declareIdentity(t, value)
		}
		e.write(">")
		e.escape(value)
	}
	e.write("</", s.Name, ">")
}

// escapes covers what a parser would change, in text or in an attribute, and
// with > the end-of-message mark.
var escapes = [utf8.RuneSelf]string{
	'<': "&lt;", '>': "&gt;", '&': "&amp;", '"': "&quot;", '\r': "&#13;", '\t': "&#9;",
}

func (e *encoder) escape(text string) {
	written := 0
	for i, r := range text {
		switch {
		case r < utf8.RuneSelf && escapes[r] != "":
			e.write(text[written:i], escapes[r])
			written = i + 1
		case r < ' ' && r != '\n', r == 0xFFFE, r == 0xFFFF:
			e.refuse("the value holds a control character, which XML cannot carry")
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD"):
			e.refuse("the value is not UTF-8, which XML cannot carry")
		}
	}
	e.write(text[written:])
}
