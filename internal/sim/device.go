// Package sim is a simulated network device.
//
// It stands in for real ones, so it is strict where they are: every write is
// validated, every commit is all or nothing, and bad requests are refused as the
// specifications say. Switches give it the quirks and faults of real devices.
//
// A Device is the datastore, and knows no protocol; the gnmi*.go and netconf*.go
// files serve it, both at once if need be.
// It holds config and no state data. All methods are safe for concurrent
// use. Commits take turns, and never wait for a reader or a subscriber. A
// commit costs what it changes, plus the whole config if there is a state file.
// While secrets are hidden, each report to a subscriber costs the whole config too.
package sim

import (
	"crypto/subtle"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

const (
	// CountedUser is the user whose writes a Device counts.
	CountedUser = "plumb"

	// ConsoleUser is the user who makes the changes of Merge and Delete.
	ConsoleUser = "noc"
)

// Options describe a Device.
type Options struct {
	Schema *schema.Schema

	// Files are the source of Schema. With them, NETCONF clients can download it.
	Files []schema.File

	// Vendor turns on the switches that make the device like that vendor's.
	Vendor Vendor

	// Initial is the config of a new device, as JSON. It may be empty.
	Initial string

	// StateFile, if set, keeps the configs and the count of writes. It is on
	// disk before a write is answered. If it exists, Initial is not used.
	StateFile string

	// Users holds passwords by user name. Without any, no login is asked for.
	Users map[string]string

	// Secrets is the first setting of StoreSecrets. It applies to Initial too.
	Secrets SecretMode
}

// A Device is one simulated device.
type Device struct {
	schema    *schema.Schema
	sources   func() []source
	vendor    Vendor
	stateFile string
	users     map[string]string

	connections sync.Map // a set of net.Conn

	mu        sync.Mutex
	config    tree.Node
	startup   tree.Node
	trial     *trial
	shared    shared
	inactive  []path.Path // replaced, and never changed in place
	changedBy string
	writes    int
	switches  switches
	watchers  map[*watcher]struct{}
}

// New returns a device that is not served yet.
func New(o Options) (*Device, error) {
	d := &Device{
		schema:    o.Schema,
		sources:   sync.OnceValue(func() []source { return readSources(o.Files) }),
		vendor:    o.Vendor,
		shared:    shared{sessions: map[uint32]func(){}, locks: map[datastore]uint32{}},
		stateFile: o.StateFile,
		users:     maps.Clone(o.Users),
		switches:  switches{secrets: o.Secrets},
		watchers:  map[*watcher]struct{}{},
	}
	d.switches.preset(o.Vendor)
	found, err := d.load()
	if err != nil {
		return nil, err
	}
	if found {
		return d, nil
	}
	if o.Initial != "" {
		if err := d.Merge("/", o.Initial); err != nil {
			return nil, fmt.Errorf("initial config: %w", err)
		}
	}
	if err := d.Save(); err != nil {
		return nil, err
	}
	return d, nil
}

// Config returns the running config, with its secrets as any reader sees them.
func (d *Device) Config() tree.Node { return d.flags().secrets.show(d.stored()) }

func (d *Device) stored() tree.Node {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.config
}

// Writes returns how many write transactions have come from CountedUser, whether
// they were accepted or refused. One is a Set, a commit, an edit of running, or an
// edit of the candidate that was refused. To confirm, cancel or save is none.
func (d *Device) Writes() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.writes
}

// Get returns the config at a path, as JSON in the form that users write.
// The root is always found.
func (d *Device) Get(at string) (json string, found bool, err error) {
	p, err := path.Parse(d.schema.Root(), at)
	if err != nil {
		return "", false, err
	}
	n := d.Config().Get(p)
	if !n.Exists() && len(p) > 0 {
		return "", false, nil
	}
	return string(codec.EncodePlain(n)), true, nil
}

// Merge writes a JSON value into the config, as someone at the console would.
// It is validated and notified, but not counted, and no fault applies to it.
// Like any write, it is refused during a confirmed commit or a lasting lock.
func (d *Device) Merge(at, json string) error {
	e, err := d.mergeOf(at, json)
	if err != nil {
		return err
	}
	return d.byHand(e)
}

func (d *Device) mergeOf(at, json string) (edit, error) {
	p, err := path.Parse(d.schema.Root(), at)
	if err != nil {
		return nil, err
	}
	value, errs := d.decode(p, []byte(json))
	if len(errs) > 0 {
		return nil, invalid(errs)
	}
	return mergeAt(p, value), nil
}

// decode is strict, but about the texts that a device makes of secrets.
func (d *Device) decode(p path.Path, json []byte) (tree.Node, []*path.Error) {
	value, errs := codec.DecodeIntent(d.schema.Root(), p, json)
	if len(errs) > 0 {
		own, unknown, err := codec.DecodeRunning(d.schema.Root(), p, json)
		if err == nil && len(unknown) == 0 && onlyOwnTexts(errs, p, own) {
			return own, nil
		}
	}
	return value, errs
}

// Delete is Merge's counterpart. The path may have wildcards, and may be absent.
func (d *Device) Delete(at string) error {
	elems, err := path.Split(at)
	if err != nil {
		return err
	}
	e, err := deleteAt(d.schema.Root(), elems)
	if err != nil {
		return err
	}
	return d.byHand(e)
}

func (d *Device) admits(user, password string) bool {
	want, known := d.users[user]
	return len(d.users) == 0 || known && subtle.ConstantTimeCompare([]byte(want), []byte(password)) == 1
}

// maxRequest is the size in bytes of the largest request, in either protocol.
const maxRequest = 256 << 20

// maxErrors keeps a refusal short enough for a gRPC trailer.
const maxErrors = 5

// invalid is the error for config that breaks the schema. It is never empty.
type invalid []*path.Error

func (e invalid) Error() string {
	var texts []string
	for _, err := range e[:min(len(e), maxErrors)] {
		texts = append(texts, err.Error())
	}
	if len(e) > maxErrors {
		texts = append(texts, fmt.Sprintf("and %d more", len(e)-maxErrors))
	}
	return strings.Join(texts, "; ")
}

func (e invalid) Unwrap() error { return e[0] }

func breaks(err error, rule path.Rule) bool {
	e, ok := errors.AsType[*path.Error](err)
	return ok && e.Rule == rule
}
