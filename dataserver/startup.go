package dataserver

import (
	"context"
	"fmt"
	"time"

	"github.com/plumb-net/plumb/deviation"
)

// startup is how a device's startup config stands against plumb's writes.
type startup struct {
	due bool // there is a write to save

	// err is the last refusal to save. Nothing is tried again before retry.
	err      error
	retry    time.Time
	failures int
}

// saveStartup saves the running config, once for a run of writes. It is never
// saved otherwise: that would keep a change that someone meant to be passing.
// Nor is a device that may have lost its config: its startup config is the way back.
func (c *connection) saveStartup(plan *deviation.Plan) error {
	s := &c.startup
	if !c.in.Save || !c.session.Traits().Saves {
		*s = startup{}
	}
	if !s.due || plan.Lost || plan.Wait != "" || c.in.Target.Suspended || time.Now().Before(s.retry) {
		return nil
	}
	ctx, cancel := context.WithTimeout(c.ctx, writeTimeout)
	defer cancel()
	err := c.scrub(c.session.Save(ctx))
	if err == nil {
		*s = startup{}
		return nil
	}
	c.log.Warn("cannot save the config", "cause", err)
	s.err, s.retry = err, time.Now().Add(saveBackoff.wait(s.failures))
	if s.failures++; refused(err) {
		return nil
	}
	return fmt.Errorf("cannot save the config: %w", err)
}
