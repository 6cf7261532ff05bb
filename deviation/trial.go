package deviation

import (
	"slices"
	"strconv"
	"time"

	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/codec"
)

var problemRolledBack = &Problem{RolledBack, "the write was never confirmed and the device does not show it, so it may have cut plumb off; " +
	"to try again, change the Config or its annotation plumb.dev/reconcile"}

// A trial is how a plan is to be sent as a confirmed commit.
type trial struct {
	timeout time.Duration
	bars    []ledger.Bar
}

// trialOf returns nil unless the attempt needs a confirmed commit. All its
// units are barred together: to look for the guilty one would take more outages.
func (d *decision) trialOf(a *attempt) *trial {
	if d.Target.ConfirmTimeout == 0 || len(a.edits) == 0 {
		return nil
	}
	t := &trial{timeout: d.Target.ConfirmTimeout, bars: d.standingBars()}
	for _, u := range a.units {
		t.bars = append(t.bars, d.bar(u))
	}
	return t
}

// start names a confirmed commit that is about to be sent. The device's timer
// runs from the commit, which is given as long again to happen.
func (t *trial) start(key ledger.Key, now time.Time, again bool) *ledger.Trial {
	if t == nil {
		return nil
	}
	id := sum(key, "trial", now.Format(time.RFC3339Nano), strconv.FormatBool(again))
	return &ledger.Trial{ID: "plumb-" + string(id), Earliest: now.Add(t.timeout).UTC(), Deadline: now.Add(2 * t.timeout).UTC(), Bars: t.bars}
}

// bar returns what would keep u from being tried again.
func (d *decision) bar(u *unit) ledger.Bar {
	b := d.stamp(u.config)
	b.Change = d.changeDigest(u)
	return b
}

func (d *decision) changeDigest(u *unit) string {
	if u.changes() && u.cause != CauseReprovision {
		// A Config has one change at a time, and its id does not outlast a restore.
		return string(sum(d.Key, "change", string(u.cause)))
	}
	return string(sum(d.Key, "change", string(u.cause), u.id.owner+u.id.what))
}

// stamp returns a Config as it is now, as a bar without a Change.
func (d *decision) stamp(config int) ledger.Bar {
	b, known := d.stamps[config]
	if c := &d.Configs[config]; !known {
		b = ledger.Bar{Config: c.Name, UID: c.UID, Generation: c.Generation, Retry: d.request(c.Retry), TargetRetry: d.request(d.Target.Retry)}
		if c.Intent != nil {
			b.Content = string(sum(d.Key, "content", string(codec.Encode(c.Intent.Tree))))
		}
		d.stamps[config] = b
	}
	return b
}

func (d *decision) request(text string) string {
	if text == "" {
		return ""
	}
	return string(sum(d.Key, "retry", text))
}

// stands reports whether neither a change of its Config nor a user has lifted a
// bar. A Config that is restored under a new UID has not changed.
func (d *decision) stands(b ledger.Bar) bool {
	i := d.config(b.Config)
	if i < 0 {
		return false
	}
	now := d.stamp(i)
	asked := now.Retry != "" && now.Retry != b.Retry || now.TargetRetry != "" && now.TargetRetry != b.TargetRetry
	return !asked && (now.UID != b.UID || now.Generation == b.Generation) &&
		(now.Content == b.Content || now.Content == "" || b.Content == "")
}

func (d *decision) barred(u *unit) bool {
	if len(d.state.Barred) == 0 {
		return false
	}
	if d.bars == nil {
		d.bars = map[[2]string]bool{}
		for _, b := range d.standingBars() {
			d.bars[[2]string{b.Config, b.Change}] = true
		}
	}
	return d.bars[[2]string{d.Configs[u.config].Name, d.changeDigest(u)}]
}

// standingBars returns a copy of the state's bars, without those that are lifted.
func (d *decision) standingBars() []ledger.Bar {
	return slices.DeleteFunc(slices.Clone(d.state.Barred), func(b ledger.Bar) bool { return !d.stands(b) })
}
