package model

import (
	"maps"
	"slices"
	"time"
)

// A memory is what plumb must remember of a device. It never changes.
type memory struct {
	applied     intents
	claims      claims
	found       Data // what each claimed path had before it was claimed
	reprovision string

	text string // its key, once that is worked out
}

// A situation is all that one decision rests on.
type situation struct {
	*memory
	view     *View
	device   Data
	now      time.Time
	requests []*Request
}

// A step is the effect of applying some changes of Configs.
type step struct {
	next   *memory
	device Data // as it must be afterwards

	// overridden is the device once Override has put its drift back.
	overridden Data

	// may holds other values that the rules allow.
	may map[string][]string

	// ordered holds, by Config, the order that its rules must be in, and freed the paths that are released.
	ordered map[string]Data
	prev    intents
	freed   Data

	// blocked says that a change needs an entry that the device lacks.
	blocked bool
}

func (st *step) allow(p, value string) {
	st.may[p] = append(st.may[p], value)
	if value == "" {
		for _, leaf := range leavesOf[p] {
			st.allow(leaf, "")
		}
		return
	}
	for _, rival := range rivalsOf[p] {
		st.allow(rival, "")
	}
}

func (s situation) accepted(d drift) bool {
	return s.view.action(d.config.UID, d.path, s.now) == Accept
}

func (s situation) drifts() []drift { return s.applied.drifts(s.claims, s.device) }

// apply returns what must happen when the changes are applied.
func (s situation) apply(changes []*Config) *step {
	st := &step{next: s.memory, device: maps.Clone(s.device), may: map[string][]string{}, ordered: map[string]Data{}, prev: s.applied, freed: Data{}}
	if len(changes) == 0 {
		return st
	}
	st.override(s, changes)
	kept := s.kept(changes)
	s.memory, s.device = s.orphan(changes), maps.Clone(st.device)
	st.overridden = s.device
	st.next = s.remember(s.with(changes))
	s.release(st, kept)
	s.claim(st, changes, kept)
	for _, c := range changes {
		if old := s.applied[c.UID]; !c.Deleting && (old == nil || inOrder(old.Data, s.device) || !inOrder(old.Data, c.Data)) {
			st.ordered[c.UID] = c.Data
		}
	}
	return st
}

// remember returns the memory of other intents. What they claim for the first time is found as it is now.
func (s situation) remember(applied intents) *memory {
	next := &memory{applied: applied, claims: applied.claims(), found: Data{}, reprovision: s.reprovision}
	for p := range next.claims {
		if next.found[p] = s.device[p]; s.claims[p].owner != nil {
			next.found[p] = s.found[p]
		}
		if next.found[p] == "" && s.claims[p].value == "" && next.claims[p].value != "" && slices.ContainsFunc(leavesOf[p], func(leaf string) bool {
			return s.device[leaf] != "" && next.claims[leaf].value == ""
		}) {
			next.found[p] = orphaned
		}
	}
	// Two cases of a choice cannot both come back. The one that was found last does.
	for p := range next.claims {
		if s.claims[p].owner == nil && s.device[p] != "" {
			for _, rival := range rivalsOf[p] {
				delete(next.found, rival)
			}
		}
	}
	return next
}

// override puts back all the accepted drift of the Configs that change under onChange: Override.
func (st *step) override(s situation, changes []*Config) {
	for _, c := range changes {
		if old := s.applied[c.UID]; old == nil || c.Deleting || !c.Override || c.sameContent(old) {
			continue
		}
		for _, d := range s.drifts() {
			if d.config.UID == c.UID && s.accepted(d) {
				if d.putBack(s.claims, st.device.Set); d.path == Order {
					st.ordered[c.UID] = c.Data
				}
			}
		}
	}
}

// orphaned is found at an entry that was not there at first and that plumb may not
// remove: it is an orphan's, or was made by hand and holds what no Config took over.
// If a Replace removes it all the same, no rule says whether it comes back.
const orphaned = "?"

// orphan forgets the Configs that are deleted with Orphan. They hand nothing
// over, and their entries are no longer plumb's to remove.
func (s situation) orphan(changes []*Config) *memory {
	orphans := slices.DeleteFunc(slices.Clone(changes), func(c *Config) bool { return !c.orphans() })
	if len(orphans) == 0 {
		return s.memory
	}
	next := s.remember(s.with(orphans))
	for _, c := range orphans {
		for p := range s.applied[c.UID].Data {
			if IsEntry(p) && next.claims[p].value != "" && next.found[p] == "" {
				next.found[p] = orphaned
			}
		}
	}
	return next
}

// kept returns the paths that a deletion with KeepDeviations spares.
func (s situation) kept(changes []*Config) map[string]bool {
	kept := map[string]bool{}
	for _, c := range changes {
		if !c.Deleting || c.Deletion != KeepDeviations {
			continue
		}
		for _, d := range s.drifts() {
			if d.config.UID != c.UID || !s.accepted(d) {
				continue
			}
			for _, p := range append([]string{d.path}, leavesOf[d.path]...) {
				kept[p] = true
			}
			if d.path == Order {
				// An order needs its entries.
				for _, name := range d.config.Data.Rules() {
					kept[RulePath(name)] = kept[RulePath(name)] || s.device[RulePath(name)] != ""
				}
			} else if s.device[d.path] != "" {
				for _, p := range append([]string{entryOf[d.path]}, rivalsOf[d.path]...) {
					kept[p] = true
				}
			}
		}
	}
	return kept
}

// claim writes the paths whose intended value changes.
func (s situation) claim(st *step, changes []*Config, kept map[string]bool) {
	for _, p := range Paths {
		was, cl, e := s.claims[p], st.next.claims[p], entryOf[p]
		asked := slices.ContainsFunc(changes, func(c *Config) bool {
			old := s.applied[c.UID]
			return !c.Deleting && c.Data[p] != "" && (old == nil || old.Data[p] != c.Data[p])
		})
		switch {
		case cl.owner == nil:
		case cl.value == "":
			if !kept[p] && (was.value != "" || cl.extra && !s.replaced(p)) {
				st.device.Set(p, "")
			}
		case was.value == cl.value:
		case e != "" && s.claims[e].value != "" && s.device[e] == "":
			// The removal of the entry stands, so a Config that asks for something new in it waits.
			st.blocked = st.blocked || asked
		case !kept[p]:
			st.device.Set(p, cl.value)
		case asked:
			// The deletion that keeps a value and the change that sets one may count in either order.
			st.allow(p, cl.value)
		}
	}
}

// purged reports whether a path leaves its owner under onRemove: Delete while a
// choice or a Replace keeps it away. What was found there then never comes back,
// but for an entry in which something else was found.
func (s situation) purged(next *memory, p string) bool {
	was, now := s.claims[p], next.claims[p]
	if was.value == "" || now.owner == nil || now.value != "" || !s.view.Configs[was.owner.UID].Purge {
		return false
	}
	if slices.ContainsFunc(leavesOf[p], func(leaf string) bool { return next.found[leaf] != "" }) {
		return false
	}
	owner := next.applied[was.owner.UID]
	return owner == nil || owner.Data[p] == ""
}

func (s situation) replaced(p string) bool {
	return slices.ContainsFunc(s.applied.ranked(), func(c *Config) bool { return c.replaces(p) })
}

// release puts back what was found at the paths that are no longer claimed.
// An entry that was removed on the device stays so, and what a user has added
// where nothing was allowed is unmanaged from now on.
func (s situation) release(st *step, kept map[string]bool) {
	gone := func(e string) bool { return s.claims[e].value != "" && s.device[e] == "" }
	for _, p := range slices.Backward(Paths) {
		was := s.claims[p]
		if s.purged(st.next, p) {
			st.next.found[p] = ""
		}
		if now := st.next.claims[p]; was.value != "" && now.extra && s.found[p] == "" && !kept[p] {
			// Unmanaged config goes for good with an entry that plumb made and now removes.
			for _, leaf := range leavesOf[p] {
				st.next.found[leaf] = ""
			}
		}
		if was.owner == nil || st.next.claims[p].owner != nil {
			continue
		}
		st.freed[p] = Present
		value := s.found[p]
		if value == orphaned {
			if value = Present; st.device[p] == "" && was.value == "" {
				st.allow(p, Present)
				continue
			}
		}
		switch purge := s.view.Configs[was.owner.UID].Purge; {
		case kept[p], gone(entryOf[p]), IsEntry(p) && gone(p), was.value == "" && value == "":
			continue
		case !purge || was.value == "":
		case !IsEntry(p) || st.device.Show(p) == Present:
			value = ""
		case value != "":
			continue
		}
		st.device.Set(p, value)
	}
}
