package device

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/targets"
	"github.com/plumb-net/plumb/test/simulation/model"
)

// trees turns plain maps into the trees of one schema.
type trees struct {
	root  *schema.Node
	paths map[string]path.Path

	last     model.Data
	lastTree tree.Node
}

func newTrees(root *schema.Node) *trees { return &trees{root: root, paths: map[string]path.Path{}} }

func (t *trees) path(text string) path.Path {
	if t.paths[text] == nil {
		p, err := path.Parse(t.root, text)
		if err != nil {
			panic(err) // The model's paths and its YANG disagree.
		}
		t.paths[text] = p
	}
	return t.paths[text]
}

func (t *trees) node(text, value string) tree.Node {
	switch last := t.path(text).Last(); {
	case value == "":
		return tree.Node{}
	case last.Keys != nil:
		return tree.BareEntry(last.Node, last.Keys)
	case model.IsEntry(text):
		return tree.NewContainer(last.Node, nil)
	case last.Node.Kind == schema.LeafList:
		return tree.NewLeafList(last.Node, strings.Fields(value))
	default:
		return tree.NewLeaf(last.Node, value)
	}
}

func (t *trees) of(config model.Data) tree.Node {
	if maps.Equal(config, t.last) {
		return t.lastTree
	}
	var root tree.Node
	for _, name := range config.Rules() {
		root = root.Set(t.path(model.RulePath(name)), t.node(model.RulePath(name), model.Present))
	}
	for _, p := range model.Paths {
		if config[p] != "" && model.RuleName(p) == "" {
			root = root.Set(t.path(p), t.node(p, config[p]))
		}
	}
	t.last, t.lastTree = config, root
	return root
}

// updates tells of a commit leaf by leaf. Like gNMI, it has no word for an order.
func (t *trees) updates(before, after model.Data) (updates []targets.Update) {
	for _, p := range model.Paths {
		if before[p] != after[p] {
			updates = append(updates, targets.Update{Path: t.path(p), Value: t.node(p, after[p])})
		}
	}
	if len(updates) == 0 || len(before.Rules()) > 1 && len(after.Rules()) > 1 && before[model.Order] != after[model.Order] {
		updates = append(updates, targets.Update{Path: t.path(model.Order), Unclear: true})
	}
	return updates
}

func (s *session) Read(_ context.Context, paths ...path.Path) (targets.Reading, error) {
	if !s.up() {
		return targets.Reading{}, errBroken
	}
	all := s.trees.of(s.Config)
	if len(paths) == 0 {
		return targets.Reading{Config: all}, nil
	}
	var part tree.Node
	for _, p := range paths {
		part = part.Set(p, all.Get(p))
	}
	return targets.Reading{Config: part}, nil
}

func (s *session) Write(_ context.Context, changes []tree.Change) error {
	if !s.up() {
		return errBroken
	}
	after, err := written(s.Config, changes)
	if err == nil {
		var paths []string
		for _, c := range changes {
			paths = append(paths, c.Path.String())
		}
		err = s.commit(paths, after)
	}
	if err != nil {
		s.client.Failed(err)
	}
	if errors.Is(err, errBroken) {
		return errors.Join(err, s.Close())
	}
	return err
}

// written returns the config after a transaction, as gNMI would carry it out: the
// deletes come first, an update merges, and an entry moves by being made anew.
func written(config model.Data, changes []tree.Change) (model.Data, error) {
	after := maps.Clone(config)
	for _, c := range changes {
		if !c.To.Exists() {
			after.Set(c.Path.String(), "")
		}
	}
	var sets [][2]string
	for _, c := range changes {
		if c.Reorders() {
			for _, e := range misplaced(c) {
				after.Set(e.Under(c.Path).String(), "")
				sets = slices.DeleteFunc(sets, func(set [2]string) bool { return model.Within(e.Under(c.Path).String(), set[0]) })
				sets = flatten(sets, e.Under(c.Path), e)
			}
		} else if c.To.Exists() {
			sets = flatten(sets, c.Path, c.To)
		}
	}
	for _, set := range sets {
		after.Set(set[0], set[1])
	}
	for _, set := range sets {
		if after[set[0]] != set[1] || !slices.Contains(model.Paths, set[0]) {
			return after, fmt.Errorf("%w: %s is unknown, or clashes with the rest", targets.ErrRefused, set[0])
		}
	}
	return after, nil
}

// misplaced returns the entries that must be made anew for a list to get its order.
func misplaced(c tree.Change) []tree.Node {
	rest := slices.Collect(c.To.All())
	for e := range c.From.All() {
		if len(rest) > 0 && slices.Equal(e.Keys(), rest[0].Keys()) {
			rest = rest[1:]
		}
	}
	return rest
}

func flatten(sets [][2]string, p path.Path, n tree.Node) [][2]string {
	switch {
	case n.Schema().IsKey():
		return sets
	case n.IsValue():
		return append(sets, [2]string{p.String(), strings.Join(n.Values(), " ")})
	case n.Stands():
		sets = append(sets, [2]string{p.String(), model.Present})
	}
	for child := range n.All() {
		sets = flatten(sets, child.Under(p), child)
	}
	return sets
}
