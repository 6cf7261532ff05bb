package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/offline"
	"github.com/plumb-net/plumb/internal/request"
)

const (
	barWidth = 20

	unanswered = "waiting for the operator to see the latest change"
)

// printRollout lays a ConfigSet's status out for people.
func printRollout(w io.Writer, set *v1alpha1.ConfigSet, now time.Time) error {
	status, r := set.Status, set.Status.Rollout
	rows := [][]string{{"ConfigSet:", set.Name}}
	add := func(label, format string, args ...any) {
		rows = append(rows, []string{label, fmt.Sprintf(format, args...)})
	}
	if r != nil {
		add("Revision:", "%s, since %s", revisionOf(r), r.Since.Local().Format(time.RFC3339))
		add("Phase:", "%s", phaseOf(set))
		add("Progress:", "%s %d of %d done, %d changing, %d failed", progressBar(r), r.Done, r.Total, r.Changing, r.Failed)
	}
	add("Targets:", "%d of %d up to date and Ready", status.Updated, status.Targets)
	add("Status:", "%s", readyOf(set).Message)
	if r != nil && r.Until != nil {
		add("Until:", "%s, in %v", r.Until.Local().Format(time.RFC3339), max(r.Until.Sub(now), 0).Round(time.Second))
	}
	if len(status.Versions) > 0 {
		var versions []string
		for _, v := range status.Versions {
			versions = append(versions, fmt.Sprintf("%s on %d", v.Version, v.Targets))
		}
		add("Versions:", "%s", strings.Join(versions, ", "))
	}
	for _, warning := range status.Warnings {
		add("Warning:", "%s", warning)
	}
	if isPaused(set) {
		add("Paused:", "until plumb rollout resume %s", set.Name)
	}
	if set.Spec.Suspend {
		add("Paused:", "while spec.suspend is true")
	}
	if !request.Answered(set) {
		add("Note:", unanswered)
	}
	if err := printColumns(w, rows); err != nil || len(status.Attention) == 0 {
		return err
	}
	rows = [][]string{{}, {"TARGET", "STATE", "WHY"}}
	for _, t := range status.Attention {
		rows = append(rows, []string{t.Name, string(t.State), cmp.Or(t.Message, "-")})
	}
	return printColumns(w, rows)
}

// rolloutLine is the gist of printRollout, with nothing that changes by the clock.
func rolloutLine(set *v1alpha1.ConfigSet) string {
	line, r := readyOf(set).Message, set.Status.Rollout
	switch {
	case !request.Answered(set):
		return unanswered
	case r != nil:
		line = fmt.Sprintf("revision %s: %s: %s", revisionOf(r), phaseOf(set), line)
	}
	return offline.Printable(line)
}

func revisionOf(r *v1alpha1.RolloutStatus) string {
	if r.Version != "" {
		return fmt.Sprintf("%s (release %s)", r.Revision, r.Version)
	}
	return r.Revision
}

func phaseOf(set *v1alpha1.ConfigSet) string {
	r, spec := set.Status.Rollout, set.Spec.Rollout
	if spec == nil || r.Step < 1 || int(r.Step) > len(spec.Steps) || r.Phase == v1alpha1.PhaseComplete {
		return string(r.Phase)
	}
	return fmt.Sprintf("%s, step %d of %d (%d%%)", r.Phase, r.Step, len(spec.Steps), spec.Steps[r.Step-1].Percent)
}

func progressBar(r *v1alpha1.RolloutStatus) string {
	full := barWidth
	if r.Total > 0 {
		full = min(max(barWidth*int(r.Done)/int(r.Total), 0), barWidth)
	}
	return "[" + strings.Repeat("#", full) + strings.Repeat(".", barWidth-full) + "]"
}

// fitPage breaks the lines that are too long, and drops those that are too many.
func fitPage(page string, width, height int) (fitted []byte) {
	for line := range strings.Lines(page) {
		// The space keeps an empty line.
		for part := range slices.Chunk([]rune(cmp.Or(strings.TrimSuffix(line, "\n"), " ")), width) {
			if height--; height < 0 {
				return fitted
			}
			fitted = fmt.Appendln(fitted, string(part))
		}
	}
	return fitted
}
