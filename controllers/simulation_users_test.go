package controllers

import (
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/test/simulation/history"
	"github.com/plumb-net/plumb/test/simulation/model"
)

// users holds what the users have written.
type users struct {
	// configs holds every generation of every Config, in the model's terms.
	configs map[types.UID]map[int64]*model.Config

	// replaced holds each Config as it was before its last edit.
	replaced map[types.UID]*v1alpha1.Config

	// owners holds the Config of each Deviation, by their UIDs.
	owners map[types.UID]string

	// edited holds the entries whose value is a user's, by Deviation and path.
	edited   map[[2]string]bool
	requests int

	undo, redo model.Data
}

func newUsers() users {
	return users{
		configs: map[types.UID]map[int64]*model.Config{}, replaced: map[types.UID]*v1alpha1.Config{},
		owners: map[types.UID]string{}, edited: map[[2]string]bool{},
	}
}

func (w *world) config(name string) (*v1alpha1.Config, *model.Config) {
	o, _ := w.api.Store["Config"][name].(*v1alpha1.Config)
	if o == nil {
		return nil, nil
	}
	return o, w.users.configs[o.UID][o.Generation]
}

func (w *world) editConfig(s history.Step) bool {
	o, old := w.config(s.Config)
	if (o == nil) != (s.Kind == history.Create) || o != nil && old.Deleting && s.Kind != history.Suspend {
		return false
	}
	if o == nil {
		w.storeConfig(&model.Config{Name: s.Config, Data: s.Data, Priority: s.N, Revertive: s.Value, Deletion: model.Delete}, false)
		return true
	}
	c := old.Clone()
	switch s.Kind {
	case history.SetLeaf, history.ChangeLeaf, history.DropLeaf, history.Reorder:
		if editData(c.Data, s); !history.MaySet(c.Name, s.Path) || maps.Equal(c.Data, old.Data) {
			return false
		}
		w.tell("    %s", model.Diff(old.Data, c.Data))
	case history.MoveLeaf:
		if !w.moveLeaf(c, s) {
			return false
		}
	default:
		editSettings(c, s)
	}
	if w.storeConfig(c, s.Kind == history.Respell); s.Kind == history.DeleteConfig {
		w.deleteConfig(c)
	}
	return true
}

func (w *world) moveLeaf(from *model.Config, s history.Step) bool {
	p := nth(from.Data, s.N, false)
	_, to := w.config(s.Value)
	if p == "" || to == nil || to.Deleting || to.UID == from.UID || !history.MaySet(to.Name, p) {
		return false
	}
	w.tell("    %s", p)
	to = to.Clone()
	to.Data.Set(p, from.Data[p])
	from.Data.Set(p, "")
	w.storeConfig(to, false)
	return true
}

func editSettings(c *model.Config, s history.Step) {
	switch s.Kind {
	case history.Priority:
		c.Priority = s.N
	case history.Mode:
		c.Revertive = s.Value
	case history.Rule:
		c.Rules = append(slices.DeleteFunc(c.Rules, func(r model.Rule) bool { return r.Path == s.Path }), model.Rule{Path: s.Path, Action: model.Action(s.Value)})
	case history.Replace:
		if c.Replace = []string{s.Path}[len(c.Replace):]; model.IsEntry(s.Path) && len(c.Replace) > 0 {
			c.Data.Set(s.Path, model.Present)
		}
	case history.Suspend:
		c.Suspend = !c.Suspend
	case history.OnChange:
		c.Override = !c.Override
	case history.OnRemove:
		c.Purge = !c.Purge
	case history.AcceptFor:
		c.AcceptFor = s.Time
	case history.DeleteConfig:
		c.Deletion = s.Value
	default:
	}
}

func (w *world) storeConfig(c *model.Config, respelled bool) {
	// An entry that has left the Config cannot be replaced either.
	c.Replace = slices.DeleteFunc(c.Replace, func(root string) bool { return model.IsEntry(root) && c.Data[root] == "" })
	o, _ := w.config(c.Name)
	if o == nil {
		o = &v1alpha1.Config{ObjectMeta: metav1.ObjectMeta{Namespace: simNamespace, Name: c.Name}, Spec: configSpec(c, respelled)}
		w.check(w.api.Create(o))
		c.UID, c.Created, w.users.configs[o.UID] = string(o.UID), o.CreationTimestamp.Time, map[int64]*model.Config{}
	} else {
		w.users.replaced[o.UID] = o
		o = o.DeepCopy()
		o.Spec = configSpec(c, respelled)
		w.check(w.api.Update(o))
	}
	c.Generation = o.Generation
	w.users.configs[o.UID][c.Generation] = c
}

func (w *world) deleteConfig(c *model.Config) {
	o, _ := w.config(c.Name)
	c = c.Clone()
	c.Deleting, c.Generation = true, o.Generation+1
	w.users.configs[o.UID][c.Generation] = c
	w.fired[firedDelete+c.Deletion]++
	w.check(w.api.Delete(o, "", ""))
}

func configSpec(c *model.Config, respelled bool) v1alpha1.ConfigSpec {
	spec := v1alpha1.ConfigSpec{TargetName: simName, Config: configItems(c, respelled)}
	spec.Suspend, spec.DeletionPolicy = c.Suspend, v1alpha1.DeletionPolicy(c.Deletion)
	if c.Priority != 100 {
		spec.Priority = new(int32(c.Priority))
	}
	if c.Revertive != "" {
		spec.Revertive = new(c.Revertive == "true")
	}
	if c.AcceptFor > 0 {
		spec.AcceptFor = &metav1.Duration{Duration: c.AcceptFor}
	}
	if c.Override {
		spec.OnChange = v1alpha1.OnChangeOverride
	}
	if c.Purge {
		spec.OnRemove = v1alpha1.OnRemoveDelete
	}
	for _, r := range c.Rules {
		spec.DeviationRules = append(spec.DeviationRules, v1alpha1.DeviationRule{Path: r.Path, Action: v1alpha1.Action(r.Action)})
	}
	return spec
}

// configItems spells a Config entry by entry or, if respelled, leaf by leaf.
func configItems(c *model.Config, respelled bool) []v1alpha1.ConfigItem {
	items := []v1alpha1.ConfigItem{}
	add := func(p string, op v1alpha1.Operation) {
		if !slices.ContainsFunc(items, func(item v1alpha1.ConfigItem) bool { return model.Within(item.Path, p) }) {
			items = append(items, v1alpha1.ConfigItem{Path: p, Operation: op, Value: &v1alpha1.Value{Raw: c.Data.JSON(p)}})
		}
	}
	for _, root := range c.Replace {
		add(root, v1alpha1.OperationReplace)
	}
	if c.Data[model.Order] != "" {
		add(model.Order, "")
	}
	for _, p := range model.Paths {
		if c.Data[p] != "" && (!respelled || !model.IsEntry(p) || c.Data.Show(p) == model.Present) {
			add(p, "")
		}
	}
	return items
}

// editDeviation rejects or edits what a Deviation lists.
func (w *world) editDeviation(s history.Step) bool {
	d, p := w.nthEntry(s)
	if d == nil {
		return false
	}
	w.tell("    %s of Deviation %s", p, d.Name)
	listed, paths, edit := w.listing(d.Spec.Deviations), []string{p}, ""
	switch e := d.Spec.Deviations[p]; s.Kind {
	case history.RejectAll:
		paths = slices.Sorted(maps.Keys(listed))
		w.check(w.api.Delete(d, "", ""))
	case history.Reject:
		delete(d.Spec.Deviations, p)
		w.check(w.api.Update(d))
	default:
		edit = otherValue(p, listed[p].Value[p], s.N)
		if e.Value.Raw = (model.Data{p: edit}).JSON(p); s.Value == "bad" {
			e.Value.Raw = []byte(`{"no":"such"}`)
		}
		w.tell("    to %s", e.Value.Raw)
		w.users.edited[[2]string{d.Name, p}] = true
		w.check(w.api.Update(d))
	}
	for _, p := range paths {
		w.users.requests++
		w.checker.Requested(model.Request{Config: w.users.owners[d.UID], Path: p, Recorded: listed[p], Edit: edit, Invalid: s.Value == "bad"})
	}
	if w.operator == nil {
		w.fired[firedRejectWhileDown]++
	}
	return true
}

// nthEntry returns a copy of a Deviation and one of its paths. Users leave a
// Deviation alone while an edit of theirs waits in it.
func (w *world) nthEntry(s history.Step) (*v1alpha1.Deviation, string) {
	var entries [][2]string
	for _, name := range history.Names {
		d, _ := w.api.Store["Deviation"][name].(*v1alpha1.Deviation)
		if d == nil || d.DeletionTimestamp != nil || !slices.Contains(d.Finalizers, v1alpha1.FinalizerReject) {
			continue
		}
		paths := slices.Sorted(maps.Keys(d.Spec.Deviations))
		if slices.ContainsFunc(paths, func(p string) bool { return w.users.edited[[2]string{name, p}] }) {
			continue
		}
		for _, p := range paths {
			if s.Kind != history.EditValue || d.Spec.Deviations[p].Reason == v1alpha1.DeviationChanged && !strings.HasSuffix(p, model.Order) {
				entries = append(entries, [2]string{name, p})
			}
		}
	}
	if len(entries) == 0 {
		return nil, ""
	}
	entry := entries[s.N%len(entries)]
	return w.api.Store["Deviation"][entry[0]].(*v1alpha1.Deviation).DeepCopy(), entry[1]
}

func timeOf(t *v1alpha1.Timestamp) (parsed time.Time) {
	if t != nil {
		parsed, _ = time.Parse(time.RFC3339, string(*t))
	}
	return parsed
}
