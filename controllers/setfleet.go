package controllers

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/manifest"
)

// A fleet is the objects of one namespace. They are the cache's own, and may not be changed.
type fleet struct {
	targets map[string]*v1alpha1.Target
	configs map[string]*v1alpha1.Config
	on      map[string][]*v1alpha1.Config // by Target
	sets    map[string]*v1alpha1.ConfigSet

	// selectors holds those of the sets. A set that is being deleted selects nothing.
	selectors map[string]labels.Selector
}

func (p *setPass) gather(ctx context.Context) error {
	var (
		targets v1alpha1.TargetList
		configs v1alpha1.ConfigList
		sets    v1alpha1.ConfigSetList
	)
	options := []client.ListOption{client.InNamespace(p.key.Namespace), client.UnsafeDisableDeepCopy}
	if err := errors.Join(p.List(ctx, &targets, options...), p.List(ctx, &configs, options...), p.List(ctx, &sets, options...)); err != nil {
		return err
	}
	f := &fleet{
		targets: map[string]*v1alpha1.Target{}, configs: map[string]*v1alpha1.Config{},
		on: map[string][]*v1alpha1.Config{}, sets: map[string]*v1alpha1.ConfigSet{}, selectors: map[string]labels.Selector{},
	}
	// This set goes last, as this pass has read it.
	for _, set := range append(sets.Items, *p.set) {
		f.sets[set.Name] = &set
		if f.selectors[set.Name] = labels.Nothing(); set.DeletionTimestamp == nil {
			f.selectors[set.Name], _ = manifest.Selector(set.Spec.TargetSelector)
		}
	}
	members := map[string]bool{}
	for i := range targets.Items {
		t := &targets.Items[i]
		if f.targets[t.Name] = t; f.selects(p.key.Name, t) {
			members[t.Name] = true
		}
	}
	for i := range configs.Items {
		c := &configs.Items[i]
		f.configs[c.Name], f.on[c.Spec.TargetName] = c, append(f.on[c.Spec.TargetName], c)
		if setOf(c) == p.key.Name {
			members[c.Spec.TargetName] = true
		}
	}
	p.fleet = f
	for _, name := range slices.Sorted(maps.Keys(members)) {
		p.members = append(p.members, p.newMember(name))
	}
	return p.caughtUp(ctx)
}

// caughtUp returns errBehind while the fleet lacks a write of this reconciler's.
// A plan that did not know of one could go past a step, or change a pair together.
func (p *setPass) caughtUp(ctx context.Context) error {
	for key, before := range p.written {
		if key.Namespace != p.key.Namespace {
			continue
		}
		if cached := p.fleet.configs[key.Name]; cached == nil && before == "" || cached != nil && cached.ResourceVersion == before {
			var live v1alpha1.Config
			if _, err := find(ctx, p.live, key, &live); err != nil {
				return err
			}
			if live.ResourceVersion != before {
				return errBehind
			}
		}
		delete(p.written, key)
	}
	return nil
}

// setOf returns the set that generated a Config, or "". A user's copy of one has another name.
func setOf(c *v1alpha1.Config) string {
	set := c.Labels[v1alpha1.LabelSet]
	if set == "" || c.Annotations[v1alpha1.AnnotationOrigin] == "" || c.Name != manifest.ConfigName(set, c.Spec.TargetName) {
		return ""
	}
	return set
}

func (f *fleet) selects(set string, t *v1alpha1.Target) bool {
	selector := f.selectors[set]
	return selector != nil && selector.Matches(labels.Set(t.Labels))
}

// awaited returns a set that selects a Target and has yet to arrive there, or "".
// One in conflict has come as far as it can until its rival leaves, and
// nothing that it claims is released meanwhile.
func (f *fleet) awaited(t *v1alpha1.Target) string {
	for _, set := range slices.Sorted(maps.Keys(f.selectors)) {
		if !f.selects(set, t) {
			continue
		}
		c := f.configs[manifest.ConfigName(set, t.Name)]
		if c == nil || c.DeletionTimestamp != nil ||
			c.Status.LastApplied == nil && readyOf(c.Generation, c.Status.Status).Reason != v1alpha1.ReasonConflict {
			return set
		}
	}
	return ""
}

// beingLeft reports whether a set is still to leave a Target.
func (f *fleet) beingLeft(t *v1alpha1.Target) bool {
	return slices.ContainsFunc(f.on[t.Name], func(c *v1alpha1.Config) bool {
		set := setOf(c)
		return f.selectors[set] != nil && !f.selects(set, t)
	})
}

// busy reports whether a set other than this one is changing a Target.
func (f *fleet) busy(t *v1alpha1.Target, but string) bool {
	return slices.ContainsFunc(f.on[t.Name], func(c *v1alpha1.Config) bool {
		reason := readyOf(c.Generation, c.Status.Status).Reason
		return setOf(c) != "" && setOf(c) != but && slices.Contains([]string{"", v1alpha1.ReasonProgressing, v1alpha1.ReasonUnconfirmed}, reason)
	})
}

func (p *setPass) find(name string) (int, bool) {
	return slices.BinarySearchFunc(p.members, name, func(m *member, name string) int { return strings.Compare(m.name, name) })
}

// member returns one that the plan names.
func (p *setPass) member(name string) *member {
	i, _ := p.find(name)
	return p.members[i]
}
