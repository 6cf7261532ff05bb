package controllers

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/fleet/rollout"
	"github.com/plumb-net/plumb/internal/manifest"
)

// revise brings the ledger's members up to date, and makes a new revision if
// there is a change in what any of them would get.
func (p *setPass) revise(ctx context.Context) error {
	if err := p.awaitAbsent(ctx); err != nil || p.blind != nil {
		return err
	}
	if err := p.prepare(ctx); err != nil || p.blind != nil {
		return err
	}
	before, _ := manifest.Selector(p.ledger.Selector)
	entries, changed := map[string]setEntry{}, map[string]bool{}
	var bySet bool
	for _, m := range p.present() {
		old := p.ledger.Members[m.name]
		if m.selected && m.config == nil && (old.Want == "" || old.Want == leaving) {
			old.Queued = old.Queued || p.ledger.Revision == "" || !before.Matches(labels.Set(m.target.Labels))
		}
		entry, differs, err := p.enter(ctx, m, old)
		if err != nil {
			return err
		}
		if entry.Want != "" || entry.Queued {
			entries[m.name] = entry
		}
		if differs {
			changed[m.name] = true
			bySet = bySet || before.Matches(labels.Set(m.target.Labels)) != m.selected || entry.editedSince(old)
		}
	}
	// Some of the releases may be here, and others not.
	if p.blind != nil {
		return nil
	}
	p.ledger.Members, p.ledger.Selector = entries, p.set.Spec.TargetSelector
	subject := digestOf(p.content, p.set.Spec.TargetSelector, p.set.Spec.Release, p.newestRelease())
	// An edit that changes no Target must not end a halt, whatever else has changed beside it.
	edited := p.ledger.Revision == "" || bySet && subject != p.ledger.Subject
	if p.ledger.Subject = subject; len(changed) > 0 || p.ledger.Revision == "" {
		return p.newRevision(ctx, changed, edited)
	}
	return nil
}

// editedSince reports whether a Target would get something else, though its own inputs and the Secrets' values are not why.
func (e setEntry) editedSince(old setEntry) bool {
	return e.Inputs != "" && e.Inputs == old.Inputs && cmp.Or(e.Plain, e.Want) != cmp.Or(old.Plain, old.Want)
}

// prepare has the set's content ready, or else makes the pass blind.
func (p *setPass) prepare(ctx context.Context) error {
	if p.deleting() {
		return nil
	}
	own := p.ownContent()
	if own.fault != nil {
		p.blind = &state{stalled, v1alpha1.ReasonInvalid, "spec." + own.fault.Error()}
		return nil //nolint:nilerr // A retry would not help.
	}
	if p.content = own.name; p.set.Spec.Release != nil {
		return p.fetchGraph(ctx)
	}
	return nil
}

// enter returns a member's entry, and whether that is a change which must wait for a turn of its own.
func (p *setPass) enter(ctx context.Context, m *member, old setEntry) (entry setEntry, changed bool, err error) {
	switch {
	case m.fault != "":
		return old, false, nil
	case !m.selected:
		return setEntry{Want: leaving, Left: old.Left}, old.Want != leaving && m.behind(), nil
	}
	if err := p.chooseNext(ctx, m); err != nil || m.next == nil {
		return old, false, err
	}
	entry = setEntry{From: old.From}
	if old.Want == "" || old.Want == leaving {
		entry.From = m.version()
	}
	if err = p.aim(ctx, m, &entry); err != nil {
		return old, false, err
	}
	switch {
	case m.config == nil && (old.Want == "" || old.Want == leaving || old.Joining):
		entry.Joining, changed, err = p.admit(ctx, m, old.Queued)
	case old.Want == "":
		changed = m.behind()
	case old.Want != entry.Want:
		changed = true
	case p.ledger.State.Complete && !m.behind() && m.work == rollout.Settled && entry.From != m.version():
		entry.From = m.version()
		err = p.aim(ctx, m, &entry)
	}
	return entry, changed, err
}

// admit decides how a Target that is new to the set comes in: at once with the
// last revision that completed, in the rollout that runs, or in a new one.
// What an edit of the set brings in is a change like any other.
func (p *setPass) admit(ctx context.Context, m *member, queued bool) (joins, changed bool, err error) {
	if p.atOnce() {
		return false, false, nil
	}
	if queued {
		return false, true, nil
	}
	if p.ledger.Completed != "" {
		if r, err := p.render(ctx, m, p.ledger.Completed); err != nil || p.mayJoinWith(m, r) {
			return err == nil, false, err
		}
	}
	return false, p.ledger.State.Complete, nil
}

// atOnce reports whether the set has no turns to wait for.
func (p *setPass) atOnce() bool {
	return !p.policy.Staged && !p.policy.Manual && len(p.policy.Windows) == 0
}

func (p *setPass) newRevision(ctx context.Context, changed map[string]bool, edited bool) error {
	l := &p.ledger
	l.Number++
	// The random part salts the queue, and keeps an old approval from fitting a new revision.
	l.Revision, l.Since = fmt.Sprintf("%d-%s", l.Number, strings.ToLower(rand.Text()[:6])), p.now.UTC()

	if halt := l.State.Halt; edited || l.State.Complete ||
		halt != nil && slices.ContainsFunc(halt.Failed, func(name string) bool { return changed[name] }) {
		l.Series, l.Previous, l.State = l.Revision, l.Completed, rollout.State{}
	} else {
		l.State = l.State.Amend(p.policy)
	}
	for _, m := range p.present() {
		entry, ok := l.Members[m.name]
		switch {
		case !ok:
		case !m.selected && m.config == nil && (entry.Left == nil || entry.Left.Series != l.Series):
			delete(l.Members, m.name)
		case m.next != nil:
			// A force was for the revision before, and may have chosen the way.
			err := p.chooseNext(ctx, m)
			if err == nil && m.next != nil {
				entry.From = m.version()
				err = p.aim(ctx, m, &entry)
			}
			if l.Members[m.name] = entry; err != nil {
				return err
			}
		}
	}
	return nil
}

// noteCompleted lets new Targets have a content, once a complete rollout has shown that a device takes it.
func (p *setPass) noteCompleted(ctx context.Context) error {
	if !p.ledger.State.Complete || p.blind != nil {
		return nil
	}
	var best *rendering
	for _, m := range p.present() {
		if m.next != nil && !m.behind() && isReady(m.config.Generation, m.config.Status.Status) && (best == nil || compareVersions(m.next.Version, best.Version) > 0) {
			best = m.next
		}
	}
	if best == nil {
		return nil
	}
	p.ledger.Completed = best.Content
	return p.storeContent(ctx, best.Content)
}

// order returns the rest of an annotation's value, if that names the current revision.
func (p *setPass) order(annotation string) (rest string, ok bool) {
	revision, rest, _ := strings.Cut(p.set.Annotations[annotation], "/")
	return rest, revision != "" && revision == p.ledger.Revision
}

// A forceOrder is the annotation that forces a revision.
type forceOrder struct {
	revision string
	targets  sets.Set[string] // nil for all
}

func parseForce(value string) forceOrder {
	revision, names, some := strings.Cut(value, "/")
	if !some {
		return forceOrder{revision: revision}
	}
	return forceOrder{revision, sets.New(strings.Split(names, ",")...)}
}

func (p *setPass) forced(target string) bool {
	f := p.force
	return f.revision != "" && f.revision == p.ledger.Revision && (f.targets == nil || f.targets.Has(target))
}

// obey carries out what users have asked for by annotation, once for each value.
func (p *setPass) obey() {
	l := &p.ledger
	fresh := func(annotation string, last *string) bool {
		value := p.set.Annotations[annotation]
		if _, ok := p.order(annotation); !ok || value == *last {
			return false
		}
		*last = value
		return true
	}
	fresh(v1alpha1.AnnotationForce, &l.Forced)
	if fresh(v1alpha1.AnnotationResume, &l.Resumed) {
		l.State = l.State.Resume()
	}
	if fresh(v1alpha1.AnnotationUndo, &l.Undone) {
		l.State, l.Completed = rollout.State{Halt: &rollout.Halt{RollBack: true}}, l.Previous
	}
}
