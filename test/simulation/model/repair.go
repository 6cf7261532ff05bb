package model

import (
	"maps"
	"slices"
	"strings"
)

// A Request is a user's rejection or edit of one entry of a Deviation.
type Request struct {
	Config, Path string // the Config's UID
	Recorded     Entry
	Edit         string // the value to write, or "" for a rejection
	Invalid      bool   // the edit is one that cannot be written

	state requestState
}

type requestState uint8

const (
	open    requestState = iota // the device has had the recorded value all along
	doubted                     // the device has moved on, which plumb may not have seen
	served                      // plumb has overwritten the value, knowing of the request
	closed
)

func (r *Request) matches(device Data) bool {
	if r.Path == Order {
		return r.Recorded.Value.orderAmong(device) == r.Recorded.Value[Order] && device.orderAmong(rulesIn(r.Recorded.Value)) == r.Recorded.Value[Order]
	}
	if e := entryOf[r.Path]; e != "" && device[e] == "" {
		return false // The missing entry is another deviation than its missing leaf.
	}
	return device.Show(r.Path) == r.Recorded.Value.Show(r.Path)
}

func rulesIn(d Data) Data {
	rules := Data{}
	for _, name := range d.Rules() {
		rules.Set(RulePath(name), Present)
	}
	return rules
}

// A verdict says what is to be done about a drift.
type verdict struct {
	may, must bool // be put back
	edit      *Request
}

func (s situation) judge(d drift) (v verdict) {
	uid := d.config.UID
	action := s.view.action(uid, d.path, s.now)
	v.must = action == Revert
	if s.view.Configs[uid].Deleting {
		v.may = v.must
		return v
	}
	for _, r := range s.requests[:s.view.Requests] {
		switch {
		case r.state >= served || r.Path != d.path || !r.matches(s.device) || action == Ignore:
		case r.Config != uid:
			// A request may follow its entry to a new owner.
			switch {
			case r.Invalid || slices.ContainsFunc(s.drifts(), func(own drift) bool { return own.config.UID == r.Config && own.path == d.path }):
			case r.Edit != "":
				v.edit = r
			default:
				v.may = true
			}
		case r.Edit != "" || r.Invalid:
			v.edit = r
		default:
			v.may, v.must = true, v.must || r.state == open
		}
	}
	if s.expired(uid, d.path) && action != Ignore {
		v.must = true
	}
	v.may = v.may || v.must
	return v
}

// repair adds to a step the reverts, rejections and edits that may go with it,
// and returns the device with all the reverts and rejections made.
func (s situation) repair(st *step) Data {
	repaired := maps.Clone(st.device)
	for _, d := range st.next.applied.drifts(st.next.claims, st.device) {
		v := s.judge(d)
		if s.view.suspended(d.config.UID) {
			continue
		}
		if v.edit != nil && !v.edit.Invalid {
			st.allow(d.path, v.edit.Edit)
		}
		if !v.may {
			continue
		}
		if d.path == Order {
			st.may[Order] = append(st.may[Order], d.config.UID)
		}
		d.putBack(st.next.claims, st.allow)
		d.putBack(st.next.claims, repaired.Set)
	}
	return repaired
}

// nearChanges returns the device with any of the missing entries back in which a change
// waits. Plumb reads those before it writes, and may not know of other drift yet.
func (s situation) nearChanges(repaired Data) []Data {
	devices := []Data{s.device}
	for _, e := range Paths {
		if !IsEntry(e) || s.device[e] != "" || repaired[e] == "" || !slices.ContainsFunc(s.waiting(), func(c *Config) bool {
			var old Data
			if applied := s.applied[c.UID]; applied != nil {
				old = applied.Data
			}
			return c.Data.Show(e) != old.Show(e) || c.Deleting && old[e] != ""
		}) {
			continue
		}
		for _, device := range devices {
			device = maps.Clone(device)
			for _, p := range append([]string{e}, leavesOf[e]...) {
				device.Set(p, repaired[p])
			}
			devices = append(devices, device)
		}
	}
	return slices.DeleteFunc(devices[1:], func(device Data) bool { return maps.Equal(device, repaired) })
}

// inherit allows what was due before a step's changes, wherever they leave the intended value as it is.
func (st *step) inherit(idle *step) {
	for p, values := range idle.may {
		if was, now := idle.next.claims[p], st.next.claims[p]; p == Order || now.owner != nil && now.value == was.value {
			st.may[p] = append(st.may[p], values...)
		}
	}
}

// reprovisionDue reports whether a user has asked for it, and nothing that it would write is suspended.
func (s situation) reprovisionDue() bool {
	return s.view.Target.Reprovision != s.reprovision && !s.view.Target.Suspend &&
		!slices.ContainsFunc(s.applied.ranked(), func(c *Config) bool { return s.view.suspended(c.UID) })
}

// unplaced reports whether a reprovision must wait, for an accepted extra rule that the device lacks.
// Those with a request in the state until, or an earlier one, are left out.
func (s situation) unplaced(until requestState) bool {
	rules, lacking := map[string]bool{}, false
	for _, c := range s.applied.ranked() {
		for _, name := range c.Data.Rules() {
			rules[RulePath(name)] = true
		}
		for p, e := range s.view.Listed[c.UID] {
			if e.Reason == "Extra" && IsEntry(p) && strings.HasPrefix(p, Order) && s.view.action(c.UID, p, s.now) == Accept && !s.overruled(c.UID, p, until) {
				rules[p], lacking = true, lacking || s.device[p] == ""
			}
		}
	}
	return lacking && len(rules) > 1
}

// reprovisioned returns the step that writes the intents with the accepted values on top.
func (s situation) reprovisioned() *step {
	blank := s
	blank.memory = &memory{applied: intents{}, reprovision: s.view.Target.Reprovision}
	st := blank.apply(s.applied.ranked())
	for _, c := range st.next.applied.ranked() {
		for p, e := range s.view.Listed[c.UID] {
			if s.view.action(c.UID, p, s.now) != Accept || s.overruled(c.UID, p, open) {
				continue
			}
			// A leaf that has moved to another Config goes by the entry there, if it has one.
			owner := c.UID
			if cl := st.next.claims[p]; cl.value != "" && !IsEntry(p) {
				owner = cl.owner.UID
			}
			if owner != c.UID && (s.view.Listed[owner][p].Reason != "" || s.overruled(owner, p, open)) {
				continue
			}
			// If the device has moved since a request, the entry may be a newer one than it was about.
			set, unsure := st.device.Set, s.overruled(c.UID, p, doubted) || s.overruled(owner, p, doubted) || s.contradicted(p)
			if unsure {
				set = st.allow
			}
			if p == Order {
				if st.ordered[c.UID] = rulesIn(e.Value); unsure {
					st.ordered[c.UID] = Data{}
				}
				continue
			}
			set(p, e.Value[p])
			for q, value := range e.Value {
				set(q, value)
			}
		}
	}
	return st
}

// contradicted reports whether the Deviations have both a missing entry and a value
// in it, one of them at p. One is out of date, and nothing tells which.
func (s situation) contradicted(p string) bool {
	listedAs := func(p, reason string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(s.view.Listed)), func(l Listing) bool { return l[p].Reason == reason })
	}
	valued := func(leaf string) bool { return listedAs(leaf, "Changed") || listedAs(leaf, "Extra") }
	return valued(p) && listedAs(entryOf[p], "Missing") || listedAs(p, "Missing") && slices.ContainsFunc(leavesOf[p], valued)
}

// overruled reports whether an entry is expired, or has a request that has come no further than a state.
func (s situation) overruled(uid, p string, upTo requestState) bool {
	return s.expired(uid, p) || slices.ContainsFunc(s.requests[:s.view.Requests], func(r *Request) bool {
		return r.Config == uid && r.Path == p && r.state <= upTo
	})
}

func (s situation) expired(uid, p string) bool {
	expires := s.view.Listed[uid][p].Expires
	return !expires.IsZero() && !s.now.Before(expires) && !s.view.held(s.now)
}

// misfit returns the paths at which after is not what the step allows.
func (st *step) misfit(before, after Data) (paths []string) {
	for _, p := range Paths {
		if after[p] != st.device[p] && !slices.Contains(st.may[p], after[p]) {
			paths = append(paths, p)
		}
	}
	if !st.orderFits(before, after) {
		paths = append(paths, Order)
	}
	return paths
}

func (st *step) orderFits(before, after Data) bool {
	if before[Order] == "" && after[Order] == "" {
		return true
	}
	others := rulesIn(before)
	for _, c := range st.next.applied {
		for _, name := range c.Data.Rules() {
			delete(others, RulePath(name))
		}
		if !st.orderOfFits(c, before, after) {
			return false
		}
	}
	maps.DeleteFunc(others, func(p, _ string) bool { return st.freed[p] != "" })
	return after.orderAmong(others, before) == before.orderAmong(others, after)
}

func (st *step) orderOfFits(c *Config, before, after Data) bool {
	if order := st.ordered[c.UID]; order != nil {
		return inOrder(order, after)
	}
	if inOrder(c.Data, before) {
		return inOrder(c.Data, after)
	}
	old := st.prev[c.UID].Data
	kept := after.orderAmong(c.Data, old, before) == before.orderAmong(c.Data, old, after)
	return kept || inOrder(c.Data, after) && slices.Contains(st.may[Order], c.UID)
}
