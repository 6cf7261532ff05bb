package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"k8s.io/client-go/rest"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/dataserver/api"
)

// liveFlags are what the commands that ask a data server have in common.
type liveFlags struct {
	kubeFlags
	server string
}

func (f *liveFlags) addTo(cmd *cobra.Command) {
	f.kubeFlags.addTo(cmd)
	cmd.Flags().StringVar(&f.server, "server", "", "`host:port` of the data server, such as a port-forward (default the Target's status.dataServer)")
	f.addTokenFlag(cmd)
}

func (f *kubeFlags) addTokenFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.token, "token", "", "bearer `token` to use in place of the kubeconfig's")
}

// A liveSession reaches a cluster, and the data servers of its Targets.
type liveSession struct {
	*cluster
	server, token string
	clients       []*api.Client
}

func (f *liveFlags) open(cmd *cobra.Command) (*liveSession, error) {
	if f.server != "" && !isHostPort(f.server) {
		return nil, usageError(cmd, "--server %q is not the host:port of a data server", f.server)
	}
	c, err := f.connect(cmd.Context(), cmd.ErrOrStderr())
	if err != nil {
		return nil, err
	}
	config, err := f.restConfig()
	if err != nil {
		return nil, err
	}
	token, err := bearerToken(cmd.Context(), config)
	return &liveSession{cluster: c, server: f.server, token: token}, err
}

func isHostPort(address string) bool {
	host, port, err := net.SplitHostPort(address)
	_, badPort := strconv.ParseUint(port, 10, 16)
	return err == nil && badPort == nil && host != ""
}

func (l *liveSession) close() {
	for _, c := range l.clients {
		_ = c.Close() // Every answer is in.
	}
}

// dialTarget returns a client for the data server of a Target in the session's namespace.
func (l *liveSession) dialTarget(ctx context.Context, name string) (*api.Client, error) {
	t, err := getOne[v1alpha1.Target](ctx, l.cluster, "targets", name)
	if err != nil {
		return nil, err
	}
	if t == nil {
		return nil, fmt.Errorf("there is no Target %q in namespace %s", name, l.namespace)
	}
	return l.dial(t)
}

// dialNamespace returns a client for each data server that has Targets of a namespace.
func (l *liveSession) dialNamespace(ctx context.Context, namespace string) ([]*api.Client, error) {
	targets, err := listAll[v1alpha1.Target](ctx, l.cluster, "targets", namespace, "")
	if err != nil {
		return nil, err
	}
	if len(targets) == 0 {
		return nil, fmt.Errorf("there is no Target in namespace %s", namespace)
	}
	var clients []*api.Client
	dialled := map[[2]string]bool{{}: true}
	for _, t := range targets {
		if server := [2]string{t.Status.DataServer, t.Status.DataServerKey}; !dialled[server] {
			c, err := l.dial(t)
			if err != nil {
				return nil, err
			}
			clients, dialled[server] = append(clients, c), true
		}
	}
	if clients == nil {
		return nil, fmt.Errorf("no data server serves the Targets of namespace %s yet; is plumb running?", namespace)
	}
	return clients, nil
}

// askTarget puts one question to the data server of a Target.
func askTarget[T any](cmd *cobra.Command, f *liveFlags, name string, ask func(ctx context.Context, c *api.Client, namespace string) (*T, error)) (*T, error) {
	l, err := f.open(cmd)
	if err != nil {
		return nil, err
	}
	defer l.close()
	ctx, cancel := context.WithTimeout(cmd.Context(), requestTimeout)
	defer cancel()
	c, err := l.dialTarget(ctx, name)
	if err != nil {
		return nil, err
	}
	reply, err := ask(ctx, c, l.namespace)
	return reply, l.explain(err)
}

func (l *liveSession) dial(t *v1alpha1.Target) (*api.Client, error) {
	c, err := api.Dial(cmp.Or(l.server, t.Status.DataServer), t.Status.DataServerKey, l.token)
	if err != nil {
		return nil, fmt.Errorf("Target %s: %w", t.Name, err)
	}
	l.clients = append(l.clients, c)
	return c, nil
}

// explain makes the error of a call fit for a terminal.
func (l *liveSession) explain(err error) error {
	s, ok := status.FromError(err)
	cause := s.Message()
	if inner, wrapped := strings.CutPrefix(cause, `connection error: desc = "transport: `); wrapped {
		cause = strings.TrimSuffix(inner, `"`)
	}
	switch {
	case err == nil || !ok:
		return err
	case s.Code() == codes.Canceled:
		return context.Canceled
	case s.Code() != codes.Unavailable:
		return printable(errors.New(cause))
	case l.server != "":
		return printable(fmt.Errorf("cannot use the data server at %s: %s", l.server, cause))
	default:
		return printable(fmt.Errorf("cannot use the data server: %s; from outside its cluster, forward a port to it and give --server", cause))
	}
}

// bearerToken returns the token that client-go would send, wherever it has it
// from: the kubeconfig, a file, or a plugin. No request leaves the process.
func bearerToken(ctx context.Context, config *rest.Config) (string, error) {
	var seen headerTaker
	transport, err := rest.HTTPWrappersForConfig(config, &seen)
	if err != nil {
		return "", err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "/", nil)
	if err != nil {
		return "", err
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	token, ok := strings.CutPrefix(seen.authorization, "Bearer ")
	if !ok {
		return "", errors.New("the data server takes only a bearer token, and the kubeconfig has none; pass --token, as in: --token \"$(kubectl create token SERVICEACCOUNT)\"")
	}
	return token, nil
}

type headerTaker struct{ authorization string }

func (h *headerTaker) RoundTrip(r *http.Request) (*http.Response, error) {
	h.authorization = r.Header.Get("Authorization")
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}
