package cli

import (
	"context"
	"fmt"
	"net/http"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/request"
)

// A handle reads and patches one of plumb's objects, of type T.
type handle[T any] struct {
	cluster *cluster
	ref     objectRef
}

// open connects and reads an object. If there is none, the handle is still
// good, and the error makes the exit status 1.
func open[T any](cmd *cobra.Command, f *kubeFlags, resource, name string) (h handle[T], object *T, err error) {
	if h.cluster, err = f.connect(cmd.Context(), cmd.ErrOrStderr()); err != nil {
		return h, nil, err
	}
	kind, err := h.cluster.ownKind(resource)
	if err != nil {
		return h, nil, err
	}
	h.ref = h.cluster.ref(kind, name)
	if object, err = h.get(cmd.Context()); err == nil && object == nil {
		err = differs(fmt.Errorf("there is no %s %q in namespace %s", kind.GroupVersionKind.Kind, name, h.ref.namespace))
	}
	return h, object, err
}

func (h handle[T]) objects() dynamic.ResourceInterface { return h.cluster.client(h.ref) }

// get returns nil if the object does not exist.
func (h handle[T]) get(ctx context.Context) (*T, error) {
	return request.Get[T](ctx, h.objects(), h.ref.name)
}

func (h handle[T]) annotate(ctx context.Context, uid types.UID, annotations map[string]any) error {
	return request.Annotate(ctx, h.objects(), h.ref.name, uid, annotations)
}

// ownKind resolves one of plumb's kinds, by its plural.
func (c *cluster) ownKind(resource string) (*meta.RESTMapping, error) {
	return c.kind(resource + "." + v1alpha1.GroupVersion.Group)
}

// getOne returns an object of one of plumb's kinds, or nil if there is none.
func getOne[T any](ctx context.Context, c *cluster, resource, name string) (*T, error) {
	kind, err := c.ownKind(resource)
	if err != nil {
		return nil, err
	}
	return handle[T]{c, c.ref(kind, name)}.get(ctx)
}

// listAll returns the objects of one of plumb's kinds. The empty namespace stands for all.
func listAll[T any](ctx context.Context, c *cluster, resource, namespace, selector string) ([]*T, error) {
	kind, err := c.ownKind(resource)
	if err != nil {
		return nil, err
	}
	ask := c.request(http.MethodGet, objectRef{kind: kind, namespace: namespace})
	if selector != "" {
		ask.Param("labelSelector", selector)
	}
	var list struct {
		Items []*T `json:"items"`
	}
	err = decodeAnswer(ask.Do(ctx), &list)
	return list.Items, err
}
