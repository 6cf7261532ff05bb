package offline

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/dataserver/api"
	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

func (p *clusterPlan) planDevice(d *device) {
	stored := p.stored[d.name]
	switch {
	case d.name == "":
		return // The CRD has refused the Config.
	case stored == nil && d.doc.Object != nil:
		p.report.note("the Target %s is new, so its device has not been read and has no plan", d.name)
		return
	case stored == nil:
		for _, c := range d.configs {
			p.report.fail(c.doc, c.spec().Field("targetName").Line, "spec.targetName", path.RuleUnknown,
				fmt.Sprintf("there is no Target %s in namespace %s", d.name, p.namespace))
		}
		return
	}
	p.joinTarget(d, stored)
	latest, err := p.Facts(d.name)
	switch {
	case err == nil:
		altered := p.alters(d, stored)
		err = p.planFacts(d, deviation.Blind(latest.Facts, p.key))
		err = errors.Join(err, p.overruled(d, latest.Overruled, altered))
	case !p.alters(d, stored):
		// One device that is away should not fail the check of every change to the others.
		if !errors.Is(err, ErrNotServed) {
			p.report.note("%v; the files change nothing of it", err)
		}
		return
	}
	switch {
	case err == nil:
		p.reply.Targets = append(p.reply.Targets, d.name)
	case errors.Is(err, ErrNotServed):
		p.reply.Unplanned = append(p.reply.Unplanned, &api.Unplanned{Target: d.name})
	default:
		p.reply.Unplanned = append(p.reply.Unplanned, &api.Unplanned{Target: d.name, Message: valid(err.Error())})
	}
}

// overruled returns an error if the files may set off a write that the plan lacks.
func (p *clusterPlan) overruled(d *device, configs []string, altered bool) error {
	var errs []error
	for _, name := range configs {
		err := fmt.Errorf("Target %s: Deviation %s has rejected, edited or expired entries that wait to be written, and the plan leaves them out; its status.pending lists them", d.name, name)
		c := d.config(name)
		if suspended := d.Spec.Suspend || c != nil && c.Spec.Suspend; p.resumed || altered && !suspended {
			errs = append(errs, err)
		} else {
			p.report.note("%v", err)
		}
	}
	return errors.Join(errs...)
}

// joinTarget gives a device its Target as it would be. A mode that was set by hand outlasts an apply.
func (p *clusterPlan) joinTarget(d *device, now *v1alpha1.Target) {
	if d.doc.Object == nil {
		d.Target = *now
		return
	}
	_, inBase := p.base.targets[d.ref].Labels[v1alpha1.LabelRevertive]
	if mode, set := now.Labels[v1alpha1.LabelRevertive]; set && !inBase && !metav1.HasLabel(d.ObjectMeta, v1alpha1.LabelRevertive) {
		d.Labels = maps.Clone(d.Labels)
		metav1.SetMetaDataLabel(&d.ObjectMeta, v1alpha1.LabelRevertive, mode)
	}
}

// alters reports whether the files differ from the cluster in what decides a device's config.
func (p *clusterPlan) alters(d *device, now *v1alpha1.Target) bool {
	same := 0
	for _, old := range p.applied[d.name] {
		if c := d.config(old.Name); c == nil && !old.standing {
			return true
		} else if c != nil && sameSpec(&c.Spec, &old.Spec) {
			same++
		}
	}
	return same < len(d.configs) || d.Spec.Suspend != now.Spec.Suspend || d.Labels[v1alpha1.LabelRevertive] != now.Labels[v1alpha1.LabelRevertive]
}

// sameSpec compares values by their meaning as JSON.
func sameSpec(a, b *v1alpha1.ConfigSpec) bool {
	x, errX := runtime.DefaultUnstructuredConverter.ToUnstructured(a)
	y, errY := runtime.DefaultUnstructuredConverter.ToUnstructured(b)
	return errX == nil && errY == nil && equality.Semantic.DeepEqual(x, y)
}

// planFacts plans a device whose facts are blind.
func (p *clusterPlan) planFacts(d *device, in deviation.Facts) error {
	d.root = in.Root
	if d.doc.Object != nil {
		d.compileTarget(&p.files.aside)
		in.Skip, in.Target.Suspended = d.skip, d.Spec.Suspend
	}
	if in.Target.FirstContact == deviation.AwaitApproval && in.Ledger == nil {
		in.Target.FirstContact = deviation.ApplyAtOnce
		p.report.note("Target %s: nothing is written before plumb approve", d.name)
	}
	facts, olds := map[string]deviation.Config{}, map[string]*config{}
	for _, fact := range in.Configs {
		// The cluster may have lost a Config since the decision.
		facts[fact.Name], olds[fact.Name] = fact, &config{doc: clusterDocument(fact.Name), standing: true, compiled: &manifest.Compiled{}}
		olds[fact.Name].Name = fact.Name
	}
	for _, old := range p.applied[d.name] {
		old.compiled, olds[old.Name] = manifest.Compile(d.root, &old.Config, unreadSecret), old
		if fact, known := facts[old.Name]; known {
			fact.Policy, fact.Deleting = p.policy(d, old), fact.Deleting || !old.standing
			facts[old.Name] = fact
		}
	}
	all, sound := maps.Clone(olds), !p.files.incomplete
	for _, c := range d.configs {
		c.CreationTimestamp, c.UID, c.Generation = metav1.NewTime(in.Now), types.UID("new "+c.Name), 1
		if old := olds[c.Name]; old != nil && old.UID != "" && old.DeletionTimestamp == nil {
			c.CreationTimestamp, c.UID, c.Generation = old.CreationTimestamp, old.UID, old.Generation+1
		}
		if p.compileConfig(p.files, d.root, c); c.compiled.Intent == nil {
			sound = false
			continue
		}
		in.Skip = append(slices.Clip(in.Skip), secretPatterns(d.root, c)...)
		all[c.Name], facts[c.Name] = c, deviation.Config{
			Name: c.Name, UID: string(c.UID), Generation: c.Generation, Policy: p.policy(d, c),
			Intent: deviation.BlindIntent(c.compiled.Intent, func(at path.Path) string { return newOrigin(c, olds, at) }),
		}
	}
	if !sound {
		return nil
	}
	d.configs = slices.SortedFunc(maps.Values(all), func(a, b *config) int { return strings.Compare(a.Name, b.Name) })
	in.Configs = slices.SortedFunc(maps.Values(facts), func(a, b deviation.Config) int { return strings.Compare(a.Name, b.Name) })
	if p.resumed {
		in.Target.Suspended = false
		for i := range in.Configs {
			in.Configs[i].Policy.Suspended = false
		}
	}
	return p.settle(d, in)
}

// secretPatterns returns the secret leaves of a Config, whose constraints cannot be checked blind.
func secretPatterns(root *schema.Node, c *config) (patterns []path.Pattern) {
	for _, at := range c.compiled.Intent.Secrets {
		if pattern, err := path.ParsePattern(root, at.Qualified()); err == nil {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

func (p *clusterPlan) policy(d *device, c *config) deviation.Policy {
	return c.compiled.Policy(&c.Config, manifest.Mode(&c.Config, &d.Target, p.Revertive))
}

// unreadSecret is how a plan on a cluster looks up every Secret. Its text tells one reference from another.
func unreadSecret(name, key string) (string, error) {
	return "", absentSecret{fmt.Errorf("a plan on a cluster reads no Secret; this is written if the key %q of the Secret %s changes", key, name)}
}

// origin returns where a Config has the secret at a path from: a Secret, or its own text.
func (c *config) origin(at path.Path) string {
	for _, u := range c.compiled.Unavailable {
		if u.Path.Equal(at) {
			return u.Err.Error()
		}
	}
	if leaf := c.compiled.Partial.Tree.Get(at); leaf.Exists() {
		return "=" + leaf.Value()
	}
	return ""
}

// newOrigin returns the origin of a secret, or "" if the cluster has it from
// there already: in this Config, or in one that it must agree with.
func newOrigin(c *config, olds map[string]*config, at path.Path) string {
	origin := c.origin(at)
	for name, old := range olds {
		peer := name == c.Name || old.compiled.Intent != nil && old.compiled.Intent.Priority == c.compiled.Intent.Priority
		if peer && old.origin(at) == origin {
			return ""
		}
	}
	return origin
}
