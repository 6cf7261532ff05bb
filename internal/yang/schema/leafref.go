package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Ref is a leafref's path, resolved from one leaf.
type Ref struct {
	Target *Node
	// RequireInstance is false also where config alone cannot tell, as for a target in state.
	RequireInstance bool
	Absolute        bool
	// Up counts the data parents to climb from the leaf: ../x is 1.
	// From a list entry, one step up is the list's parent.
	Up    int
	Steps []RefStep
}

// A RefStep descends to a child, and selects among its entries if it is a list.
type RefStep struct {
	Node       *Node
	Predicates []RefPredicate
}

// A RefPredicate is [Key = current()/../Down], with Up steps up from the leafref's own leaf.
type RefPredicate struct {
	Key  *Node
	Up   int
	Down []*Node
}

// A refPath is a path statement, or the right side of a predicate, before it has a place.
type refPath struct {
	clause
	up    int // 0 for an absolute path
	steps []refPathStep
}

type refPathStep struct {
	prefix, name string
	predicates   []refPathPredicate
}

type refPathPredicate struct {
	key   refPathStep
	value refPath
}

// compilePath reads a path statement. One beyond the standard's grammar gets no steps.
func (c *compiler) compilePath(s clause) *refPath {
	p := pathParser{rest: strings.Join(strings.Fields(s.Argument), "")}
	path := p.path(true)
	if p.bad || p.rest != "" {
		c.warn(s.statement, "leafref %s is read as a string: its path is not in the standard's grammar", quote(s.Argument))
		return &refPath{clause: s}
	}
	for _, prefix := range p.prefixes {
		c.resolve(s, prefix)
	}
	path.clause = s
	return &path
}

type pathParser struct {
	rest     string
	prefixes []string
	bad      bool
}

func (p *pathParser) accept(token string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, token)
	return ok
}

func (p *pathParser) expect(token string) { p.bad = p.bad || !p.accept(token) }

func (p *pathParser) path(outer bool) refPath {
	var path refPath
	for p.accept("../") {
		path.up++
	}
	if path.up == 0 {
		p.bad = p.bad || !outer
		p.expect("/")
	}
	for more := true; more && !p.bad; more = p.accept("/") {
		s := p.name()
		for outer && !p.bad && p.accept("[") {
			key := p.name()
			p.expect("=current()/")
			s.predicates = append(s.predicates, refPathPredicate{key, p.path(false)})
			p.expect("]")
		}
		path.steps = append(path.steps, s)
	}
	return path
}

func (p *pathParser) name() refPathStep {
	end := strings.IndexAny(p.rest, "/[]=")
	if end < 0 {
		end = len(p.rest)
	}
	prefix, name := splitName(p.rest[:end])
	p.rest = p.rest[end:]
	p.prefixes = append(p.prefixes, prefix)
	p.bad = p.bad || !isIdentifier(name) || prefix != "" && !isIdentifier(prefix)
	return refPathStep{prefix: prefix, name: name}
}

// resolve follows a leafref type from n. It warns and returns nil if that leads nowhere.
func (n *Node) resolve(t *Type) *Ref {
	path := t.path
	if path.steps == nil {
		return nil
	}
	text := strings.Join(strings.Fields(path.Argument), " ")
	nodes, err := n.walk(*path, path.src)
	if err == nil {
		err = n.checkChain(nodes[len(nodes)-1])
	}
	if err != nil {
		n.schema.warn(path.statement, "leafref %q is read as a string: %v", text, err)
		return nil
	}
	ref := &Ref{Target: nodes[len(nodes)-1], RequireInstance: !t.optional, Absolute: path.up == 0, Up: path.up}
	for i, node := range nodes {
		predicates, bad := n.predicates(node, path.steps[i].predicates, path.src)
		ref.Steps = append(ref.Steps, RefStep{node, predicates})
		err = cmp.Or(err, bad)
	}
	if n.Config && !ref.Target.Config {
		err = errors.New("its target is state")
	}
	if err != nil && ref.RequireInstance {
		ref.RequireInstance = false
		if n.Config {
			n.schema.warn(path.statement, "leafref %q is not checked: %v", text, err)
		}
	}
	return ref
}

// checkChain makes sure that the leafrefs which go on from n's target come to an end. It reads
// only declared types, so its answer does not depend on which leaf happens to be used first.
func (n *Node) checkChain(target *Node) error {
	reached := []*Node{target}
	for i := 0; i < len(reached); i++ {
		from := reached[i]
		if from == n {
			return errors.New("it leads in a circle")
		}
		if len(reached) > maxNesting {
			return fmt.Errorf("it leads through more than %d other leafrefs", maxNesting)
		}
		declared := n.schema.types[propertiesOf(from.def, from.edits).typ]
		for _, t := range declared.alternatives() {
			if t.path == nil || t.path.steps == nil {
				continue
			}
			if nodes, err := from.walk(*t.path, t.path.src); err == nil && !slices.Contains(reached, nodes[len(nodes)-1]) {
				reached = append(reached, nodes[len(nodes)-1])
			}
		}
	}
	return nil
}

// walk returns the node at each step of a path from n. The last is a leaf or leaf-list.
func (n *Node) walk(path refPath, src *source) ([]*Node, error) {
	at := n.schema.root
	if path.up > 0 {
		at = n
	}
	for range path.up {
		if at = at.Parent; at == nil {
			return nil, errors.New("it climbs above the root")
		}
	}
	nodes := make([]*Node, len(path.steps))
	for i, s := range path.steps {
		if at = at.childAsWritten(s.prefix, s.name, src, n.Module); at == nil {
			return nil, fmt.Errorf("there is no node %q on its way", s.name)
		}
		nodes[i] = at
	}
	if at.Kind != Leaf && at.Kind != LeafList {
		return nil, fmt.Errorf("it ends at a %s", at.Kind)
	}
	return nodes, nil
}

func (n *Node) predicates(list *Node, written []refPathPredicate, src *source) ([]RefPredicate, error) {
	var predicates []RefPredicate
	for _, p := range written {
		key := list.childAsWritten(p.key.prefix, p.key.name, src, n.Module)
		if list.Kind != List || key == nil || key.Kind != Leaf {
			return nil, fmt.Errorf("%s has no key %q", list.Name, p.key.name)
		}
		down, err := n.walk(p.value, src)
		if err != nil {
			return nil, fmt.Errorf("the predicate on %s fails: %w", key.Name, err)
		}
		predicates = append(predicates, RefPredicate{key, p.value.up, down})
	}
	return predicates, nil
}
