package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/fleet/rollout"
)

// A rollback waits for no step, window or approval, so it may give a device only what that has had.

var errUntriedSecret = errors.New("a Secret that it would need is gone, or has a value that has had no turn here")

// plan decides what to do now, and moves the ledger's State on.
func (p *setPass) plan(ctx context.Context) rollout.Plan {
	plan, next := rollout.Next(p.ledger.State, p.facts())
	// It takes a rendering to tell who cannot go back, so that is asked only in a rollback.
	if next.Halt != nil && next.Halt.RollBack {
		p.holdBack(ctx)
		plan, next = rollout.Next(p.ledger.State, p.facts())
	}
	p.ledger.State = next
	return plan
}

// holdBack marks the members that their Secrets keep from going back.
func (p *setPass) holdBack(ctx context.Context) {
	for _, m := range p.present() {
		if p.factsOf(m).Returnable {
			// Any other error comes again in giveBack, which reports it.
			_, err := p.wayBack(ctx, m)
			m.heldBack = errors.Is(err, errUntriedSecret)
		}
	}
}

// wayBack returns the recipe that takes a member one step back.
func (p *setPass) wayBack(ctx context.Context, m *member) (recipe, error) {
	_, _, before := p.turn(m)
	r := before[len(before)-1]
	// With the old digest, a Config stops offering the value that was refused.
	if r.Secrets == "" || m.refused() {
		return r, nil
	}
	refs, now, err := p.presentSecrets(ctx, m, r)
	if err != nil || now == r.Secrets {
		return r, err
	}
	if now == "" || m.origin.Secrets == "" {
		return r, errUntriedSecret
	}
	// A device that took a Secret's new value cannot have the old one again, and must not wait for it.
	has, current, err := p.presentSecrets(ctx, m, m.origin.recipe)
	if err != nil {
		return r, err
	}
	if current != m.origin.Secrets || slices.ContainsFunc(refs, func(ref v1alpha1.SecretKeyReference) bool { return !slices.Contains(has, ref) }) {
		return r, errUntriedSecret
	}
	r.Secrets = now
	return r, nil
}

// presentSecrets returns the Secrets that a recipe names, and the digest of their present values, or "" if one is missing.
func (p *setPass) presentSecrets(ctx context.Context, m *member, r recipe) ([]v1alpha1.SecretKeyReference, string, error) {
	c, _, err := p.build(ctx, m.name, r)
	if err != nil {
		return nil, "", err
	}
	refs := secretRefs(c)
	digest, _, err := p.digestSecrets(ctx, m.name, refs)
	return refs, digest, err
}

func (p *setPass) noteForced(m *member) {
	m.forcedIn = p.ledger.Members[m.name].ForcedIn
	if _, series, _ := p.turn(m); series == p.ledger.Series && p.forced(m.name) {
		m.forcedIn = series
	}
}

// spared reports whether a member was forced in this series. Then only an undo takes it back.
func (p *setPass) spared(m *member) bool {
	return m.forcedIn != "" && m.forcedIn == p.ledger.Series && !p.ledger.State.Halt.Undone()
}

// kept returns why a rollback leaves a member as it is, or "".
func (p *setPass) kept(m *member, t rollout.Target) string {
	const since = "not rolled back, since "
	switch halt := p.ledger.State.Halt; {
	case halt == nil || !halt.RollBack:
		return ""
	case m.heldBack, m.origin.Revision == "" && m.lacksSecret() && m.took.Digest != "" && m.took.Digest != m.origin.Digest:
		return since + errUntriedSecret.Error()
	case m.origin.Late != "" && m.origin.Late == p.ledger.Series && len(m.origin.Before) == 0:
		return since + "its Config was made after the rollout, and has no earlier revision"
	case !t.Watched:
		return ""
	case p.spared(m):
		return since + "it was forced"
	case !t.Returnable && p.heirOf(m) != "":
		return fmt.Sprintf("%sthat would remove what it took over from Config %s", since, p.heirOf(m))
	default:
		return ""
	}
}

// describeKept returns the end of a sentence about a rollback, which names the Targets that it has left out.
func (p *setPass) describeKept() string {
	var names []string
	for _, m := range p.present() {
		if p.kept(m, p.factsOf(m)) != "" {
			names = append(names, m.name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "; not rolled back: " + some(names)
}
