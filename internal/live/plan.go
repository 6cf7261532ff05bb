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

func (s *service) Plan(ctx context.Context, req *api.PlanRequest) (*api.PlanResponse, error) {
	if err := s.authorize(ctx, req.Namespace); err != nil {
		return nil, err
	}
	release, err := s.planning.take(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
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
		Facts: func(target string) (offline.Latest, error) {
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

func (s *service) facts(id dataserver.ID) (offline.Latest, error) {
	r := s.Devices.Report(id)
	if r == nil {
		return offline.Latest{}, offline.ErrNotServed
	}
	if err := unread(id.Name, r); err != nil {
		return offline.Latest{}, err
	}
	latest := offline.Latest{Facts: deviation.Facts{
		Now: time.Now(), Root: r.Input.Link.Schema.Root(), Running: r.Running, Unknown: r.Unknown, Returned: r.Plan.Lost,
		Ledger: r.Ledger, Skip: r.Input.Skip, Target: r.Input.Target, Configs: r.Input.Configs,
	}}
	recorder := deviation.Recorder{Key: r.Key, Settled: r.Plan.Settled, Now: latest.Now, HoldUntil: latest.Target.HoldUntil}
	for _, c := range latest.Configs {
		if c.Deviation != nil && !c.Deleting && !c.Gone && recorder.Record(c.Deviation, deviation.Outcome{Name: c.Name}, 0).Open > 0 {
			latest.Overruled = append(latest.Overruled, c.Name)
		}
	}
	return latest, nil
}
