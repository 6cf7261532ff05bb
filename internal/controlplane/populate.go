package controlplane

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/discovery"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
)

const (
	pollInterval = 10 * time.Millisecond

	// settleTime is how long after a CRD is established the API server stalls
	// every create of that kind, for its other replicas to catch up.
	settleTime = 2 * time.Second
)

type crd = apiextensionsv1.CustomResourceDefinition

// readCRDs returns the CRDs in fsys. It passes over other kinds, such as a
// kustomization.
func readCRDs(fsys fs.FS) (crds []*crd, err error) {
	if fsys == nil {
		return nil, nil
	}
	err = fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path.Ext(name) != ".yaml" {
			return err
		}
		data, err := fs.ReadFile(fsys, name)
		if err != nil {
			return err
		}
		for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(data)); ; {
			c := &crd{}
			if err := decoder.Decode(c); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			if c.Kind == "CustomResourceDefinition" {
				crds = append(crds, c)
			}
		}
	})
	return crds, err
}

// populate creates the default Namespace and the CRDs, and waits until a
// client's first request will be neither refused nor delayed. It writes only
// what differs, so that a full database can be started and emptied.
func populate(ctx context.Context, config *rest.Config, crds []*crd) error {
	core, err := coreclient.NewForConfig(config)
	if err != nil {
		return err
	}
	_, err = core.Namespaces().Get(ctx, metav1.NamespaceDefault, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: metav1.NamespaceDefault}}
		_, err = core.Namespaces().Create(ctx, namespace, metav1.CreateOptions{})
	}
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("creating the default Namespace: %w", err)
	}

	extensions, err := crdclient.NewForConfig(config)
	if err != nil {
		return err
	}
	client := extensions.CustomResourceDefinitions()
	for _, c := range crds {
		if err := installCRD(ctx, client, c); err != nil {
			return fmt.Errorf("installing CRD %s: %w", c.Name, err)
		}
	}
	for _, c := range crds {
		if err := poll(ctx, func() error { return settleCRD(ctx, client, c.Name) }); err != nil {
			return fmt.Errorf("CRD %s: %w", c.Name, err)
		}
		if err := awaitServed(ctx, config, c); err != nil {
			return fmt.Errorf("CRD %s: %w", c.Name, err)
		}
	}
	return nil
}

func installCRD(ctx context.Context, client crdclient.CustomResourceDefinitionInterface, want *crd) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := client.Get(ctx, want.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			_, err = client.Create(ctx, want, metav1.CreateOptions{})
		} else if err == nil {
			live.Labels, live.Annotations, live.Spec = want.Labels, want.Annotations, want.Spec
			_, err = client.Update(ctx, live, metav1.UpdateOptions{})
		}
		return err
	})
}

// settleCRD fails until the CRD is established, and then backdates that by
// settleTime, since there are no other replicas to wait for.
func settleCRD(ctx context.Context, client crdclient.CustomResourceDefinitionInterface, name string) error {
	live, err := client.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if !apihelpers.IsCRDConditionTrue(live, apiextensionsv1.Established) {
		return fmt.Errorf("not established: %v", live.Status.Conditions)
	}
	since := &apihelpers.FindCRDCondition(live, apiextensionsv1.Established).LastTransitionTime
	if time.Since(since.Time) < settleTime {
		since.Time = time.Now().Add(-settleTime)
		_, err = client.UpdateStatus(ctx, live, metav1.UpdateOptions{})
	}
	return err
}

// awaitServed waits for the CRD to be in discovery and OpenAPI, and for its
// cache to fill, which only a first list sets off.
func awaitServed(ctx context.Context, config *rest.Config, c *crd) error {
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return err
	}
	for _, v := range c.Spec.Versions {
		if !v.Served {
			continue
		}
		groupVersion, plural := c.Spec.Group+"/"+v.Name, c.Spec.Names.Plural
		if err := awaitPaths(ctx, config, "/apis/"+groupVersion+"/"+plural, "/openapi/v3/apis/"+groupVersion); err != nil {
			return err
		}
		err := poll(ctx, func() error {
			_, lists, err := client.ServerGroupsAndResources()
			for _, list := range lists {
				if list.GroupVersion == groupVersion && slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == plural }) {
					return nil
				}
			}
			return errors.Join(errors.New("not in discovery"), err)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// awaitPaths waits until a GET of each path succeeds.
func awaitPaths(ctx context.Context, config *rest.Config, paths ...string) error {
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return err
	}
	for _, p := range paths {
		// The client's own retries would sleep for a second each.
		get := func() error { return client.RESTClient().Get().AbsPath(p).MaxRetries(0).Do(ctx).Error() }
		if err := poll(ctx, get); err != nil {
			return fmt.Errorf("waiting for %s: %w", p, err)
		}
	}
	return nil
}

// poll calls try until it succeeds. If ctx ends first, it gives the last error.
func poll(ctx context.Context, try func() error) error {
	for {
		err := try()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", ctx.Err(), err)
		case <-time.After(pollInterval):
		}
	}
}
