package model

import (
	"maps"
	"slices"
)

// waiting returns the Configs whose intent is not the applied one and that are
// not suspended, the oldest first. To orphan one needs no write, so nothing holds that up.
func (s situation) waiting() (list []*Config) {
	for uid, c := range s.view.Configs {
		old := s.applied[uid]
		if (c.Deleting && old != nil || !c.Deleting && !c.sameIntent(old)) && (c.orphans() || !s.view.suspended(uid)) {
			list = append(list, c)
		}
	}
	slices.SortFunc(list, byAge)
	return list
}

// outdated reports whether the view has an older Config than the one applied. It then decides nothing.
func (s situation) outdated() bool {
	for uid, c := range s.applied {
		if s.view.Configs[uid].Generation < c.Generation {
			return true
		}
	}
	return false
}

func (s situation) with(changes []*Config) intents {
	next := maps.Clone(s.applied)
	for _, c := range changes {
		if next[c.UID] = c; c.Deleting {
			delete(next, c.UID)
		}
	}
	return next
}

// admissible returns the sets of changes that may be applied in one transaction.
// As many as can go together do, unless they may be tried apart.
func (s situation) admissible(apart bool) [][]*Config {
	waiting := s.waiting()
	sets := s.subsets(waiting, apart)
	// Orphaning writes nothing, so it may as well come last.
	if rest := slices.DeleteFunc(slices.Clone(waiting), (*Config).orphans); len(rest) < len(waiting) {
		sets = append(sets, s.subsets(rest, apart)...)
	}
	return sets
}

func (s situation) subsets(waiting []*Config, apart bool) [][]*Config {
	if len(waiting) == 0 {
		return nil
	}
	if !apart && s.passes(waiting) {
		return [][]*Config{waiting}
	}
	sets := [][]*Config{nil}
	for _, c := range waiting {
		for _, set := range sets {
			sets = append(sets, append(slices.Clip(set), c))
		}
	}
	return slices.DeleteFunc(sets[1:], func(set []*Config) bool {
		return !s.passes(set) || !apart && slices.ContainsFunc(waiting, func(c *Config) bool { return s.passedOver(c, set) })
	})
}

// passedOver reports whether c could go with a set that lacks it, or in place of a younger rival.
func (s situation) passedOver(c *Config, set []*Config) bool {
	if slices.Contains(set, c) {
		return false
	}
	older := slices.DeleteFunc(slices.Clone(set), func(d *Config) bool { return byAge(c, d) < 0 && c.conflicts(d) })
	return s.passes(append(older, c))
}

// passes reports whether nothing stands in the way of some changes.
func (s situation) passes(changes []*Config) bool {
	next := s.with(changes)
	for _, c := range changes {
		for _, rival := range next {
			if c.conflicts(rival) {
				return false
			}
		}
	}
	st := s.apply(changes)
	if st.blocked {
		return false
	}
	// Nothing is released while a Config that is not yet applied claims it. To orphan is not to release.
	held := s.orphan(changes).claims
	for uid, c := range s.view.Configs {
		if c.Deleting || c.sameIntent(next[uid]) {
			continue
		}
		for p := range c.Data {
			if held[p].value != "" && st.next.claims[p].value == "" && (st.device[p] != s.device[p] || st.device[p] != st.overridden[p]) {
				return false
			}
		}
	}
	return true
}

// conflicts reports whether two Configs of one priority disagree.
func (c *Config) conflicts(d *Config) bool {
	if c.Deleting || d.Deleting || c.Priority != d.Priority {
		return false
	}
	for p, value := range c.Data {
		if p != Order && (d.Data[p] != "" && d.Data[p] != value || d.excludes(p)) {
			return true
		}
	}
	return false
}
