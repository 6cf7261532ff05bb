package sim

import (
	"errors"
	"slices"

	"github.com/plumb-net/plumb/internal/yang/tree"
)

var errUncommitted = errors.New("the candidate has edits that are not committed")

// A draft is the running config with edits that are not committed.
type draft struct {
	base, config tree.Node
	writes       []written
	revivals     []revival
	sent         string // the XML that made it, if requests are echoed
}

// draftOf returns a copy of a datastore to edit. It needs d.mu.
func (d *Device) draftOf(store datastore) *draft {
	dr := draft{base: d.config, config: d.config}
	switch {
	case store == startup:
		dr.config = d.startup
	case store == candidate && d.shared.draft != nil:
		dr = *d.shared.draft
		dr.writes, dr.revivals = slices.Clip(dr.writes), slices.Clip(dr.revivals)
		if !tree.Same(dr.base, d.config) {
			// The candidate follows what others have done to running meanwhile.
			dr.base, dr.config = d.config, d.config.Apply(tree.Diff(dr.base, dr.config))
		}
	}
	return &dr
}

// commitDraft is transact, for a draft that was made under the same hold of d.mu.
func (d *Device) commitDraft(by author, dr *draft, t *terms) error {
	err := d.transact(by, []edit{func(tree.Node) (tree.Node, []written) { return dr.config, dr.writes }}, t)
	if err == nil {
		d.revive(by, dr.revivals)
	}
	return err
}

// EditCandidate is Merge into the candidate, and commits nothing: someone at
// the console has begun a change.
func (d *Device) EditCandidate(at, json string) error {
	merge, err := d.mergeOf(at, json)
	if err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.lockedAgainst(0, candidate); err != nil {
		return err
	}
	dr := d.draftOf(candidate)
	config, writes := merge(dr.config)
	dr.config, dr.writes = config, append(dr.writes, writes...)
	d.shared.draft = dr
	return nil
}

// DiscardCandidate drops the candidate's edits, whoever made them.
func (d *Device) DiscardCandidate() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.shared.draft = nil
}

// HoldLocks locks running and the candidate as another user's session would,
// until release is called. It fails if either is locked.
func (d *Device) HoldLocks() (release func(), err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.lockedAgainst(0, running, candidate); err != nil {
		return nil, err
	}
	d.shared.lastSession++
	id := d.shared.lastSession
	d.shared.sessions[id], d.shared.locks[running], d.shared.locks[candidate] = func() {}, id, id
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.release(id)
	}, nil
}

// Activity is what NETCONF clients have under way on a device.
type Activity struct {
	Sessions, Locks int
	Uncommitted     bool // whether the candidate has edits
}

// Activity returns what is under way now.
func (d *Device) Activity() Activity {
	d.mu.Lock()
	defer d.mu.Unlock()
	return Activity{len(d.shared.sessions), len(d.shared.locks), d.shared.draft != nil}
}
