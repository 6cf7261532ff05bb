package controllers

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/test/simulation/model"
)

// view returns what the caches hold, in the model's terms.
func (o *operator) view() *model.View {
	t := o.cache["Target"][simName].(*v1alpha1.Target)
	v := &model.View{
		Target:  model.Target{Revertive: o.revertive, Suspend: t.Spec.Suspend, Reprovision: t.Annotations[v1alpha1.AnnotationReprovision]},
		Configs: map[string]*model.Config{}, Listed: map[string]model.Listing{}, Requests: o.requests,
	}
	if label, set := t.Labels[v1alpha1.LabelRevertive]; set {
		v.Target.Revertive = label == "true"
	}
	v.Target.HoldUntil = timeOf(new(v1alpha1.Timestamp(t.Annotations[v1alpha1.AnnotationHoldUntil])))
	for uid, generations := range o.users.configs {
		last := generations[slices.Max(slices.Collect(maps.Keys(generations)))]
		if c := o.cache["Config"][last.Name]; c != nil && c.GetUID() == uid {
			v.Configs[last.UID] = generations[c.GetGeneration()]
		} else if last.Deleting {
			v.Configs[last.UID] = last
		}
	}
	for _, object := range o.cache["Deviation"] {
		if d := object.(*v1alpha1.Deviation); d.Spec.ConfigName != "" {
			v.Listed[o.users.owners[d.UID]] = o.listing(d.Spec.Deviations)
		}
	}
	return v
}

func (w *world) listing(entries map[string]v1alpha1.DeviationEntry) model.Listing {
	listing := model.Listing{}
	for p, e := range entries {
		entry := model.Entry{Reason: string(e.Reason), Expires: timeOf(e.Expires)}
		if e.Value != nil {
			var err error
			entry.Value, err = model.Parse(p, e.Value.Raw)
			w.check(err)
		}
		listing[p] = entry
	}
	return listing
}

// report returns what the API shows, in the model's terms.
func (w *world) report() model.Report {
	r := model.Report{
		Accepted: map[string]model.Listing{}, Pending: map[string]model.Listing{}, Terminating: map[string]bool{}, Ready: map[string]bool{},
		ConfigLost: meta.IsStatusConditionTrue(w.target().Status.Conditions, v1alpha1.ConditionConfigLost),
	}
	for _, object := range w.api.Store["Config"] {
		c := object.(*v1alpha1.Config)
		r.Ready[string(c.UID)] = meta.IsStatusConditionTrue(c.Status.Conditions, v1alpha1.ConditionReady) && c.Status.ObservedGeneration == c.Generation
	}
	for _, object := range w.api.Store["Deviation"] {
		d := object.(*v1alpha1.Deviation)
		for _, e := range d.Spec.Deviations {
			w.fired[firedListed+string(e.Reason)]++
		}
		if d.Spec.ConfigName == "" {
			r.Unmanaged = slices.Sorted(maps.Keys(d.Spec.Deviations))
			continue
		}
		pending := map[string]v1alpha1.DeviationEntry{}
		for p, e := range d.Status.Pending {
			pending[p] = e.DeviationEntry
		}
		uid := w.users.owners[d.UID]
		r.Accepted[uid], r.Pending[uid], r.Terminating[uid] = w.listing(d.Spec.Deviations), w.listing(pending), d.DeletionTimestamp != nil
		if c, _ := w.config(d.Name); c == nil || string(c.UID) != uid {
			w.check(fmt.Errorf("Deviation %s has outlived its Config", d.Name))
		}
	}
	return r
}

// wroteDeviation follows a write of plumb's to a Deviation, and checks the times in it.
func (o *operator) wroteDeviation(before client.Object, name string) {
	d, _ := o.api.Store["Deviation"][name].(*v1alpha1.Deviation)
	old, _ := before.(*v1alpha1.Deviation)
	switch {
	case strings.HasSuffix(name, v1alpha1.UnmanagedSuffix):
		return
	case d == nil:
		o.tell("    Deviation %s is gone", name)
		d = &v1alpha1.Deviation{}
	case old == nil:
		old = &v1alpha1.Deviation{}
		o.users.owners[d.UID] = string(o.cache["Config"][name].GetUID())
	}
	if d.Generation == old.Generation && maps.Equal(d.Annotations, old.Annotations) {
		return
	}
	var told []string
	listing := o.listing(d.Spec.Deviations)
	for _, p := range slices.Sorted(maps.Keys(listing)) {
		told = append(told, strings.TrimSpace(p+" "+listing[p].Reason+" "+listing[p].Value.Show(p)))
		o.deadlines = append(o.deadlines, listing[p].Expires)
		o.check(o.checkTimes(d, old, p))
	}
	if d.Name != "" {
		o.tell("    Deviation %s lists [%s]", name, strings.Join(told, ", "))
	}
	maps.DeleteFunc(o.users.edited, func(entry [2]string, _ bool) bool {
		e, listed := d.Spec.Deviations[entry[1]]
		was := old.Spec.Deviations[entry[1]]
		return entry[0] == name && (!listed || !sameJSON(e.Value, was.Value) || listing[entry[1]].Value.Show(entry[1]) == o.device.Config.Show(entry[1]))
	})
}

func (o *operator) checkTimes(d, old *v1alpha1.Deviation, p string) error {
	e := d.Spec.Deviations[p]
	since, expires := timeOf(e.Since), timeOf(e.Expires)
	was, listed := old.Spec.Deviations[p]
	if listed && timeOf(was.Since).Equal(since) && timeOf(was.Expires).Equal(expires) {
		return nil
	}
	if listed && (timeOf(was.Expires).IsZero() || time.Now().Before(timeOf(was.Expires))) && !o.users.edited[[2]string{d.Name, p}] && o.calm {
		return fmt.Errorf("%s of Deviation %s has changed its times", p, d.Name)
	}
	var want time.Time
	if acceptFor := o.cache["Config"][d.Name].(*v1alpha1.Config).Spec.AcceptFor; acceptFor != nil {
		want = since.Add(acceptFor.Duration)
	}
	if time.Since(since) > time.Second || expires.Sub(want).Abs() > time.Second {
		return fmt.Errorf("%s of Deviation %s is new, with since %v and expires %v", p, d.Name, since, expires)
	}
	return nil
}
