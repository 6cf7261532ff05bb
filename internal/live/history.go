package live

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/dataserver/api"
)

const mostRecords = 10_000

func (s *service) History(ctx context.Context, req *api.HistoryRequest) (*api.HistoryResponse, error) {
	if err := s.authorize(ctx, req.Namespace); err != nil {
		return nil, err
	}
	limit, err := limitOf(req.Limit, mostRecords)
	if err != nil {
		return nil, err
	}
	return &api.HistoryResponse{Records: s.Journal.recent(dataserver.ID{Namespace: req.Namespace, Name: req.Target}, limit)}, nil
}

func limitOf(asked int32, most int) (int, error) {
	switch {
	case asked < 0 || int(asked) > most:
		return 0, status.Errorf(codes.InvalidArgument, "the limit %d is outside 0..%d", asked, most)
	case asked == 0:
		return most, nil
	default:
		return int(asked), nil
	}
}

func (s *service) Watch(req *api.WatchRequest, stream grpc.ServerStreamingServer[api.WatchResponse]) error {
	ctx := stream.Context()
	if err := s.authorize(ctx, req.Namespace); err != nil {
		return err
	}
	w := s.Journal.watch(dataserver.ID{Namespace: req.Namespace, Name: req.Target})
	if w == nil {
		return status.Errorf(codes.ResourceExhausted, "namespace %s has %d watchers already", req.Namespace, mostWatchers)
	}
	defer s.Journal.unwatch(w)
	if err := stream.Send(&api.WatchResponse{}); err != nil {
		return err
	}
	for tick := time.Tick(reviewLife); ; {
		select {
		case <-ctx.Done():
			return status.FromContextError(ctx.Err()).Err()
		case <-tick:
		case <-w.signal:
		}
		// A stream may outlast its token, or the token's rights.
		if err := s.authorize(ctx, req.Namespace); err != nil {
			return err
		}
		if news := s.Journal.news(w); len(news.Targets) > 0 {
			if err := stream.Send(news); err != nil {
				return err
			}
		}
	}
}
