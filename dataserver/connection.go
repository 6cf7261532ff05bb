package dataserver

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/targets"
)

const (
	readTimeout  = 2 * time.Minute
	writeTimeout = 2 * time.Minute

	defaultPoll   = 30 * time.Second
	defaultReread = 5 * time.Minute
)

// A connection is a loop's work with one session.
type connection struct {
	*loop
	in      *Input
	session targets.Session

	// Reads end with linkCtx. A write outlives a change of link, and ends with ctx.
	ctx, linkCtx context.Context
	hangUp       context.CancelFunc

	feed     *feed // nil when polling
	scope    scope
	mirror   mirror
	interval time.Duration
	reread   time.Time

	memo     deviation.Memo
	applied  *intent.Merged
	returned bool
	wake     time.Time

	firstReport time.Time
	woke        time.Time // when the news that is being acted on came
}

// dial returns a connection, which must be closed.
func (l *loop) dial(ctx, linkCtx context.Context, in *Input) (*connection, error) {
	session, err := l.login(linkCtx, in.Link)
	if err != nil {
		return nil, scrub(err, in, tree.Node{})
	}
	c := &connection{loop: l, in: in, session: session, ctx: ctx, returned: true, woke: time.Now(), applied: intent.Merge(nil)}
	c.linkCtx, c.hangUp = context.WithCancel(linkCtx)
	return c, nil
}

// open starts to follow the device, and reads it in full.
func (c *connection) open() error {
	c.scope = c.in.Link.Paths
	c.scope.widen(c.in.Configs, c.keeper.Ledger)
	if err := c.resumeTrial(); err != nil {
		return err
	}
	// What happened while nobody was listening has no known author.
	c.authors = authors{}
	// The stream starts before the read, so that no change falls between them.
	err := c.follow()
	if err == nil {
		err = c.reading.pass(c.linkCtx, func() error { return c.read(nil) })
	}
	if err != nil {
		return failure(ReadFailed, err)
	}
	c.reread = c.reread.Add(-headStart(c.id, c.interval))
	if c.keeper.recover(c.mirror.running) {
		c.startup.due = true
	}
	if plan := c.unaudited; plan != nil && plan.Landed(c.mirror.running) {
		c.opts.Wrote(c.id, plan.Edits)
	}
	c.unaudited = nil
	c.log.Info("connected", "streaming", c.feed != nil)
	return nil
}

func (c *connection) follow() error {
	link := c.in.Link
	if link.Sync != Poll {
		switch stream, err := c.session.Watch(c.linkCtx); {
		case err == nil:
			c.feed = startFeed(stream, c.log)
		case !errors.Is(err, targets.ErrNoStream):
			return c.scrub(err)
		case link.Sync == Stream:
			return fmt.Errorf("%w; set sync.mode to Auto or Poll", c.scrub(err))
		}
	}
	c.interval, c.history.PollInterval = link.Interval, 0
	switch {
	case c.interval > 0:
	case c.feed == nil:
		c.interval = defaultPoll
	default:
		c.interval = defaultReread
	}
	if c.feed == nil {
		c.history.PollInterval = c.interval
	}
	return nil
}

func (c *connection) close() {
	c.hangUp()
	if err := c.session.Close(); err != nil {
		c.log.Debug("closing the session", "cause", err)
	}
	if c.feed != nil {
		<-c.feed.done
	}
}

// serve decides whenever a fact changes, until the connection fails.
func (c *connection) serve() error {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for changed := true; ; {
		// What is urgent comes first, and the ledger's upkeep after it.
		if changed {
			if err := c.settle(); err != nil {
				return err
			}
		}
		var err error
		if changed, err = c.keeper.maintain(c.ctx, c.in.LedgerVersion); err != nil {
			return err
		}
		if changed {
			continue
		}
		timer.Reset(time.Until(c.nextAlarm()))
		if changed, err = c.await(timer.C); err != nil {
			return err
		}
	}
}

// await waits for something to happen, and reports whether it changed a fact.
func (c *connection) await(alarm <-chan time.Time) (changed bool, err error) {
	var news <-chan struct{}
	if c.feed != nil {
		news = c.feed.signal
	}
	c.mirror.age()
	before, unknown, authors := c.mirror.running, len(c.mirror.unknown), c.authors.claims
	select {
	case <-c.linkCtx.Done():
		return false, c.linkCtx.Err()
	case <-c.inbox.signal:
		c.woke = time.Now()
		return true, nil
	case <-c.checker.signal:
		c.woke = time.Now()
		c.checker.deliver(c.history)
		return true, nil
	case <-news:
		c.woke = time.Now()
		err = c.absorb()
	case <-alarm:
		c.woke = time.Now()
		changed = !c.wake.IsZero() && !time.Now().Before(c.wake)
		if !time.Now().Before(c.reread) {
			err = c.read(nil)
		} else if places := c.mirror.dueDoubts(time.Now()); len(places) > 0 {
			err = c.read(places)
		}
	}
	return changed || before != c.mirror.running || unknown != len(c.mirror.unknown) || authors != c.authors.claims, err
}

func (c *connection) nextAlarm() time.Time {
	next := c.reread
	alarms := []time.Time{c.wake, c.mirror.doubtsDue()}
	if c.keeper.err != nil {
		alarms = append(alarms, c.keeper.retry)
	}
	for _, t := range alarms {
		if !t.IsZero() && t.Before(next) {
			next = t
		}
	}
	return next
}
