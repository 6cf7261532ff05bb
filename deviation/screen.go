package deviation

import (
	"slices"

	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/secret"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A Screen tells the secrets in a device's config from the rest. The models
// alone cannot: any leaf may have its value from a Secret.
type Screen struct {
	leaves map[*schema.Node]bool // of the places, to spare most leaves a look-up
	places map[string]bool       // by qualified path
	texts  map[string]bool       // of the Configs that do not compile, whose places are not known
}

// NewScreen returns the Screen of a device with this ledger, which may be nil, and these Configs.
func NewScreen(state *ledger.State, configs []Config) Screen {
	s := Screen{map[*schema.Node]bool{}, map[string]bool{}, map[string]bool{}}
	note := func(p path.Path, _ tree.Node) { s.leaves[p.Last().Node], s.places[p.Qualified()] = true, true }
	if state != nil {
		for _, r := range state.Records {
			eachSecret(nil, r.Tree, note)
		}
	}
	for _, c := range configs {
		for _, text := range c.Secrets {
			s.texts[text] = true
		}
		if c.Intent != nil {
			for _, p := range c.Intent.Secrets {
				note(p, tree.Node{})
			}
		}
	}
	return s
}

// Hides reports whether n, a node under parent, is a secret or an entry with one for a key.
func (s Screen) Hides(parent path.Path, n tree.Node) bool {
	if n.Kind() == tree.Entry {
		return slices.ContainsFunc(n.Schema().Keys(), (*schema.Node).Sensitive)
	}
	if !n.IsValue() || isKey(n) {
		return false
	}
	return isSecret(n) || s.leaves[n.Schema()] && s.places[n.Under(parent).Qualified()] ||
		slices.ContainsFunc(n.Values(), func(v string) bool { return s.texts[v] || secret.IsHash(v) })
}

// Shown returns a device's config without what the Screen hides, and the paths of that.
func (s Screen) Shown(running tree.Node) (shown tree.Node, hidden []path.Path) {
	shown = s.replace(nil, running, func(p path.Path, _ tree.Node) tree.Node {
		hidden = append(hidden, p)
		return tree.Node{}
	})
	return shown, hidden
}

// replace returns n, whose path is p, with what with returns in place of each hidden node.
func (s Screen) replace(p path.Path, n tree.Node, with func(path.Path, tree.Node) tree.Node) tree.Node {
	return n.Map(func(c tree.Node) tree.Node {
		switch {
		case s.Hides(p, c):
			return with(c.Under(p), c)
		case c.IsValue():
			return c
		default:
			return s.replace(c.Under(p), c, with)
		}
	})
}
