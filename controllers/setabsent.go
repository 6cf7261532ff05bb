package controllers

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

// restoreGrace is how long a set waits for Targets that it had, and that are
// absent though nobody was seen to delete them: a restore may be under way.
const restoreGrace = 2 * time.Minute

// awaitAbsent makes the pass blind while such Targets may yet come. Else it
// would forget their part in the rollout, and take them for new.
func (p *setPass) awaitAbsent(ctx context.Context) error {
	names := slices.Collect(maps.Keys(p.ledger.Members))
	for _, m := range p.members {
		names = append(names, m.name)
	}
	slices.Sort(names)
	names = slices.Compact(names)

	// Targets that go with their CRD were not deleted either.
	vanished := func(name string) bool {
		t := p.fleet.targets[name]
		return p.notes.known[name] && (t == nil || t.DeletionTimestamp != nil)
	}
	var going bool
	if slices.ContainsFunc(names, vanished) {
		var err error
		if going, err = p.groundGoing(ctx, p.key.Namespace); err != nil {
			return err
		}
	}
	var (
		known, absent = map[string]bool{}, map[string]time.Time{}
		awaited       []string
		until         time.Time
	)
	for _, name := range names {
		t := p.fleet.targets[name]
		if t != nil && t.DeletionTimestamp == nil || p.notes.known[name] && !going {
			known[name] = true
			continue
		}
		if absent[name] = p.notes.absent[name]; absent[name].IsZero() {
			absent[name] = p.now
		}
		if due := absent[name].Add(restoreGrace); p.now.Before(due) && !p.deleting() {
			if awaited = append(awaited, name); due.After(until) {
				until = due
			}
		}
	}
	if p.notes.known, p.notes.absent = known, absent; len(awaited) > 0 {
		p.lookAgain(until)
		p.blind = &state{retrying, v1alpha1.ReasonTargetsUnavailable, fmt.Sprintf("waiting until %s for Targets that it had, in case they are being restored: %s",
			until.UTC().Format(time.RFC3339), some(awaited))}
	}
	return nil
}
