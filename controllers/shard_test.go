package controllers

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"testing"
	"testing/synctest"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/live"
	"github.com/plumb-net/plumb/test/simulation/apiserver"
)

// The claims of the default shard, of the shard east, and of an install for one namespace.
const mainClaim, eastClaim, rivalClaim = "default/plumb", "default/plumb-east", "default/plumb.default"

var boxKey = client.ObjectKey{Namespace: simNamespace, Name: simName}

// A shardSite is an API server with one Target.
type shardSite struct {
	*testing.T
	api *apiserver.Server
}

func newShardSite(t *testing.T, label, claim string) shardSite {
	s := shardSite{t, apiserver.New()}
	target := &v1alpha1.Target{ObjectMeta: metav1.ObjectMeta{Namespace: simNamespace, Name: simName, Labels: map[string]string{v1alpha1.LabelShard: label}}}
	s.must(s.api.Create(target))
	target.Status.Lease = claim
	s.must(s.api.UpdateStatus(target))
	return s
}

func (s shardSite) must(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

func (s shardSite) target() *v1alpha1.Target {
	return s.api.Store["Target"][simName].(*v1alpha1.Target).DeepCopy()
}

// lease gives a claim's Lease a holder, or with "" none.
func (s shardSite) lease(claim, holder string) {
	key := claimedLease(&v1alpha1.Target{Status: v1alpha1.TargetStatus{Lease: claim}})
	l := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: key.Name}}
	_ = s.api.Delete(l, "", "") // There may be none.
	l.Spec.HolderIdentity = &holder
	s.must(s.api.Create(l))
}

// A replica is a leader whose cache lags until it is told to catch up.
type replica struct {
	*targetReconciler
	site        shardSite
	cache       apiserver.Store
	writes      int
	beforeWrite func()
}

func (s shardSite) replica(o Options) *replica {
	r := &replica{site: s, cache: maps.Clone(s.api.Store), beforeWrite: func() {}}
	around := func(_ context.Context, call apiserver.Call, do func() error) error {
		if call.Verb != "read" {
			r.writes++
			r.beforeWrite()
		}
		return do()
	}
	o.Election.Enabled, o.Log = true, slog.New(slog.DiscardHandler)
	r.targetReconciler = newTargetReconciler(cluster{
		Client: &apiserver.Client{Server: s.api, Reads: r.cache, Around: around, Indexes: map[string]client.IndexerFunc{byTarget: targetOf}},
		live:   &apiserver.Client{Server: s.api, Reads: s.api.Store, Around: around},
	}, o, nil, nil, func(client.ObjectKey) {})
	r.api = &live.Server{Address: "plumb:9339", Key: "the same in every term"}
	return r
}

func (r *replica) catchUp() *replica {
	maps.Copy(r.cache, r.site.api.Store)
	return r
}

// serves routes the Target as the cache has it.
func (r *replica) serves() bool {
	var t *v1alpha1.Target
	if cached := r.cache["Target"][simName]; cached != nil {
		t = cached.(*v1alpha1.Target).DeepCopy()
	}
	serve, _, err := r.route(r.site.Context(), boxKey, t)
	if !isBehind(err) {
		r.site.must(err)
	}
	return serve
}

func TestRouting(t *testing.T) {
	for name, test := range map[string]struct {
		shard, label, claim string
		holder              string        // of the claim's Lease
		wait                time.Duration // after the first look

		wantClaim string
		serves    bool
		writes    int
	}{
		"a new Target":                     {wantClaim: mainClaim, serves: true, writes: 2},
		"a restart":                        {claim: mainClaim, wantClaim: mainClaim, serves: true, writes: 1},
		"another shard's":                  {shard: "east", claim: mainClaim, wantClaim: mainClaim},
		"one that leaves":                  {shard: "east", claim: eastClaim, writes: 1},
		"one that a live shard holds":      {claim: eastClaim, holder: "e", wait: 15 * time.Second, wantClaim: eastClaim},
		"one whose holder has gone silent": {claim: eastClaim, holder: "e", wait: 16 * time.Second, wantClaim: mainClaim, serves: true, writes: 2},
		"one whose holder has resigned":    {shard: "east", label: "east", claim: mainClaim, wantClaim: eastClaim, serves: true, writes: 2},
		"one whose shard nobody runs":      {label: "east", writes: 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newShardSite(t, test.label, test.claim)
				s.lease(cmp.Or(test.claim, mainClaim), test.holder)
				r := s.replica(Options{Shard: test.shard})
				r.serves()
				time.Sleep(test.wait)
				r.catchUp().serves()
				serves := r.catchUp().serves()
				if claim := s.target().Status.Lease; serves != test.serves || claim != test.wantClaim || r.writes != test.writes {
					t.Errorf("serves: %t, under %q, after %d writes", serves, claim, r.writes)
				}
			})
		})
	}
}

func TestALaggingLeaderDoesNotServeWhatAnotherHasTaken(t *testing.T) {
	s := newShardSite(t, "", mainClaim)
	s.lease(mainClaim, "")
	lagging, blind, rival := s.replica(Options{}), s.replica(Options{}), s.replica(Options{Namespace: simNamespace})
	delete(blind.cache, "Target")
	if rival.serves(); !rival.catchUp().serves() {
		t.Fatal("the Target was not taken up")
	}
	s.lease(rivalClaim, "rival")
	if blind.serves() || lagging.serves() || lagging.catchUp().serves() || s.target().Status.Lease != rivalClaim {
		t.Error("two serve it")
	}
}

// A standby takes the Lease, and the Target, after a rival has found that Lease free and before it claims.
func TestOnlyOneWinsTheRaceForAFreeLease(t *testing.T) {
	for name, key := range map[string]string{"with a new key": "an old one", "with nothing new to say": "the same in every term"} {
		t.Run(name, func(t *testing.T) {
			s := newShardSite(t, "", mainClaim)
			target := s.target()
			target.Status.DataServer, target.Status.DataServerKey = "plumb:9339", key
			s.must(s.api.UpdateStatus(target))
			s.lease(mainClaim, "")
			standby, rival := s.replica(Options{}), s.replica(Options{Namespace: simNamespace})
			won := false
			rival.beforeWrite = func() {
				s.lease(mainClaim, "standby")
				won = standby.serves()
			}
			rival.serves()
			if rivalToo := rival.catchUp().serves(); !won || rivalToo || s.target().Status.Lease != mainClaim {
				t.Errorf("the standby serves: %t, the rival: %t, under %s", won, rivalToo, s.target().Status.Lease)
			}
		})
	}
}

func TestSetsStandBackForAnotherInstall(t *testing.T) {
	for _, test := range []struct {
		claim, holder string
		waits         bool
	}{{mainClaim, "x", false}, {eastClaim, "x", false}, {rivalClaim, "x", true}, {rivalClaim, "", false}, {"elsewhere/plumb", "x", true}} {
		s := newShardSite(t, "", test.claim)
		s.lease(test.claim, test.holder)
		r := s.replica(Options{})
		guarded := (&rivals{shard: r.shard, log: slog.New(slog.DiscardHandler)}).guard(&setReconciler{cluster: r.cluster})
		if result, err := guarded(t.Context(), request(simNamespace, "set")); err != nil || (result.RequeueAfter > 0) != test.waits {
			t.Errorf("%+v: %+v, %v", test, result, err)
		}
	}
}

func TestATargetShowsThatALeaseHasExisted(t *testing.T) {
	for claim, want := range map[string]bool{"": false, eastClaim: false, mainClaim: true} {
		if got := (Options{}).mayHaveServed(t.Context(), newShardSite(t, "", claim).replica(Options{}).live); got != want {
			t.Errorf("with a Target under %q: %t", claim, got)
		}
	}
	away := &apiserver.Client{Around: func(context.Context, apiserver.Call, func() error) error { return errors.ErrUnsupported }}
	if !(Options{}).mayHaveServed(t.Context(), away) {
		t.Error("Targets that cannot be read pass for none")
	}
}

func TestATargetThatAnotherFinalizerHoldsIsLeftInPeace(t *testing.T) {
	s := newShardSite(t, "", mainClaim)
	target := s.target()
	target.Finalizers = []string{v1alpha1.FinalizerLedger, "example.com/backup"}
	s.must(s.api.Update(target))
	s.must(s.api.Delete(target, "", ""))
	r := s.replica(Options{})
	pass := func() int {
		_, err := r.catchUp().Reconcile(t.Context(), reconcile.Request{NamespacedName: boxKey})
		s.must(err)
		return r.writes
	}
	if first, later := pass(), max(pass(), pass()); later != first || len(s.target().Finalizers) != 1 {
		t.Errorf("%d writes after the first pass; the finalizers are %v", later-first, s.target().Finalizers)
	}
}
