package sim

import (
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/validate"
)

// An author is who makes a change. The zero author is the device itself.
type author struct {
	user    string
	session uint32 // 0 outside NETCONF
}

// ChangedBy returns the user who last changed the running config. It is empty
// if the device did that itself, by a rollback or a reboot.
func (d *Device) ChangedBy() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.changedBy
}

func (d *Device) byHand(e edit) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.awaitTurn(); err != nil {
		return err
	}
	after, writes := e(d.config)
	after = d.prune(after, writes)
	if errs := validate.Change(d.config, after); len(errs) > 0 {
		return invalid(errs)
	}
	return d.commit(author{user: ConsoleUser}, d.switches.secrets.store(after, writes), nil)
}

// try runs one request that came from outside NETCONF. The request is turned
// into edits by parse, so that it is counted even if it makes no sense.
// It is a confirmed commit if there are terms.
func (d *Device) try(user string, t *terms, parse func() ([]edit, error)) error {
	edits, err := parse()

	d.mu.Lock()
	defer d.mu.Unlock()
	if err == nil {
		err = d.awaitTurn()
	}
	if err != nil {
		return d.refuse(user, err)
	}
	return d.transact(author{user: user}, edits, t)
}

// transact counts a write, and commits it if the device takes it. It needs d.mu.
func (d *Device) transact(by author, edits []edit, t *terms) error {
	after, err := d.prepare(edits)
	if err != nil {
		return d.refuse(by.user, err)
	}
	if by.user == CountedUser {
		d.writes++
	}
	return d.commit(by, after, t)
}

// refuse counts a write that failed, and returns why it did. It needs d.mu.
func (d *Device) refuse(user string, why error) error {
	if user == CountedUser {
		d.writes++
		if err := d.save(d.lasting(), d.startup); err != nil {
			return err
		}
	}
	return why
}

// prepare returns the config that the edits lead to, if the device takes it.
func (d *Device) prepare(edits []edit) (tree.Node, error) {
	after := d.config
	var writes []written
	for _, e := range edits {
		var more []written
		after, more = e(after)
		writes = append(writes, more...)
	}
	after = d.prune(after, writes)
	if r := d.switches.refusal; r != nil && r.covers(d.config, after, writes) {
		return tree.Node{}, r
	}
	if errs := append(d.lostFixtures(after), validate.Change(d.config, after)...); len(errs) > 0 {
		return tree.Node{}, invalid(errs)
	}
	return d.switches.secrets.store(after, writes), nil
}

// prune removes the nodes whose when the writes have turned false (RFC 7950, 8.2).
// If they set such a node themselves, all stay, for validation to refuse. It needs d.mu.
func (d *Device) prune(after tree.Node, writes []written) tree.Node {
	pruned := validate.Prune(d.config, after)
	if tree.Same(pruned, after) {
		return after
	}
	var set tree.Node
	for _, w := range writes {
		if have := after.Get(w.path); have.IsValue() {
			// NETCONF writes a leaf-list item by item, with no value.
			set = set.Set(w.path, have)
		} else if w.value.Exists() {
			set = set.Set(w.path, tree.Merge(set.Get(w.path), w.value))
		}
	}
	for removed := range tree.Changes(after, pruned) {
		if set.Get(removed.Path).Exists() {
			return after
		}
	}
	return pruned
}

// commit makes after the running config. With terms it is on trial, along with
// whatever was on trial already. Without, all of it is final. It needs d.mu.
func (d *Device) commit(by author, after tree.Node, t *terms) error {
	lasting, startup := after, d.startup
	if t != nil {
		lasting = d.lasting()
	}
	if d.switches.saveEveryCommit {
		startup = lasting
	}
	if err := d.save(lasting, startup); err != nil {
		return err
	}
	d.startup = startup
	d.setTrial(t, lasting)
	d.run(by, after)
	return nil
}

// run puts a config into effect. It needs d.mu.
func (d *Device) run(by author, after tree.Node) {
	before := d.config
	d.config = after
	if !tree.Equal(before, after) {
		d.changedBy = by.user
		d.enforceLockOut()
		d.publish(revision{before: before, after: after, by: by})
		d.revive(by, nil)
	}
}
