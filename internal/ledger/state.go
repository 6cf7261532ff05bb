// Package ledger holds what plumb remembers about one device, and stores it.
//
// A ledger is one small head, written by compare-and-swap, that names
// immutable compressed chunks. So a change over several Configs is one atomic
// write, and a writer that has been replaced fails. A State is immutable and
// may be shared; a Book has one user, the device's loop.
package ledger

import (
	"slices"
	"strings"
	"time"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// State is what plumb knows to have happened to a device.
type State struct {
	// Records holds the intents last applied, sorted by name.
	Records []*Record

	// Found holds what the device had, before any intent, at the places that
	// are claimed now. It goes back when they are released.
	Found tree.Node

	// Created holds the qualified paths of the entries and presence containers
	// that plumb made. No others are removed whole.
	Created map[string]bool

	// Stay holds the leaves that are left as they are when they are released.
	Stay tree.Node

	// Pins holds what the device makes of certain values, by qualified path.
	Pins map[string]Pin

	// Rebuilt is set from the loss of a ledger until the next change of a Config.
	Rebuilt bool

	// Reprovisioned is the last request to reprovision that was carried out.
	Reprovisioned string

	// Unadopted holds the UIDs of the Configs that were invalid, or in conflict,
	// when all were taken as applied. Each is taken so once it can be.
	Unadopted []string

	// Barred holds the changes that the device rolled back unconfirmed.
	Barred []Bar

	// stranded is stored again as it is, in case a later schema has a place for it.
	stranded strandedParts
}

// A Record is the intent last applied for one Config, with digests in place of its secrets.
type Record struct {
	*intent.Intent
	UID        string
	Generation int64
	Applied    time.Time

	// Orphaned says that the Config was deleted, with the policy Orphan, while its device was away.
	Orphaned bool

	// stored is the record's content as it was read, if the schema cannot
	// write that again, as when it has lost some of its nodes.
	stored *storedContent
}

// A Pin says that when plumb writes Wrote at Path, the device reads back
// Reads, which is absent if the device drops it. For a secret, both are digests.
type Pin struct {
	Path         path.Path
	Wrote, Reads tree.Node

	// Unread says that a secret has been written and not yet read back, and
	// Blind that the device does not show it, or never the same way twice.
	Unread, Blind bool
}

// Record returns the record of the named Config, or nil.
func (s *State) Record(name string) *Record {
	if s == nil {
		return nil
	}
	i, ok := slices.BinarySearchFunc(s.Records, name, func(r *Record, name string) int { return strings.Compare(r.Name, name) })
	if !ok {
		return nil
	}
	return s.Records[i]
}

// WithOrphan returns s with the record of one Config marked as orphaned, or s itself if there is none to mark.
func (s *State) WithOrphan(name, uid string) *State {
	r := s.Record(name)
	if r == nil || r.UID != uid || r.Orphaned {
		return s
	}
	next, marked := *s, *r
	next.Records, marked.Orphaned = slices.Clone(s.Records), true
	next.Records[slices.Index(s.Records, r)] = &marked
	return &next
}

// A Flight is a write to a device whose outcome is not known yet.
type Flight struct {
	// Next is the state once the write has landed.
	Next *State

	// Changes holds the values before and after.
	Changes []tree.Change

	// Trial is set if the write is a confirmed commit.
	Trial *Trial
}

// A Trial is a confirmed commit.
type Trial struct {
	ID string `json:"id"`

	// Unless it is confirmed, the device rolls it back between these times.
	Earliest time.Time `json:"earliest"`
	Deadline time.Time `json:"deadline"`

	// Bars is what the state is to hold if the device does.
	Bars []Bar `json:"bars"`
}

// A Bar keeps one change of one Config from being tried again.
type Bar struct {
	Config     string `json:"config"`
	UID        string `json:"uid"`
	Generation int64  `json:"generation"`

	// These are digests: of the Config's content, of the last requests to retry
	// on it and on its Target, and of which change it is. All but the last may be empty.
	Content     string `json:"content"`
	Retry       string `json:"retry"`
	TargetRetry string `json:"targetRetry"`
	Change      string `json:"change"`
}

// A Ledger is all that is stored for one device.
type Ledger struct {
	// State is nil if there is no ledger. It is empty if there is none yet but
	// for the write in flight.
	State  *State
	Flight *Flight
}
