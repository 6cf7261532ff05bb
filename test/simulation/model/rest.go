package model

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// A Report is what the API shows once plumb has come to rest.
type Report struct {
	Accepted, Pending map[string]Listing // by the Config's UID
	Terminating       map[string]bool    // the Configs whose Deviation is being deleted
	Ready             map[string]bool    // holds every Config that exists
	Unmanaged         []string           // sorted
	ConfigLost        bool
}

// followed reports whether a request has followed its entry to a new owner, and
// waits there. The Deviation that it was made in is still its only record.
func (r Report) followed(q *Request) bool {
	for uid, pending := range r.Pending {
		if uid != q.Config && q.state != closed && pending[q.Path].Reason != "" {
			return true
		}
	}
	return false
}

// Rested checks that nothing is left to do, and that the report tells the truth.
// The operator must have been shown the objects as they are, with no fault in its way.
func (c *Checker) Rested(r Report, now time.Time) error {
	c.think(now)
	var (
		worlds []world
		fault  error
		best   = -1
	)
	for _, w := range c.worlds {
		w.view = len(c.views) - 1
		s := c.situation(w, now)
		if passed, err := s.rested(r, w.lostIn(s)); err == nil {
			w.view, w.flight, w.returned = 0, nil, r.ConfigLost
			worlds = append(worlds, w)
		} else if passed >= best {
			best, fault = passed, err
		}
	}
	if worlds == nil {
		return fault
	}
	c.worlds, c.views, c.unsure = distinct(worlds), c.views[len(c.views)-1:], false
	// What was refused and then suspended has not been tried again.
	c.refused = c.refused && slices.ContainsFunc(slices.Collect(maps.Keys(c.views[0].Configs)), c.views[0].suspended)
	for _, q := range c.requests {
		if !r.ConfigLost && !r.Terminating[q.Config] && (!q.Invalid || r.Pending[q.Config][q.Path].Reason == "") && !c.views[0].suspended(q.Config) && !r.followed(q) {
			q.state = closed
		} else if q.state == served {
			q.state = doubted
		}
	}
	return nil
}

// rested returns the first check that fails, and how many it passed before.
func (s situation) rested(r Report, lost []bool) (int, error) {
	if !slices.Contains(lost, r.ConfigLost) {
		return 0, fmt.Errorf("ConfigLost is %t", r.ConfigLost)
	}
	if s.reprovisionDue() && !s.unplaced(open) {
		return 0, fmt.Errorf("the device is not reprovisioned")
	}
	if r.ConfigLost {
		return 0, nil
	}
	for i, check := range []func(Report) error{s.allApplied, s.allRepaired, s.allListed, s.statusTrue} {
		if err := check(r); err != nil {
			return i + 1, err
		}
	}
	return 0, nil
}

func (s situation) allApplied(Report) error {
	if sets := s.admissible(true); len(sets) > 0 {
		changes := sets[0]
		return fmt.Errorf("the change of Config %s is not applied; the rules ask for [%s]", changes[0].Name, Diff(s.device, s.apply(changes).device))
	}
	return nil
}

func (s situation) allRepaired(Report) error {
	for _, d := range s.drifts() {
		switch v := s.judge(d); {
		case s.view.suspended(d.config.UID):
		case v.must && s.accepted(d):
			return fmt.Errorf("the rejection or expiry of %s in Config %s is lost", d.path, d.config.Name)
		case v.must:
			return fmt.Errorf("%s of Config %s is not reverted", d.path, d.config.Name)
		case v.edit != nil && v.edit.Config == d.config.UID && v.edit.state == open && !v.edit.Invalid:
			return fmt.Errorf("the edit of %s in Config %s is lost", d.path, d.config.Name)
		}
	}
	return nil
}

func (s situation) allListed(r Report) error {
	due := map[[2]string]bool{}
	for _, d := range s.drifts() {
		uid := d.config.UID
		if s.view.action(uid, d.path, s.now) == Ignore {
			continue
		}
		due[[2]string{uid, d.path}] = true
		// A Deviation that is going, or whose Config is, no longer follows the device.
		if r.Terminating[uid] || s.view.Configs[uid].Deleting {
			continue
		}
		v := s.judge(d)
		e, ok := r.Pending[uid][d.path]
		if !v.must && (!ok || !v.may && v.edit == nil) {
			e, ok = r.Accepted[uid][d.path]
		}
		want := Request{Path: d.path, Recorded: e}
		if !ok || e.Reason != d.reason || v.edit == nil && !want.matches(s.device) {
			return fmt.Errorf("Deviation %s should have %s as %s %s (pending: %t), and has %s %s",
				d.config.Name, d.path, d.reason, s.device.Show(d.path), v.must, quoted(e.Reason), e.Value.Show(d.path))
		}
	}
	for _, listings := range []map[string]Listing{r.Accepted, r.Pending} {
		for _, uid := range slices.Sorted(maps.Keys(listings)) {
			for p := range listings[uid] {
				if c := s.view.Configs[uid]; !due[[2]string{uid, p}] && !r.Terminating[uid] && !c.Deleting {
					return fmt.Errorf("Deviation %s lists %s, which is no deviation", c.Name, p)
				}
			}
		}
	}
	return nil
}

func (s situation) statusTrue(r Report) error {
	for uid, c := range s.view.Configs {
		ready, exists := r.Ready[uid]
		accepted, recorded := r.Accepted[uid]
		needed := slices.ContainsFunc(s.requests, func(q *Request) bool { return q.Config == uid && r.followed(q) })
		switch applied := s.applied[uid]; {
		case c.Deleting && exists != (applied != nil):
			return fmt.Errorf("Config %s is deleted; it exists: %t, and has config on the device: %t", c.Name, exists, applied != nil)
		case r.Terminating[uid] && !s.view.suspended(uid) && !needed:
			return fmt.Errorf("Deviation %s is deleted and does not go", c.Name)
		case recorded && len(accepted)+len(r.Pending[uid]) == 0 && !c.Deleting && !needed:
			return fmt.Errorf("Deviation %s has nothing in it", c.Name)
		case !c.Deleting && !s.view.suspended(uid) && ready != c.sameIntent(applied):
			return fmt.Errorf("Ready of Config %s is %t", c.Name, ready)
		}
	}
	want := unmanaged(s.claims, s.device)
	if slices.Sort(want); !slices.Equal(want, r.Unmanaged) {
		return fmt.Errorf("the unmanaged report lists %v, and should list %v", r.Unmanaged, want)
	}
	return nil
}
