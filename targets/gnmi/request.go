package gnmi

import (
	"errors"
	"fmt"
	"slices"

	pb "github.com/openconfig/gnmi/proto/gnmi"

	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/codec/gnmicodec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// setRequest returns the one Set that makes the changes.
func (d *dialect) setRequest(changes []tree.Change) (*pb.SetRequest, error) {
	req := &pb.SetRequest{}
	for _, c := range withoutReorders(changes) {
		if err := checkPath(c.Path); err != nil {
			return nil, fmt.Errorf("%s: %w", c.Path, err)
		}
		p := d.spell(d.scope(c.Path))
		if !c.To.Exists() {
			req.Delete = append(req.Delete, p)
			continue
		}
		u := &pb.Update{Path: p, Val: encode(c.To, d.encoding)}
		switch c.To.Schema().Kind {
		case schema.LeafList: // an update appends on some devices
			req.Replace = append(req.Replace, u)
		case schema.AnyData: // an update merges, and a replace may not be {}
			req.Delete, req.Update = append(req.Delete, p), append(req.Update, u)
		default:
			req.Update = append(req.Update, u)
		}
	}
	return req, nil
}

// checkPath refuses a path that a device would take to mean more than one node.
func checkPath(p path.Path) error {
	if len(p) == 0 {
		return errors.New("the whole config is never written or deleted at once")
	}
	for _, s := range p {
		switch {
		case s.Node.Kind == schema.List && len(s.Keys) != len(s.Node.Keys()):
			return fmt.Errorf("without its keys, %s means every entry", s.Node.Name)
		case slices.ContainsFunc(s.Keys, isWildcard) || isWildcard(s.Node.Name):
			return errors.New("gNMI takes * and ... for wildcards, and has no way to escape them")
		}
	}
	return nil
}

func isWildcard(text string) bool { return text == "*" || text == "..." }

// withoutReorders spells each change of order as deletes and creates. gNMI
// cannot move an entry, but it puts a new one last.
func withoutReorders(changes []tree.Change) []tree.Change {
	if !slices.ContainsFunc(changes, tree.Change.Reorders) {
		return changes
	}
	resent := map[string]bool{}
	for _, c := range changes {
		if c.Reorders() {
			for _, e := range misplaced(c) {
				resent[e.Under(c.Path).Qualified()] = true
			}
		}
	}
	var out []tree.Change
	for _, c := range changes {
		switch {
		case within(c.Path, resent):
		case c.Reorders():
			for _, e := range misplaced(c) {
				p := e.Under(c.Path)
				if old := c.From.Peer(e); old.Exists() {
					out = append(out, tree.Change{Path: p, From: old})
				}
				out = append(out, tree.Change{Path: p, To: e})
			}
		default:
			out = append(out, c)
		}
	}
	return out
}

// misplaced returns the entries of c.To after its longest head that c.From
// has in the same order.
func misplaced(c tree.Change) []tree.Node {
	rest := slices.Collect(c.To.All())
	for e := range c.From.All() {
		if len(rest) > 0 && slices.Equal(e.Keys(), rest[0].Keys()) {
			rest = rest[1:]
		}
	}
	return rest
}

// within reports whether p is at or below one of the user-ordered entries.
func within(p path.Path, entries map[string]bool) bool {
	for i, s := range p {
		if s.Node.OrderedByUser && s.Keys != nil && entries[p[:i+1].Qualified()] {
			return true
		}
	}
	return false
}

func encode(n tree.Node, encoding pb.Encoding) *pb.TypedValue {
	if encoding == pb.Encoding_JSON_IETF {
		return gnmicodec.Value(n)
	}
	return &pb.TypedValue{Value: &pb.TypedValue_JsonVal{JsonVal: appendPlainJSON(nil, n)}}
}

// appendPlainJSON writes gNMI's JSON encoding, whose names carry no module.
// It says nothing of how values are spelled, so they are as in RFC 7951.
func appendPlainJSON(b []byte, n tree.Node) []byte {
	brackets := "{}"
	switch n.Kind() {
	case tree.Leaf, tree.LeafList:
		return append(b, codec.Encode(n)...)
	case tree.List:
		brackets = "[]"
	}
	b = append(b, brackets[0])
	start := len(b)
	for c := range n.All() {
		if len(b) > start {
			b = append(b, ',')
		}
		if c.Kind() != tree.Entry {
			b = fmt.Appendf(b, "%q:", c.Schema().Label())
		}
		b = appendPlainJSON(b, c)
	}
	return append(b, brackets[1])
}
