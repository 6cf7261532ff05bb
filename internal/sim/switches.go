package sim

import (
	"net"
	"slices"
	"time"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// switches are off on a new device unless its Options say otherwise, and are not saved.
type switches struct {
	refuseOnChange, splitNotifications, streamState, fillDefaults, echoRequests bool

	saveEveryCommit bool
	netconf         NETCONFQuirks

	gnmi  GNMIQuirks
	fixed []path.Path

	secrets    SecretMode
	replyDelay time.Duration
	loseReply  bool
	refusal    *refusal
	lockOut    *lockOut
	onSet      func(from net.Addr)
	held       chan struct{} // closed on release
}

func (d *Device) flags() switches {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.switches
}

func (d *Device) flip(f func(*switches)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	f(&d.switches)
}

// RefuseOnChange makes new ON_CHANGE subscriptions fail, and TARGET_DEFINED
// ones sample. Open streams carry on.
func (d *Device) RefuseOnChange(on bool) { d.flip(func(s *switches) { s.refuseOnChange = on }) }

// SplitNotifications sends each update and delete in a notification of its own.
func (d *Device) SplitNotifications(on bool) { d.flip(func(s *switches) { s.splitNotifications = on }) }

// StreamState mixes state leaves into subscriptions: a made-up counter for each
// container or entry that is reported on, if the schema has one there.
func (d *Device) StreamState(on bool) { d.flip(func(s *switches) { s.streamState = on }) }

// FillDefaults makes reads over a protocol show the defaults that are in use
// as if they were set. Streams, Config and Get do not show them.
func (d *Device) FillDefaults(on bool) { d.flip(func(s *switches) { s.fillDefaults = on }) }

// StoreSecrets sets what becomes of sensitive leaves that are written from now
// on, by anyone. Hide, Vary and Placeholder also apply to those that are there already.
//
// In every mode but Clear, a secret moves to the sibling in which it reads back,
// and a sibling that names its encoding stops saying "clear". Keys, leaf-lists
// and both ends of a leafref are left alone, and only Hide applies to a value
// that is not a string.
func (d *Device) StoreSecrets(mode SecretMode) { d.flip(func(s *switches) { s.secrets = mode }) }

// EchoRequests makes the refusal of a write quote the whole request, secrets and all.
func (d *Device) EchoRequests(on bool) { d.flip(func(s *switches) { s.echoRequests = on }) }

// OnSet has f told where each gNMI Set comes from, before it is run: commits, confirmations and saves alike.
func (d *Device) OnSet(f func(from net.Addr)) { d.flip(func(s *switches) { s.onSet = f }) }

// DelayReplies makes the answer to each write wait. The commit and its
// notifications do not. Zero turns it off.
func (d *Device) DelayReplies(delay time.Duration) {
	d.flip(func(s *switches) { s.replyDelay = delay })
}

// LoseNextReply makes the next write that commits end as if the connection broke.
func (d *Device) LoseNextReply() { d.flip(func(s *switches) { s.loseReply = true }) }

// replyFaults returns what is to become of the reply to a write.
func (d *Device) replyFaults(committed bool) (lost bool, delay time.Duration) {
	d.flip(func(s *switches) {
		if delay = s.replyDelay; committed {
			lost, s.loseReply = s.loseReply, false
		}
	})
	return lost, delay
}

// RefuseWrites fails every write over a protocol that touches a path, with the
// message, until AcceptWrites. The path "/" refuses them all.
func (d *Device) RefuseWrites(at, message string) error {
	p, err := path.Parse(d.schema.Root(), at)
	if err != nil {
		return err
	}
	d.flip(func(s *switches) { s.refusal = &refusal{p, message} })
	return nil
}

// AcceptWrites undoes RefuseWrites.
func (d *Device) AcceptWrites() { d.flip(func(s *switches) { s.refusal = nil }) }

type refusal struct {
	path    path.Path
	message string
}

func (r *refusal) Error() string { return r.message }

// covers reports whether a write is aimed at r's path, or changes what is there.
func (r *refusal) covers(before, after tree.Node, writes []written) bool {
	return len(r.path) == 0 || slices.ContainsFunc(writes, func(w written) bool { return r.path.Contains(w.path) }) ||
		!tree.Equal(before.Get(r.path), after.Get(r.path))
}

// HoldNotifications keeps back what streams have yet to send, until
// ReleaseNotifications. A new subscription still gets its first sync.
func (d *Device) HoldNotifications() {
	d.flip(func(s *switches) {
		if s.held == nil {
			s.held = make(chan struct{})
		}
	})
}

// ReleaseNotifications sends what was held, in order.
func (d *Device) ReleaseNotifications() {
	d.flip(func(s *switches) {
		if s.held != nil {
			close(s.held)
			s.held = nil
		}
	})
}

// DropStreams ends every open subscription. What they had yet to send is lost.
func (d *Device) DropStreams() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.dropStreams()
}

func (d *Device) dropStreams() {
	for w := range d.watchers {
		d.endWatch(w, errDropped)
	}
}
