package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

type fields = map[string]any

// An api reaches a script's namespace. An object is named as "config/uplinks".
type api struct {
	ctx       context.Context
	client    *dynamic.DynamicClient
	watcher   *dynamic.DynamicClient // has no timeout
	raw       rest.Interface
	namespace string
	token     string
}

func connect(ctx context.Context, kubeconfig string) (*api, error) {
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(&clientcmd.ClientConfigLoadingRules{ExplicitPath: kubeconfig}, nil)
	config, err := loader.ClientConfig()
	if err != nil {
		return nil, err
	}
	config.QPS, config.Timeout, config.WarningHandler = -1, patience, rest.NoWarnings{}
	a := &api{ctx: ctx, token: config.BearerToken}
	var errs [4]error
	a.namespace, _, errs[0] = loader.Namespace()
	a.client, errs[1] = dynamic.NewForConfig(config)
	a.raw, errs[2] = rest.UnversionedRESTClientFor(dynamic.ConfigFor(config))
	config.Timeout = 0
	a.watcher, errs[3] = dynamic.NewForConfig(config)
	return a, errors.Join(errs[:]...)
}

func groupOf(kind string) schema.GroupVersion {
	switch strings.ToLower(kind) {
	case "secret", "configmap", "event":
		return corev1.SchemeGroupVersion
	default:
		return v1alpha1.GroupVersion
	}
}

func resourceOf(kind string) schema.GroupVersionResource {
	return groupOf(kind).WithResource(strings.ToLower(kind) + "s")
}

func (a *api) all(kind string) dynamic.ResourceInterface {
	return a.client.Resource(resourceOf(kind)).Namespace(a.namespace)
}

// watch starts with the objects that there are. At version 0 it need not wait for the server's cache.
func (a *api) watch(kind string) (watch.Interface, error) {
	return a.watcher.Resource(resourceOf(kind)).Namespace(a.namespace).Watch(a.ctx, metav1.ListOptions{ResourceVersion: "0"})
}

func isAbsent(err error) bool { return apierrors.IsNotFound(err) }

// get returns nil for an object that does not exist.
func (a *api) get(object string) (*unstructured.Unstructured, error) {
	kind, name, ok := strings.Cut(object, "/")
	if !ok || !knownKind.MatchString(kind) {
		return nil, errUsage
	}
	found, err := a.all(kind).Get(a.ctx, name, metav1.GetOptions{})
	if isAbsent(err) {
		return nil, nil
	}
	return found, err
}

// knownKind keeps a slip in a script from passing for an absent object.
var knownKind = regexp.MustCompile(`^(config|configset|deviation|target|schema|secret|configmap)$`)

// list takes a kind that is not served as one with no objects.
func (a *api) list(kind string, o metav1.ListOptions) ([]unstructured.Unstructured, error) {
	list, err := a.all(kind).List(a.ctx, o)
	if isAbsent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}

func (a *api) create(kind, name, field string, content fields) error {
	_, err := a.all(kind).Create(a.ctx, &unstructured.Unstructured{Object: fields{
		"apiVersion": groupOf(kind).String(), "kind": kind, "metadata": fields{"name": name}, field: content,
	}}, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
	return err
}

func (a *api) patch(object string, how types.PatchType, body []byte) error {
	kind, name, _ := strings.Cut(object, "/")
	_, err := a.all(kind).Patch(a.ctx, name, how, body, metav1.PatchOptions{FieldValidation: metav1.FieldValidationStrict})
	return err
}

// setMetadata sets labels or annotations, and removes those that are nil.
func (a *api) setMetadata(object, which string, values fields) error {
	return a.merge(object, fields{"metadata": fields{which: values}})
}

func (a *api) merge(object string, patch fields) error {
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	return a.patch(object, types.MergePatchType, body)
}

var writeCount = regexp.MustCompile(`(?m)^apiserver_request_total\{.*resource="(configs|deviations|targets|schemas|secrets|events)".*verb="(POST|PUT|PATCH|APPLY|DELETE)".*$`)

// writeCounts returns the server's own counts of requests to write. Unlike an
// object's version, they show a write that changed nothing.
func (a *api) writeCounts() ([]string, error) {
	metrics, err := a.raw.Get().AbsPath("/metrics").SetHeader("Accept", "text/plain").DoRaw(a.ctx)
	if err != nil {
		return nil, err
	}
	counts := writeCount.FindAllString(string(metrics), -1)
	if len(counts) == 0 {
		return nil, errors.New("the server's metrics count no writes at all")
	}
	return counts, nil
}
