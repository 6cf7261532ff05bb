package gnmi

import (
	"context"
	"fmt"
	"slices"

	pb "github.com/openconfig/gnmi/proto/gnmi"
	"google.golang.org/grpc/codes"

	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/targets"
	"github.com/plumb-net/plumb/targets/internal/wire"
)

func (s *session) Read(ctx context.Context, paths ...path.Path) (targets.Reading, error) {
	read := s.readEach
	switch {
	case len(paths) == 0 || slices.ContainsFunc(paths, func(p path.Path) bool { return len(p) == 0 }):
		read = s.readAll
	case s.quirks.RateLimited:
		read = s.readInBatches
	}
	var g gathering
	if err := read(ctx, &g, paths); err != nil {
		return targets.Reading{}, err
	}
	return g.Reading, nil
}

// A gathering makes one Reading of several.
type gathering struct {
	targets.Reading
	seen map[[2]string]bool // the parents and names in Unknown
}

// keep adds what r holds at p.
func (g *gathering) keep(p path.Path, r targets.Reading) {
	g.Config = g.Config.Set(p, r.Config.Get(p))
	for _, u := range r.Unknown {
		if p.Contains(u.Parent) {
			g.note(u)
		}
	}
}

func (g *gathering) note(u codec.Unknown) {
	if g.seen == nil {
		g.seen = map[[2]string]bool{}
	}
	u.Name = wire.Tidy(u.Name)
	if id := [2]string{u.Parent.Qualified(), u.Name}; !g.seen[id] {
		g.seen[id], g.Unknown = true, append(g.Unknown, u)
	}
}

func (s *session) readAll(ctx context.Context, g *gathering, _ []path.Path) error {
	for _, origin := range s.origins {
		if err := s.readOrigin(ctx, g, origin); err != nil {
			return err
		}
	}
	return nil
}

// readOrigin reads the top-level nodes of one origin.
func (s *session) readOrigin(ctx context.Context, g *gathering, origin string) error {
	subtrees, root := s.subtrees[origin], scope{origin: origin}
	if s.quirks.BySubtree {
		return s.readEach(ctx, g, subtrees)
	}
	reply, f := s.get(ctx, root)
	if refusesPath(f) && s.mayLack(root) {
		return nil
	}
	if rootInDoubt(reply, f) {
		if err := s.readEach(ctx, g, subtrees); err != nil {
			return fmt.Errorf("the device gives no config at /, so it is read by subtree: %w", err)
		}
		return nil
	}
	r, err := s.answer(root, reply, f)
	for _, p := range subtrees {
		g.Config = g.Config.Set(p, r.Config.Get(p))
	}
	for _, u := range r.Unknown {
		g.note(u)
	}
	return err
}

// rootInDoubt reports whether an answer for the root may mean "not at this
// path". An empty device may say NOT_FOUND, but so may a full one that is only
// read by subtree, and to believe it would be to write everything again.
func rootInDoubt(reply *pb.GetResponse, f *failure) bool {
	if f != nil {
		return f.is(codes.NotFound) || refusesPath(f)
	}
	notes := reply.GetNotification()
	return len(notes) > 0 && !slices.ContainsFunc(notes, func(n *pb.Notification) bool { return len(n.GetUpdate()) > 0 })
}

func (s *session) readEach(ctx context.Context, g *gathering, paths []path.Path) error {
	for _, p := range paths {
		r, err := s.fetch(ctx, p)
		if err != nil {
			return err
		}
		g.keep(p, r)
	}
	return nil
}

// fetch returns a Reading that is complete at p, which is not the root.
func (s *session) fetch(ctx context.Context, p path.Path) (targets.Reading, error) {
	p, _ = beforeWildcard(p)
	asked := s.scope(p)
	reply, f := s.get(ctx, asked)
	switch {
	case !refusesPath(f):
	case len(p) > 1 || p[0].Keys != nil: // The device may lack a node on the way. The top-level node settles it.
		return s.fetch(ctx, path.Path{{Node: p[0].Node}})
	case s.mayLack(asked):
		return targets.Reading{}, nil
	}
	r, err := s.answer(asked, reply, f)
	if list := s.listToAsk(p); list != nil && (f == nil || f.is(codes.NotFound)) && hollow(r.Config.Get(p)) {
		return s.fetch(ctx, list)
	}
	return r, err
}

// listToAsk returns the list of the entry or key at p, if only that tells
// whether an entry of only keys is there.
func (d *dialect) listToAsk(p path.Path) path.Path {
	if p.Last().Node.IsKey() {
		p = p.Parent()
	}
	if !d.quirks.HidesBareEntries || p.Last().Keys == nil {
		return nil
	}
	return p.Parent().Child(p.Last().Node)
}

func (s *session) get(ctx context.Context, scopes ...scope) (*pb.GetResponse, *failure) {
	req := &pb.GetRequest{Type: pb.GetRequest_CONFIG, Encoding: s.encoding}
	for _, asked := range scopes {
		req.Path = append(req.Path, s.spell(asked))
	}
	c := s.newCall(ctx)
	reply, err := s.client.Get(c.ctx, req)
	if err != nil {
		return nil, c.failure(err)
	}
	return reply, nil
}

// answer returns what the outcome of a Get says.
func (d *dialect) answer(asked scope, reply *pb.GetResponse, f *failure) (r targets.Reading, err error) {
	switch {
	case f == nil:
		r, err = d.assemble(asked, reply)
	case f.is(codes.NotFound):
	case f.deniesLogin(), f.busy:
		return r, f.readError()
	default:
		err = f
	}
	if err != nil {
		return r, fmt.Errorf("cannot read %s: %w", asked.path, err)
	}
	return r, nil
}
