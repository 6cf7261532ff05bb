package dashboard

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/health"
	"github.com/plumb-net/plumb/internal/request"
)

// An entry is one deviation.
type entry struct {
	v1alpha1.DeviationEntry
	Config, Path string

	// Pending says why it is not reverted yet. It is empty while the deviation is accepted.
	Pending string
}

// entriesOf returns the accepted and the pending entries of a Deviation, in no order.
func entriesOf(d *v1alpha1.Deviation) (entries []entry) {
	for path, e := range d.Spec.Deviations {
		if _, pending := d.Status.Pending[path]; pending {
			continue
		}
		entries = append(entries, entry{DeviationEntry: e, Config: d.Name, Path: path})
		if d.DeletionTimestamp != nil {
			entries[len(entries)-1].Pending = "the whole Deviation is rejected"
		}
	}
	for path, e := range d.Status.Pending {
		entries = append(entries, entry{DeviationEntry: e.DeviationEntry, Config: d.Name, Path: path, Pending: cmp.Or(e.Cause, "waiting")})
	}
	return entries
}

// ID names the entry on its page.
func (e entry) ID() string { return rowID(e.Config, e.Path) }

// SinceTime returns when the entry was first recorded, if it says.
func (e entry) SinceTime() time.Time { return timeOf(e.Since) }

// ExpiresTime returns when the entry is rejected, if ever.
func (e entry) ExpiresTime() time.Time { return timeOf(e.Expires) }

// RejectPath returns the address, under the device's, at which the entry is rejected.
func (e entry) RejectPath() string {
	return "/reject?" + url.Values{"config": {e.Config}, "path": {e.Path}}.Encode()
}

// A comparison shows an entry's two values. A side that has no lines has a note that says why.
type comparison struct {
	Rows                []diffRow
	LeftNote, RightNote string
}

// Compare lines up what the Config says with what the device has.
func (e entry) Compare() comparison {
	side := func(value *v1alpha1.Value, absentIf v1alpha1.DeviationReason) ([]byte, string) {
		switch {
		case e.Reason == absentIf:
			return nil, "absent"
		case e.Sensitive:
			return nil, "a secret, not shown"
		case value == nil:
			return nil, "too large to show"
		}
		return value.Raw, ""
	}
	left, leftNote := side(e.Intended, v1alpha1.DeviationExtra)
	right, rightNote := side(e.Value, v1alpha1.DeviationMissing)
	c := comparison{sideBySide(left, right), leftNote, rightNote}
	if len(c.Rows) == 0 {
		c.Rows = []diffRow{{}}
	}
	return c
}

// A deviceHead is the top of each of a device's pages.
type deviceHead struct {
	device
	Tab   string
	Holds []holdChoice
}

// Warnings returns the conditions that are present only while something needs a person.
func (h deviceHead) Warnings() []metav1.Condition {
	quiet := []string{v1alpha1.ConditionReady, v1alpha1.ConditionReconciling, v1alpha1.ConditionStalled, v1alpha1.ConditionHeld}
	return slices.DeleteFunc(slices.Clone(h.Status.Conditions), func(c metav1.Condition) bool {
		return c.Status != metav1.ConditionTrue || slices.Contains(quiet, c.Type)
	})
}

// target reads the visit's Target afresh, so that a page shows what its viewer has just done.
func (v *visit) target() (*v1alpha1.Target, error) {
	t, err := request.Get[v1alpha1.Target](v.ctx, v.session.objects("targets", v.namespace), v.name)
	if err == nil && t == nil {
		err = refuse(http.StatusNotFound, "There is no Target %s in namespace %s.", v.name, v.namespace)
	}
	return t, err
}

func (v *visit) head(tab string) (h deviceHead, err error) {
	h = deviceHead{Tab: tab, Holds: holdChoices}
	if h.Target, err = v.target(); err != nil {
		return h, err
	}
	m, err := v.mirror()
	if err != nil {
		return h, err
	}
	if h.Configs, err = m.configs.list(v.ctx, v.namespace); err != nil {
		return h, err
	}
	h.Configs = slices.DeleteFunc(h.Configs, func(c *v1alpha1.Config) bool { return c.Spec.TargetName != v.name })
	slices.SortFunc(h.Configs, func(a, b *v1alpha1.Config) int { return cmp.Compare(a.Name, b.Name) })
	h.Verdict = health.OfTarget(h.Target, h.Configs)
	return h, nil
}

// A drift is what a device's Deviations hold.
type drift struct {
	Entries []entry // sorted by path
	Omitted int

	Unmanaged      []string // the first paths
	UnmanagedCount int

	// records tell, for each Deviation, all that plumb has recorded in it: secrets and omitted entries too. They are sorted.
	records []string
}

func (v *visit) drift() (drift, error) {
	var found drift
	list, err := v.session.objects("deviations", v.namespace).List(v.ctx, metav1.ListOptions{
		FieldSelector: fields.OneTermEqualSelector("spec.targetName", v.name).String(),
	})
	if err != nil {
		return found, err
	}
	for _, item := range list.Items {
		var d v1alpha1.Deviation
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &d); err != nil {
			return found, err
		}
		if d.Spec.ConfigName == "" {
			paths := slices.Sorted(maps.Keys(d.Spec.Deviations))
			found.Unmanaged, found.UnmanagedCount = paths[:min(len(paths), pageSize)], max(len(paths), int(d.Status.Count))
			continue
		}
		found.Entries = append(found.Entries, entriesOf(&d)...)
		found.Omitted += int(d.Status.Omitted)
		found.records = append(found.records, string(d.UID)+" "+d.Annotations[v1alpha1.AnnotationRecorded])
	}
	slices.Sort(found.records)
	slices.SortFunc(found.Entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Config, b.Config)) })
	return found, nil
}

type devicePage struct {
	Head    deviceHead
	Drift   drift
	Rows    []entry
	Pager   pager
	Configs []configRow
}

type configRow struct {
	*v1alpha1.Config
	Verdict health.Verdict
}

func (v *visit) device() (err error) {
	var p devicePage
	if p.Head, err = v.head("deviations"); err != nil {
		return err
	}
	if p.Drift, err = v.drift(); err != nil {
		return err
	}
	words := v.search()
	p.Rows, p.Pager = paged(slices.DeleteFunc(slices.Clone(p.Drift.Entries), func(e entry) bool {
		return !words.finds(e.Path, e.Config, e.ChangedBy, string(e.Reason))
	}), v.query)
	for _, c := range p.Head.Configs {
		p.Configs = append(p.Configs, configRow{c, health.OfConfig(c)})
	}
	return v.showLive("device", v.name, "fleet", p)
}
