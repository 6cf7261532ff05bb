package controllers

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

// withPassword is the spec of a set with the value "old", and a password from the Secret users.
func withPassword(rest string) string {
	return `{"template": {"spec": {"config": [
		{"path": "/system/site", "operation": "Merge", "value": "old"},
		{"path": "/system/password", "operation": "Merge", "valueFrom": {"secretKeyRef": {"name": "users", "key": "ops"}}}
	]}}, ` + rest + `}`
}

// usingSecrets returns the Targets whose Configs would write the Secrets' present values.
func (s *setSite) usingSecrets() []string {
	return slices.DeleteFunc(s.holding(""), func(name string) bool { return !s.mayUseSecrets(s.config(name)) })
}

// wantKept checks that a rollback is over, and which Targets the status says that it has left out.
func (s *setSite) wantKept(why string, want ...string) {
	s.t.Helper()
	var got []string
	for _, note := range s.set().Status.Attention {
		if strings.HasPrefix(note.Message, "not rolled back") && strings.Contains(note.Message, why) {
			got = append(got, note.Name)
		}
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("the status notes %v; want %v not rolled back", s.set().Status.Attention, want)
	}
	if s.wantState(v1alpha1.ReasonHalted, "rolled back, since"); len(want) > 0 {
		s.wantState(v1alpha1.ReasonHalted, "; not rolled back: "+some(want))
	}
}

func TestARollbackDoesNotSpreadTheSecretValueThatCausedIt(t *testing.T) {
	s := newSetSite(t, 4)
	s.setSecret("users", "good")
	s.create(withPassword(`"rollout": {"onFailure": "RollBack"}`))
	s.edit(func(set *v1alpha1.ConfigSet) {
		set.Spec.Rollout.Steps = stepsOf(s, `[{"percent": 25}, {"percent": 75, "hold": "1h"}, {"percent": 100}]`)
	})
	s.setValue("new")
	s.settle()
	changed := s.holding("new")

	s.edit(func(set *v1alpha1.ConfigSet) { set.Spec.Rollout.Steps[1].Hold = set.Spec.Rollout.Steps[0].Hold })
	s.setSecret("users", "bad")
	s.pass()
	first := s.usingSecrets()
	if len(changed) != 3 || len(first) != 1 {
		t.Fatalf("%v have the template, and %v the password", changed, first)
	}
	s.setReady(first[0], stalled, v1alpha1.ReasonRefused)
	s.settle()
	if got := s.usingSecrets(); len(got) > 0 {
		t.Fatalf("the rollback gives %v the bad password", got)
	}
	s.wantKept("Secret", changed...)
}

func TestAnUndoWritesNoSecretValueThatHasHadNoTurn(t *testing.T) {
	for name, rotated := range map[string]bool{"of a Secret in use": false, "of one that was rotated away from": true} {
		t.Run(name, func(t *testing.T) {
			s := newSetSite(t, 2)
			s.setSecret("users", "good")
			s.setSecret("others", "fine")
			s.create(withPassword(`"rollout": {}`))
			s.edit(func(set *v1alpha1.ConfigSet) {
				set.Spec.Rollout.Steps = stepsOf(s, `[{"percent": 50, "hold": "1h"}, {"percent": 100}]`)
				if rotated {
					set.Spec.Template.Spec.Config[1].ValueFrom.SecretKeyRef.Name = "others"
				}
			})
			s.setValue("new")
			s.settle()
			changed := s.holding("new")

			s.setSecret("users", "untried")
			s.settle()
			s.order(v1alpha1.AnnotationUndo, "a")
			s.settle()
			s.wantHolding("new", changed...)
			s.wantKept("Secret", changed...)

			s.setSecret("users", "good")
			s.settle()
			s.wantHolding("old", "leaf1", "leaf2")
			s.wantKept("")
		})
	}
}

func TestATargetThatTookASecretsValueGoesBackWithIt(t *testing.T) {
	s := newSetSite(t, 1)
	s.setSecret("users", "first")
	s.create(withPassword(`"rollout": {}`))
	s.setSecret("users", "second")
	s.setValue("new")
	s.settle()
	s.order(v1alpha1.AnnotationUndo, "a")
	s.settle()
	if s.wantHolding("old", "leaf1"); len(s.usingSecrets()) != 1 {
		t.Error("it waits for a value that it has")
	}
	s.wantKept("")
}

// rolledBackSet returns a set on four Targets whose second value was refused by one of them, and the other three.
func rolledBackSet(t *testing.T) (s *setSite, healthy []string) {
	s = newSetSite(t, 4)
	for i := range 4 {
		s.setRack(fmt.Sprint("leaf", i+1), "1")
	}
	s.create(`{"template": {"spec": ` + oneLeaf("old $(vars.rack)") + `}, "rollout": {"steps": [{"percent": 25}, {"percent": 100}], "onFailure": "RollBack"}}`)
	s.setValue("new $(vars.rack)")
	s.pass()
	healthy = s.holding("old")
	s.setReady(s.holding("new")[0], stalled, v1alpha1.ReasonRefused)
	s.settle()
	s.wantKept("")
	return s, healthy
}

func TestAForcedTargetStaysUntilAnUndo(t *testing.T) {
	s, healthy := rolledBackSet(t)
	s.order(v1alpha1.AnnotationForce, healthy[0])
	s.settle()
	s.wantKept("forced", healthy[0])

	s.setRack(healthy[2], "2")
	s.settle()
	s.wantHolding("new", healthy[0])
	s.wantKept("forced", healthy[0])

	// Each force takes the place of the one before.
	for _, name := range healthy[1:] {
		s.order(v1alpha1.AnnotationForce, name)
		s.pass()
	}
	s.settle()
	s.wantHolding("new", healthy...)

	s.order(v1alpha1.AnnotationUndo, "a")
	s.settle()
	s.wantHolding("new")
	s.wantKept("")
}

func TestAnUndoLeavesALateTargetAsItIsAndSaysSo(t *testing.T) {
	for name, rest := range map[string]string{"with no rollout": "", "with one": `, "rollout": {}`} {
		t.Run(name, func(t *testing.T) {
			s := newSetSite(t, 2)
			s.create(`{"template": {"spec": ` + oneLeaf("old") + `}` + rest + `}`)
			s.setValue("new")
			s.settle()
			s.addTarget("late")
			delete(s.api.Store["Config"], siteSet+".leaf2")
			s.settle()
			s.order(v1alpha1.AnnotationUndo, "a")
			s.settle()
			for _, name := range []string{"late", "leaf2"} {
				if s.config(name).DeletionTimestamp != nil {
					t.Errorf("%s is stripped", name)
				}
			}
			s.wantHolding("old", "leaf1")
			s.wantKept("", "late", "leaf2")
		})
	}
}

func TestAnUndoOfTheFirstRevisionTakesTheSetAway(t *testing.T) {
	s := newSetSite(t, 1)
	s.create(templateOf(oneLeaf("a")))
	s.order(v1alpha1.AnnotationUndo, "a")
	if s.pass(); s.config("leaf1").DeletionTimestamp == nil {
		t.Error("the Config stays")
	}
}
