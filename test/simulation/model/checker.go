package model

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// A Checker follows one device and its operator.
//
// It cannot see when the operator takes up what it is shown, nor a decision
// that needs no write. So it keeps every world that fits what it has seen, and
// a rule is broken when none is left.
type Checker struct {
	device   Data
	views    []*View // shown to the running operator, the oldest first
	requests []*Request
	worlds   []world

	// refused says that changes may be tried apart, since the device has refused one.
	refused bool

	// unsure says that plumb may believe in drift that is gone.
	unsure bool

	// written holds when plumb changed each path that nobody else has changed since.
	written map[string]time.Time
}

// echoTime is how long after a write no notification may make plumb take it for drift.
const echoTime = time.Minute

// A world is one state that the operator may be in.
type world struct {
	*memory
	view int // the first that it may still act on

	// returned says that the device has not been judged since it was connected.
	returned bool
	flight   *flight
}

// A flight is a write whose outcome plumb may have to tell by reading the device.
type flight struct {
	landed bool
	other  *memory // what holds if the reading says otherwise
	after  Data    // the values that it changes
}

// NewChecker starts with a device that plumb has never seen.
func NewChecker(device Data) *Checker {
	return &Checker{device: device, written: map[string]time.Time{}, worlds: []world{{memory: &memory{applied: intents{}}}}}
}

// Shown notes what the operator's caches hold as it starts a pass.
func (c *Checker) Shown(v *View, now time.Time) {
	if len(c.views) == 0 || !v.equal(c.views[len(c.views)-1]) {
		c.views = append(c.views, v)
		c.thinkIfHeld(now)
	}
}

// thinkIfHeld follows the decisions that can be made only until a hold runs out.
func (c *Checker) thinkIfHeld(now time.Time) {
	if slices.ContainsFunc(c.views, func(v *View) bool { return v.held(now) }) {
		c.think(now)
	}
}

// Requested notes a rejection or an edit.
func (c *Checker) Requested(r Request) {
	if !r.matches(c.device) {
		r.state = doubted
	}
	c.requests = append(c.requests, &r)
}

// Changed notes a change of the device that is not plumb's.
func (c *Checker) Changed(device Data, now time.Time) {
	c.think(now)
	for _, w := range c.worlds {
		// It came back with its config, even if plumb can judge that only once its caches have caught up.
		if w.returned && w.intact(c.device) {
			w.returned = false
			c.worlds = append(c.worlds, w)
		}
	}
	for p := range Changes(c.device, device) {
		delete(c.written, p)
	}
	c.device, c.unsure = device, true
	for _, r := range c.requests {
		if r.state == open && !r.matches(device) {
			r.state = doubted
		}
	}
	c.thinkIfHeld(now)
}

// Refused notes that the device refused a write.
func (c *Checker) Refused() { c.refused = true }

// Interrupted notes that plumb may have recorded a write that it will not send,
// or will not learn that one has landed.
func (c *Checker) Interrupted(now time.Time) {
	c.think(now)
	for _, w := range c.worlds {
		c.steps(w, now, func(w world, st *step) {
			if st.next != w.memory {
				w.flight = &flight{other: st.next, after: Changes(c.device, st.device)}
				c.worlds = append(c.worlds, w)
			}
		})
	}
	for _, r := range c.requests {
		if r.state == served {
			r.state = doubted
		}
	}
}

// Stopped notes that the operator has lost its memory.
func (c *Checker) Stopped(now time.Time) {
	c.Interrupted(now)
	c.views = nil
	for i := range c.worlds {
		c.worlds[i].view = 0
	}
}

// Connected notes that plumb has dialled the device. A write in flight has
// landed if any of its leaves shows its new value.
func (c *Checker) Connected(now time.Time) {
	c.think(now)
	var worlds []world
	for _, w := range c.worlds {
		w.returned = true
		worlds = append(worlds, w)
		if f := w.flight; f != nil && f.deceives(c.device) {
			w.memory, w.flight = f.other, &flight{!f.landed, w.memory, f.after}
			worlds = append(worlds, w)
		}
	}
	c.worlds = distinct(worlds)
}

// deceives reports whether a reading may give the wrong outcome. An entry that
// the write makes or removes can be judged by its key, or by what is in it.
func (f *flight) deceives(device Data) bool {
	for p, value := range f.after {
		_, withEntry := f.after[entryOf[p]]
		sure := p != Order && (value == "" && !withEntry || value != "" && !IsEntry(p))
		if device[p] == value && (sure || !f.landed) {
			return !f.landed
		}
	}
	return f.landed
}

// Changes returns the values that differ in after, with "" for what it lacks.
func Changes(before, after Data) Data {
	d := Data{}
	for _, p := range append(slices.Clip(Paths), Order) {
		if before[p] != after[p] {
			d[p] = after[p]
		}
	}
	return d
}

// Wrote checks a transaction of plumb's at some paths: the rules must name a cause for
// all that it changes, and it must hold all of each change of a Config that it applies.
func (c *Checker) Wrote(paths []string, after Data, now time.Time) error {
	c.think(now)
	var (
		worlds  []world
		nearest []string
		wanted  Data
	)
	for _, w := range c.worlds {
		c.steps(w, now, func(w world, st *step) {
			misfit := st.misfit(c.device, after)
			if len(misfit) == 0 {
				if st.next != w.memory {
					w.memory, w.flight = st.next, &flight{true, w.memory, Changes(c.device, after)}
				}
				worlds = append(worlds, w)
			} else if nearest == nil || len(misfit) <= len(nearest) {
				nearest, wanted = misfit, st.device
			}
		})
	}
	switch {
	case maps.Equal(c.device, after) && !c.unsure:
		return errors.New("a write changes nothing")
	case maps.Equal(c.device, after) && slices.ContainsFunc(paths, func(p string) bool { return now.Sub(c.written[p]) < echoTime }):
		return fmt.Errorf("plumb takes its own write at %v for drift", paths)
	case worlds == nil && nearest == nil:
		return errors.New("the device is written while nothing may be")
	case worlds == nil:
		return fmt.Errorf("the write is wrong at %s; reverts aside, the rules ask for [%s]", strings.Join(nearest, ", "), Diff(c.device, wanted))
	}
	c.worlds = distinct(worlds)
	for i, r := range c.requests {
		if r.state < served && r.matches(c.device) && !r.matches(after) {
			// If the value comes back, a request that plumb had yet to see is like one made then.
			if r.state = doubted; i < c.views[c.worlds[0].view].Requests {
				r.state = served
			}
		}
	}
	for p := range Changes(c.device, after) {
		c.written[p] = now
	}
	c.device = after
	return nil
}

func (c *Checker) situation(w world, now time.Time) situation {
	return situation{w.memory, c.views[w.view], c.device, now, c.requests}
}

// intact reports whether the device has any leaf as intended.
func (m *memory) intact(device Data) bool {
	for p, cl := range m.claims {
		if cl.value != "" && device[p] == cl.value && !IsEntry(p) {
			return true
		}
	}
	return false
}

// lost says whether a device that has come back counts as reset. It must if it
// has none of its config, and that would newly pass for accepted drift. It may
// not if a leaf is as intended. In between, either answer will do.
func (s situation) lost() (answers []bool) {
	if s.intact(s.device) {
		return []bool{false}
	}
	bare := true
	for p, cl := range s.claims {
		bare = bare && (s.device[p] == "" || cl.value == "" && !cl.extra)
	}
	accepted, news := false, false
	for _, d := range s.drifts() {
		if d.reason == "Missing" && s.accepted(d) {
			accepted = true
			news = news || s.view.Listed[d.config.UID][d.path].Reason != d.reason && !s.overruled(d.config.UID, d.path, doubted)
		}
	}
	switch {
	case !accepted:
		return []bool{false}
	case bare && news:
		return []bool{true}
	default:
		return []bool{true, false}
	}
}

// steps yields each step that a world may take next, with the world that has decided on it.
func (c *Checker) steps(w world, now time.Time, yield func(world, *step)) {
	for ; w.view < len(c.views); w.view++ {
		s := c.situation(w, now)
		if s.outdated() {
			continue
		}
		next := w
		if s.reprovisionDue() && !s.unplaced(doubted) {
			next.returned = false
			yield(next, s.reprovisioned())
		}
		for _, next.returned = range w.lostIn(s) {
			s.steps(next.returned, c.refused, func(st *step) { yield(next, st) })
		}
	}
}

func (w world) lostIn(s situation) []bool {
	if !w.returned {
		return []bool{false}
	}
	return s.lost()
}

func (s situation) steps(lost, apart bool, yield func(*step)) {
	idle := s.apply(nil)
	if lost {
		yield(idle)
		for _, changes := range s.admissible(true) {
			if st := s.apply(changes); maps.Equal(st.device, s.device) {
				yield(st)
			}
		}
		return
	}
	// Drift that is due may be put back before the changes, or after them.
	starts := []Data{s.device}
	if repaired := s.repair(idle); !maps.Equal(repaired, s.device) {
		starts = append(append(starts, repaired), s.nearChanges(repaired)...)
	}
	yield(idle)
	for _, s.device = range starts {
		for _, changes := range s.admissible(apart) {
			st := s.apply(changes)
			before := s
			before.device = starts[0]
			before.repair(st)
			st.inherit(idle)
			yield(st)
		}
	}
}

// think adds the worlds that decisions with no write lead to.
func (c *Checker) think(now time.Time) {
	c.worlds = distinct(c.worlds)
	seen := map[worldKey]int{}
	for _, w := range c.worlds {
		seen[w.key()] = w.view
	}
	for i := 0; i < len(c.worlds); i++ {
		from := c.worlds[i]
		c.steps(from, now, func(w world, st *step) {
			if st.next == w.memory && w.returned == from.returned || len(st.misfit(c.device, c.device)) > 0 {
				return
			}
			if st.next != w.memory {
				w.memory, w.flight = st.next, nil
			}
			if view, again := seen[w.key()]; !again || w.view < view {
				seen[w.key()], c.worlds = w.view, append(c.worlds, w)
			}
		})
	}
	c.worlds = distinct(c.worlds)
}

func (m *memory) key() string {
	if m.text == "" {
		var b strings.Builder
		for _, c := range m.applied.ranked() {
			fmt.Fprintf(&b, "%p ", c)
		}
		for _, p := range Paths {
			b.WriteString(m.found[p])
			b.WriteByte(',')
		}
		m.text = b.String() + m.reprovision
	}
	return m.text
}

// A worldKey tells worlds apart, but for their view.
type worldKey struct {
	memory, other, after string
	returned, landed     bool
}

func (w world) key() worldKey {
	key := worldKey{memory: w.memory.key(), returned: w.returned}
	if f := w.flight; f != nil {
		key.other, key.after, key.landed = f.other.key(), fmt.Sprint(map[string]string(f.after)), f.landed
	}
	return key
}

// distinct drops repeats. Of two worlds that differ in their view alone, the earlier can do all that the later can.
func distinct(worlds []world) []world {
	slices.SortStableFunc(worlds, func(a, b world) int { return a.view - b.view })
	seen := map[worldKey]bool{}
	return slices.DeleteFunc(worlds, func(w world) bool {
		key := w.key()
		again := seen[key]
		seen[key] = true
		return again
	})
}
