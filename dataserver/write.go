package dataserver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/targets"
)

// carryOut takes the steps of one write.
func (c *connection) carryOut(plan *deviation.Plan) error {
	defer c.mirror.age()
	sent := false
	for w, step := deviation.Begin(plan, c.keeper.State, time.Now()); !step.Done(); {
		var err error
		switch {
		case step.Save != nil:
			var saved bool
			if saved, err = c.save(*step.Save, sent); !saved {
				return err
			}
		case step.Read != nil:
			if err = c.read(step.Read); sent && errors.Is(err, targets.ErrLogin) && len(c.in.Link.Logins) > 1 {
				// The write may have rotated the login, so the others are tried without a long pause.
				err = &Failure{ReadFailed, err}
			}
		case step.Confirm:
			if err = c.confirm(w.Trial()); err == nil && w.Planned() {
				c.noteKept(plan)
			}
		default:
			start := time.Now()
			err, sent = c.send(step.Send, w.Trial()), true
			if c.measure(plan, w.Planned(), start, err); w.Planned() {
				c.noteOutcome(plan, w.Trial() != nil, err)
			}
		}
		switch {
		case err == nil:
			w, step = w.Next(c.mirror.running, time.Now())
		case step.Send != nil && refused(err):
			w, step = w.Refused()
		default:
			c.abandon(w, step, err)
			return err
		}
	}
	return nil
}

func refused(err error) bool {
	return errors.Is(err, targets.ErrRefused) || errors.Is(err, targets.ErrBusy)
}

// save stores the ledger, and reports whether it could.
func (c *connection) save(l ledger.Ledger, sent bool) (bool, error) {
	saved, err := c.keeper.save(c.ctx, l)
	switch {
	case saved:
	case sent && l.Flight != nil:
		// The plan has landed, and only its second try is given up.
		c.keeper.assume(ledger.Ledger{State: l.Flight.Next})
	case sent:
		c.keeper.assume(l)
	case l.Flight != nil:
		// The store may now announce a write that will not be sent.
		c.keeper.assume(c.keeper.Ledger)
	}
	return saved, err
}

// abandon keeps what is known of a write whose connection has failed.
// If nothing is, the ledger has it in flight, and the next connection tells.
func (c *connection) abandon(w deviation.Write, step deviation.Step, err error) {
	switch unsent := step.Send != nil && errors.Is(err, targets.ErrLogin); {
	case w.Trial() != nil && !unsent:
	case w.Planned() && unsent && c.keeper.Flight != nil:
		c.keeper.assume(ledger.Ledger{State: c.keeper.State})
	case !w.Planned() && w.Landed() != nil:
		c.keeper.assume(ledger.Ledger{State: w.Landed()})
	}
}

func (c *connection) send(changes []tree.Change, trial *ledger.Trial) (err error) {
	ctx, cancel := context.WithTimeout(c.ctx, writeTimeout)
	defer cancel()
	if trial != nil {
		err = c.try(ctx, changes, trial)
	} else {
		err = c.session.Write(ctx, changes)
	}
	switch err = c.scrub(err); {
	case err == nil:
		c.mirror.wrote(changes)
		c.startup.due = true
		return nil
	case refused(err), errors.Is(err, targets.ErrLogin):
		return err
	default:
		c.startup.due = true
		return fmt.Errorf("a write has an unknown outcome: %w", err)
	}
}

// mostUnanswered is how many writes in a row get no verdict before that counts as a
// refusal. Otherwise one such change would be sent for ever, and hold up all others.
const mostUnanswered = 3

func (c *connection) noteOutcome(plan *deviation.Plan, onTrial bool, err error) {
	if c.unanswered++; err == nil || refused(err) || errors.Is(err, targets.ErrLogin) {
		c.unanswered = 0
	} else {
		c.unaudited = plan
	}
	switch now := time.Now(); {
	case err == nil:
		if c.opts.Wrote(c.id, plan.Edits); !onTrial {
			c.noteKept(plan)
		}
	case errors.Is(err, targets.ErrBusy):
		c.log.Info("a write must wait", "cause", err)
		c.history.Busy(err.Error(), now)
	case errors.Is(err, targets.ErrRefused), c.unanswered >= mostUnanswered:
		c.log.Warn("the device refused a write", "cause", err)
		c.history.Refused(plan, err.Error(), now)
	}
}

// noteKept notes a write that the device will not take back. Only then is a rejection spent.
func (c *connection) noteKept(plan *deviation.Plan) {
	now := time.Now()
	c.history.Wrote(plan, now)
	// Reports share the old map.
	reverted := map[string]time.Time{}
	maps.Copy(reverted, c.reverted)
	for _, e := range plan.Edits {
		if e.Cause.Reverts() {
			reverted[e.Config] = now
		}
	}
	c.reverted = reverted
}
