package controlplane

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apimachinery/pkg/watch"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/randfill"
)

func eventually(t *testing.T, try func(context.Context) error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	check(t, poll(ctx, func() error { return try(ctx) }))
}

func TestSecretsBehaveAsInACluster(t *testing.T) {
	ctx := t.Context()
	api := kubernetes.NewForConfigOrDie(start(t, t.TempDir()).Config()).CoreV1().Secrets("default")
	create := func(s *corev1.Secret) error { _, err := api.Create(ctx, s, metav1.CreateOptions{}); return err }
	patch := func(name, body string) error {
		_, err := api.Patch(ctx, name, types.StrategicMergePatchType, []byte(body), metav1.PatchOptions{})
		return err
	}
	sized := func(n int) map[string][]byte { return map[string][]byte{"k": make([]byte, n)} }

	got, err := api.Apply(ctx, corev1apply.Secret("login", "default").WithStringData(map[string]string{"a": "1"}), metav1.ApplyOptions{FieldManager: "test"})
	check(t, err)
	if string(got.Data["a"]) != "1" || got.StringData != nil || got.Type != corev1.SecretTypeOpaque {
		t.Errorf("stringData or type was not defaulted: %v", got)
	}
	wantError(t, patch("login", `{"type": "other"}`), "type: Invalid value")

	check(t, create(&corev1.Secret{ObjectMeta: named("full"), Type: "example.com/big", Immutable: new(true), Data: sized(1 << 20)}))
	check(t, patch("full", `{"metadata": {"labels": {"a": "b"}}}`))
	wantError(t, patch("full", `{"stringData": {"k": "x"}}`), "data: Forbidden")
	wantError(t, patch("full", `{"immutable": false}`), "immutable: Forbidden")
	wantError(t, create(&corev1.Secret{ObjectMeta: named("over"), Data: sized(1<<20 + 1)}), "Too long")
	wantError(t, create(&corev1.Secret{ObjectMeta: named("Bad_Name")}), "metadata.name")
	wantError(t, create(&corev1.Secret{ObjectMeta: named("key"), StringData: map[string]string{"a/b": ""}}), "data[a/b]")
	wantError(t, create(&corev1.Secret{ObjectMeta: named("tls"), Type: corev1.SecretTypeTLS}), "data[tls.key]: Required")

	for _, o := range []metav1.ListOptions{{FieldSelector: "type=example.com/big"}, {LabelSelector: "a=b"}} {
		list, err := api.List(ctx, o)
		check(t, err)
		if len(list.Items) != 1 || list.Items[0].Name != "full" {
			t.Errorf("%v selects %d Secrets, want only full", o, len(list.Items))
		}
	}
	_, err = api.List(ctx, metav1.ListOptions{FieldSelector: "tpye=x"})
	wantError(t, err, `cannot be selected by "tpye"`)

	check(t, api.Delete(ctx, "login", metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationForeground)}))
	_, err = api.Get(ctx, "login", metav1.GetOptions{})
	wantError(t, err, "not found")
}

func TestEveryObjectIsInANamespaceThatExists(t *testing.T) {
	ctx, config := t.Context(), start(t, t.TempDir()).Config()
	api := kubernetes.NewForConfigOrDie(config)
	createAll := func() []error {
		meta := metav1.ObjectMeta{Name: "x"}
		_, a := api.CoreV1().ConfigMaps("edge").Apply(ctx, corev1apply.ConfigMap("x", "edge"), metav1.ApplyOptions{FieldManager: "test"})
		_, b := api.CoordinationV1().Leases("edge").Create(ctx, &coordinationv1.Lease{ObjectMeta: meta}, metav1.CreateOptions{})
		_, c := dynamic.NewForConfigOrDie(config).Resource(widgets).Namespace("edge").Create(ctx, newWidget("x", nil), metav1.CreateOptions{})
		return []error{a, b, c}
	}
	for _, err := range createAll() {
		wantError(t, err, `namespaces "edge" not found`)
	}
	_, err := api.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "edge"}}, metav1.CreateOptions{})
	check(t, err)
	check(t, errors.Join(createAll()...))
	wantError(t, api.CoreV1().Namespaces().Delete(ctx, "edge", metav1.DeleteOptions{}), "does not delete Namespaces")
	wantError(t, api.CoreV1().RESTClient().Delete().Resource("namespaces").Do(ctx).Error(), "does not delete Namespaces")
}

func TestBothEventGroupsShowTheSameEventsUntilTheyExpire(t *testing.T) {
	defer func(d time.Duration) { events.lifetime = d }(events.lifetime)
	events.lifetime = 2 * time.Second
	ctx, api := t.Context(), kubernetes.NewForConfigOrDie(start(t, t.TempDir()).Config())
	seen, err := api.EventsV1().Events("default").Watch(ctx, metav1.ListOptions{FieldSelector: "regarding.name=leaf1"})
	check(t, err)
	defer seen.Stop()

	for _, name := range []string{"leaf2", "leaf1"} {
		event := &corev1.Event{ObjectMeta: named(name + ".1"), InvolvedObject: corev1.ObjectReference{Name: name}, Message: "about " + name}
		_, err := api.CoreV1().Events("default").Create(ctx, event, metav1.CreateOptions{})
		check(t, err)
	}
	for _, want := range []watch.EventType{watch.Added, watch.Deleted} {
		got := <-seen.ResultChan()
		if e, ok := got.Object.(*eventsv1.Event); !ok || got.Type != want || e.Note != "about leaf1" {
			t.Fatalf("got %v, want leaf1's Event %s", got, want)
		}
	}
}

func TestEventConversionLosesNothing(t *testing.T) {
	var event eventsv1.Event
	randfill.NewWithSeed(1).NilChance(0).Fill(&event)
	event.TypeMeta = metav1.TypeMeta{}
	if got := fromCoreEvent(new(toCoreEvent(&event))); !equality.Semantic.DeepEqual(got, event) {
		t.Errorf("got %v, want %v", got, event)
	}
}

func TestDiscoveryIsCompleteInBothFormats(t *testing.T) {
	config := start(t, t.TempDir()).Config()
	for _, legacy := range []bool{false, true} {
		api := discovery.NewDiscoveryClientForConfigOrDie(config)
		api.UseLegacyDiscovery = legacy
		_, lists, err := api.ServerGroupsAndResources()
		check(t, err)
		var got []string
		for _, list := range lists {
			got = append(got, list.GroupVersion)
		}
		slices.Sort(got)
		want := []string{"apiextensions.k8s.io/v1", "apps/v1", "coordination.k8s.io/v1", "events.k8s.io/v1", "example.com/v1", "v1"}
		if !slices.Equal(got, want) {
			t.Errorf("legacy=%v: got %v, want %v", legacy, got, want)
		}
	}
	info, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerVersion()
	check(t, err)
	_, err = version.ParseSemantic(info.GitVersion)
	check(t, err)
}

func TestWatchListEndsItsInitialEventsWithABookmark(t *testing.T) {
	api := kubernetes.NewForConfigOrDie(start(t, t.TempDir()).Config())
	w, err := api.CoreV1().Namespaces().Watch(t.Context(), metav1.ListOptions{
		SendInitialEvents: new(true), AllowWatchBookmarks: true, ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan,
	})
	check(t, err)
	defer w.Stop()
	for _, want := range []watch.EventType{watch.Added, watch.Bookmark} {
		if got := <-w.ResultChan(); got.Type != want {
			t.Fatalf("got %v, want %s", got, want)
		}
	}
}

func TestAManagerReconcilesAndRecordsEvents(t *testing.T) {
	s := start(t, t.TempDir())
	mgr, err := ctrl.NewManager(s.Config(), ctrl.Options{
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
	})
	check(t, err)
	recorder := mgr.GetEventRecorder("test")
	made := make(chan client.Object, 1)
	check(t, ctrl.NewControllerManagedBy(mgr).For(&corev1.Secret{}, builder.OnlyMetadata).Complete(reconcile.Func(
		func(ctx context.Context, r ctrl.Request) (ctrl.Result, error) {
			w := newWidget(r.Name, nil)
			w.SetNamespace(r.Namespace)
			err := mgr.GetClient().Create(ctx, w)
			if err == nil {
				recorder.Eventf(w, nil, corev1.EventTypeNormal, "Made", "Make", "made it")
				made <- w
			}
			return ctrl.Result{}, client.IgnoreAlreadyExists(err)
		})))
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- mgr.Start(ctx) }()
	defer func() { stop(); check(t, <-stopped) }()

	check(t, mgr.GetClient().Create(ctx, &corev1.Secret{ObjectMeta: named("login")}))
	awaitEvent := func(series bool) {
		eventually(t, func(ctx context.Context) error {
			var list corev1.EventList
			err := mgr.GetAPIReader().List(ctx, &list, client.MatchingFields{"involvedObject.kind": "Widget", "involvedObject.name": "login"})
			if len(list.Items) != 1 || (list.Items[0].Series != nil) != series || list.Items[0].Message != "made it" {
				return errors.Join(errors.New("no such Event yet"), err)
			}
			return nil
		})
	}
	awaitEvent(false)
	recorder.Eventf(<-made, nil, corev1.EventTypeNormal, "Made", "Make", "made it") // A repeat is a patch.
	awaitEvent(true)
}
