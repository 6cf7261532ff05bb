package dataserver

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/targets"
)

const (
	// confirmSpacing is the time between tries to confirm a commit that the
	// device does not know. It may still be working on it.
	confirmSpacing = 3 * time.Second

	// rollbackTime is what a device is given to roll back, once its timer has run out.
	rollbackTime = time.Second
)

// try sends a confirmed commit, and notes what that tells of the device's timer.
func (c *connection) try(ctx context.Context, changes []tree.Change, trial *ledger.Trial) error {
	timeout := c.in.Target.ConfirmTimeout
	err := c.session.Try(ctx, changes, targets.Trial{ID: trial.ID, Timeout: timeout})
	known := *trial
	if end := time.Now().Add(timeout + rollbackTime); end.After(known.Deadline) {
		known.Deadline = end
	}
	if err == nil {
		// It has landed, so it cannot turn out never to have been sent.
		known.Earliest = time.Time{}
	}
	c.keeper.amendTrial(&known)
	return err
}

// confirm keeps a commit if a new connection still succeeds. Any error leaves
// it in flight, for the next connection to look into.
func (c *connection) confirm(trial *ledger.Trial) error {
	probe, err := c.login(c.ctx, c.in.Link)
	if err != nil {
		return fmt.Errorf("a new connection failed after a write, which is left for the device to roll back: %w", c.scrub(err))
	}
	defer func() {
		if err := probe.Close(); err != nil {
			c.log.Debug("closing the session", "cause", err)
		}
	}()
	ctx, cancel := context.WithTimeout(c.ctx, writeTimeout)
	defer cancel()
	if err = c.session.Confirm(ctx, trial.ID); errors.Is(err, targets.ErrLogin) {
		// The write has changed plumb's own login, and gNMI sends that with every call.
		err = probe.Confirm(ctx, trial.ID)
	}
	if err != nil {
		return fmt.Errorf("cannot confirm a write: %w", c.scrub(err))
	}
	return nil
}

// resumeTrial returns once a confirmed commit that is in flight has been
// confirmed, or is past its deadline. This connection is the proof that it asks for.
func (c *connection) resumeTrial() error {
	flight := c.keeper.Flight
	if flight == nil || flight.Trial == nil {
		return nil
	}
	// unsent is set if the device did not have the commit when it could not yet
	// have rolled it back, and has been in reach ever since.
	trial, unsent := flight.Trial, false
	for first := true; ; first = false {
		over := !time.Now().Before(trial.Deadline)
		ctx, cancel := context.WithTimeout(c.linkCtx, writeTimeout)
		err := c.session.Confirm(ctx, trial.ID)
		switch cancel(); {
		case err == nil:
			c.keeper.assume(ledger.Ledger{State: c.keeper.Flight.Next})
			c.startup.due = true
			c.log.Info("confirmed a write that was in flight")
			return nil
		case errors.Is(err, targets.ErrNoTrial):
			unsent = unsent || first && time.Now().Before(trial.Earliest)
		case !refused(err):
			return fmt.Errorf("cannot confirm a write: %w", c.scrub(err))
		}
		if over {
			break
		}
		cause := fmt.Errorf("the last write may not have been confirmed; the device has until %s to roll it back", trial.Deadline.UTC().Format(time.RFC3339))
		if err := c.publishFailure(c.linkCtx, c.inbox.get(), &Failure{Unconfirmed, cause}); err != nil {
			return err
		}
		if sleep(c.linkCtx, min(confirmSpacing, time.Until(trial.Deadline))); c.linkCtx.Err() != nil {
			return c.linkCtx.Err()
		}
	}
	if unsent {
		c.keeper.amendTrial(nil)
	}
	return nil
}
