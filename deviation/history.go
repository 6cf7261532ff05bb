package deviation

import (
	"maps"
	"time"
)

const (
	// flapLimit is how many reverts of one path in a row are undone before plumb backs off.
	flapLimit = 5

	// refusalBurst is how many refusals in a row plumb takes, in search of the
	// part that a device objects to, before it pauses.
	refusalBurst = 16

	firstRetry       = 5 * time.Second
	lastRetry        = 5 * time.Minute
	longestFlapPause = 30 * time.Minute

	firstBusyRetry = time.Second
	lastBusyRetry  = 30 * time.Second
)

// History is what recent writes have taught. Losing it costs some retries and
// nothing else. Decide only reads it; the device's loop keeps it up to date.
type History struct {
	// PollInterval is zero while the device streams.
	PollInterval time.Duration

	flaps    map[unitID]flap
	refusals map[unitID]*refusal
	streak   int // refusals since a write went through
	paused   time.Time
	busy     refusal // of any write, whatever it holds
	spent    map[VerdictID]bool
	hashes   map[HashID]bool
}

// A flap is a run of reverts at one path.
type flap struct {
	count int
	until time.Time // no revert comes before this
	over  time.Time // a revert after this starts a new run
}

// A refusal is a transaction that the device refused. All its units share it.
type refusal struct {
	size     int
	message  string
	attempts int
	until    time.Time
}

// NewHistory returns an empty History.
func NewHistory() *History {
	return &History{flaps: map[unitID]flap{}, refusals: map[unitID]*refusal{}, spent: map[VerdictID]bool{}, hashes: map[HashID]bool{}}
}

func backoff(first, last time.Duration, doublings int) time.Duration {
	return min(first<<min(doublings, 10), max(first, last))
}

// Wrote notes that the device took the plan's transaction.
func (h *History) Wrote(p *Plan, now time.Time) {
	h.streak, h.busy = 0, refusal{}
	window := max(time.Minute, 2*h.PollInterval)
	for _, u := range p.units {
		delete(h.refusals, u.id)
		if u.verdict != "" {
			h.spent[u.verdict] = true
		}
		if u.cause != CauseRevert {
			continue
		}
		f := h.flaps[u.id]
		if now.After(f.over) {
			f = flap{}
		}
		f.count, f.until = f.count+1, now
		if f.count >= flapLimit {
			f.until = now.Add(backoff(window, longestFlapPause, f.count-flapLimit))
		}
		f.over = f.until.Add(window)
		h.flaps[u.id] = f
	}
}

// Refused notes that the device refused the plan's transaction.
func (h *History) Refused(p *Plan, message string, now time.Time) {
	r := &refusal{size: len(p.units), message: message}
	for _, u := range p.units {
		if old := h.refusals[u.id]; old != nil && old.size <= r.size {
			r.attempts = max(r.attempts, old.attempts+1)
		}
		h.refusals[u.id] = r
	}
	r.until = now.Add(backoff(firstRetry, lastRetry, r.attempts))
	if h.streak++; h.streak%refusalBurst == 0 {
		h.paused = now.Add(backoff(firstRetry, lastRetry, h.streak/refusalBurst-1))
	}
}

// Busy notes that the device takes no write for now, as when someone holds its lock.
func (h *History) Busy(message string, now time.Time) {
	h.busy = refusal{message: message, attempts: h.busy.attempts + 1, until: now.Add(backoff(firstBusyRetry, lastBusyRetry, h.busy.attempts))}
}

// Checked notes the result of a hash check.
func (h *History) Checked(id HashID, matches bool) { h.hashes[id] = matches }

// Settle notes a plan that does not act, and forgets what no longer matters.
func (h *History) Settle(p *Plan, now time.Time) {
	if p.Wait != "" {
		return
	}
	h.spent = map[VerdictID]bool{}
	maps.Copy(h.spent, p.Settled)
	maps.DeleteFunc(h.hashes, func(id HashID, _ bool) bool { return !p.hashes[id] })
	maps.DeleteFunc(h.flaps, func(_ unitID, f flap) bool { return now.After(f.over) })
	refusals := map[unitID]*refusal{}
	for _, u := range p.units {
		// What has lost a conflict since will be sent in other company, if at all.
		if r := h.refusals[u.id]; r != nil && (u.problem == nil || u.problem.Kind != Conflict) {
			refusals[u.id] = r
		}
	}
	if h.refusals = refusals; len(p.units) == 0 {
		h.busy = refusal{}
	}
}

// Retry ends every back-off.
func (h *History) Retry() {
	clear(h.flaps)
	clear(h.refusals)
	h.streak, h.paused, h.busy = 0, time.Time{}, refusal{}
}
