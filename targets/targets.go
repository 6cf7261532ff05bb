// Package targets says what plumb needs of a device: to read it, to watch it,
// and to write one transaction. Its subpackages speak the protocols.
//
// A driver knows nothing of intents or drift, keeps no config, and does not
// retry: when a Session fails, its user closes it and dials again.
package targets

import (
	"context"
	"errors"
	"time"

	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// Security says how a connection is protected.
type Security uint8

// The levels of security. The zero value is the safe one.
const (
	Verify Security = iota
	SkipVerify
	Plaintext
)

// A Protocol is a way to talk to a device.
type Protocol uint8

// The protocols.
const (
	GNMI Protocol = iota
	NETCONF
)

// A Login is one set of credentials. A driver uses those that its protocol has.
type Login struct {
	Username, Password string

	SSHKey          string // a private key, in PEM
	TLSCert, TLSKey string // a client certificate and its key, in PEM
}

// An Endpoint is all it takes to reach a device. It is comparable.
type Endpoint struct {
	Protocol Protocol
	Address  string // host:port
	Profile  string // if empty, it is detected
	Security Security
	Login    Login

	CA         string // PEM; if empty, the system's roots are trusted
	KnownHosts string // in OpenSSH's format; if empty, no host key is trusted
}

// A Dialer connects, logs in, and learns what the device can do.
// The context bounds the dialling, not the Session.
type Dialer func(context.Context, Endpoint, *schema.Schema) (Session, error)

// A Downloader returns the models that a device holds. As long as they stay
// the same, and the caller keeps the Schema, it returns that very Schema.
// If the connection fails or breaks, the error is ErrUnreachable.
type Downloader func(context.Context, Endpoint) (*schema.Schema, error)

// ErrUnreachable tells a Downloader's trouble with the connection from trouble with the models.
var ErrUnreachable = errors.New("the device cannot be reached")

// A Session is a connection to one device. One goroutine may read and write
// while another receives from a Stream.
type Session interface {
	// Models returns the models that the device says it has.
	Models() []Model

	// Traits returns what was learned of the device when it was dialled.
	Traits() Traits

	// Read returns the config at each path, or all of it if there is none.
	// It is complete or it fails: what the result lacks, the device lacks.
	Read(ctx context.Context, paths ...path.Path) (Reading, error)

	// Watch returns once the device is streaming: no later change is missed.
	// The stream ends with the context. If the device cannot stream, the
	// error is ErrNoStream and the Session is still good.
	Watch(ctx context.Context) (Stream, error)

	// Write makes the changes in one transaction. After ErrRefused, ErrBusy or
	// ErrLogin nothing has changed; after any other error the outcome is unknown.
	Write(ctx context.Context, changes []tree.Change) error

	// Try is Write as a confirmed commit: the device undoes it unless Confirm
	// comes in time. A device that cannot do that gets nothing, and the error
	// is ErrRefused.
	Try(ctx context.Context, changes []tree.Change, trial Trial) error

	// Confirm keeps the changes of a Try, which may have been another Session's.
	// It never commits anything else. If the device answers that it has no such
	// commit waiting, the error is ErrNoTrial. If it gives another refusal, or
	// its confirmed commits end with the session that made them, it is ErrRefused.
	Confirm(ctx context.Context, id string) error

	// Save makes the running config outlast a reboot, if Traits says that it can.
	Save(ctx context.Context) error

	Close() error
}

// Traits are what sets one device apart from others.
type Traits struct {
	// Profile names the profile in use.
	Profile string

	// Saves says that Save works, if only because every commit is saved anyway.
	Saves bool

	// NamesUsers says that an Update may tell who made it.
	NamesUsers bool
}

// A Trial names a confirmed commit, and says how long the device waits for it to be confirmed.
type Trial struct {
	ID      string
	Timeout time.Duration // whole seconds
}

// A Model is a YANG module as a device announces it.
type Model struct{ Name, Version string }

// A Reading is config as it was read from a device.
type Reading struct {
	// Config is a root, even if only a part of it was asked for.
	Config tree.Node

	// Unknown holds the nodes that the schema lacks, which Config leaves out.
	Unknown []codec.Unknown
}

// A Stream tells of changes to a device's config.
type Stream interface {
	// Next waits for a notification that bears on config.
	Next() ([]Update, error)
}

// An Update says that Value was merged in at Path or, if Value is absent,
// that what was at Path is gone. One that is Unclear says only that something
// at or below Path may have changed.
type Update struct {
	Path    path.Path
	Value   tree.Node
	Unclear bool

	// By is the user who made the change, where the device tells.
	By string
}

// Drivers wrap these errors, and add the device's own words.
// Any other error means that the device could not be reached or understood.
var (
	ErrLogin    = errors.New("the device refused the login")
	ErrTrust    = errors.New("the device is not trusted")
	ErrRefused  = errors.New("the device refused the change")
	ErrBusy     = errors.New("the device is busy") // with someone else's lock, edits or confirmed commit
	ErrNoStream = errors.New("the device does not stream changes")
	ErrNoTrial  = errors.New("the device has no such commit to confirm")
)
