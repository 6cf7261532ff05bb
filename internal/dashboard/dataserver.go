package dashboard

import (
	"fmt"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/dataserver/api"
)

// callTimeout is shorter than a request's, so that a page can tell which data server is away.
const callTimeout = 10 * time.Second

// A dataServer is where a Target is served, and the key by which that is known.
type dataServer struct {
	address, key string
}

func serverOf(t *v1alpha1.Target) dataServer {
	return dataServer{t.Status.DataServer, t.Status.DataServerKey}
}

func (d dataServer) call(token string, ask func(*api.Client) error) error {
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
