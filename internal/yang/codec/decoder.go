package codec

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A decoder reads one value. Its methods record faults and return what they
// have; once it has stopped they read nothing, and so unwind.
type decoder struct {
	strict bool
	stored bool // only bad syntax is a fault
	data   []byte
	in     jsontext.Decoder
	cache  cache

	nodes []tree.Node    // the children and entries of all that is open
	named []*schema.Node // the members of the open objects, if strict
	items []string       // the items of the open leaf-list

	top     place
	frames  []frame
	strays  []stray
	faults  []fault
	stopped bool
}

func (d *decoder) value(s *schema.Node) tree.Node {
	switch s.Kind {
	case schema.Leaf:
		return d.leaf(s)
	case schema.Container:
		return d.container(s)
	case schema.List:
		return d.list(s)
	case schema.LeafList:
		return d.leafList(s)
	default:
		return d.anydata(s)
	}
}

func (d *decoder) container(s *schema.Node) tree.Node {
	if d.in.PeekKind() != '{' {
		d.misshapen("a container takes a map of its children")
		return tree.Node{}
	}
	start := len(d.nodes)
	d.members(s)
	n := tree.NewContainer(s, d.nodes[start:])
	d.nodes = d.nodes[:start]
	return n
}

// members reads an object, and leaves the children of s on the stack.
func (d *decoder) members(s *schema.Node) {
	start, named := len(d.nodes), len(d.named)
	for d.enter(); d.more('}'); {
		name := d.name()
		child := d.cache.child(s, name)
		if child == nil {
			d.stranger(s, string(name))
			continue
		}
		d.push(child)
		if !d.admits(child, named) {
			d.raw()
		} else if n := d.value(child); n.Exists() {
			d.nodes = append(d.nodes, n)
		}
		d.pop()
	}
	if d.strict {
		d.named = d.named[:named]
		d.checkChoices(d.nodes[start:])
	}
	if d.stored {
		d.dropRivals(start)
	}
}

// admits reports whether to read child. Its object's members start at d.named[from].
func (d *decoder) admits(child *schema.Node, from int) bool {
	switch {
	case !d.strict:
		return child.Config
	case !child.Config:
		d.reject(path.RuleState, "this is state, not config")
	case slices.Contains(d.named[from:], child):
		d.reject(path.RuleDuplicate, "this is given twice")
	default:
		d.named = append(d.named, child)
		return true
	}
	return false
}

// stranger passes over a member that is no child of s.
func (d *decoder) stranger(s *schema.Node, name string) {
	switch {
	case d.stopped:
	case d.strict && d.in.PeekKind() == 'n' && hasSecretChild(s):
		d.reject(path.RuleUnknown, "an unknown name has no value, and may be part of a secret; put a space after each colon, and quote text that holds a comma")
	case d.strict:
		_, err := s.Lookup(name)
		d.reject(path.RuleUnknown, "%v", err)
	case isMetadata(name):
	case s == d.top.known.Last().Node && namesAncestor(d.top.known, name):
		d.reject(path.RuleUnknown, "the value holds %q, so it is the value of a node higher up", name)
	default:
		d.strays = append(d.strays, stray{d.here(), name})
	}
	d.raw()
}

func (d *decoder) checkChoices(children []tree.Node) {
	for i, c := range children {
		s := c.Schema()
		if s.Case == nil {
			continue
		}
		if j := slices.IndexFunc(children[:i], func(o tree.Node) bool { return s.Excludes(o.Schema()) }); j >= 0 {
			d.reject(path.RuleChoice, "%q and %q are different cases of one choice; keep one", children[j].Schema().Label(), s.Label())
		}
	}
}

// dropRivals takes off the stack, from start on, the children that have become different cases
// of one choice. Nothing says which is meant, and to enforce both would write them by turns.
func (d *decoder) dropRivals(start int) {
	if !slices.ContainsFunc(d.nodes[start:], func(c tree.Node) bool { return c.Schema().Case != nil }) {
		return
	}
	children := slices.Clone(d.nodes[start:])
	d.nodes = d.nodes[:start]
	for _, c := range children {
		if !slices.ContainsFunc(children, func(o tree.Node) bool { return c.Schema().Excludes(o.Schema()) }) {
			d.nodes = append(d.nodes, c)
			continue
		}
		d.push(c.Schema())
		d.reject(path.RuleChoice, "this has become one of several cases")
		d.pop()
	}
}

func (d *decoder) list(s *schema.Node) tree.Node {
	start := len(d.nodes)
	switch d.in.PeekKind() {
	case '[':
		for d.enter(); d.more(']'); {
			d.listed(s)
		}
	case '{':
		d.listed(s)
	default:
		d.misshapen("a list takes a list of entries")
	}
	list, twice := tree.NewList(s, d.nodes[start:])
	d.nodes = d.nodes[:start]
	if d.stored && twice.Exists() {
		d.reject(path.RuleKey, "the list has lost a key")
		return tree.Node{}
	}
	if d.strict && twice.Exists() {
		d.push(nil)
		d.here().keys = twice.Keys()
		d.reject(path.RuleDuplicate, "this entry is given twice")
		d.pop()
	}
	return list
}

// listed reads an entry of the list s, and leaves it on the stack.
func (d *decoder) listed(s *schema.Node) {
	d.push(nil)
	e := d.entry(s, nil)
	if at := d.frames[len(d.frames)-1].place; at != nil {
		at.keys = e.Keys()
	}
	d.pop()
	d.nodes = append(d.nodes, e)
}

// onlyEntry reads an array that a device sent in place of the entry with these keys.
func (d *decoder) onlyEntry(s *schema.Node, keys []string) tree.Node {
	var e tree.Node
	for d.enter(); d.more(']'); {
		if e.Exists() {
			d.reject(path.RuleType, "the path names one entry, but the value holds several")
			break
		}
		e = d.entry(s, keys)
	}
	return e
}

// entry reads an entry of the list s. It has the given keys, if there are any.
func (d *decoder) entry(s *schema.Node, given []string) tree.Node {
	if d.in.PeekKind() != '{' {
		d.misshapen("a list entry takes a map of its children")
		return tree.Node{}
	}
	start := len(d.nodes)
	d.members(s)
	for i, k := range s.Keys() {
		switch key := find(d.nodes[start:], k); {
		case given != nil && key.Exists():
			d.matchKey(key, given[i])
		case given != nil:
			d.nodes = append(d.nodes, tree.NewLeaf(k, given[i]))
		case !key.Exists():
			d.nodes = append(d.nodes, d.missingKey(k, d.nodes[start:]))
		}
	}
	e := tree.NewEntry(s, d.nodes[start:])
	d.nodes = d.nodes[:start]
	return e
}

func (d *decoder) matchKey(key tree.Node, want string) {
	if s := key.Schema(); key.Value() != want {
		d.reject(path.RuleKey, "the key %q is %s in the value, but %s in the path", s.Name, shown(s, key.Value()), shown(s, want))
	}
}

func (d *decoder) missingKey(k *schema.Node, children []tree.Node) tree.Node {
	if key := KeyFromTwin(k, children); key.Exists() && !d.strict {
		return key
	}
	d.reject(path.RuleKey, "an entry lacks its key %q", k.Name)
	return tree.Node{}
}

// KeyFromTwin finds a value for the key k among an entry's other children, if it can.
// OpenConfig keys refer to a twin under config, and some devices send only that.
func KeyFromTwin(k *schema.Node, children []tree.Node) tree.Node {
	if ref := k.Ref(); ref != nil && !ref.Absolute && ref.Up == 1 && len(ref.Steps) > 0 {
		twin := find(children, ref.Steps[0].Node)
		for _, step := range ref.Steps[1:] {
			twin = twin.Child(step.Node)
		}
		if twin.Kind() == tree.Leaf {
			return tree.NewLeaf(k, twin.Value())
		}
	}
	return tree.Node{}
}

func find(nodes []tree.Node, s *schema.Node) tree.Node {
	for _, n := range nodes {
		if n.Schema() == s {
			return n
		}
	}
	return tree.Node{}
}
