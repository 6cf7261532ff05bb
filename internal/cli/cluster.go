package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // as kubectl has it
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

const (
	// discoveryTimeout bounds the first request, so that a dead server fails quickly.
	discoveryTimeout = 10 * time.Second
	requestTimeout   = time.Minute
)

// kubeFlags are kubectl's flags for choosing a cluster and a namespace.
type kubeFlags struct {
	kubeconfig, context, namespace, token string
}

// addClusterFlags adds the flags that choose a cluster, and addTo those and -n.
func (f *kubeFlags) addClusterFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.kubeconfig, "kubeconfig", "", "kubeconfig `file` (default $KUBECONFIG, then ~/.kube/config)")
	cmd.Flags().StringVar(&f.context, "context", "", "`name` of the kubeconfig context to use")
}

func (f *kubeFlags) addTo(cmd *cobra.Command) {
	f.addClusterFlags(cmd)
	cmd.Flags().StringVarP(&f.namespace, "namespace", "n", "", "`name` of the namespace (default the context's)")
}

func (f *kubeFlags) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.kubeconfig
	rules.WarnIfAllMissing = false
	rules.MigrationRules = nil
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{
		CurrentContext: f.context,
		AuthInfo:       clientcmdapi.AuthInfo{Token: f.token},
		Context:        clientcmdapi.Context{Namespace: f.namespace},
	})
}

// restConfig finds the cluster as kubectl does, or the one that this process
// runs in. Unlike kubectl, it never guesses at localhost:8080.
func (f *kubeFlags) restConfig() (*rest.Config, error) {
	loader := f.loader()
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, fmt.Errorf("no cluster is configured in %s; give --kubeconfig or set KUBECONFIG (a lab writes DIR/kubeconfig)",
			strings.Join(loader.ConfigAccess().GetLoadingPrecedence(), ", "))
	}
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	config.QPS = -1 // The server has its own limits.
	return config, nil
}

// cluster is a connection to an API server, with what it serves.
type cluster struct {
	dynamic    *dynamic.DynamicClient
	rest       rest.Interface
	mapper     meta.RESTMapper
	categories restmapper.CategoryExpander

	namespace      string
	namespaceGiven bool // by -n
}

// connect reads the server's discovery afresh. A cache on disk would go stale
// as labs come and go on the same address.
func (f *kubeFlags) connect(ctx context.Context, stderr io.Writer) (*cluster, error) {
	config, err := f.restConfig()
	if err != nil {
		return nil, err
	}
	config.WarningHandler = rest.NewWarningWriter(stderr, rest.WarningWriterOptions{Deduplicate: true})
	config.Timeout = requestTimeout

	c := &cluster{}
	if c.namespace, c.namespaceGiven, err = f.loader().Namespace(); err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	if c.dynamic, err = dynamic.NewForConfig(config); err != nil {
		return nil, err
	}
	if c.rest, err = rest.UnversionedRESTClientFor(dynamic.ConfigFor(config)); err != nil {
		return nil, err
	}
	config.Timeout = discoveryTimeout
	direct, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	// Discovery logs its failures and cannot be interrupted, so ask first.
	if err := direct.RESTClient().Get().AbsPath("/api").MaxRetries(0).Do(ctx).Error(); err != nil {
		return nil, connectionError(config.Host, err)
	}
	served := memory.NewMemCacheClient(direct)
	c.mapper = restmapper.NewShortcutExpander(restmapper.NewDeferredDiscoveryRESTMapper(served), served, func(string) {})
	c.categories = restmapper.NewDiscoveryCategoryExpander(served)
	return c, nil
}

func connectionError(host string, err error) error {
	if apierrors.IsUnauthorized(err) {
		return fmt.Errorf("the API server at %s refuses the kubeconfig's credentials", host)
	}
	if transport, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach the API server at %s: %w; is the cluster or lab running?", host, transport.Err)
	}
	return fmt.Errorf("the API server at %s: %w", host, err)
}

// kinds resolves what a user calls a kind: its plural, singular or short name,
// with or without a group, or a category of several.
func (c *cluster) kinds(name string) ([]*meta.RESTMapping, error) {
	kind, err := c.kind(name)
	if err == nil {
		return []*meta.RESTMapping{kind}, nil
	}
	members, ok := c.categories.Expand(name)
	if !ok {
		return nil, err
	}
	kinds := make([]*meta.RESTMapping, len(members))
	for i, member := range members {
		if kinds[i], err = c.kind(member.String()); err != nil {
			return nil, err
		}
	}
	return kinds, nil
}

func (c *cluster) kind(name string) (*meta.RESTMapping, error) {
	versioned, plain := schema.ParseResourceArg(strings.ToLower(name))
	// Other operators have a Config or a Target too. Here a bare name means ours.
	var candidates []schema.GroupVersionResource
	if plain.Group == "" {
		candidates = append(candidates, schema.GroupVersionResource{Group: "plumb.dev", Resource: plain.Resource})
	}
	if versioned != nil {
		candidates = append(candidates, *versioned)
	}
	for _, resource := range append(candidates, plain.WithVersion("")) {
		gvk, err := c.mapper.KindFor(resource)
		if err == nil {
			return c.mapper.RESTMapping(gvk.GroupKind(), gvk.Version)
		}
		if !meta.IsNoMatchError(err) && plain.Resource != "" {
			return nil, err
		}
	}
	return nil, fmt.Errorf("the server has no kind %q", name)
}
