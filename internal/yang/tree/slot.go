package tree

import (
	"runtime"
	"unsafe"
)

// A slot is how a node is stored in its parent: 16 bytes, with no schema
// pointer and no allocation of its own.
//
// data points at the bytes of a string or at an array, and which it is follows
// from the slot's place. An array is loose, and made of slots, or packed, and
// made of cells. This file is the only user of unsafe.
type slot struct {
	data unsafe.Pointer
	size uint32

	// In a container or entry, tag is the child's index in the schema.
	// In a user-ordered list it is the entry's rank.
	tag uint32
}

// A cell is a slot in a block of bytes, which also holds what it points at.
// It does so by the distance from itself, so the collector has nothing to follow.
type cell struct{ ahead, size, tag uint16 }

const (
	cellSize  = int(unsafe.Sizeof(cell{}))
	cellAlign = int(unsafe.Alignof(cell{}))
)

// The size of an array holds, from the lowest bit up: whether it is packed,
// its length, and the height of a list's page.
const (
	packedBit   = 1
	heightShift = 27
)

func textSlot(s string) slot {
	if s == "" {
		return slot{}
	}
	return slot{data: unsafe.Pointer(unsafe.StringData(s)), size: uint32(len(s))}
}

// arraySlot takes ownership of slots.
func arraySlot(slots []slot, height int) slot {
	if len(slots) == 0 {
		return slot{}
	}
	return slot{data: unsafe.Pointer(unsafe.SliceData(slots)), size: uint32(height<<heightShift | len(slots)<<1)}
}

// newBlock returns zeroed bytes that are aligned for cells.
func newBlock(size int) []byte {
	cells := make([]cell, (size+cellSize-1)/cellSize)
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(cells))), size)
}

// packedSlot returns the array of n cells, at least one, that is at an aligned place in a block.
func packedSlot(block []byte, at, n int) slot {
	return slot{data: unsafe.Pointer(unsafe.SliceData(block[at : at+n*cellSize : len(block)])), size: uint32(n<<1 | packedBit)}
}

func (s slot) text() string { return unsafe.String((*byte)(s.data), s.size) }

func (s slot) packed() bool { return s.size&packedBit != 0 }

func (s slot) len() int { return int(s.size & (1<<heightShift - 1) >> 1) }

func (s slot) height() int { return int(s.size >> heightShift) }

// slots returns a loose array, which must not be changed.
func (s slot) slots() []slot { return unsafe.Slice((*slot)(s.data), s.len()) }

// cells returns a packed array, which only a packer may change.
func (s slot) cells() []cell { return unsafe.Slice((*cell)(s.data), s.len()) }

// at returns an element of an array of either form.
func (s slot) at(i int) slot {
	if !s.packed() {
		return s.slots()[i]
	}
	c := &s.cells()[i]
	return slot{unsafe.Add(unsafe.Pointer(c), c.ahead), uint32(c.size), uint32(c.tag)}
}

// first returns the first n elements of an array, and never more than it has.
func (s slot) first(n int) slot {
	return slot{data: s.data, size: uint32(min(n, s.len())<<1) | s.size&packedBit}
}

// appendTo appends the elements of an array from one place until another.
func (s slot) appendTo(slots []slot, from, until int) []slot {
	if !s.packed() {
		return append(slots, s.slots()[from:until]...)
	}
	for i := from; i < until; i++ {
		slots = append(slots, s.at(i))
	}
	return slots
}

// spliced returns the elements of an array, with others in place of so many from i on.
func (s slot) spliced(i, drop int, others ...slot) []slot {
	slots := s.appendTo(make([]slot, 0, s.len()-drop+len(others)), 0, i)
	return s.appendTo(append(slots, others...), i+drop, s.len())
}

func (s slot) same(t slot) bool { return s.data == t.data && s.size == t.size }

func (s slot) tagged(tag int) slot {
	s.tag = uint32(tag)
	return s
}

// warm brings the entries of a page from one place on, and the start of each of their children,
// into the processor's cache. Its loops are so short that the processor waits for many at once,
// where work on one entry after another would wait for each in turn.
func warm(page slot, from int) {
	if page.packed() {
		return // The processor reads ahead in one block by itself.
	}
	var sum byte
	entries := page.slots()[from:]
	for _, e := range entries {
		sum += *(*byte)(e.data)
	}
	for _, e := range entries {
		for i := range e.len() {
			if c := e.at(i); c.data != nil {
				sum += *(*byte)(c.data)
			}
		}
	}
	runtime.KeepAlive(sum)
}
