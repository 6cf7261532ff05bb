package ledger

import (
	"strings"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A row is one leaf, leaf-list, entry or presence container. Unlike a JSON
// document, rows can be kept one by one when a schema stops knowing some.
type row struct {
	Path   string   `json:"path"`
	Values []string `json:"values,omitempty"`
}

func toRows(root tree.Node) []row { return appendRows(nil, make(path.Path, 0, 16), root) }

// appendRows appends the rows of n, which is at p. No row keeps its path, so all are made in the room behind p.
func appendRows(rows []row, p path.Path, n tree.Node) []row {
	if n.Stands() {
		rows = append(rows, row{p.Qualified(), n.Values()})
	}
	for c := range n.All() {
		switch step := (path.Step{Node: c.Schema(), Keys: c.Keys()}); {
		case c.Kind() == tree.Entry:
			rows = appendRows(rows, append(p[:len(p)-1], step), c)
		case !c.Schema().IsKey():
			rows = appendRows(rows, append(p, step), c)
		}
	}
	return rows
}

func fromRows(root *schema.Node, rows []row) (n tree.Node, stranded []row) {
	l := rowLoader{rest: rows}
	n = l.fill(root, tree.Node{}, "")
	return n.Pack(), l.stranded
}

// A rowLoader builds a tree from rows. Those of an entry follow its own, so
// their paths are read from there on, and the entry is put in its list once.
type rowLoader struct{ rest, stranded []row }

// fill takes the next rows that lie below a path, and puts them in n, which is the node there.
func (l *rowLoader) fill(s *schema.Node, n tree.Node, at string) tree.Node {
	for below := at + "/"; len(l.rest) > 0 && (at == "" || strings.HasPrefix(l.rest[0].Path, below)); {
		r := l.rest[0]
		l.rest = l.rest[1:]
		p, err := path.ParsePrinted(s, r.Path[len(at):])
		var value tree.Node
		if err == nil && len(p) > 0 {
			value = r.node(p.Last())
		}
		if !value.Exists() {
			l.stranded = append(l.stranded, r)
			continue
		}
		if known := n.Get(p); known.Exists() {
			value = known
		}
		if p.Last().Keys != nil {
			value = l.fill(p.Last().Node, value, r.Path)
		}
		n = n.Set(p, value)
	}
	return n
}

// node returns the row as a node, or nothing if it has another shape.
func (r row) node(at path.Step) tree.Node {
	s := at.Node
	switch {
	case s.Kind == schema.LeafList:
		return tree.NewLeafList(s, r.Values)
	case (s.Kind == schema.Leaf || s.Kind == schema.AnyData) && len(r.Values) == 1:
		return tree.NewLeaf(s, r.Values[0])
	case s.Kind == schema.Container && r.Values == nil:
		return tree.NewContainer(s, nil)
	case at.Keys != nil && r.Values == nil:
		return tree.BareEntry(s, at.Keys)
	default:
		return tree.Node{}
	}
}
