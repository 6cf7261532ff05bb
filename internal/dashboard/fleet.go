package dashboard

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/health"
	"github.com/plumb-net/plumb/internal/manifest"
)

// maxMapped bounds the squares in the map of the fleet. The worst come first.
const maxMapped = 2000

// A device is how one Target stands.
type device struct {
	*v1alpha1.Target
	health.Verdict
	Configs []*v1alpha1.Config

	// Latest is its newest deviation. The fleet's page has that, and drift: the paths and users of all.
	Latest *entry
	drift  []string
	order  string
}

// Path returns the address of the device's page.
func (d device) Path() string { return devicePath(d.Namespace, d.Name) }

// Held reports whether the operator has taken note of a hold.
func (d device) Held() bool {
	return meta.IsStatusConditionTrue(d.Status.Conditions, v1alpha1.ConditionHeld)
}

// HeldUntil returns the zero time if the annotation is gone or garbled.
func (d device) HeldUntil() time.Time {
	until, err := manifest.HoldUntil(d.Target)
	if err != nil {
		return time.Time{}
	}
	return until
}

// HoldReason returns why the device is held, if someone said.
func (d device) HoldReason() string { return d.Annotations[v1alpha1.AnnotationHoldReason] }

// Tags returns the labels as key=value, sorted.
func (d device) Tags() (tags []string) {
	for _, key := range slices.Sorted(maps.Keys(d.Labels)) {
		tags = append(tags, key+"="+d.Labels[key])
	}
	return tags
}

func (d device) matches(s search) bool {
	if len(s) == 0 {
		return true
	}
	texts := slices.Concat([]string{d.Namespace + "/" + d.Name, d.Spec.Address, d.Reason, d.Message}, d.Tags(), d.drift)
	for _, c := range d.Configs {
		texts = append(texts, c.Name)
	}
	return s.finds(texts...)
}

// heldFilter is one more value for the parameter state.
const heldFilter = "Held"

type fleetPage struct {
	Namespaces []string // to choose from
	Mixed      bool     // the rows may be of several

	// These count what the search finds, whatever state is chosen.
	Found, Held int
	Counts      []stateCount

	Empty  bool // there is no Target at all
	Mapped []*device
	Rows   []*device
	Pager  pager
}

type stateCount struct {
	State health.State
	Count int
}

func (v *visit) fleet() error {
	devices, err := v.devices()
	if err != nil {
		return err
	}
	p := fleetPage{Empty: len(devices) == 0}
	if p.Namespaces, err = v.namespaces(); err != nil {
		return err
	}
	p.Mixed = v.namespace == "" && len(p.Namespaces) > 1
	words, state, counts := v.search(), v.query.Get("state"), map[health.State]int{}
	var shown []*device
	for _, d := range devices {
		if !d.matches(words) {
			continue
		}
		p.Found++
		counts[d.State]++
		if d.Held() {
			p.Held++
		}
		if state == "" || state == string(d.State) || state == heldFilter && d.Held() {
			d.order = naturalKey(d.Namespace + " " + d.Name)
			shown = append(shown, d)
		}
	}
	for _, s := range health.States {
		p.Counts = append(p.Counts, stateCount{s, counts[s]})
	}
	slices.SortFunc(shown, func(a, b *device) int {
		return cmp.Or(health.Compare(a.State, b.State), cmp.Compare(a.order, b.order), cmp.Compare(a.Name, b.Name))
	})
	p.Mapped = shown[:min(len(shown), maxMapped)]
	p.Rows, p.Pager = paged(shown, v.query)
	return v.showLive("fleet", "Fleet", "fleet", p)
}

// devices returns those of the visit's namespace, from the mirror.
func (v *visit) devices() (map[types.NamespacedName]*device, error) {
	m, err := v.mirror()
	if err != nil {
		return nil, err
	}
	targets, err := m.targets.list(v.ctx, v.namespace)
	if err != nil {
		return nil, err
	}
	configs, err := m.configs.list(v.ctx, v.namespace)
	if err != nil {
		return nil, err
	}
	deviations, err := m.deviations.list(v.ctx, v.namespace)
	if err != nil {
		return nil, err
	}
	devices := make(map[types.NamespacedName]*device, len(targets))
	for _, t := range targets {
		devices[types.NamespacedName{Namespace: t.Namespace, Name: t.Name}] = &device{Target: t}
	}
	for _, c := range configs {
		if d := devices[types.NamespacedName{Namespace: c.Namespace, Name: c.Spec.TargetName}]; d != nil {
			d.Configs = append(d.Configs, c)
		}
	}
	for _, deviation := range deviations {
		if d := devices[types.NamespacedName{Namespace: deviation.Namespace, Name: deviation.Spec.TargetName}]; d != nil {
			for _, e := range entriesOf(deviation) {
				d.drift = append(d.drift, e.Path, e.ChangedBy)
				if d.Latest == nil || cmp.Or(e.SinceTime().Compare(d.Latest.SinceTime()), cmp.Compare(d.Latest.Path, e.Path)) > 0 {
					d.Latest = &e
				}
			}
		}
	}
	for _, d := range devices {
		d.Verdict = health.OfTarget(d.Target, d.Configs)
	}
	return devices, nil
}

// namespaces returns those that have Targets, as far as the viewer's mirror goes, and the chosen one.
func (v *visit) namespaces() ([]string, error) {
	m, err := v.mirror()
	if err != nil {
		return nil, err
	}
	targets, err := m.targets.list(v.ctx, "")
	found := map[string]bool{v.namespace: true}
	for _, t := range targets {
		found[t.Namespace] = true
	}
	delete(found, "")
	return slices.Sorted(maps.Keys(found)), err
}

var digits = regexp.MustCompile(`[0-9]+`)

// naturalKey sorts leaf2 before leaf10.
func naturalKey(name string) string {
	const width = 10
	return digits.ReplaceAllStringFunc(name, func(number string) string { return strings.Repeat("0", max(0, width-len(number))) + number })
}
