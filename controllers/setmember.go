package controllers

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/fleet/rollout"
	"github.com/plumb-net/plumb/internal/manifest"
)

// conflictGrace is how long a conflict may last before it is a failure. When a
// set is renamed, the old one is deleted a moment after the new one is made.
const conflictGrace = 10 * time.Second

var (
	// refusalReasons are those of a Config whose change did not take.
	refusalReasons = []string{
		v1alpha1.ReasonInvalid, v1alpha1.ReasonInvalidSecret, v1alpha1.ReasonConflict, v1alpha1.ReasonBlocked,
		v1alpha1.ReasonRefused, v1alpha1.ReasonRolledBack, v1alpha1.ReasonNotApplied,
	}

	// lossReasons are those of a Target whose device a change may have cut off.
	lossReasons = []string{
		v1alpha1.ReasonUnreachable, v1alpha1.ReasonLoginFailed, v1alpha1.ReasonUntrusted, v1alpha1.ReasonReadFailed, v1alpha1.ReasonConfigLost,
		v1alpha1.ReasonInternalError,
	}
)

// A member is a Target that a set selects, has a Config on, or has just left.
type member struct {
	name     string
	target   *v1alpha1.Target // nil if it is gone or going
	selected bool
	config   *v1alpha1.Config // the generated one, or nil
	origin   origin           // of config
	took     taken
	forcedIn string

	// next is what it should get next, or has. It is nil if it is not selected, or has a fault.
	next *rendering

	// fault says why it keeps what it has.
	fault    string
	warnings []string

	// heldBack says that its Secrets keep it from being rolled back.
	heldBack bool

	reach     rollout.Reach
	work      rollout.Work
	away, how string // why it is not Up, and not Settled
}

func (p *setPass) newMember(name string) *member {
	m := &member{name: name}
	if t := p.fleet.targets[name]; t != nil && t.DeletionTimestamp == nil {
		m.target, m.selected = t, p.fleet.selects(p.key.Name, t)
		m.reach, m.away = reachOf(t)
	}
	if c := p.fleet.configs[manifest.ConfigName(p.key.Name, name)]; c != nil && setOf(c) == p.key.Name {
		m.config = c
	} else if c != nil && m.selected {
		m.fault = fmt.Sprintf("the Config %s is not this set's; rename or delete it", c.Name)
	}
	return m
}

func reachOf(t *v1alpha1.Target) (rollout.Reach, string) {
	switch c := readyOf(t.Generation, t.Status.Status); {
	case c.Status == metav1.ConditionFalse:
		return rollout.Down, c.Message
	case c.Status != metav1.ConditionTrue:
		return rollout.Unsure, "the Target is not Ready yet"
	case t.Spec.Suspend:
		return rollout.Down, "the Target is suspended"
	default:
		return rollout.Up, ""
	}
}

// assess finds out what each member has, and should have.
func (p *setPass) assess(ctx context.Context) error {
	var left []*member
	for name, entry := range p.ledger.Members {
		if _, found := p.find(name); !found && entry.Left != nil {
			left = append(left, p.newMember(name))
		}
	}
	p.members = append(p.members, left...)
	slices.SortFunc(p.members, func(a, b *member) int { return strings.Compare(a.name, b.name) })
	p.readOrigins()
	conflicts := map[string]time.Time{}
	for _, m := range p.present() {
		p.noteForced(m)
		if p.noteTaken(m); m.config == nil {
			continue
		}
		m.work, m.how = workOf(m.config)
		if readyOf(m.config.Generation, m.config.Status.Status).Reason == v1alpha1.ReasonConflict {
			if conflicts[m.name] = cmp.Or(p.notes.conflicts[m.name], p.now); p.fleet.beingLeft(m.target) {
				m.work = rollout.Changing
				delete(conflicts, m.name)
			} else if ends := conflicts[m.name].Add(conflictGrace); p.now.Before(ends) {
				m.work = rollout.Changing
				p.lookAgain(ends)
			}
		}
	}
	p.notes.conflicts = conflicts
	err := p.revise(ctx)
	p.notes.secrets, p.notes.renders = p.secrets, p.renders
	for _, m := range p.present() {
		if entry, ok := p.ledger.Members[m.name]; ok {
			entry.Took, entry.ForcedIn = m.took, m.forcedIn
			p.ledger.Members[m.name] = entry
		}
	}
	return err
}

// present returns the members whose Targets exist.
func (p *setPass) present() []*member {
	return slices.DeleteFunc(slices.Clone(p.members), func(m *member) bool { return m.target == nil })
}

func workOf(c *v1alpha1.Config) (rollout.Work, string) {
	switch ready := readyOf(c.Generation, c.Status.Status); {
	case slices.Contains(refusalReasons, ready.Reason):
		return rollout.Failed, ready.Message
	case c.DeletionTimestamp == nil && (ready.Status == metav1.ConditionTrue || c.Spec.Suspend && ready.Reason == v1alpha1.ReasonSuspended):
		return rollout.Settled, ""
	default:
		return rollout.Changing, ready.Message
	}
}

// behind reports whether a member has a change that could start.
func (m *member) behind() bool {
	if !m.selected {
		return m.config != nil && m.config.DeletionTimestamp == nil && m.fault == ""
	}
	return m.next != nil && (m.config == nil || m.config.DeletionTimestamp != nil || m.next.digest != m.origin.Digest)
}

// turn returns the revision and series in which a member last had its turn, and what it had before.
func (p *setPass) turn(m *member) (revision, series string, before []recipe) {
	if m.config != nil && m.config.DeletionTimestamp == nil {
		return m.origin.Revision, m.origin.Series, m.origin.Before
	}
	if left := p.ledger.Members[m.name].Left; left != nil {
		return left.Revision, left.Series, left.Had
	}
	return "", "", nil
}

func (p *setPass) facts() rollout.Facts {
	f := rollout.Facts{
		Now: p.now, Watching: p.notes.since, Policy: p.policy, Salt: p.ledger.Revision, Blind: p.blind != nil,
		Approved: p.set.Annotations[v1alpha1.AnnotationApproveRevision] == p.ledger.Revision,
		Paused:   p.set.Spec.Suspend || metav1.HasAnnotation(p.set.ObjectMeta, v1alpha1.AnnotationPause),
		GateShut: p.gateShut(),
	}
	for _, m := range p.present() {
		f.Targets = append(f.Targets, p.factsOf(m))
	}
	if r := p.set.Spec.Rollout; r != nil && r.OneAtATimeBy != "" {
		// A partner need not be in this set.
		for name, t := range p.fleet.targets {
			if i, found := p.find(name); (!found || p.members[i].target == nil) && p.fleet.busy(t, p.key.Name) {
				f.Targets = append(f.Targets, rollout.Target{Name: name, Pair: p.pairOf(t), Busy: true})
			}
		}
	}
	return f
}

func (p *setPass) pairOf(t *v1alpha1.Target) string {
	if r := p.set.Spec.Rollout; r != nil {
		return t.Labels[string(r.OneAtATimeBy)]
	}
	return ""
}

// factsOf also makes a member that this rollout has cut off Failed.
func (p *setPass) factsOf(m *member) rollout.Target {
	revision, series, _ := p.turn(m)
	entry := p.ledger.Members[m.name]
	t := rollout.Target{
		Name: m.name, Pair: p.pairOf(m.target), Reach: m.reach, Forced: p.forced(m.name),
		Started: revision != "" && revision == p.ledger.Revision, Watched: series != "" && series == p.ledger.Series,
		Behind: p.blind == nil && m.behind(), Joining: p.blind == nil && entry.Joining && m.config == nil && m.next != nil,
	}
	t.Behind = t.Behind && !t.Joining
	t.Busy = t.Pair != "" && p.fleet.busy(m.target, p.key.Name)
	if c := readyOf(m.target.Generation, m.target.Status.Status); t.Watched && p.policy.Staged && !p.ledger.State.Complete && slices.Contains(lossReasons, c.Reason) {
		m.work, m.how = rollout.Failed, "after the change: "+c.Message
	}
	t.Work, t.Why = m.work, m.how
	// Only its next turn can get it going, so that turn must not wait for it.
	if m.lacksSecret() && !t.Started && (m.behind() || m.fault != "") {
		t.Work = rollout.Settled
	}
	switch {
	case m.fault != "":
		// It keeps its place, or else its step would pass for done.
		t.Behind = p.blind == nil && entry.Want != "" && (m.config == nil || !strings.HasPrefix(entry.Want, m.origin.Digest))
		t.Blocked, t.Reach = true, rollout.Down
	case !m.selected:
		t.Blocked = t.Behind && p.fleet.awaited(m.target) != ""
	case m.config != nil && m.config.DeletionTimestamp != nil, m.between():
		t.Blocked = true
	}
	t.Returnable = t.Watched && !m.heldBack && !p.spared(m) && p.returnable(m)
	return t
}
