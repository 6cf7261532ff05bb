package promote

import (
	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// mostEntryItems is the length of the longest list whose entries each get an item.
const mostEntryItems = 200

// An Adoption is the config that no Config owns.
type Adoption struct {
	Items []Item

	// Secrets are left out, and so is what is Invalid by the models.
	Secrets, Invalid []path.Path
}

// Adopt returns the unmanaged config at and below the paths, or with none all of it.
func Adopt(root *schema.Node, applied *intent.Merged, running tree.Node, screen deviation.Screen, paths []string) (*Adoption, error) {
	chosen, err := parsePatterns(root, paths)
	if err != nil {
		return nil, err
	}
	a := adopter{root: root, screen: screen, chosen: chosen}
	var own tree.Node
	for _, p := range deviation.Unmanaged(applied, running) {
		own = own.Set(p, a.sift(p, withoutDefaults(running.Get(p))))
	}
	// Restricting gives the entries the order that the device has.
	for n := range tree.Restrict(running, own).All() {
		p := n.Under(nil)
		if n.Kind() != tree.List || n.Ordered() || n.Len() > mostEntryItems {
			a.Items = append(a.Items, newItem(p, n))
			continue
		}
		for e := range n.All() {
			a.Items = append(a.Items, newItem(e.Under(p), e))
		}
	}
	return &a.Adoption, nil
}

type adopter struct {
	Adoption
	root   *schema.Node
	screen deviation.Screen
	chosen patterns
}

// sift returns what is to be adopted of n, whose path is p.
func (a *adopter) sift(p path.Path, n tree.Node) tree.Node {
	wanted := a.chosen.match(p)
	var leftOut *[]path.Path
	switch {
	case p.Sensitive() || a.screen.Hides(p.Parent(), n):
		leftOut = &a.Secrets
	case n.IsValue() && !wanted:
		return tree.Node{}
	case n.IsValue() && !a.valid(p, n), n.Kind() == tree.Entry && !a.valid(p.Entry(nil), n.Shell()):
		leftOut = &a.Invalid
	case n.IsValue():
		return n
	}
	if leftOut != nil {
		if wanted {
			*leftOut = append(*leftOut, p)
		}
		return tree.Node{}
	}
	n = n.Map(func(c tree.Node) tree.Node { return a.sift(c.Under(p), c) })
	if !wanted && tree.Equal(n, n.Shell()) {
		return tree.Node{}
	}
	return n
}

// valid reports whether a Config can say n: a value, or a bare entry of the list at p.
func (a *adopter) valid(p path.Path, n tree.Node) bool {
	decoded, errs := codec.DecodeIntent(a.root, p, codec.EncodePlain(n))
	return len(errs) == 0 && (tree.Equal(decoded, n) || n.Kind() == tree.Entry && decoded.Peer(n).Exists())
}
