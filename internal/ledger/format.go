package ledger

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// These types, with Trial and Bar, are the stored format. testdata holds a sample of each version.

type storedState struct {
	Records       []storedRecord `json:"records"`
	Found         []row          `json:"found,omitempty"`
	Created       []string       `json:"created,omitempty"`
	Stay          []row          `json:"stay,omitempty"`
	Pins          []storedChange `json:"pins,omitempty"`
	Rebuilt       bool           `json:"rebuilt,omitempty"`
	Reprovisioned string         `json:"reprovisioned,omitempty"`
	Unadopted     []string       `json:"unadopted,omitempty"`
	Barred        []Bar          `json:"barred,omitempty"`
}

type storedRecord struct {
	Name       string        `json:"name"`
	UID        string        `json:"uid"`
	Generation int64         `json:"generation"`
	Priority   int32         `json:"priority"`
	Created    time.Time     `json:"created"`
	Applied    time.Time     `json:"applied"`
	Content    storedContent `json:"content"`
	Orphaned   bool          `json:"orphaned,omitempty"`
}

type storedContent struct {
	Config   json.RawMessage `json:"config"` // RFC 7951
	Replaces []string        `json:"replaces,omitempty"`
}

// A storedChange is a part of a write in flight, or a pin: from what plumb
// writes to what the device reads back.
type storedChange struct {
	Path string          `json:"path"`
	From json.RawMessage `json:"from,omitempty"`
	To   json.RawMessage `json:"to,omitempty"`

	Unread bool `json:"unread,omitempty"`
	Blind  bool `json:"blind,omitempty"`
}

// strandedParts are those of a state that the schema has no place for.
type strandedParts struct {
	found, stay []row
	pins        []storedChange
}

func storeState(s *State) storedState {
	out := storedState{
		Found:         append(toRows(s.Found), s.stranded.found...),
		Stay:          append(toRows(s.Stay), s.stranded.stay...),
		Pins:          slices.Clone(s.stranded.pins), // first, so that a newer one for the same place wins
		Created:       slices.Sorted(maps.Keys(s.Created)),
		Rebuilt:       s.Rebuilt,
		Reprovisioned: s.Reprovisioned,
		Unadopted:     s.Unadopted,
		Barred:        s.Barred,
	}
	for _, r := range s.Records {
		out.Records = append(out.Records, storedRecord{
			Name: r.Name, UID: r.UID, Generation: r.Generation, Priority: r.Priority,
			Created: r.Created.UTC(), Applied: r.Applied.UTC(), Content: storeContent(r), Orphaned: r.Orphaned,
		})
	}
	for _, at := range slices.Sorted(maps.Keys(s.Pins)) {
		pin := s.Pins[at]
		out.Pins = append(out.Pins, storedChange{at, encode(pin.Wrote), encode(pin.Reads), pin.Unread, pin.Blind})
	}
	return out
}

func storeContent(r *Record) storedContent {
	if r.stored != nil {
		return *r.stored
	}
	c := storedContent{Config: codec.Encode(r.Tree)}
	for _, p := range r.Replaces {
		c.Replaces = append(c.Replaces, p.Qualified())
	}
	return c
}

func loadState(root *schema.Node, in storedState) (*State, error) {
	s := &State{
		Created: make(map[string]bool, len(in.Created)), Pins: map[string]Pin{},
		Rebuilt: in.Rebuilt, Reprovisioned: in.Reprovisioned, Unadopted: in.Unadopted, Barred: in.Barred,
	}
	s.Found, s.stranded.found = fromRows(root, in.Found)
	s.Stay, s.stranded.stay = fromRows(root, in.Stay)
	for _, at := range in.Created {
		s.Created[at] = true
	}
	for _, stored := range in.Records {
		r, err := loadRecord(root, stored)
		if err != nil {
			return nil, fmt.Errorf("the record of Config %s: %w", stored.Name, err)
		}
		s.Records = append(s.Records, r)
	}
	slices.SortFunc(s.Records, func(a, b *Record) int { return strings.Compare(a.Name, b.Name) })
	for i, stored := range in.Pins {
		fitting := loadChanges(root, in.Pins[i:i+1])
		if len(fitting) == 0 {
			s.stranded.pins = append(s.stranded.pins, stored)
			continue
		}
		c := fitting[0]
		s.Pins[c.Path.Qualified()] = Pin{Path: c.Path, Wrote: c.From, Reads: c.To, Unread: stored.Unread, Blind: stored.Blind}
	}
	return s, nil
}

func loadRecord(root *schema.Node, in storedRecord) (*Record, error) {
	config, lost, err := codec.DecodeStored(root, in.Content.Config)
	if err != nil {
		return nil, err
	}
	content := intent.Content{Tree: config}
	for _, text := range in.Content.Replaces {
		// Under a Replace, whatever has taken the place of a lost node would be extra, and be removed.
		p, err := path.ParsePrinted(root, text)
		overlaps := func(u codec.Unknown) bool { return p.Contains(u.Parent) || u.Name == "" && u.Parent.Contains(p) }
		if err == nil && !slices.ContainsFunc(lost, overlaps) {
			content.Replaces = append(content.Replaces, p)
		}
	}
	r := &Record{
		Intent: &intent.Intent{Name: in.Name, Priority: in.Priority, Created: in.Created, Content: content},
		UID:    in.UID, Generation: in.Generation, Applied: in.Applied, Orphaned: in.Orphaned,
	}
	if again := storeContent(r); !bytes.Equal(again.Config, in.Content.Config) || !slices.Equal(again.Replaces, in.Content.Replaces) {
		r.stored = &in.Content
	}
	return r, nil
}

func encode(n tree.Node) json.RawMessage {
	if !n.Exists() {
		return nil
	}
	return codec.Encode(n)
}

func storeChanges(changes []tree.Change) []storedChange {
	out := make([]storedChange, len(changes))
	for i, c := range changes {
		out[i] = storedChange{Path: c.Path.Qualified(), From: encode(c.From), To: encode(c.To)}
	}
	return out
}

// loadChanges leaves out what no longer fits the schema, which cannot be seen
// on the device either.
func loadChanges(root *schema.Node, stored []storedChange) []tree.Change {
	var changes []tree.Change
	for _, in := range stored {
		p, err := path.ParsePrinted(root, in.Path)
		decode := func(data []byte) (n tree.Node) {
			if err == nil && data != nil {
				n, _, err = codec.DecodeRunning(root, p, data)
			}
			return n
		}
		if c := (tree.Change{Path: p, From: decode(in.From), To: decode(in.To)}); err == nil {
			changes = append(changes, c)
		}
	}
	return changes
}
