package controllers

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

func templateOf(content string) string { return `{"template": {"spec": ` + content + `}}` }

// The bytes that a pass allocates count its work: to render, hash or copy a Config takes at least its size.
func TestAPassCostsLittleForEachTargetHoweverLargeItsConfig(t *testing.T) {
	const targets, configSize, budget = 200, 20_000, 8_000
	bulk := strings.Repeat("x", configSize)
	for name, arrange := range map[string]func(*setSite){
		"with a template": func(s *setSite) { s.create(templateOf(oneLeaf(bulk))) },
		"forced by name": func(s *setSite) {
			s.create(templateOf(oneLeaf(bulk)))
			s.annotate(v1alpha1.AnnotationForce, s.set().Status.Rollout.Revision+"/"+strings.Join(s.holding(""), ","))
		},
		"ahead of the channel": func(s *setSite) {
			c := newTestChannel(s)
			c.push("1.1.0", oneLeaf(bulk))
			c.offer("", "1.1.0")
			s.create(c.spec())
			c.offer("", "1.0.0")
			s.settle()
			s.wantState(v1alpha1.ReasonRolledOut, "")
		},
		"before a bad release": func(s *setSite) {
			c := newTestChannel(s)
			c.push("1.0.0", fmt.Sprintf(`{"config": [{"path": "", "value": %q}]}`, bulk))
			c.offer("", "1.0.0")
			s.add(c.spec())
			s.settle()
			s.wantState(v1alpha1.ReasonReleaseUnavailable, "it is missing")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSetSite(t, targets)
			arrange(s)
			s.settle()
			// Each write to a device does this.
			for _, o := range s.api.Store["Target"] {
				target := o.(*v1alpha1.Target).DeepCopy()
				target.Status.LedgerSequence++
				s.must(s.api.UpdateStatus(target))
			}
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			s.pass()
			runtime.ReadMemStats(&after)
			each := (after.TotalAlloc - before.TotalAlloc) / targets
			if t.Logf("%d bytes for each Target", each); each > budget {
				t.Errorf("that is over %d", budget)
			}
		})
	}
}

func TestAChangeOfATargetsInputsIsRendered(t *testing.T) {
	s := newSetSite(t, 1)
	edit := func(rack, site string) {
		target := s.api.Store["Target"]["leaf1"].(*v1alpha1.Target).DeepCopy()
		target.Spec.Vars, target.Labels = map[string]v1alpha1.Value{"rack": {Raw: []byte(rack)}}, map[string]string{"site": site}
		s.must(s.api.Update(target))
		s.connect(target)
	}
	s.add(templateOf(oneLeaf("$(vars.rack) at $(labels.site)")))
	for _, inputs := range [][2]string{{"1", "a"}, {"2", "a"}, {"2", "b"}} {
		edit(inputs[0], inputs[1])
		s.settle()
		s.wantHolding(inputs[0]+" at "+inputs[1], "leaf1")
	}
}

func TestConfigsAreSentAFewAtOnce(t *testing.T) {
	for name, c := range map[string]struct {
		first   error // what becomes of the first write
		written int
		invalid int
	}{
		"all are taken":               {written: 20},
		"a refusal stops no other":    {first: errors.New("no"), written: 19, invalid: 1},
		"a conflict stops those left": {first: apierrors.NewAlreadyExists(schema.GroupResource{}, ""), written: writesAtOnce - 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newSetSite(t, 20)
				s.add(templateOf(oneLeaf("a")))
				var sent atomic.Int32
				reply, done := make(chan struct{}), make(chan struct{})
				s.onWrite = func(o client.Object) error {
					if _, ok := o.(*v1alpha1.Config); !ok {
						return nil
					}
					n := sent.Add(1)
					if <-reply; n == 1 {
						return c.first
					}
					return nil
				}
				go func() {
					defer close(done)
					s.pass()
				}()
				if synctest.Wait(); sent.Load() != writesAtOnce {
					t.Errorf("%d are sent before the first reply, want %d", sent.Load(), writesAtOnce)
				}
				close(reply)
				<-done
				invalid := strings.Count(fmt.Sprint(s.set().Status.Attention), string(v1alpha1.TargetInvalid))
				if written := len(s.holding("a")); written != c.written || invalid != c.invalid {
					t.Errorf("%d are written and %d invalid, want %d and %d", written, invalid, c.written, c.invalid)
				}
			})
		})
	}
}
