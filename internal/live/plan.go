package live

import (
	"context"
	"errors"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/dataserver/api"
	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/offline"
)

// planTimeout bounds a plan with its wait for a turn.
const planTimeout = 5 * time.Minute

func (s *service) Plan(ctx context.Context, req *api.PlanRequest) (*api.PlanResponse, error) {
	if err := s.authorize(ctx, req.Namespace); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, planTimeout)
	defer cancel()
	select {
	case s.planning <- struct{}{}:
		defer func() { <-s.planning }()
	case <-ctx.Done():
		return nil, status.FromContextError(ctx.Err()).Err()
	}
	var (
		targets v1alpha1.TargetList
		configs v1alpha1.ConfigList
	)
	within := client.InNamespace(req.Namespace)
	if err := errors.Join(s.Objects.List(ctx, &targets, within), s.Objects.List(ctx, &configs, within)); err != nil {
		return nil, status.Errorf(codes.Unavailable, "cannot read the cluster: %v", err)
	}
	reply, err := offline.PlanOnCluster(ctx, req, offline.Cluster{
		Targets: targets.Items, Configs: configs.Items, Revertive: s.Revertive,
		Facts: func(target string) (deviation.Facts, error) {
			return s.facts(dataserver.ID{Namespace: req.Namespace, Name: target})
		},
	})
	switch {
	case ctx.Err() != nil:
		return nil, status.FromContextError(ctx.Err()).Err()
	case err != nil:
		return nil, status.Error(codes.InvalidArgument, valid(err.Error()))
	default:
		return reply, nil
	}
}

func (s *service) facts(id dataserver.ID) (deviation.Facts, error) {
	r := s.Devices.Report(id)
	if r == nil {
		return deviation.Facts{}, offline.ErrNotServed
	}
	if err := unread(id.Name, r); err != nil {
		return deviation.Facts{}, err
	}
	return deviation.Facts{
		Now: time.Now(), Root: r.Input.Link.Schema.Root(), Running: r.Running, Unknown: r.Unknown, Returned: r.Plan.Lost,
		Ledger: r.Ledger, Skip: r.Input.Skip, Target: r.Input.Target, Configs: r.Input.Configs,
	}, nil
}
