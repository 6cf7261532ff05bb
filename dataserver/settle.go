package dataserver

import (
	"context"
	"errors"
	"time"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/targets"
)

// settle decides and writes until nothing is left to do, and then reports.
func (c *connection) settle() error {
	if !c.shift.begin() {
		return context.Canceled
	}
	defer c.shift.rest()
	for {
		if err := c.takeInput(); err != nil {
			return err
		}
		plan := c.decide()
		var err error
		switch stale := c.mirror.stale(plan.Confirm); {
		case len(stale) > 0:
			err = c.read(stale)
		case !plan.Acts():
			if err = c.saveStartup(plan); err == nil {
				err = c.conclude(plan)
			}
			return err
		default:
			before := c.keeper.State
			if err = c.carryOut(plan); plan.Lost && c.keeper.State.Reprovisioned != before.Reprovisioned {
				// What the accepted removals leave of the config may be nothing, and that is no loss.
				c.returned = false
			}
		}
		if err != nil {
			return err
		}
	}
}

func (c *connection) takeInput() error {
	in := c.inbox.get()
	if err := c.linkCtx.Err(); err != nil {
		return err
	}
	if in == c.in {
		return nil
	}
	refresh := in.Refresh != c.in.Refresh
	c.in = in
	switch added := c.scope.widen(in.Configs, c.keeper.Ledger); {
	case refresh:
		c.history.Retry()
		c.startup.retry = time.Time{}
		return c.read(nil)
	case len(added) > 0:
		return c.read(added)
	default:
		return nil
	}
}

func (c *connection) decide() *deviation.Plan {
	k := c.keeper
	plan, memo := deviation.Decide(c.memo, deviation.Facts{
		Now: time.Now(), Root: c.in.Link.Schema.Root(),
		Running: c.mirror.running, Unknown: c.mirror.unknown, Returned: c.returned, Author: c.authors.of,
		Ledger: k.State, Key: k.book.Key(), LedgerLost: k.lostAt > 0, LedgerError: k.err,
		Skip: c.in.Skip, Target: c.in.Target, Configs: c.in.Configs, History: c.history,
	})
	if c.memo = memo; plan.Applied != nil {
		c.applied, c.returned = plan.Applied, plan.Lost
	}
	return &plan
}

func (c *connection) conclude(plan *deviation.Plan) error {
	c.history.Settle(plan, time.Now())
	c.checker.start(c.ctx, plan.Checks)
	if c.wake = plan.Wake; c.startup.retry.After(time.Now()) && (c.wake.IsZero() || c.startup.retry.Before(c.wake)) {
		c.wake = c.startup.retry
	}
	if c.firstReport.IsZero() {
		c.firstReport = time.Now()
	}
	k := c.keeper
	if plan.Wait != "" && k.err != nil && (k.lostAt > 0 || k.State == nil) {
		// With no ledger nothing is enforced, and that may last.
		return c.publishFailure(c.ctx, c.in, &Failure{LedgerUnavailable, errors.New(plan.Wait)})
	}
	c.publish(&Report{
		Input: c.in, Plan: plan, Running: c.mirror.running, Unknown: c.mirror.unknown,
		Streaming: c.feed != nil, Models: c.session.Models(), Traits: c.session.Traits(), Unsaved: c.startup.err,
		Ledger: k.State, Key: k.book.Key(), LedgerSequence: k.book.Sequence(), LedgerRebuilt: k.State != nil && k.State.Rebuilt,
		Reverted: c.reverted,
	})
	return nil
}

// read reads the places, or with none the whole device, into the mirror.
func (c *connection) read(places []path.Path) error {
	if len(places) == 1 && len(places[0]) == 0 {
		places = nil
	}
	if places == nil && c.feed != nil {
		// The reading will be newer than all that has come so far.
		c.feed.discard()
	}
	reading, err := c.fetch(places)
	if err != nil {
		return failure(ReadFailed, c.scrub(err))
	}
	before := c.mirror.running
	if c.mirror.take(reading, places); places == nil {
		c.reread = time.Now().Add(c.interval)
	}
	c.saw(before)
	return nil
}

// fetch asks the device for as much of the places as is in scope.
func (c *connection) fetch(places []path.Path) (targets.Reading, error) {
	switch {
	case c.scope == nil:
	case places == nil:
		places = c.scope
	default:
		if places = c.scope.clip(places); places == nil {
			return targets.Reading{}, nil
		}
	}
	ctx, cancel := context.WithTimeout(c.linkCtx, readTimeout)
	defer cancel()
	return c.session.Read(ctx, places...)
}

// absorb applies the notifications that have come, and reads what they leave in doubt.
func (c *connection) absorb() error {
	updates, err := c.feed.take()
	if err != nil {
		return c.scrub(err)
	}
	updates, before := c.scope.filter(updates), c.mirror.running
	places := c.mirror.absorb(updates, c.applied, time.Now())
	if c.saw(before); len(places) > 0 {
		err = c.read(places)
	}
	// The reading may hold the changes of notifications that have come since.
	c.authors.claim(append(updates, c.feed.peek()...), time.Now())
	return err
}

// saw notes what others have changed in the mirror, if a stream may tell who.
func (c *connection) saw(before tree.Node) {
	if c.feed != nil && c.session.Traits().NamesUsers && before.Exists() {
		c.authors.saw(tree.Diff(before, c.mirror.running), time.Now())
	}
}
