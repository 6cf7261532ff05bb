package tree

import (
	"runtime"
	"unsafe"
)

// A slot is how a node is stored in its parent: 16 bytes, with no schema
// pointer and no allocation of its own. Config has more containers than
// leaves, so this is what keeps a tree under 64 bytes a leaf.
//
// data points at the bytes of a string or at an array of slots, and which it
// is follows from the slot's place. This file is the only user of unsafe.
type slot struct {
	data unsafe.Pointer
	size uint32

	// In a container or entry, tag is the child's index in the schema.
	// In a user-ordered list it is the entry's rank.
	tag uint32
}

// An array of slots keeps its length in the low bits of size. The rest holds
// the height of a list's page.
const heightShift = 24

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
	return slot{data: unsafe.Pointer(unsafe.SliceData(slots)), size: uint32(height<<heightShift | len(slots))}
}

func (s slot) text() string { return unsafe.String((*byte)(s.data), s.size) }

// slots returns the array, which must not be changed.
func (s slot) slots() []slot { return unsafe.Slice((*slot)(s.data), s.size&(1<<heightShift-1)) }

func (s slot) height() int { return int(s.size >> heightShift) }

func (s slot) same(t slot) bool { return s.data == t.data && s.size == t.size }

func (s slot) tagged(tag int) slot {
	s.tag = uint32(tag)
	return s
}

// warm brings some entries, and the start of each of their children, into the processor's
// cache. Its loops are so short that the processor waits for many at once, where work on
// one entry after another would wait for each in turn.
func warm(entries []slot) {
	var sum byte
	for _, e := range entries {
		sum += *(*byte)(e.data)
	}
	for _, e := range entries {
		for _, c := range e.slots() {
			if c.data != nil {
				sum += *(*byte)(c.data)
			}
		}
	}
	runtime.KeepAlive(sum)
}
