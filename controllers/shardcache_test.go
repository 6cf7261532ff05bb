package controllers

import (
	"errors"
	"reflect"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/test/simulation/apiserver"
)

func TestAStubKeepsWhatTheIndexesRead(t *testing.T) {
	east := shard{name: "east", claim: eastClaim}
	secret := &v1alpha1.ValueSource{}
	secret.SecretKeyRef.Name = "snmp"
	c := &v1alpha1.Config{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{v1alpha1.LabelSet: "base"}},
		Spec:       v1alpha1.ConfigSpec{TargetName: simName, SecretsDigest: "d", Config: []v1alpha1.ConfigItem{{Path: "/a"}, {Path: "/b", ValueFrom: secret}}},
	}
	stub := east.stub(c).(*v1alpha1.Config)
	if got := secretsOf(stub); len(got) != 2 || !slices.Equal(got, secretsOf(c)) || targetOf(stub)[0] != simName || len(stub.Spec.Config) != 1 {
		t.Errorf("the stub is %+v, with the Secrets %q", stub, got)
	}
	for _, test := range []struct {
		label, claim string
		whole        bool
	}{{"east", mainClaim, true}, {"", eastClaim, true}, {"", mainClaim, false}} {
		target := newShardSite(t, test.label, test.claim).target()
		if reflect.DeepEqual(east.stub(target), target) != test.whole {
			t.Errorf("%+v: the stub is %+v", test, east.stub(target))
		}
	}
}

func TestFillGivesExactlyTheCachedVersions(t *testing.T) {
	s := newShardSite(t, "east", eastClaim)
	meta := metav1.ObjectMeta{Namespace: simNamespace, Name: "a"}
	c := &v1alpha1.Config{ObjectMeta: meta, Spec: v1alpha1.ConfigSpec{TargetName: simName, Config: []v1alpha1.ConfigItem{{Path: "/first"}}}}
	d := &v1alpha1.Deviation{ObjectMeta: meta, Spec: v1alpha1.DeviationSpec{TargetName: simName, Deviations: map[string]v1alpha1.DeviationEntry{"/x": {}}}}
	s.must(errors.Join(s.api.Create(c), s.api.Create(d)))
	r := s.replica(Options{Shard: "east"})
	cache := func() {
		r.cache["Config"] = apiserver.Objects{"a": r.shard.stub(c).(client.Object)}
		r.cache["Deviation"] = apiserver.Objects{"a": r.shard.stub(d).(client.Object)}
	}
	edit := func(path string) {
		c.Spec.Config[0].Path = path
		s.must(s.api.Update(c))
	}
	for i, step := range []struct {
		change func()
		want   string // empty if the cache is behind
	}{
		{cache, "/first"},
		{func() { edit("/second") }, "/first"},
		{func() { cache(); edit("/third") }, ""},
		{cache, "/third"},
	} {
		step.change()
		switch p, err := r.gather(t.Context(), boxKey, s.target()); {
		case step.want == "" && errors.Is(err, errBehind):
		case err != nil:
			t.Errorf("step %d: %v", i, err)
		case p.configs[0].Spec.Config[0].Path != step.want || len(p.deviations["a"].Spec.Deviations) != 1:
			t.Errorf("step %d: %+v, %+v", i, p.configs[0].Spec, p.deviations["a"].Spec)
		}
	}
}
