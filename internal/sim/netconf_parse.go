package sim

import (
	"regexp"
	"slices"
	"strings"

	"github.com/plumb-net/plumb/internal/sim/element"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// An editParser turns the config of a request into instructions, in its order.
// It makes the checks of RFC 7950, section 8.3.1, which need no datastore.
type editParser struct {
	vocabulary
	instructions []instruction
}

func (s *netconfSession) parseEdit(config *element.Element, op verb) ([]instruction, error) {
	r := editParser{vocabulary: newVocabulary(s.device.schema, s.offers.NoNamespaces)}
	if op == opReplace {
		r.instructions = []instruction{{op: opReplace}}
	}
	err := r.children(s.device.schema.Root(), nil, config, 0, op)
	return r.instructions, err
}

// children reads those of e, which is the s at p, but for the first few.
func (r *editParser) children(s *schema.Node, p path.Path, e *element.Element, skip int, op verb) error {
	if e.Word() != "" {
		return faultAt(p, "bad-element", "this takes elements, not text")
	}
	if op != opNone {
		op = opMerge // Whatever else was asked has been done to the parent.
	}
	var chosen []*schema.Node
	for _, child := range e.Children[skip:] {
		c := r.child(s, child)
		switch {
		case c == nil || !c.Config:
			return unknownElement(p, child)
		case c.IsKey():
			return faultAt(p, "bad-element", "the key %q is given twice", c.Name)
		}
		did, err := r.node(p.Child(c), child, op)
		if err != nil {
			return err
		}
		if c.Case == nil || did == opNone || did.removes() || slices.Contains(chosen, c) {
			continue
		}
		if i := slices.IndexFunc(chosen, c.Excludes); i >= 0 {
			return faultAt(p, "bad-element", "%q and %q are in different cases of a choice", chosen[i].Name, c.Name)
		}
		chosen = append(chosen, c)
	}
	return nil
}

// node reads e, which is at p or is an entry of the list at p. It returns its operation.
func (r *editParser) node(p path.Path, e *element.Element, op verb) (_ verb, err error) {
	// An attribute of this name in no namespace is somebody else's, and means nothing.
	if text, found := e.Attribute(baseNamespace, "operation"); found {
		if op = verb(text); !slices.Contains([]verb{opMerge, opReplace, opCreate, opDelete, opRemove}, op) {
			return op, badAttribute(p, "operation", "%q is no operation", text)
		}
	}
	s, in := p.Last().Node, instruction{op: op, path: p, activates: asksToActivate(e)}
	switch {
	case s.Kind == schema.List:
		var keys []string
		if keys, err = r.keys(p, e); err == nil {
			in.path, in.value = p.Entry(keys), tree.BareEntry(s, keys)
		}
	case s.Kind == schema.Container:
		in.value = tree.NewContainer(s, nil)
	case s.Kind == schema.LeafList:
		in.item, err = r.leaf(p, e)
	case !op.removes() && op != opNone:
		var value string
		value, err = r.leaf(p, e)
		in.value = tree.NewLeaf(s, value)
	}
	if err == nil {
		err = r.position(&in, e)
	}
	if err != nil {
		return op, err
	}
	r.instructions = append(r.instructions, in)
	switch keys := len(s.Keys()); {
	case s.Kind != schema.List && s.Kind != schema.Container:
		return op, nil
	case op.removes() && len(e.Children) > keys:
		return op, faultAt(in.path, "bad-element", "what is to be deleted may hold its keys and nothing else")
	default:
		return op, r.children(s, in.path, e, keys, op)
	}
}

// keys returns those of the entry e, which must come first and in the model's order.
func (r *editParser) keys(list path.Path, e *element.Element) ([]string, error) {
	s := list.Last().Node
	var keys []string
	for i, k := range s.Keys() {
		if i >= len(e.Children) || r.child(s, e.Children[i]) != k {
			fault := faultAt(list, "missing-element", "an entry must start with its keys, in order, and lacks %q there", k.Name)
			fault.info = tagged("bad-element", k.Name)
			return nil, fault
		}
		if op, _ := e.Children[i].Attribute(baseNamespace, "operation"); verb(op).removes() {
			return nil, badAttribute(list, "operation", "a key cannot be deleted; delete its entry")
		}
		value, err := r.value(k.Type(), e.Children[i], e.Children[i].Text)
		if err != nil {
			return nil, faultAt(list, "invalid-value", "the key %q: %v", k.Name, err)
		}
		keys = append(keys, value)
	}
	return keys, nil
}

// position reads the attributes that place an entry or an item.
func (r *editParser) position(in *instruction, e *element.Element) (err error) {
	s := in.path.Last().Node
	insert, found := e.Attribute(yangNamespace, "insert")
	switch in.insert = insert; {
	case !found:
		return nil
	case !s.OrderedByUser || in.op.removes() || in.op == opNone:
		return badAttribute(in.path, "insert", "only what is written to a list that is ordered by the user can be inserted")
	case insert == "first", insert == "last":
		return nil
	case insert != "before" && insert != "after":
		return badAttribute(in.path, "insert", "%q is not first, last, before or after", insert)
	}
	name := "key"
	if s.Kind == schema.LeafList {
		name = "value"
	}
	text, found := e.Attribute(yangNamespace, name)
	switch {
	case !found:
		return faultAt(in.path, "missing-attribute", "to insert %s something takes the attribute %s", insert, name)
	case s.Kind == schema.List:
		in.anchor, err = r.predicates(in.path, e, text)
		return err
	}
	value, err := r.value(s.Type(), e, text)
	if err != nil {
		return badAttribute(in.path, name, "%v", err)
	}
	in.anchor = []string{value}
	return nil
}

var keyPredicate = regexp.MustCompile(`^\s*\[\s*(?:([^\s:=]+):)?([^\s:=]+)\s*=\s*('[^']*'|"[^"]*")\s*\]`)

// predicates returns, in schema order, the keys that a text names for the list of p.
func (r *editParser) predicates(p path.Path, e *element.Element, text string) ([]string, error) {
	s := p.Last().Node
	keys, open := make([]string, len(s.Keys())), slices.Clone(s.Keys())
	for range keys {
		match := keyPredicate.FindStringSubmatch(text)
		if match == nil {
			return nil, badAttribute(p, "key", "write every key as [name='value']")
		}
		prefix, name, quoted := match[1], match[2], match[3]
		i := slices.IndexFunc(open, func(k *schema.Node) bool { return k != nil && k.Name == name })
		if m, _ := r.module(e, prefix); i < 0 || prefix != "" && m != s.Module {
			return nil, badAttribute(p, "key", "%q is no key here, is repeated, or has a prefix that is not declared", name)
		}
		value, err := r.value(open[i].Type(), e, quoted[1:len(quoted)-1])
		if err != nil {
			return nil, badAttribute(p, "key", "%v", err)
		}
		keys[i], open[i], text = value, nil, text[len(match[0]):]
	}
	if strings.TrimSpace(text) != "" {
		return nil, badAttribute(p, "key", "there is more than the keys")
	}
	return keys, nil
}

func badAttribute(p path.Path, name, format string, args ...any) rpcError {
	e := faultAt(p, "bad-attribute", format, args...)
	e.info = tagged("bad-attribute", name) + tagged("bad-element", p.Last().Node.Name)
	return e
}
