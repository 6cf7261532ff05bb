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

	corev1 "k8s.io/api/core/v1"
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

// order sets an annotation that is for the current revision.
func (s *setSite) order(key, rest string) {
	s.annotate(key, s.set().Status.Rollout.Revision+"/"+rest)
}

// setValue changes the first value of the template.
func (s *setSite) setValue(text string) {
	s.edit(func(set *v1alpha1.ConfigSet) {
		set.Spec.Template.Spec.Config[0].Value.Raw = fmt.Appendf(nil, "%q", text)
	})
}

func (s *setSite) editTarget(name string, change func(*v1alpha1.Target)) {
	target := s.api.Store["Target"][name].(*v1alpha1.Target).DeepCopy()
	change(target)
	s.must(s.api.Update(target))
	s.connect(target)
}

func (s *setSite) setRack(name, rack string) {
	s.editTarget(name, func(t *v1alpha1.Target) { t.Spec.Vars = map[string]v1alpha1.Value{"rack": {Raw: []byte(rack)}} })
}

func (s *setSite) setSecret(name, value string) {
	secret := &corev1.Secret{ObjectMeta: inSite(name), Data: map[string][]byte{"ops": []byte(value)}}
	if old := s.api.Store["Secret"][name]; old != nil {
		secret.ResourceVersion = old.GetResourceVersion()
		s.must(s.api.Update(secret))
	} else {
		s.must(s.api.Create(secret))
	}
}

func (s *setSite) config(target string) *v1alpha1.Config {
	return s.api.Store["Config"][siteSet+"."+target].(*v1alpha1.Config).DeepCopy()
}

// setReady gives a Target's Config the Ready condition that its device would.
func (s *setSite) setReady(target string, kind stateKind, reason string) {
	c := s.config(target)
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
	s.passOver(siteSet)
}

func (s *setSite) passOver(set string) {
	s.t.Helper()
	for again := true; again; {
		_, err := s.reconciler.Reconcile(s.t.Context(), request(simNamespace, set))
		s.must(err)
		for again = false; s.notes(set).fetching() || len(s.woken) > 0; again = true {
			<-s.woken
		}
	}
}

func (s *setSite) notes(set string) *setNotes {
	return s.reconciler.notes[client.ObjectKey{Namespace: simNamespace, Name: set}]
}

func (n *setNotes) fetching() bool {
	return underWay(&n.gate) || underWay(&n.releases.fetch) || slices.ContainsFunc(slices.Collect(maps.Values(n.releases.pulls)), underWay)
}

func underWay[T any](e *errand[T]) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.cancel != nil
}

// mayUseSecrets reports whether a Config would write its Secrets' present values.
func (s *setSite) mayUseSecrets(c *v1alpha1.Config) bool {
	secrets := map[string]cachedSecret{}
	for name, o := range s.api.Store["Secret"] {
		secret := o.(*corev1.Secret)
		secrets[name] = cachedSecret{found: true, kind: secret.Type, data: secret.Data}
	}
	digest, _ := secretsDigest(siteSet, c.Spec.TargetName, secretRefs(c), secrets)
	return digest == c.Spec.SecretsDigest
}

// settle has every new Config applied that can be, until the set writes no more.
func (s *setSite) settle() {
	s.t.Helper()
	for range 100 {
		for _, o := range s.api.Store["Config"] {
			switch c := o.(*v1alpha1.Config); {
			case readyOf(c.Generation, c.Status.Status).Reason != "", setOf(c) != siteSet:
			case c.Spec.Suspend:
				s.setReady(c.Spec.TargetName, stalled, v1alpha1.ReasonSuspended)
			case c.Spec.SecretsDigest != "" && !s.mayUseSecrets(c):
				s.setReady(c.Spec.TargetName, working, v1alpha1.ReasonSecretChanged)
			default:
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

func stepsOf(s *setSite, text string) (steps []v1alpha1.Step) {
	s.must(json.Unmarshal([]byte(text), &steps))
	return steps
}
