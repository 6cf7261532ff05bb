package live

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/dataserver/api"
	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/yang/path"
)

// report returns the latest report of a device that the caller may see, and that has been read.
func (s *service) report(ctx context.Context, namespace, target string) (*dataserver.Report, error) {
	if err := s.authorize(ctx, namespace); err != nil {
		return nil, err
	}
	r := s.Devices.Report(dataserver.ID{Namespace: namespace, Name: target})
	if r == nil {
		return nil, status.Errorf(codes.NotFound, "this data server has read no Target %.80q in namespace %s", target, namespace)
	}
	if err := unread(target, r); err != nil {
		return nil, status.Error(codes.FailedPrecondition, valid(err.Error()))
	}
	return r, nil
}

// unread returns why a report tells nothing of its device's config, or nil.
func unread(target string, r *dataserver.Report) error {
	switch {
	case r == nil:
		return fmt.Errorf("Target %s has not been read yet", target)
	case r.Failure != nil && r.Failure.Kind == dataserver.Unlinked:
		return fmt.Errorf("Target %s cannot be read; its Ready condition says why", target)
	case r.Failure != nil:
		return fmt.Errorf("Target %s cannot be read: %w", target, r.Failure)
	case r.Plan.Wait != "":
		return fmt.Errorf("Target %s has not been compared with its Configs yet: %s", target, r.Plan.Wait)
	default:
		return nil
	}
}

func screen(r *dataserver.Report) deviation.Screen {
	return deviation.NewScreen(r.Ledger, r.Input.Configs)
}

func printed(r *dataserver.Report, p path.Path) string { return valid(deviation.Print(r.Key, p)) }

func (s *service) Diff(ctx context.Context, req *api.DiffRequest) (*api.DiffResponse, error) {
	r, err := s.report(ctx, req.Namespace, req.Target)
	if err != nil {
		return nil, err
	}
	reply := &api.DiffResponse{}
	stored := map[string]*deviation.Stored{}
	for _, c := range r.Input.Configs {
		stored[c.Name] = c.Deviation
	}
	for _, out := range r.Plan.Outcomes {
		for _, drift := range out.Accepted {
			d := deviationOf(drift)
			if object := stored[out.Name]; object != nil {
				// The object may be of an earlier run, which alone knew the author.
				entry := object.Entries[drift.Text]
				d.Since, d.Expires, d.ChangedBy = timestamp(entry.Since), timestamp(entry.Expires), cmp.Or(d.ChangedBy, entry.ChangedBy)
			}
			reply.Deviations = append(reply.Deviations, d)
		}
		for _, pending := range out.Pending {
			d := deviationOf(pending.Drift)
			d.Pending = valid(pending.Problem.Message)
			reply.Deviations = append(reply.Deviations, d)
		}
	}
	slices.SortStableFunc(reply.Deviations, func(a, b *api.Deviation) int { return cmp.Compare(a.Path, b.Path) })
	for _, p := range deviation.Unmanaged(r.Plan.Applied, r.Running) {
		reply.Unmanaged = append(reply.Unmanaged, printed(r, p))
	}
	slices.Sort(reply.Unmanaged)
	return reply, nil
}

func deviationOf(drift *deviation.Drift) *api.Deviation {
	intended, value := drift.Shown()
	return &api.Deviation{
		Config: drift.Config, Path: valid(drift.Text), Reason: string(drift.Reason),
		Intended: string(intended), Value: string(value), Sensitive: drift.Sensitive, ChangedBy: drift.ChangedBy,
	}
}

func timestamp(t time.Time) *timestamppb.Timestamp {
	if t.IsZero() {
		return nil
	}
	return timestamppb.New(t)
}
