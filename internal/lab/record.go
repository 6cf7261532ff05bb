package lab

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/plumb-net/plumb/internal/atomicfile"
	"github.com/plumb-net/plumb/internal/sim"
	"github.com/plumb-net/plumb/internal/sim/certs"
	"github.com/plumb-net/plumb/internal/sim/sshkey"
)

const (
	recordName    = "lab.json"
	recordVersion = 1
)

// A record is what a lab knows of itself. The devices keep their own state.
type record struct {
	Version   int            `json:"version"`
	Revertive bool           `json:"revertive"`
	Passwords sim.SecretMode `json:"passwords"`
	Protocol  Protocol       `json:"protocol"`
	Profile   sim.Vendor     `json:"profile"`
	Models    Models         `json:"models"`
	Devices   []deviceRecord `json:"devices"`
	Console   string         `json:"console"` // host:port

	TLS             certs.Bundle `json:"tls"`
	HostKey         sshkey.Key   `json:"hostKey,omitempty"`
	PlumbPassword   string       `json:"plumbPassword"`
	ConsolePassword string       `json:"nocPassword"`

	// Shared says that the objects which the Targets share have been made.
	Shared bool `json:"shared"`

	// GivenModel is the digest of the built-in model that the lab last put in its ConfigMap.
	GivenModel string `json:"givenModel,omitempty"`

	// WasReady says that the lab has worked once, so a Target that fails now
	// may be one that the user broke.
	WasReady bool `json:"wasReady"`
}

type deviceRecord struct {
	Name    string `json:"name"`
	Address string `json:"address"`

	// Given is the last address that the lab gave to the Target, and is empty
	// until the Target has been made.
	Given string `json:"given"`

	former string // the Address of the previous run
}

func readRecord(dir string) (*record, error) {
	file := filepath.Join(dir, recordName)
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	r := &record{}
	// Another version may have any shape. Its number is decoded even then.
	if err := json.Unmarshal(data, r); err != nil && r.Version <= recordVersion {
		return nil, fmt.Errorf("%s is damaged: %w; restore it, or use a new folder", file, err)
	}
	if r.Version != recordVersion {
		return nil, fmt.Errorf("%s has format version %d, and this plumb reads version %d", file, r.Version, recordVersion)
	}
	for i, d := range r.Devices {
		if d.Name != deviceName(i) {
			return nil, fmt.Errorf("%s is damaged: it has the device %q in place of %s", file, d.Name, deviceName(i))
		}
	}
	return r, nil
}

func (r *record) save(dir string) error {
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, recordName), append(data, '\n'))
}

func (r *record) names() []string {
	names := make([]string, len(r.Devices))
	for i, d := range r.Devices {
		names[i] = d.Name
	}
	return names
}

func deviceName(i int) string { return fmt.Sprintf("leaf%d", i+1) }

func stateFile(dir, device string) string { return filepath.Join(dir, "devices", device+".json") }

// openRecord reads or makes the record, and brings it in line with the options.
func (l *lab) openRecord() (err error) {
	l.record, err = readRecord(l.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return l.newRecord()
	}
	if err != nil {
		return err
	}
	had := l.record
	if !keeps(l.Models.Dirs, had.Models.Dirs) || !keeps(l.Models.Include, had.Models.Include) || !keeps(l.Models.Exclude, had.Models.Exclude) {
		return fmt.Errorf("the lab in %s has %v, and its devices hold config for them; "+
			"leave out --schema, --include and --exclude, or use a new folder", l.Dir, had.Models)
	}
	if l.Protocol != nil && *l.Protocol != had.Protocol {
		return fmt.Errorf("the devices of the lab in %s speak %s, and so do their Targets; leave out --protocol, or use a new folder",
			l.Dir, had.Protocol.api())
	}
	if l.Profile != nil {
		had.Profile = *l.Profile
	}
	if l.Revertive != nil {
		had.Revertive = *l.Revertive
	}
	if l.Passwords != nil {
		had.Passwords = *l.Passwords
	}
	switch n := len(had.Devices); {
	case l.Devices > n:
		l.note("The lab grows to %d devices.", l.Devices)
		had.grow(l.Devices)
	case l.Devices != 0 && l.Devices < n:
		l.note("The lab keeps its %d devices, since they hold config. For fewer, use a new folder.", n)
	}
	return nil
}

// keeps reports whether an option is unset, or is what it was.
func keeps(asked, had []string) bool {
	return len(asked) == 0 || slices.Equal(slices.Sorted(slices.Values(asked)), slices.Sorted(slices.Values(had)))
}

func (l *lab) newRecord() error {
	if _, err := os.Stat(stateFile(l.Dir, deviceName(0))); err == nil {
		return fmt.Errorf("%s, which holds the devices' logins, is missing; restore it, or use a new folder", filepath.Join(l.Dir, recordName))
	}
	bundle, err := certs.New()
	if err != nil {
		return err
	}
	l.record = &record{
		Version:         recordVersion,
		Revertive:       l.Revertive == nil || *l.Revertive,
		Passwords:       *cmp.Or(l.Passwords, new(sim.Hash)),
		Protocol:        *cmp.Or(l.Protocol, new(GNMI)),
		Profile:         *cmp.Or(l.Profile, new(sim.Generic)),
		Models:          l.Models,
		TLS:             bundle,
		PlumbPassword:   rand.Text(),
		ConsolePassword: rand.Text(),
	}
	l.record.grow(cmp.Or(l.Devices, DefaultDevices))
	if l.record.Protocol == NETCONF {
		l.record.HostKey, err = sshkey.New()
	}
	return err
}

func (r *record) grow(devices int) {
	for i := len(r.Devices); i < devices; i++ {
		r.Devices = append(r.Devices, deviceRecord{Name: deviceName(i)})
	}
}
