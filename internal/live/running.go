package live

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/dataserver/api"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

const mostPaths = 256

// A selection is the paths that a caller asks about.
type selection []path.Pattern

func selected(r *dataserver.Report, texts []string) (selection, error) {
	if len(texts) == 0 {
		return selection{nil}, nil
	}
	if len(texts) > mostPaths {
		return nil, status.Errorf(codes.InvalidArgument, "there are %d paths, and the limit is %d", len(texts), mostPaths)
	}
	var all selection
	for _, text := range texts {
		pattern, err := path.ParsePattern(r.Input.Link.Schema.Root(), text)
		if err != nil {
			return nil, status.Error(codes.InvalidArgument, valid(err.Error()))
		}
		// The answer would tell whether a guess is right.
		if pattern.Sensitive() {
			return nil, status.Error(codes.InvalidArgument, "a path gives a key that is a secret; leave the key out")
		}
		all = append(all, pattern)
	}
	return all, nil
}

// holds reports whether all of p is selected, and touches whether any of it may be.
func (s selection) holds(p path.Path) bool {
	return slices.ContainsFunc(s, func(pt path.Pattern) bool { return pt.Matches(p) })
}

func (s selection) touches(p path.Path) bool {
	return slices.ContainsFunc(s, func(pt path.Pattern) bool { return pt.Matches(p) || pt.Passes(p) })
}

// subtrees appends the largest parts of n, whose path is p, that are selected.
func (s selection) subtrees(found []*api.Subtree, p path.Path, n tree.Node) []*api.Subtree {
	switch {
	case !n.Exists() && len(p) > 0:
	case s.holds(p):
		return append(found, &api.Subtree{Path: valid(p.String()), Value: string(codec.EncodePlain(n))})
	case s.touches(p):
		for c := range n.All() {
			found = s.subtrees(found, c.Under(p), c)
		}
	}
	return found
}

func (s *service) Running(ctx context.Context, req *api.RunningRequest) (*api.RunningResponse, error) {
	r, err := s.report(ctx, req.Namespace, req.Target)
	if err != nil {
		return nil, err
	}
	asked, err := selected(r, req.Paths)
	if err != nil {
		return nil, err
	}
	shown, hidden := screen(r).Shown(r.Running)
	reply := &api.RunningResponse{Subtrees: asked.subtrees(nil, nil, shown)}
	for _, p := range hidden {
		if asked.touches(p) {
			reply.Secrets = append(reply.Secrets, printed(r, p))
		}
	}
	slices.SortFunc(reply.Subtrees, func(a, b *api.Subtree) int { return cmp.Compare(a.Path, b.Path) })
	slices.Sort(reply.Secrets)
	return reply, nil
}
