package controllers

import (
	"encoding/json"
	"testing"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

func (s *setSite) addIdleFeature() {
	s.edit(func(set *v1alpha1.ConfigSet) {
		s.must(json.Unmarshal([]byte(`[{"name": "idle", "config": [{"path": "/lldp/enabled", "operation": "Merge", "value": true}]}]`), &set.Spec.Features))
	})
}

func TestHarmlessEditsEndNoHaltWhenTheyComeTogether(t *testing.T) {
	for name, change := range map[string]func(s *setSite, target string){
		"a variable": func(s *setSite, target string) { s.setRack(target, "2") },
		"a choice of that feature": func(s *setSite, target string) {
			s.editTarget(target, func(t *v1alpha1.Target) {
				s.must(json.Unmarshal([]byte(`{"base": {"features": {"idle": true}}}`), &t.Spec.Sets))
			})
		},
		"a Target that stops matching": func(s *setSite, target string) {
			s.editTarget(target, func(t *v1alpha1.Target) { t.Labels = map[string]string{"spare": "yes"} })
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, healthy := rolledBackSet(t)
			s.edit(func(set *v1alpha1.ConfigSet) {
				s.must(json.Unmarshal([]byte(`{"matchExpressions": [{"key": "spare", "operator": "DoesNotExist"}]}`), &set.Spec.TargetSelector))
			})
			s.settle()
			s.addIdleFeature()
			change(s, healthy[0])
			s.settle()
			s.wantHolding("new")
			s.wantKept("")

			s.setValue("mended $(vars.rack)")
			s.setRack(healthy[1], "3")
			s.pass()
			s.wantState(v1alpha1.ReasonRollingOut, "")
		})
	}
}

func TestAnUndoOutlastsASecretsValueButNotARotation(t *testing.T) {
	s := newSetSite(t, 2)
	s.setSecret("users", "first")
	s.create(withPassword(`"rollout": {}`))
	s.setValue("new")
	s.settle()
	s.order(v1alpha1.AnnotationUndo, "a")
	s.settle()

	s.addIdleFeature()
	s.setSecret("users", "second")
	s.settle()
	s.wantHolding("new")

	s.setSecret("others", "third")
	s.edit(func(set *v1alpha1.ConfigSet) { set.Spec.Template.Spec.Config[1].ValueFrom.SecretKeyRef.Name = "others" })
	s.settle()
	s.wantHolding("new", "leaf1", "leaf2")
}
