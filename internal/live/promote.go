package live

import (
	"context"
	"encoding/json"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plumb-net/plumb/dataserver/api"
	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/promote"
	"github.com/plumb-net/plumb/internal/yamledit"
)

// maxItems is the size of the largest spec.config to promote into. Kubernetes stores none that is larger.
const maxItems = 3 << 20

func (s *service) Promote(ctx context.Context, req *api.PromoteRequest) (*api.PromoteResponse, error) {
	r, err := s.report(ctx, req.Namespace, req.Target)
	if err != nil {
		return nil, err
	}
	if _, err := selected(r, req.Paths); err != nil {
		return nil, err
	}
	if len(req.Items) > maxItems {
		return nil, status.Errorf(codes.InvalidArgument, "spec.config is over the limit of %d MiB", maxItems>>20)
	}
	release, err := s.planning.take(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	facts := promote.Facts{Root: r.Input.Link.Schema.Root(), Running: r.Running}
	switch i := slices.IndexFunc(r.Plan.Outcomes, func(out deviation.Outcome) bool { return out.Name == req.Config }); {
	case i < 0:
		return nil, status.Errorf(codes.NotFound, "Target %s has no Config %.80q", req.Target, req.Config)
	case r.Plan.Lost:
		return nil, status.Error(codes.FailedPrecondition, deviation.ProblemLost.Message)
	default:
		facts.Accepted = r.Plan.Outcomes[i].Accepted
	}
	for _, applied := range r.Plan.Applied.Intents {
		if applied.Name == req.Config {
			facts.Applied = applied.Tree
		}
	}
	work := promote.Promote
	if req.Override {
		work = promote.Override
	}
	p, err := work(ctx, facts, []byte(req.Items), req.Paths)
	if ctx.Err() != nil {
		return nil, status.FromContextError(ctx.Err()).Err()
	}
	if err != nil {
		return nil, status.Error(codes.FailedPrecondition, valid(err.Error()))
	}
	patch, err := json.Marshal(append([]yamledit.Op{}, p.Patch...))
	reply := &api.PromoteResponse{Patch: string(patch), Items: string(p.Items)}
	for _, drift := range p.Promoted {
		reply.Promoted = append(reply.Promoted, deviationOf(drift))
	}
	return reply, err
}

func (s *service) Adopt(ctx context.Context, req *api.AdoptRequest) (*api.AdoptResponse, error) {
	r, err := s.report(ctx, req.Namespace, req.Target)
	if err != nil {
		return nil, err
	}
	if _, err := selected(r, req.Paths); err != nil {
		return nil, err
	}
	a, err := promote.Adopt(r.Input.Link.Schema.Root(), r.Plan.Applied, r.Running, screen(r), req.Paths)
	if err != nil {
		return nil, status.Error(codes.InvalidArgument, valid(err.Error()))
	}
	reply := &api.AdoptResponse{}
	for _, item := range a.Items {
		reply.Items = append(reply.Items, &api.Subtree{Path: valid(item.Path), Value: string(item.Value)})
	}
	for _, p := range a.Secrets {
		reply.Secrets = append(reply.Secrets, printed(r, p))
	}
	for _, p := range a.Invalid {
		reply.Invalid = append(reply.Invalid, printed(r, p))
	}
	return reply, nil
}
