package dashboard

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/dataserver/api"
)

// callTimeout is shorter than a request's, so that a page can tell which data server is away.
const callTimeout = 10 * time.Second

// A Voucher returns an error unless the data server in a Target's status may be given a viewer's token.
// The status alone is no ground for that: whoever can write it chooses both the address and the key.
// Its answer depends only on those two and the Target's shard.
type Voucher func(context.Context, *v1alpha1.Target) error

// A dataServer is where a Target is served, and the key by which that is known.
type dataServer struct {
	address, key string
	distrust     error // why it must not be called
}

func (v *visit) serverOf(t *v1alpha1.Target) dataServer {
	d := dataServer{address: t.Status.DataServer, key: t.Status.DataServerKey}
	if d.address != "" {
		d.distrust = v.server.vouch(v.ctx, t)
	}
	return d
}

func (d dataServer) call(token string, ask func(*api.Client) error) error {
	if d.distrust != nil {
		return d.distrust
	}
	c, err := api.Dial(d.address, d.key, token)
	if err != nil {
		return err
	}
	defer c.Close()
	return ask(c)
}

// trouble returns what a page says in place of a data server's answer, or an error if the viewer may not have one.
func (d dataServer) trouble(err error) (string, error) {
	switch s := status.Convert(err); s.Code() {
	case codes.PermissionDenied, codes.Unauthenticated:
		return "", err
	case codes.Unavailable, codes.DeadlineExceeded:
		return fmt.Sprintf("The data server at %s does not answer: %s", d.address, s.Message()), nil
	default:
		return s.Message(), nil
	}
}
