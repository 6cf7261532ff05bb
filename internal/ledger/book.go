package ledger

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/plumb-net/plumb/internal/yang/schema"
)

// formatVersion is the version of the head and of what its chunks hold.
const formatVersion = 1

// A Key makes the digests of one device. It never leaves plumb and the ledger.
type Key [32]byte

type head struct {
	Version  int    `json:"version"`
	Sequence int64  `json:"sequence"`
	Key      []byte `json:"key"`
	State    blob   `json:"state"`
	Next     blob   `json:"next,omitempty"`
	Flight   blob   `json:"flight,omitempty"`
	Trial    blob   `json:"trial,omitempty"`
}

// A Book reads and writes one ledger.
type Book struct {
	store   Store
	head    head
	data    []byte // the head as stored
	version string
	blobs   map[*State]blob // the states that the head names
	doubted [][]byte        // heads that may have been stored, their replies being lost
}

// Open reads a ledger, which is empty if the store has none.
func Open(ctx context.Context, store Store, root *schema.Node) (*Book, Ledger, error) {
	data, version, err := store.Head(ctx)
	if err != nil {
		return nil, Ledger{}, err
	}
	b := &Book{store: store, data: data, version: version, blobs: map[*State]blob{}}
	if version == "" {
		b.head = head{Version: formatVersion, Key: make([]byte, len(Key{}))}
		_, err := rand.Read(b.head.Key)
		return b, Ledger{}, err
	}
	if b.head, err = parseHead(data); err != nil {
		return nil, Ledger{}, fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	l, err := b.load(ctx, root)
	return b, l, err
}

func parseHead(data []byte) (h head, err error) {
	var versioned struct{ Version int }
	if err := json.Unmarshal(data, &versioned); err != nil {
		return h, fmt.Errorf("its head is not JSON: %w", err)
	}
	if versioned.Version > formatVersion {
		return h, fmt.Errorf("it has format %d, and this plumb reads format %d; %w", versioned.Version, formatVersion, ErrNewer)
	}
	if err := json.Unmarshal(data, &h); err != nil {
		return h, fmt.Errorf("its head is malformed: %w", err)
	}
	if h.Version != formatVersion || len(h.Key) != len(Key{}) || len(h.State) == 0 || (len(h.Next) == 0) != (len(h.Flight) == 0) {
		return h, errors.New("its head is incomplete")
	}
	return h, nil
}

func (b *Book) load(ctx context.Context, root *schema.Node) (l Ledger, err error) {
	if l.State, err = b.getState(ctx, root, b.head.State); err != nil || len(b.head.Next) == 0 {
		return l, err
	}
	next, err := b.getState(ctx, root, b.head.Next)
	if err != nil {
		return l, err
	}
	var stored []storedChange
	if err := getBlob(ctx, b.store, b.head.Flight, &stored); err != nil {
		return l, err
	}
	l.Flight = &Flight{Next: next, Changes: loadChanges(root, stored)}
	if len(b.head.Trial) > 0 {
		err = getBlob(ctx, b.store, b.head.Trial, &l.Flight.Trial)
	}
	return l, err
}

func (b *Book) getState(ctx context.Context, root *schema.Node, names blob) (*State, error) {
	var stored storedState
	if err := getBlob(ctx, b.store, names, &stored); err != nil {
		return nil, err
	}
	s, err := loadState(root, stored)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	b.blobs[s] = names
	return s, nil
}

// Key returns the key of the ledger's digests.
func (b *Book) Key() Key { return Key(b.head.Key) }

// Sequence counts the ledger's writes. It is 0 if there is no ledger.
func (b *Book) Sequence() int64 { return b.head.Sequence }

// Version returns the store's version of the head as it was last read or written.
func (b *Book) Version() string { return b.version }

// Save stores l atomically, with a sequence number above after. When it fails,
// l may or may not be stored, and unless the error is ErrConflict it is safe to
// save again.
func (b *Book) Save(ctx context.Context, l Ledger, after int64) error {
	h := head{Version: formatVersion, Sequence: max(b.head.Sequence, after) + 1, Key: b.head.Key}
	if len(b.doubted) > 0 {
		if err := b.Check(ctx); err != nil {
			return err
		}
		h.Sequence = max(h.Sequence, b.head.Sequence+1)
	}
	blobs := map[*State]blob{}
	put := func(s *State) (names blob, err error) {
		if names = b.blobs[s]; names == nil {
			names, err = putBlob(ctx, b.store, h.Sequence, storeState(s))
		}
		blobs[s] = names
		return names, err
	}
	var err error
	if h.State, err = put(l.State); err != nil {
		return err
	}
	if f := l.Flight; f != nil {
		if h.Next, err = put(f.Next); err != nil {
			return err
		}
		if h.Flight, err = putBlob(ctx, b.store, h.Sequence, storeChanges(f.Changes)); err != nil {
			return err
		}
	}
	if f := l.Flight; f != nil && f.Trial != nil {
		if h.Trial, err = putBlob(ctx, b.store, h.Sequence, f.Trial); err != nil {
			return err
		}
	}
	if err := b.swap(ctx, h); err != nil {
		return err
	}
	b.blobs = blobs
	return nil
}

func (b *Book) swap(ctx context.Context, h head) error {
	data, err := json.Marshal(h)
	if err != nil {
		return err
	}
	version, err := b.store.SwapHead(ctx, data, b.version)
	if err != nil {
		b.doubted = append(b.doubted, data)
		return err
	}
	b.head, b.data, b.version, b.doubted = h, data, version, nil
	return nil
}

// Check returns ErrConflict if the stored ledger is no longer this book's.
// A write of its own that seemed to fail and went through is not a conflict.
func (b *Book) Check(ctx context.Context) error {
	data, version, err := b.store.Head(ctx)
	switch {
	case err != nil:
		return err
	case version == b.version:
		// A write that is still on its way could land later.
		return nil
	case bytes.Equal(data, b.data):
		b.version = version // only its metadata changed
	case slices.ContainsFunc(b.doubted, func(d []byte) bool { return bytes.Equal(d, data) }):
		if b.head, err = parseHead(data); err != nil {
			return err
		}
		b.data, b.version = data, version
	default:
		return ErrConflict
	}
	b.doubted = nil
	return nil
}

// Sweep deletes the chunks that the head no longer names.
// Call it only after a Save that succeeded.
func (b *Book) Sweep(ctx context.Context) error {
	names, err := b.store.Chunks(ctx)
	if err != nil {
		return err
	}
	used := slices.Concat(b.head.State, b.head.Next, b.head.Flight, b.head.Trial)
	for _, name := range names {
		if sequence, err := chunkSequence(name); err != nil || sequence > b.head.Sequence || slices.Contains(used, name) {
			continue
		}
		if err := b.store.DeleteChunk(ctx, name); err != nil {
			return err
		}
	}
	return nil
}
