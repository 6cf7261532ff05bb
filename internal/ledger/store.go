package ledger

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"sync"
)

// A Store keeps the bytes of one ledger. Its reads are never stale.
type Store interface {
	// Head returns the head and its version, or nil and "" if there is none.
	Head(ctx context.Context) (data []byte, version string, err error)

	// SwapHead stores the head if its version is still old, where "" means that
	// there is none. Otherwise it fails with ErrConflict.
	SwapHead(ctx context.Context, data []byte, old string) (version string, err error)

	// Chunk returns a chunk, or nil if there is none.
	Chunk(ctx context.Context, name string) ([]byte, error)

	// PutChunk stores a chunk. A name is always given the same data.
	PutChunk(ctx context.Context, name string, data []byte) error

	// Chunks returns the names of all chunks.
	Chunks(ctx context.Context) ([]string, error)

	// DeleteChunk removes a chunk, if it is there.
	DeleteChunk(ctx context.Context, name string) error
}

var (
	// ErrConflict means that someone else changed or removed the ledger.
	ErrConflict = errors.New("the ledger was changed by someone else")

	// ErrCorrupt means that the ledger is there and cannot be used.
	ErrCorrupt = errors.New("the ledger cannot be read")

	// ErrNewer marks what has a later format and no damage, so that nobody is told to delete it.
	ErrNewer = errors.New("use the newer plumb that wrote it, or restore a backup")
)

// Memory is a Store that forgets when the process ends. Its zero value is empty.
type Memory struct {
	mu      sync.Mutex
	head    []byte
	version string
	swaps   int
	chunks  map[string][]byte
}

// Head implements Store.
func (m *Memory) Head(context.Context) ([]byte, string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.head, m.version, nil
}

// SwapHead implements Store.
func (m *Memory) SwapHead(_ context.Context, data []byte, old string) (string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if old != m.version {
		return "", ErrConflict
	}
	m.swaps++
	m.head, m.version = data, strconv.Itoa(m.swaps)
	return m.version, nil
}

// Chunk implements Store.
func (m *Memory) Chunk(_ context.Context, name string) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.chunks[name], nil
}

// PutChunk implements Store.
func (m *Memory) PutChunk(_ context.Context, name string, data []byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.chunks == nil {
		m.chunks = map[string][]byte{}
	}
	m.chunks[name] = data
	return nil
}

// Chunks implements Store.
func (m *Memory) Chunks(context.Context) ([]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Sorted(maps.Keys(m.chunks)), nil
}

// DeleteChunk implements Store.
func (m *Memory) DeleteChunk(_ context.Context, name string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.chunks, name)
	return nil
}
