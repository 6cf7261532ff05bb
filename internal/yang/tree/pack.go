package tree

import (
	"math"
	"sync"
)

// maxBlock is the most bytes that are packed together. Any node or value that is
// taken from a block keeps all of it alive, so blocks are small.
const maxBlock = 4096

// Pack returns a tree that is equal to n, for one that is to be kept for long.
//
// Each largest subtree that fits goes into one block, with a copy of its values. That
// takes about half the memory, and leaves the collector one pointer where there were hundreds.
// A list of several pages does not fit, nor does one with ranks too high for a cell; their parts may.
//
// What goes into a new block is no longer the Same as in n, so pack a tree before others are made from it.
// The cost follows the parts that are not packed yet.
func (n Node) Pack() Node {
	if !n.Exists() || n.Kind() == Leaf {
		return n
	}
	p := packers.Get().(*packer)
	defer packers.Put(p)
	return p.pack(n)
}

// A packer lays a subtree out in a draft, until that is done or full.
// An array is its cells, followed by what each of them points at.
type packer struct {
	draft []byte
	end   int
}

var packers = sync.Pool{New: func() any { return &packer{draft: newBlock(maxBlock)} }}

func (p *packer) pack(n Node) Node {
	s := n.slot
	if n.Kind() == Leaf || s.packed() || s.len() == 0 {
		return n
	}
	if p.end = 0; p.add(n) {
		block := newBlock(p.end)
		copy(block, p.draft)
		return node(n.schema, n.Kind(), packedSlot(block, 0, s.len()))
	}
	var slots []slot // made at the first change
	children := n.schema.Children()
	for i, e := range s.slots() {
		packed := p.pack(n.element(children, e)).slot
		if packed.same(e) {
			continue
		}
		if slots == nil {
			slots = s.spliced(0, 0)
		}
		slots[i] = packed.tagged(int(e.tag))
	}
	if slots == nil {
		return n
	}
	return node(n.schema, n.Kind(), arraySlot(slots, s.height()))
}

// add puts the array of n at the end of the draft, which is aligned, and reports whether it fits.
func (p *packer) add(n Node) bool {
	s, start := n.slot, p.end
	if p.end += s.len() * cellSize; p.end > maxBlock || s.height() > 0 {
		return false
	}
	cells, children := packedSlot(p.draft, start, s.len()).cells(), n.schema.Children()
	for i := range cells {
		e, own := s.at(i), start+i*cellSize
		if e.tag > math.MaxUint16 {
			return false
		}
		// A cell with nothing to point at points at itself, and so never past the block.
		switch c := n.element(children, e); {
		case c.Kind() == Leaf && e.text() == "":
			cells[i] = cell{0, 0, uint16(e.tag)}
		case c.Kind() == Leaf:
			cells[i] = cell{uint16(p.end - own), uint16(e.size), uint16(e.tag)}
			if copy(p.draft[p.end:], e.text()) < len(e.text()) {
				return false
			}
			p.end += len(e.text())
		case e.len() == 0:
			cells[i] = cell{0, packedBit, uint16(e.tag)}
		default:
			p.end += -p.end & (cellAlign - 1)
			cells[i] = cell{uint16(p.end - own), uint16(e.size | packedBit), uint16(e.tag)}
			if !p.add(c) {
				return false
			}
		}
	}
	return true
}
