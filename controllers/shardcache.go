package controllers

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

// cacheOptions says what a shard keeps in memory. The default one keeps all,
// for the ConfigSets. A named one watches all too, since to a filtered watch an
// object that leaves looks deleted, but keeps only stubs.
func (o Options) cacheOptions() cache.Options {
	options := cache.Options{DefaultTransform: slim}
	if o.Namespace != "" {
		options.DefaultNamespaces = map[string]cache.Config{o.Namespace: {}}
	}
	if o.Shard != "" {
		s := newShard(nil, o)
		options.DefaultTransform = func(object any) (any, error) { return slim(s.stub(object)) }
	}
	return options
}

// stub keeps of an object what the indexes need, unless it is one of the shard's Targets.
// Whose a Config is changes with its Target and with no event of its own, so all are stubs.
func (s shard) stub(object any) any {
	identity := func(m metav1.ObjectMeta) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: m.Namespace, Name: m.Name, UID: m.UID, ResourceVersion: m.ResourceVersion, Generation: m.Generation}
	}
	switch o := object.(type) {
	case *v1alpha1.Target:
		if shardOf(o) != s.name && o.Status.Lease != s.claim {
			return &v1alpha1.Target{ObjectMeta: identity(o.ObjectMeta)}
		}
	case *v1alpha1.Config:
		c := &v1alpha1.Config{ObjectMeta: identity(o.ObjectMeta), Spec: v1alpha1.ConfigSpec{TargetName: o.Spec.TargetName, SecretsDigest: o.Spec.SecretsDigest}}
		if o.Spec.SecretsDigest != "" {
			c.Labels = map[string]string{v1alpha1.LabelSet: o.Labels[v1alpha1.LabelSet]}
		}
		for _, item := range o.Spec.Config {
			if item.ValueFrom != nil {
				c.Spec.Config = append(c.Spec.Config, v1alpha1.ConfigItem{ValueFrom: item.ValueFrom})
			}
		}
		return c
	case *v1alpha1.Deviation:
		return &v1alpha1.Deviation{ObjectMeta: identity(o.ObjectMeta), Spec: v1alpha1.DeviationSpec{TargetName: o.Spec.TargetName}}
	}
	return object
}

// fill replaces the stubs of a pass with whole objects, of exactly the versions
// in the cache. A newer one could show a change without another that came before it.
func (p *pass) fill(ctx context.Context) error {
	if p.shard.name == "" {
		return nil
	}
	if p.notes.whole == nil {
		p.notes.whole = map[types.UID]client.Object{}
	}
	kept := map[types.UID]client.Object{}
	var err error
	for i, c := range p.configs {
		if p.configs[i], err = whole(ctx, p, c, &v1alpha1.Config{}); err != nil {
			return err
		}
		kept[c.UID] = p.notes.whole[c.UID]
	}
	for name, d := range p.deviations {
		if p.deviations[name], err = whole(ctx, p, d, &v1alpha1.Deviation{}); err != nil {
			return err
		}
		kept[d.UID] = p.notes.whole[d.UID]
	}
	p.notes.whole = kept
	return nil
}

// whole returns a copy of what a stub stands for. It reads that into blank if it has changed.
func whole[O client.Object](ctx context.Context, p *pass, stub, blank O) (O, error) {
	o := p.notes.whole[stub.GetUID()]
	if o == nil || o.GetResourceVersion() != stub.GetResourceVersion() {
		if err := p.live.Get(ctx, client.ObjectKeyFromObject(stub), blank); err != nil {
			return blank, err
		}
		_, _ = slim(blank) // It works in place, and cannot fail.
		o, p.notes.whole[blank.GetUID()] = blank, blank
	}
	if o.GetResourceVersion() != stub.GetResourceVersion() {
		return blank, errBehind
	}
	return o.DeepCopyObject().(O), nil
}

// needed reports whether a shard compiles a Schema. A named one does so only for its own Targets.
func (r *schemaReconciler) needed(ctx context.Context, key client.ObjectKey) bool {
	if r.shard == "" {
		return true
	}
	var list v1alpha1.TargetList
	// An indexed read of a cache that has started cannot fail.
	_ = r.List(ctx, &list, client.InNamespace(key.Namespace), client.MatchingFields{bySchema: key.Name}, client.UnsafeDisableDeepCopy)
	return slices.ContainsFunc(list.Items, func(t v1alpha1.Target) bool { return shardOf(&t) == r.shard })
}

// neededBy returns the Schema that a named shard may start or cease to need with a Target.
func (r *schemaReconciler) neededBy(_ context.Context, o client.Object) []reconcile.Request {
	if name := schemaOf(o)[0]; r.shard != "" && name != "" {
		return []reconcile.Request{request(o.GetNamespace(), name)}
	}
	return nil
}
