package sim

import (
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// An edit is one step of a transaction. It returns the new config, and what it wrote.
type edit func(config tree.Node) (tree.Node, []written)

// written is a value that an edit put at a path. That of a delete is nothing.
type written struct {
	path  path.Path
	value tree.Node
}

func mergeAt(p path.Path, value tree.Node) edit {
	return func(config tree.Node) (tree.Node, []written) {
		return config.Set(p, tree.Merge(config.Get(p), value)), []written{{p, value}}
	}
}

func replaceAt(p path.Path, value tree.Node) edit {
	return func(config tree.Node) (tree.Node, []written) {
		return config.Set(p, value), []written{{p, value}}
	}
}

// deleteAt returns an edit that deletes whatever elems match.
func deleteAt(root *schema.Node, elems []path.Elem) (edit, error) {
	pat, known, err := newPattern(root, elems)
	if err != nil {
		return nil, err
	}
	if n := known.Last().Node; n != nil && !n.Config {
		return nil, path.Errorf(known, path.RuleState, "this is state, not config")
	} else if n != nil && n.IsKey() {
		return nil, path.Errorf(known, path.RuleKey, "a key cannot be deleted; delete its entry")
	}
	return func(config tree.Node) (tree.Node, []written) {
		var deleted []written
		after := config
		pat.match(tree.Node{}, config, func(p path.Path, _, n tree.Node) {
			if !n.Schema().IsKey() {
				after, deleted = after.Delete(p), append(deleted, written{path: p})
			}
		})
		return after, deleted
	}, nil
}
