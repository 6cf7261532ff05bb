package controllers

import (
	"context"
	"fmt"
	"sync/atomic"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

// annotationDataServer on a Lease has the address and key of its holder's data server.
const annotationDataServer = "plumb.dev/data-server"

// An ownServer is the address and key of this process's data server. Each term may have others.
type ownServer struct{ name atomic.Value }

func serverName(address, key string) string { return address + " " + key }

func (o *ownServer) get() string {
	name, _ := o.name.Load().(string)
	return name
}

// Voucher returns a function that fails unless a Target's status names this process's data server,
// or that of the leader of the Target's shard. Others than plumb may be able to write a status, but
// not the Leases. It must be called before Run is given the Options.
func (o *Options) Voucher(cfg *rest.Config) (func(context.Context, *v1alpha1.Target) error, error) {
	cfg = rest.CopyConfig(cfg)
	cfg.QPS = -1 // The server has its own limits.
	leases, err := coordination.NewForConfig(cfg)
	if err != nil {
		return nil, err
	}
	o.own = &ownServer{}
	settled := *o
	return func(ctx context.Context, t *v1alpha1.Target) error { return settled.vouch(ctx, leases, t) }, nil
}

func (o Options) vouch(ctx context.Context, leases coordination.LeasesGetter, t *v1alpha1.Target) error {
	name := serverName(t.Status.DataServer, t.Status.DataServerKey)
	if name == o.own.get() {
		return nil
	}
	if key := o.leaseOf(t.Labels[v1alpha1.LabelShard]); o.Election.Enabled && len(validation.IsDNS1123Subdomain(key.Name)) == 0 {
		switch held, err := leases.Leases(key.Namespace).Get(ctx, key.Name, metav1.GetOptions{}); {
		case apierrors.IsNotFound(err):
		case err != nil:
			return fmt.Errorf("cannot tell whether the data server at %s is plumb's: %w", t.Status.DataServer, err)
		case held.Annotations[annotationDataServer] == name:
			return nil
		}
	}
	return fmt.Errorf("the data server at %s was not asked, since it is not that of a leader of this installation", t.Status.DataServer)
}

// signingLeases puts this process's data server in each Lease that it takes or renews.
type signingLeases struct {
	coordination.LeaseInterface
	own *ownServer
}

// Leases returns those of the one namespace that an elector uses.
func (l signingLeases) Leases(string) coordination.LeaseInterface { return l }

func (l signingLeases) Create(ctx context.Context, held *coordinationv1.Lease, o metav1.CreateOptions) (*coordinationv1.Lease, error) {
	metav1.SetMetaDataAnnotation(&held.ObjectMeta, annotationDataServer, l.own.get())
	return l.LeaseInterface.Create(ctx, held, o)
}

func (l signingLeases) Update(ctx context.Context, held *coordinationv1.Lease, o metav1.UpdateOptions) (*coordinationv1.Lease, error) {
	metav1.SetMetaDataAnnotation(&held.ObjectMeta, annotationDataServer, l.own.get())
	return l.LeaseInterface.Update(ctx, held, o)
}
