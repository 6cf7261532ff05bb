package controllers

import (
	"context"
	"encoding/json"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

// metadataOnly asks for a reply without spec or status, from a server that can give one.
const metadataOnly = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1, application/json"

// A briefClient is a Client that, when it updates a Config's status, reads back only the new
// resourceVersion. The items are most of a Config, and every revert would pay to decode them.
type briefClient struct {
	client.Client
	api rest.Interface
}

func newBriefClient(c client.Client, cfg *rest.Config, httpClient *http.Client) (briefClient, error) {
	kind, codecs := v1alpha1.GroupVersion.WithKind("Config"), serializer.NewCodecFactory(c.Scheme())
	api, err := apiutil.RESTClientForGVK(kind, true, false, cfg, codecs, httpClient)
	return briefClient{c, api}, err
}

func (c briefClient) Status() client.SubResourceWriter { return briefStatus{c.Client.Status(), c.api} }

type briefStatus struct {
	client.SubResourceWriter
	api rest.Interface
}

func (s briefStatus) Update(ctx context.Context, o client.Object, options ...client.SubResourceUpdateOption) error {
	if _, isConfig := o.(*v1alpha1.Config); !isConfig || len(options) > 0 {
		return s.SubResourceWriter.Update(ctx, o, options...)
	}
	result := s.api.Put().Namespace(o.GetNamespace()).Resource("configs").Name(o.GetName()).SubResource("status").
		SetHeader("Accept", metadataOnly).Body(o).Do(ctx)
	// Unlike Raw, this gives the server's own words.
	if err := result.Error(); err != nil {
		return err
	}
	var reply metav1.PartialObjectMetadata
	body, _ := result.Raw()
	if err := json.Unmarshal(body, &reply); err != nil {
		return err
	}
	o.SetResourceVersion(reply.ResourceVersion)
	return nil
}
