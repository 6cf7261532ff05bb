package e2e

import (
	"context"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	rpc "github.com/plumb-net/plumb/dataserver/api"
)

// dialDataServers calls visit for each Target that a data server has claimed.
// A site whose kubeconfig has no token cannot ask any.
func (s *session) dialDataServers(visit func(c *rpc.Client, target string) error) error {
	if s.api.token == "" {
		return nil
	}
	targets, err := s.api.list("target", metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, t := range targets {
		address, _, _ := unstructured.NestedString(t.Object, "status", "dataServer")
		key, _, _ := unstructured.NestedString(t.Object, "status", "dataServerKey")
		if address == "" {
			continue
		}
		c, err := rpc.Dial(address, key, s.api.token)
		if err != nil {
			return err
		}
		s.t.Cleanup(func() { _ = c.Close() })
		if err := visit(c, t.GetName()); err != nil {
			return fmt.Errorf("the data server of %s: %w", t.GetName(), err)
		}
	}
	return nil
}

// sawReply shows the witness a reply as it is on the wire, where no text is escaped.
func (w *witness) sawReply(method string, reply proto.Message, err error) error {
	wire, _ := proto.Marshal(reply) // It came that way.
	w.saw("the reply to "+method, fmt.Sprint(string(wire), err))
	// A script may leave a device unread.
	if code := status.Code(err); code == codes.NotFound || code == codes.FailedPrecondition {
		return nil
	}
	return err
}

// watchDataServer shows the witness all that Watch tells, until the operator ends.
func (s *session) watchDataServer() error {
	watching := false
	return s.dialDataServers(func(c *rpc.Client, _ string) error {
		if watching {
			return nil
		}
		stream, err := c.Watch(s.api.ctx, &rpc.WatchRequest{Namespace: s.api.namespace})
		if err != nil {
			return err
		}
		if _, err := stream.Recv(); err != nil {
			return err
		}
		watching = true
		go func() {
			for {
				if news, err := stream.Recv(); s.witness.sawReply("Watch", news, err) != nil {
					return
				}
			}
		}()
		return nil
	})
}

// askDataServer shows the witness all that can be asked about each device.
func (s *session) askDataServer() error {
	ctx, cancel := context.WithTimeout(s.api.ctx, patience)
	defer cancel()
	configs, err := s.api.list("config", metav1.ListOptions{})
	if err != nil {
		return err
	}
	return s.dialDataServers(func(c *rpc.Client, target string) error {
		namespace := s.api.namespace
		for method, ask := range map[string]func() (proto.Message, error){
			"Diff": func() (proto.Message, error) {
				return c.Diff(ctx, &rpc.DiffRequest{Namespace: namespace, Target: target})
			},
			"Running": func() (proto.Message, error) {
				return c.Running(ctx, &rpc.RunningRequest{Namespace: namespace, Target: target})
			},
			"Blame": func() (proto.Message, error) {
				return c.Blame(ctx, &rpc.BlameRequest{Namespace: namespace, Target: target})
			},
			"Adopt": func() (proto.Message, error) {
				return c.Adopt(ctx, &rpc.AdoptRequest{Namespace: namespace, Target: target})
			},
			"History": func() (proto.Message, error) {
				return c.History(ctx, &rpc.HistoryRequest{Namespace: namespace, Target: target})
			},
		} {
			reply, err := ask()
			if err := s.witness.sawReply(method, reply, err); err != nil {
				return err
			}
		}
		for _, config := range configs {
			reply, err := c.Promote(ctx, &rpc.PromoteRequest{Namespace: namespace, Target: target, Config: config.GetName(), Items: "[]", Override: true})
			if err := s.witness.sawReply("Promote", reply, err); err != nil {
				return err
			}
		}
		return nil
	})
}
