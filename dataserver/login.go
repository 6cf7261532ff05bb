package dataserver

import (
	"context"
	"errors"
	"time"

	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/targets"
)

const (
	dialTimeout     = 10 * time.Second
	downloadTimeout = 10 * time.Minute
)

// withLogins calls f with one login after another, until the device does not refuse it.
func withLogins[T any](ctx context.Context, link Link, timeout time.Duration, f func(context.Context, targets.Endpoint) (T, error)) (result T, err error) {
	logins := link.Logins
	if len(logins) == 0 {
		logins = []targets.Login{{}}
	}
	for _, link.Endpoint.Login = range logins {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		result, err = f(ctx, link.Endpoint)
		if cancel(); !errors.Is(err, targets.ErrLogin) {
			break
		}
	}
	return result, err
}

func (l *loop) login(ctx context.Context, link Link) (targets.Session, error) {
	return withLogins(ctx, link, dialTimeout, func(ctx context.Context, e targets.Endpoint) (targets.Session, error) {
		return l.opts.Dial(ctx, e, link.Schema)
	})
}

// download fails unless the input was compiled against the models that the
// device has now. They may have changed with its software since it was last seen.
func (l *loop) download(ctx context.Context, in *Input) *Failure {
	models, err := withLogins[*schema.Schema](ctx, in.Link, downloadTimeout, l.opts.Download)
	switch {
	case errors.Is(err, targets.ErrUnreachable):
		return failure(Unreachable, scrub(err, in, tree.Node{}))
	case err != nil:
		return failure(DownloadFailed, scrub(err, in, tree.Node{}))
	case models != l.downloaded:
		for _, omission := range models.LeftOut() {
			l.log.Warn("the device's models are incomplete", "cause", scrub(errors.New(omission.String()), in, tree.Node{}))
		}
	}
	if l.downloaded = models; models != in.Link.Schema {
		return &Failure{Unlinked, errors.New("compiling the Configs against the device's models")}
	}
	return nil
}
