package controllers

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/test/simulation/apiserver"
)

const siteSet = "base"

// A setSite runs the reconciler of ConfigSets on an API server in memory. It has no
// devices: the test says how each Config stands.
type setSite struct {
	t          *testing.T
	api        *apiserver.Server
	reconciler *setReconciler
	woken      chan struct{}

	// onWrite, if set, is called before each write, which fails with its error.
	onWrite func(client.Object) error

	mu     sync.Mutex
	writes map[string]int // the reconciler's, by kind
}

func inSite(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: simNamespace, Name: name}
}

func newSetSite(t *testing.T, targets int) *setSite {
	s := &setSite{t: t, api: apiserver.New(), woken: make(chan struct{}, 100), writes: map[string]int{}}
	c := &apiserver.Client{Server: s.api, Reads: s.api.Store, Around: s.call}
	k := cluster{Client: sharingCache{c}, live: c, events: &events.FakeRecorder{}}
	s.reconciler = newSetReconciler(k, newAuditor(k, nil), func(client.ObjectKey) { s.woken <- struct{}{} })
	for i := range targets {
		s.addTarget(fmt.Sprint("leaf", i+1))
	}
	return s
}

// A sharingCache lists objects without copying them where the real cache does.
type sharingCache struct{ *apiserver.Client }

func (c sharingCache) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	if (&client.ListOptions{}).ApplyOptions(options).UnsafeDisableDeepCopy == nil {
		return c.Client.List(ctx, list, options...)
	}
	var items []runtime.Object
	for _, o := range c.Reads[strings.TrimSuffix(apiserver.KindOf(list), "List")] {
		items = append(items, o)
	}
	return meta.SetList(list, items)
}

func (s *setSite) call(_ context.Context, call apiserver.Call, do func() error) error {
	if call.Object != nil && s.onWrite != nil {
		if err := s.onWrite(call.Object); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if call.Object != nil {
		s.writes[apiserver.KindOf(call.Object)]++
	}
	return do()
}

func (s *setSite) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *setSite) addTarget(name string) {
	target := &v1alpha1.Target{ObjectMeta: inSite(name)}
	s.must(s.api.Create(target))
	s.connect(target)
}

func (s *setSite) connect(target *v1alpha1.Target) {
	setState(&target.Status.Status, target.Generation, state{ready, v1alpha1.ReasonConnected, ""})
	s.must(s.api.UpdateStatus(target))
}

// add makes the set, which selects every Target.
func (s *setSite) add(spec string) {
	set := &v1alpha1.ConfigSet{ObjectMeta: inSite(siteSet)}
	// These are the CRD's defaults.
	set.Spec.Template.Spec.ConfigPolicy = v1alpha1.ConfigPolicy{
		Priority: new(int32(100)), OnChange: v1alpha1.OnChangeKeepDeviations, OnRemove: v1alpha1.OnRemoveRestore, DeletionPolicy: v1alpha1.DeletionDelete,
	}
	s.must(json.Unmarshal([]byte(spec), &set.Spec))
	s.must(s.api.Create(set))
}

// create makes the set, and lets it roll out.
func (s *setSite) create(spec string) {
	s.t.Helper()
	s.add(spec)
	s.settle()
	s.wantState(v1alpha1.ReasonRolledOut, "")
}

func (s *setSite) set() *v1alpha1.ConfigSet {
	return s.api.Store["ConfigSet"][siteSet].(*v1alpha1.ConfigSet).DeepCopy()
}

func (s *setSite) edit(change func(*v1alpha1.ConfigSet)) {
	set := s.set()
	change(set)
	s.must(s.api.Update(set))
}

func (s *setSite) annotate(key, value string) {
	s.edit(func(set *v1alpha1.ConfigSet) { metav1.SetMetaDataAnnotation(&set.ObjectMeta, key, value) })
}

// setReady gives a Target's Config the Ready condition that its device would.
func (s *setSite) setReady(target string, kind stateKind, reason string) {
	c := s.api.Store["Config"][siteSet+"."+target].(*v1alpha1.Config).DeepCopy()
	if setState(&c.Status.Status, c.Generation, state{kind, reason, ""}); kind == ready {
		c.Status.LastApplied = new(metav1.Now())
	}
	s.must(s.api.UpdateStatus(c))
}

// holding returns the Targets whose Config's first value has some text in it.
func (s *setSite) holding(text string) (targets []string) {
	for _, o := range s.api.Store["Config"] {
		if spec := o.(*v1alpha1.Config).Spec; strings.Contains(string(spec.Config[0].Value.Raw), text) {
			targets = append(targets, spec.TargetName)
		}
	}
	slices.Sort(targets)
	return targets
}

func (s *setSite) wantState(reason, message string) {
	s.t.Helper()
	set := s.set()
	if got := readyOf(set.Generation, set.Status.Status); got.Reason != reason || !strings.Contains(got.Message, message) {
		s.t.Fatalf("the set is %s: %s; want %s: %s", got.Reason, got.Message, reason, message)
	}
}

// pass reconciles the set, and does so again whenever that has asked a server something.
func (s *setSite) pass() {
	s.t.Helper()
	for again := true; again; {
		_, err := s.reconciler.Reconcile(s.t.Context(), request(simNamespace, siteSet))
		s.must(err)
		for again = false; s.fetching() || len(s.woken) > 0; again = true {
			<-s.woken
		}
	}
}

func (s *setSite) fetching() bool {
	n := &s.reconciler.notes[client.ObjectKey{Namespace: simNamespace, Name: siteSet}].releases
	return underWay(&n.fetch) || slices.ContainsFunc(slices.Collect(maps.Values(n.pulls)), underWay)
}

func underWay[T any](e *errand[T]) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.cancel != nil
}

// settle has every new Config applied, until the set writes no more.
func (s *setSite) settle() {
	s.t.Helper()
	for range 100 {
		for _, o := range s.api.Store["Config"] {
			if c := o.(*v1alpha1.Config); readyOf(c.Generation, c.Status.Status).Reason == "" {
				s.setReady(c.Spec.TargetName, ready, v1alpha1.ReasonApplied)
			}
		}
		before := maps.Clone(s.writes)
		if s.pass(); maps.Equal(before, s.writes) {
			return
		}
	}
	s.t.Fatal("the set keeps writing")
}
