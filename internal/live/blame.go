package live

import (
	"cmp"
	"context"
	"slices"

	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/dataserver/api"
	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

const mostLeaves = 100_000

func (s *service) Blame(ctx context.Context, req *api.BlameRequest) (*api.BlameResponse, error) {
	r, err := s.report(ctx, req.Namespace, req.Target)
	if err != nil {
		return nil, err
	}
	b := blame{Report: r, screen: screen(r), reasons: map[string]deviation.Reason{}, reply: &api.BlameResponse{}}
	if b.asked, err = selected(r, req.Paths); err != nil {
		return nil, err
	}
	if b.limit, err = limitOf(req.Limit, mostLeaves); err != nil {
		return nil, err
	}
	for _, out := range r.Plan.Outcomes {
		for _, drift := range out.Accepted {
			b.reasons[drift.Path.Qualified()] = drift.Reason
		}
		for _, pending := range out.Pending {
			b.reasons[pending.Path.Qualified()] = pending.Reason
		}
	}
	b.walk(nil, r.Plan.Applied.Tree, r.Running, "")
	slices.SortFunc(b.reply.Leaves, func(a, b *api.Leaf) int { return cmp.Compare(a.Path, b.Path) })
	return b.reply, nil
}

// A blame is the work on one request.
type blame struct {
	*dataserver.Report
	screen  deviation.Screen
	asked   selection
	limit   int
	reasons map[string]deviation.Reason // by qualified path
	reply   *api.BlameResponse
}

// walk visits what is below p. The reason is that of the deviation that p is in, if any.
func (b *blame) walk(p path.Path, want, have tree.Node, reason deviation.Reason) {
	for c := range have.All() {
		b.visit(p, want.Peer(c), c, reason)
	}
	for c := range want.All() {
		if !have.Peer(c).Exists() {
			b.visit(p, c, tree.Node{}, reason)
		}
	}
}

func (b *blame) visit(parent path.Path, want, have tree.Node, reason deviation.Reason) {
	n := tree.Either(have, want)
	p := n.Under(parent)
	if !b.asked.touches(p) || n.IsValue() && n.Schema().IsKey() {
		return
	}
	// A list's own deviation is one of order, in which no leaf differs.
	if len(b.reasons) > 0 && n.Kind() != tree.List {
		reason = cmp.Or(b.reasons[p.Qualified()], reason)
	}
	hidden := b.screen.Hides(parent, want) || b.screen.Hides(parent, have)
	if !hidden && !(ends(want) && ends(have)) {
		b.walk(p, want, have, reason)
		return
	}
	if !hidden && !b.asked.holds(p) {
		return
	}
	if len(b.reply.Leaves) == b.limit {
		b.reply.Omitted++
		return
	}
	leaf := &api.Leaf{Path: printed(b.Report, p), Sensitive: hidden, Reason: string(reason)}
	if owner := b.Plan.Applied.Owner(p); owner != nil {
		leaf.Config = owner.Name
	}
	if !hidden && have.Exists() {
		leaf.Value = string(codec.EncodePlain(have))
	}
	if !hidden && want.Exists() && reason != "" {
		leaf.Intended = string(codec.EncodePlain(want))
	}
	b.reply.Leaves = append(b.reply.Leaves, leaf)
}

// ends reports whether nothing but keys is below n. An entry or a presence container then counts as a leaf.
func ends(n tree.Node) bool { return n.IsValue() || n.Bare() || n.Len() == 0 }
