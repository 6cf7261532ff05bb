package health

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

// status reads conditions such as "Ready=False/Refused".
func status(text string) (s v1alpha1.Status) {
	for word := range strings.FieldsSeq(text) {
		kind, rest, _ := strings.Cut(word, "=")
		value, reason, _ := strings.Cut(rest, "/")
		s.Conditions = append(s.Conditions, metav1.Condition{Type: kind, Status: metav1.ConditionStatus(value), Reason: reason})
	}
	return s
}

func TestTheWorstConditionDecides(t *testing.T) {
	const up, fine, deviated = "Ready=True", "Ready=True InSync=True", "Ready=True InSync=False/Deviated"
	for _, c := range []struct {
		target, a, b string
		state        State
		config       string
	}{
		{up, fine, fine, InSync, ""},
		{up, fine, deviated, Deviated, "b"},
		{up, deviated, deviated, Deviated, "a"},
		{up, "Ready=Unknown", deviated, Deviated, "b"},
		{up, "Ready=Unknown", fine, Progressing, "a"},
		{up, "Ready=True InSync=Unknown/Unreachable", fine, Progressing, "a"},
		{up, deviated, "Ready=False/Refused", Failing, "b"},
		{up, "Ready=True InSync=False/Flapping", fine, Failing, "a"},
		{"", fine, fine, Progressing, ""},
		{"Ready=False/SchemaNotFound", "Ready=False/SchemaNotFound", fine, Failing, ""},
		{"Ready=False/LoginFailed", "Ready=False/Invalid", deviated, Unreachable, ""},
	} {
		var target v1alpha1.Target
		var a, b v1alpha1.Config
		target.Status.Status = status(c.target)
		a.Name, a.Status.Status, a.Status.Deviations = "a", status(c.a), 1
		b.Name, b.Status.Status, b.Status.Deviations = "b", status(c.b), 2
		if got := OfTarget(&target, []*v1alpha1.Config{&b, &a}); got.State != c.state || got.Config != c.config || got.Deviations != 3 {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestAnOldStatusIsNoVerdict(t *testing.T) {
	var c v1alpha1.Config
	c.Generation, c.Status.Status = 2, status("Ready=True InSync=True")
	if got := OfConfig(&c); got.State != Progressing {
		t.Errorf("got %+v", got)
	}
}
