package deviation_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

var problemNames = map[deviation.ProblemKind]string{
	deviation.Invalid: "Invalid", deviation.Conflict: "Conflict", deviation.Blocked: "Blocked", deviation.Refused: "Refused",
	deviation.NotApplied: "NotApplied", deviation.Flapping: "Flapping", deviation.Suspended: "Suspended",
	deviation.SecretUnavailable: "SecretUnavailable", deviation.Checking: "Checking", deviation.Busy: "Busy", deviation.RolledBack: "RolledBack",
	deviation.Unapproved: "AwaitingApproval", deviation.ConfigLost: "ConfigLost", deviation.LedgerUnavailable: "LedgerUnavailable",
}

func describeProblem(p *deviation.Problem) string { return problemNames[p.Kind] + ": " + p.Message }

func describeEdit(e deviation.Edit) string {
	_, to := e.Shown()
	return fmt.Sprintf("%s %s%s%s", e.Op, e.Text, labelled("to", to), sensitive[e.Sensitive])
}

var sensitive = map[bool]string{true: " sensitive"}

func describeChange(c tree.Change) string {
	switch {
	case !c.To.Exists():
		return fmt.Sprintf("delete %s", c.Path)
	case c.Reorders():
		return fmt.Sprintf("order %s %s", c.Path, codec.EncodePlain(c.To.Map(tree.Node.Shell)))
	default:
		return fmt.Sprintf("set %s %s", c.Path, codec.EncodePlain(c.To))
	}
}

func describeTarget(plan *deviation.Plan) string {
	switch {
	case plan.Wait != "":
		return "waits: " + plan.Wait
	case plan.Reprovision != nil:
		return "cannot reprovision: " + describeProblem(plan.Reprovision)
	case plan.Lost:
		return "ConfigLost"
	default:
		return "fine"
	}
}

func describeOutcome(out deviation.Outcome) string {
	var b strings.Builder
	switch {
	case out.Problem != nil:
		b.WriteString(describeProblem(out.Problem))
	case out.Current:
		b.WriteString("applied")
	default:
		b.WriteString("not applied")
	}
	for _, s := range out.Shadowed {
		fmt.Fprintf(&b, "\n  shadowed %s by %s", s.Path, s.By.Name)
	}
	for _, dr := range out.Pinned {
		_, value := dr.Shown()
		fmt.Fprintf(&b, "\n  pinned %s%s", dr.Text, labelled("value", value))
	}
	for _, s := range out.Secrets {
		fmt.Fprintf(&b, "\n  secret %s: %s", s.Text, s.Check)
	}
	for _, p := range out.Pending {
		fmt.Fprintf(&b, "\n  pending %s: %s", p.Text, describeProblem(p.Problem))
	}
	for _, e := range out.Preview {
		fmt.Fprintf(&b, "\n  would %s", describeEdit(e))
	}
	return b.String()
}

func labelled(label string, value []byte) string {
	if value == nil {
		return ""
	}
	return fmt.Sprintf(" %s=%s", label, value)
}

func describeStored(d *deviation.Stored) string {
	if d == nil {
		return ""
	}
	var b strings.Builder
	if d.Deleted {
		b.WriteString("\n  the Deviation is terminating")
	}
	for _, text := range slices.Sorted(maps.Keys(d.Entries)) {
		e := d.Entries[text]
		fmt.Fprintf(&b, "\n  %s %s%s%s", e.Reason, text, labelled("intended", e.Intended), labelled("value", e.Value))
		b.WriteString(sensitive[e.Sensitive])
		if e.ChangedBy != "" {
			b.WriteString(" changedBy=" + e.ChangedBy)
		}
		if !e.Expires.IsZero() {
			b.WriteString(" expires=" + e.Expires.Format("15:04"))
		}
	}
	return b.String()
}

// describe prints all of a plan, so that two can be compared.
func describe(plan *deviation.Plan) string {
	var b strings.Builder
	fmt.Fprintln(&b, describeTarget(plan), plan.Next != nil, plan.Confirm, plan.Settled, plan.Wake)
	if s := plan.Next; s != nil {
		fmt.Fprintf(&b, "%s %s %v %v\n", codec.EncodePlain(s.Found), codec.EncodePlain(s.Stay), s.Created, slices.Sorted(maps.Keys(s.Pins)))
	}
	for _, e := range plan.Edits {
		fmt.Fprintln(&b, describeEdit(e), e.Cause, e.Config)
	}
	for _, out := range plan.Outcomes {
		fmt.Fprintln(&b, out.Name, describeOutcome(out))
		for _, dr := range out.Accepted {
			intended, value := dr.Shown()
			fmt.Fprintln(&b, dr.Reason, dr.Text, labelled("intended", intended), labelled("value", value))
		}
	}
	return b.String()
}
