package controllers

import (
	"encoding/json"
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

func TestASuspendedTemplateSkipsNoRelease(t *testing.T) {
	s, c := followingSet(t)
	s.edit(func(set *v1alpha1.ConfigSet) { set.Spec.Template.Spec.Suspend = true })
	s.settle()
	c.offer("", "1.0.0", "1.1.0", "1.2.0")
	s.settle()
	if got := fmt.Sprint(s.set().Status.Versions); got != "[{1.0.0 1}]" {
		t.Errorf("the versions are %s", got)
	}

	s.edit(func(set *v1alpha1.ConfigSet) { set.Spec.Template.Spec.Suspend = false })
	s.pass()
	s.pass()
	s.wantHolding("1.1.0", "leaf1")
	s.settle()
	s.wantHolding("1.2.0", "leaf1")
	s.wantState(v1alpha1.ReasonRolledOut, "")
}

func TestARenamedSetGoesOnFromWhereTheOldOneIsAtItsTurn(t *testing.T) {
	for name, c := range map[string]struct {
		applied bool
		want    string
	}{
		"that has taken its last hop": {true, "1.3.0"},
		"that is still making it":     {false, "1.2.0"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSetSite(t, 1)
			channel := newTestChannel(s)
			channel.offer("", "1.0.0", "1.1.0", "1.2.0", "1.3.0")
			old := &v1alpha1.ConfigSet{ObjectMeta: inSite("old")}
			s.must(json.Unmarshal([]byte(channel.spec()), &old.Spec))
			s.must(s.api.Create(old))
			oldConfig := func() *v1alpha1.Config { return s.api.Store["Config"]["old.leaf1"].(*v1alpha1.Config).DeepCopy() }
			move := func(version string, applied bool) {
				old = s.api.Store["ConfigSet"]["old"].(*v1alpha1.ConfigSet).DeepCopy()
				old.Spec.Release.Version = version
				s.must(s.api.Update(old))
				s.passOver("old")
				if config := oldConfig(); applied {
					setState(&config.Status.Status, config.Generation, state{ready, v1alpha1.ReasonApplied, ""})
					config.Status.LastApplied = new(metav1.Now())
					s.must(s.api.UpdateStatus(config))
					s.passOver("old")
				}
			}
			move("1.0.0", true)
			s.add(channel.spec())
			s.edit(func(set *v1alpha1.ConfigSet) { set.Spec.Updates.Type = v1alpha1.UpdatesManual })
			s.settle()
			move("1.1.0", true)
			move("1.2.0", c.applied)

			s.annotate(v1alpha1.AnnotationApproveRevision, s.set().Status.Rollout.Revision)
			s.pass()
			if got := string(s.config("leaf1").Spec.Config[0].Value.Raw); got != `"`+c.want+`"` {
				t.Errorf("the new set writes %s, want %s", got, c.want)
			}
		})
	}
}
