package live

import (
	"context"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plumb-net/plumb/dataserver/api"
)

func TestATokenIsCheckedBeforeTheRequestIsRead(t *testing.T) {
	t.Parallel()
	conn := newRig(t, nil).dial("wrong").Conn()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	for _, method := range []string{api.DataServer_Plan_FullMethodName, api.DataServer_Blame_FullMethodName, "/grpc.health.v1.Health/Check"} {
		// No request is ever sent, so a server that waits for it does not answer.
		stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true}, method)
		must(t, err)
		if err := stream.RecvMsg(&api.PlanResponse{}); status.Code(err) != codes.Unauthenticated {
			t.Errorf("%s: %v", method, err)
		}
	}
}

func TestARequestIsMeasuredBeforeItIsDecoded(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	files := make([]*api.File, mostFields+1)
	for i := range files {
		files[i] = &api.File{}
	}
	_, many := r.client.Plan(t.Context(), &api.PlanRequest{Namespace: "red", Files: files})
	_, long := r.client.Diff(t.Context(), &api.DiffRequest{Namespace: "red", Target: strings.Repeat("x", maxQuestion)})
	if status.Code(many) != codes.ResourceExhausted || status.Code(long) != codes.ResourceExhausted {
		t.Errorf("many files give %v, and a long name %v", many, long)
	}
}

func TestCallsWaitForTheirTurn(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	r.apply(config("banner", `config: [{path: /login/banner, value: hi}]`))
	ask := func(ctx context.Context, method string) (err error) {
		switch method {
		case "Promote":
			_, err = r.client.Promote(ctx, &api.PromoteRequest{Namespace: "red", Target: "leaf1", Config: "banner", Items: "[]"})
		case "Blame":
			_, err = r.client.Blame(ctx, &api.BlameRequest{Namespace: "red", Target: "leaf1"})
		}
		return err
	}
	s := r.server.service
	for _, c := range []struct {
		full           slots
		stopped, other string
		want           codes.Code
	}{
		{s.planning, "Promote", "Blame", codes.DeadlineExceeded},
		{s.plans, "Promote", "Blame", codes.DeadlineExceeded},
		{s.questions, "Blame", "Promote", codes.DeadlineExceeded},
		{s.admitted, "Blame", "", codes.Unavailable},
	} {
		for range cap(c.full) {
			c.full <- struct{}{}
		}
		limit := patience
		if c.want == codes.DeadlineExceeded {
			limit = 200 * time.Millisecond
		}
		ctx, cancel := context.WithTimeout(t.Context(), limit)
		if err := ask(ctx, c.stopped); status.Code(err) != c.want {
			t.Errorf("%s with all %d slots taken: %v", c.stopped, cap(c.full), err)
		}
		cancel()
		must(t, ask(t.Context(), c.other))
		for range cap(c.full) {
			<-c.full
		}
		must(t, ask(t.Context(), c.stopped))
	}
}
