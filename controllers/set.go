package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/fleet/graph"
	"github.com/plumb-net/plumb/internal/fleet/rollout"
	"github.com/plumb-net/plumb/internal/manifest"
)

// +kubebuilder:rbac:groups=plumb.dev,resources=configsets,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=plumb.dev,resources=configsets/status,verbs=update
// +kubebuilder:rbac:groups=plumb.dev,resources=configs,verbs=create;update;delete
// +kubebuilder:rbac:groups=apps,resources=controllerrevisions,verbs=get;list;create;delete

const (
	// maxMembers bounds the Targets of one set, so that its ledger fits in a Secret.
	maxMembers = 10_000

	// groundCheck is how often a set that is being deleted looks whether its Namespace or CRD is.
	groundCheck = 5 * time.Second
)

// A setReconciler gives ConfigSets' Targets their Configs, each in its turn.
// It has one worker, so that two sets never change a pair of Targets at once.
type setReconciler struct {
	cluster
	audit *auditor
	wake  func(client.ObjectKey)

	notes map[client.ObjectKey]*setNotes

	// written holds the version that each Config had before this reconciler last
	// wrote it, "" for none, until the cache has seen that write.
	written map[client.ObjectKey]string
}

func newSetReconciler(k cluster, audit *auditor, wake func(client.ObjectKey)) *setReconciler {
	return &setReconciler{cluster: k, audit: audit, wake: wake, notes: map[client.ObjectKey]*setNotes{}, written: map[client.ObjectKey]string{}}
}

// setNotes is what one pass over a set leaves for the next.
type setNotes struct {
	since time.Time

	stored    storedSetLedger
	own       ownContent
	contents  map[string]manifest.Content // by name; stored or not
	revisions map[string]bool             // those that are stored; nil if not listed yet

	secrets   map[string]cachedSecret
	renders   map[renderKey]rendering
	origins   map[string]parsedOrigin // by Target
	conflicts map[string]time.Time    // by Target, since when its Config has had one
	absent    map[string]time.Time    // by Target, since when it has been away
	known     map[string]bool         // the Targets that have been seen
	refusals  map[string]string       // by Target, why the API server did not take its Config

	gate     errand[[]string]
	releases releaseNotes
}

// A setPass is one reconciliation of one ConfigSet.
type setPass struct {
	*setReconciler
	key   client.ObjectKey
	set   *v1alpha1.ConfigSet
	notes *setNotes
	now   time.Time
	fleet *fleet

	ledger  setLedger
	policy  rollout.Policy
	content string    // the name of the set's own content
	members []*member // sorted by name
	force   forceOrder

	// blind is set if what the Targets should get is not known.
	blind *state

	// These take the place of the notes' own, which so lose what was not used.
	secrets map[string]cachedSecret
	renders map[renderKey]rendering

	// lacking holds the releases that this pass has failed to get.
	lacking map[graph.Release]bool

	again time.Time // when to look again, if nothing happens before
}

func (r *setReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	p := &setPass{
		setReconciler: r, key: req.NamespacedName, set: &v1alpha1.ConfigSet{}, now: time.Now(),
		secrets: map[string]cachedSecret{}, renders: map[renderKey]rendering{}, lacking: map[graph.Release]bool{},
	}
	if found, err := find(ctx, r, p.key, p.set); !found || p.deleting() && !slices.Contains(p.set.Finalizers, v1alpha1.FinalizerRollout) {
		delete(r.notes, p.key)
		return reconcile.Result{}, err
	}
	if p.notes = r.notes[p.key]; p.notes == nil {
		p.notes = &setNotes{since: p.now, contents: map[string]manifest.Content{}}
		r.notes[p.key] = p.notes
	}
	err := p.run(ctx)
	if err != nil && !isBehind(err) && ctx.Err() == nil {
		err = errors.Join(err, p.reportFailure(ctx, err))
	}
	var result reconcile.Result
	if !p.again.IsZero() {
		result.RequeueAfter = max(time.Until(p.again), time.Millisecond)
	}
	return finish(result, err)
}

func (p *setPass) run(ctx context.Context) error {
	if err := p.gather(ctx); err != nil {
		return err
	}
	if p.deleting() {
		if done, err := p.finalize(ctx); done || err != nil {
			return err
		}
	} else if err := p.setFinalizer(ctx, p.set, v1alpha1.FinalizerRollout, true); err != nil {
		return err
	}
	if err := p.loadLedger(ctx); err != nil {
		return err
	}
	if fault := p.checkSpec(); fault != nil {
		return p.reportState(ctx, state{stalled, v1alpha1.ReasonInvalid, fault.Error()})
	}
	p.force = parseForce(p.set.Annotations[v1alpha1.AnnotationForce])
	if err := p.assess(ctx); err != nil {
		return err
	}
	p.obey()
	plan := p.plan(ctx)
	// The ledger goes first: a Config must never be of a revision that a crash could lose.
	if err := p.record(ctx, plan); err != nil {
		return err
	}
	return errors.Join(p.carryOut(ctx, plan), p.tidy(ctx, plan), p.report(ctx, plan.Wait))
}

func (p *setPass) deleting() bool { return p.set.DeletionTimestamp != nil }

func (p *setPass) lookAgain(at time.Time) {
	if !at.IsZero() && (p.again.IsZero() || at.Before(p.again)) {
		p.again = at
	}
}

// checkSpec returns what makes the whole spec unusable.
func (p *setPass) checkSpec() (err error) {
	if _, err := manifest.Selector(p.set.Spec.TargetSelector); err != nil && !p.deleting() {
		return fmt.Errorf("spec.targetSelector: %w", err)
	}
	if len(p.members) > maxMembers && !p.deleting() {
		return fmt.Errorf("it has %d Targets, and the limit is %d; split the ConfigSet", len(p.members), maxMembers)
	}
	p.policy, err = manifest.RolloutPolicy(p.set.Spec)
	return err
}

// finalize lets a deleted set go once it has left its Targets. If its Namespace
// or a CRD is going, that is no command to leave them: the Configs and the
// ledger stay, for a set of the same name to take up.
func (p *setPass) finalize(ctx context.Context) (done bool, err error) {
	going, err := p.groundGoing(ctx, p.key.Namespace, "configsets")
	if err != nil {
		return false, err
	}
	if !going {
		if slices.ContainsFunc(p.members, func(m *member) bool { return m.config != nil }) {
			p.lookAgain(p.now.Add(groundCheck))
			if p.set.Spec.Template.Spec.DeletionPolicy != v1alpha1.DeletionOrphan {
				return false, nil
			}
			return true, p.orphanAll(ctx)
		}
		if err := p.eraseLedger(ctx); err != nil {
			return false, err
		}
	}
	return true, p.setFinalizer(ctx, p.set, v1alpha1.FinalizerRollout, false)
}

// record stores what the plan relies on.
func (p *setPass) record(ctx context.Context, plan rollout.Plan) error {
	for _, name := range plan.Start {
		m, entry := p.member(name), p.ledger.Members[name]
		if !m.selected {
			entry.Left = &departure{Revision: p.ledger.Revision, Series: p.ledger.Series, Had: p.trail(m)}
		}
		if p.forced(name) {
			m.forcedIn, entry.ForcedIn = p.ledger.Series, p.ledger.Series
		}
		p.ledger.Members[name] = entry
	}
	if err := p.noteCompleted(ctx); err != nil {
		return err
	}
	before := p.notes.stored.ledger
	if err := p.saveLedger(ctx); err != nil {
		return err
	}
	p.announce(before)
	return nil
}
