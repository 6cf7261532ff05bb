package promote

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// set writes a value wherever the items have p, or else in the nearest thing that can hold it.
func (s *spec) set(p path.Path, v tree.Node) {
	found := false
	for n := range s.valuesAt(p) {
		s.change(n, v)
		found = true
	}
	if found {
		return
	}
	holder, pl := s.holder(p)
	switch whole := (tree.Node{}).Set(p, v); {
	case holder == nil:
		s.fileItem(s.add(s.items, "", marshal(newItem(p, v))))
	case holder.kind == '[':
		s.filePart(pl, s.add(holder, "", codec.EncodePlain(whole.Get(p[:len(holder.at)]))))
	default:
		at := s.placeOf(holder)
		next := p[len(at)].Node
		s.filePart(pl, s.add(holder, next.Label(), codec.EncodePlain(whole.Get(at.Child(next)))))
	}
}

// newItem leaves out of an entry the keys that its path has.
func newItem(p path.Path, v tree.Node) Item {
	if v.Kind() != tree.Entry {
		return Item{p.String(), codec.EncodePlain(v)}
	}
	var members []string
	for c := range v.All() {
		if !c.Schema().IsKey() {
			members = append(members, string(marshal(c.Schema().Label()))+":"+string(codec.EncodePlain(c)))
		}
	}
	return Item{p.String(), []byte("{" + strings.Join(members, ",") + "}")}
}

// change gives a leaf or leaf-list a value. The items that stay in a leaf-list keep their text.
func (s *spec) change(n *node, v tree.Node) {
	if s.means(n.at, n.json(), v) {
		return
	}
	if v.Kind() != tree.LeafList || n.kind != '[' {
		s.file(s.replace(n, s.spell(n.at, v, n)), n.at)
		return
	}
	rank, had := map[*node]int{}, map[string]*node{}
	old := slices.Clone(n.children)
	for _, item := range old {
		decoded, _ := codec.DecodeIntent(s.root, n.at, item.json())
		had[strings.Join(decoded.Values(), "")] = item
	}
	for i, value := range v.Values() {
		item := had[value]
		if item == nil {
			like := &node{}
			if len(old) > 0 {
				like = old[0]
			}
			item = s.add(n, "", s.spell(n.at, tree.NewLeafList(v.Schema(), []string{value}), like))
		}
		rank[item] = i + 1
	}
	for _, item := range old {
		if rank[item] == 0 {
			s.remove(item)
		}
	}
	if v.Schema().OrderedByUser {
		s.sort(n, func(item *node) int { return rank[item] })
	}
}

func (s *spec) means(p path.Path, data []byte, v tree.Node) bool {
	decoded, errs := codec.DecodeIntent(s.root, p, data)
	return len(errs) == 0 && tree.Equal(decoded, v)
}

// spell returns a value in quotes or as a number, as another is written, if it means the same that way.
func (s *spec) spell(p path.Path, v tree.Node, like *node) []byte {
	plain := codec.EncodePlain(v)
	if len(v.Values()) != 1 || v.Schema().Kind == schema.AnyData {
		return plain
	}
	if v.Kind() == tree.LeafList {
		plain = plain[1 : len(plain)-1]
	}
	var other []byte
	switch text := v.Values()[0]; like.scalar.(type) {
	case string:
		if plain[0] != '"' {
			other = marshal(text)
		}
	case json.Number:
		// kubectl may take a number for a float64.
		var number float64
		if json.Unmarshal([]byte(text), &number) == nil && string(marshal(number)) == text {
			other = []byte(text)
		}
	}
	if other != nil && s.means(p, other, v) {
		return other
	}
	return plain
}

// drop takes p out of the items, with whatever held nothing else.
func (s *spec) drop(p path.Path) {
	for item := range s.itemsIn(p) {
		s.dropItem(item, p.Parent())
	}
	for n := range s.valuesAt(p) {
		for n.parent.parent != s.items && len(n.parent.children) == 1 && !s.placeOf(n.parent).Last().Stands() {
			n = n.parent
		}
		switch item := n.parent; {
		case item.parent != s.items:
			s.remove(n)
		case item.member("operation").scalar != "Replace":
			s.dropItem(item, item.at.Parent())
		case isList(n.at):
			s.file(s.replace(n, []byte("[]")), n.at)
		default:
			s.file(s.replace(n, []byte("{}")), n.at)
		}
	}
}

// dropItem removes an item. If it alone named an entry or presence container at or above
// keep, it is left to name just that: a Config that lets go of one may have it removed.
func (s *spec) dropItem(item *node, keep path.Path) {
	for len(keep) > 0 && !keep.Last().Stands() {
		keep = keep.Parent()
	}
	if len(keep) == 0 || s.namedBeside(item, keep) {
		s.remove(item)
		return
	}
	s.replace(item.member("path"), marshal(keep.String()))
	s.file(s.replace(item.member("value"), []byte("{}")), keep)
	if item.at = keep; item.member("operation").parent != nil {
		s.remove(item.member("operation"))
	}
}

// namedBeside reports whether the items name p, one of them aside.
func (s *spec) namedBeside(item *node, p path.Path) bool {
	for other := range s.itemsIn(p) {
		if other != item {
			return true
		}
	}
	for range s.valuesAt(p) {
		return true
	}
	return false
}
