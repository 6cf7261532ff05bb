package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

// A doom is a reason why a Target's objects are going that is no command for
// its device: Kubernetes deletes things of its own accord.
type doom uint8

const (
	spared doom = iota
	noTarget
	targetDeleted
	groundGone // the Namespace or a CRD is going
)

var crdKind = schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}

// doom looks, past the cache, at why anything is being deleted.
func (p *pass) doom(ctx context.Context) (doom, error) {
	news := p.newDeletions()
	if len(news) == 0 {
		if p.target == nil {
			return noTarget, nil
		}
		return spared, nil
	}
	if going, err := p.groundGoing(ctx, p.key.Namespace); going || err != nil {
		return groundGone, err
	}
	var live v1alpha1.Target
	switch found, err := find(ctx, p.live, p.key, &live); {
	case !found:
		return noTarget, err
	case p.target == nil || live.UID != p.target.UID:
		return spared, errBehind
	case live.DeletionTimestamp != nil:
		p.target = &live
		return targetDeleted, nil
	}
	for _, o := range news {
		// A Deviation that goes with its Config rejects nothing, so the Config must be current.
		if _, isDeviation := o.(*v1alpha1.Deviation); isDeviation {
			var c v1alpha1.Config
			found, err := find(ctx, p.live, client.ObjectKeyFromObject(o), &c)
			if err != nil {
				return spared, err
			}
			if cached := p.config(o.GetName()); cached != nil && cached.DeletionTimestamp == nil && (!found || c.UID != cached.UID || c.DeletionTimestamp != nil) {
				return spared, errBehind
			}
		}
		p.notes.wished[o.GetUID()] = true
	}
	return spared, nil
}

var errBehind = errors.New("the cache is behind")

// newDeletions returns the objects that plumb holds and has not yet looked into the deletion of.
func (p *pass) newDeletions() (news []client.Object) {
	wished := map[types.UID]bool{}
	consider := func(o client.Object, finalizer string) {
		switch {
		case o.GetDeletionTimestamp() == nil:
		case p.notes.wished[o.GetUID()]:
			wished[o.GetUID()] = true
		case finalizer == "" || slices.Contains(o.GetFinalizers(), finalizer):
			news = append(news, o)
		}
	}
	if p.target != nil {
		consider(p.target, "")
	}
	for _, c := range p.configs {
		consider(c, v1alpha1.FinalizerRelease)
	}
	for _, d := range p.deviations {
		consider(d, v1alpha1.FinalizerReject)
	}
	p.notes.wished = wished
	return news
}

// groundGoing reports whether a Namespace is going, or a CRD that a Target needs, or one of more.
func (k cluster) groundGoing(ctx context.Context, namespace string, more ...string) (bool, error) {
	going := func(kind schema.GroupVersionKind, name string) (bool, error) {
		var m metav1.PartialObjectMetadata
		m.SetGroupVersionKind(kind)
		found, err := find(ctx, k.live, client.ObjectKey{Name: name}, &m)
		return err == nil && (!found || m.DeletionTimestamp != nil), err
	}
	if yes, err := going(corev1.SchemeGroupVersion.WithKind("Namespace"), namespace); yes || err != nil {
		return yes, err
	}
	for _, plural := range append(more, "configs", "deviations", "schemas", "targets") {
		if yes, err := going(crdKind, plural+"."+v1alpha1.GroupVersion.Group); yes || err != nil {
			return yes, err
		}
	}
	return false, nil
}

// letGo stops serving the device, and takes the finalizers off what is being
// deleted. Only a Target that a user deletes takes its ledger with it: after a
// CRD is put back, the ledger is what keeps accepted deviations standing.
func (p *pass) letGo(ctx context.Context, why doom) error {
	p.forget(p.key)
	// To confirm the claim again would write the status, and so bring another pass, without end.
	p.notesOn(p.key, p.target).claimed = p.notes.claimed
	var errs []error
	for _, c := range p.configs {
		switch {
		case c.DeletionTimestamp != nil:
			errs = append(errs, p.setFinalizer(ctx, c, v1alpha1.FinalizerRelease, false))
		case why != groundGone:
			errs = append(errs, p.reportNoTarget(ctx, c, why == targetDeleted))
		}
	}
	for _, d := range p.deviations {
		switch {
		case d.DeletionTimestamp != nil || why == targetDeleted:
			errs = append(errs, p.dropDeviation(ctx, d))
		case why == noTarget:
			errs = append(errs, p.setDeviationState(ctx, d, p.noTarget()))
		}
	}
	if err := errors.Join(errs...); err != nil || p.target == nil || p.target.DeletionTimestamp == nil {
		return err
	}
	if why == targetDeleted && slices.Contains(p.target.Finalizers, v1alpha1.FinalizerLedger) {
		if err := p.erase(ctx); err != nil {
			return err
		}
	}
	return p.setFinalizer(ctx, p.target, v1alpha1.FinalizerLedger, false)
}

// erase deletes a Target's ledger, and the Deviations that the cache has not seen yet.
func (p *pass) erase(ctx context.Context) error {
	var list v1alpha1.DeviationList
	if err := p.live.List(ctx, &list, client.InNamespace(p.key.Namespace), client.MatchingLabels{v1alpha1.LabelTarget: p.key.Name}); err != nil {
		return err
	}
	for i := range list.Items {
		if err := p.dropDeviation(ctx, &list.Items[i]); err != nil {
			return err
		}
	}
	return ledgerStore{p.cluster, p.key}.destroy(ctx)
}

// releaseConfig lets a deleted Config go, its Deviation first.
func (p *pass) releaseConfig(ctx context.Context, c *v1alpha1.Config) error {
	var d v1alpha1.Deviation
	found, err := find(ctx, p.live, client.ObjectKeyFromObject(c), &d)
	if found && d.Spec.TargetName == p.key.Name {
		err = p.dropDeviation(ctx, &d)
	}
	if err != nil {
		return err
	}
	return p.setFinalizer(ctx, c, v1alpha1.FinalizerRelease, false)
}

// sweepDeviations deletes the Deviations whose Config is gone. One whose Config
// was never seen is left until a user deletes it: a restore may be under way.
func (p *pass) sweepDeviations(ctx context.Context) error {
	var errs []error
	for name, d := range p.deviations {
		if p.config(name) != nil || name == p.unmanagedName() {
			continue
		}
		if !p.notes.gone[name] && d.DeletionTimestamp == nil {
			errs = append(errs, p.setDeviationState(ctx, d, state{stalled, v1alpha1.ReasonConfigNotFound,
				fmt.Sprintf("Target %s has no Config %s; without one this instructs nothing, and may be deleted", p.key.Name, name)}))
			continue
		}
		absent, err := p.absent(ctx, name)
		if absent {
			err = p.dropDeviation(ctx, d)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// dropDeviation deletes a Deviation, if it is as it was read. The finalizer
// goes first, so that this cannot pass for a user's rejection.
func (k cluster) dropDeviation(ctx context.Context, d *v1alpha1.Deviation) error {
	if err := k.setFinalizer(ctx, d, v1alpha1.FinalizerReject, false); err != nil || d.DeletionTimestamp != nil {
		return err
	}
	return client.IgnoreNotFound(k.Delete(ctx, d, client.Preconditions{UID: &d.UID, ResourceVersion: &d.ResourceVersion}))
}
