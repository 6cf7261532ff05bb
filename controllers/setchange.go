package controllers

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/plumb-net/plumb/internal/fleet/rollout"
)

const (
	// refusalRetry is when a Config that the API server refused is tried again.
	refusalRetry = 10 * time.Second

	// writesAtOnce bounds the Configs that are on their way to the API server.
	writesAtOnce = 8
)

// A change of a member's Config is ready to be made. Its send touches nothing
// of the pass, so that several can run at once. Its note is for when that has succeeded.
type change struct {
	send func(context.Context) error
	note func()
}

func (c change) makeNow(ctx context.Context) error {
	err := c.send(ctx)
	if err == nil {
		c.note()
	}
	return err
}

func (p *setPass) carryOut(ctx context.Context, plan rollout.Plan) error {
	refusals := map[string]string{}
	for _, part := range []struct {
		names   []string
		prepare func(context.Context, *member) (change, error)
	}{{plan.Return, p.giveBack}, {plan.Join, p.join}, {plan.Start, p.start}} {
		for names := range slices.Chunk(part.names, writesAtOnce) {
			for i, err := range p.changeTogether(ctx, names, part.prepare) {
				switch {
				case err == nil:
				case isBehind(err) || ctx.Err() != nil:
					return err
				default:
					refusals[names[i]] = err.Error()
					p.lookAgain(p.now.Add(refusalRetry))
				}
			}
		}
	}
	p.notes.refusals = refusals
	return nil
}

// changeTogether returns how the change of each member went.
func (p *setPass) changeTogether(ctx context.Context, names []string, prepare func(context.Context, *member) (change, error)) []error {
	changes, errs := make([]change, len(names)), make([]error, len(names))
	var sending sync.WaitGroup
	for i, name := range names {
		if changes[i], errs[i] = prepare(ctx, p.member(name)); errs[i] == nil {
			sending.Go(func() { errs[i] = changes[i].send(ctx) })
		}
	}
	sending.Wait()
	for i, name := range names {
		if m := p.member(name); errs[i] == nil {
			changes[i].note()
			m.work, m.how = rollout.Changing, ""
		}
	}
	return errs
}
