package tree

import (
	"math"
	"slices"
	"strings"
)

// A list is a copy-on-write B-tree of pages, sorted by key. It is not a
// library's B-tree because two versions must be compared page by page,
// skipping the pages that they share, and no library shows its pages.
//
// A page of height 0 holds entries; any other holds pages. Pages split when
// they overflow and go when they are empty, but are not joined. A page's tag
// is the highest rank in it.
const pageSize = 32

// denseRun is after how many entries of a page the rest are expected to be wanted too.
const denseRun = 3

// compareText puts shorter text first, so that eth2 comes before eth10.
func compareText(a, b string) int {
	if len(a) != len(b) {
		return len(a) - len(b)
	}
	return strings.Compare(a, b)
}

func compareKeys(entry slot, keys []slot) int {
	own := entry.slots()
	for i, k := range keys {
		if c := compareText(own[i].text(), k.text()); c != 0 {
			return c
		}
	}
	return 0
}

func firstEntry(page slot) slot {
	for page.height() > 0 {
		page = page.slots()[0]
	}
	return page.slots()[0]
}

// search returns the place in page of the entry, or of the page that would hold it.
func search(page slot, keys []slot) (int, bool) {
	slots := page.slots()
	lo, hi := 0, len(slots)
	for lo < hi {
		mid := (lo + hi) / 2
		e := slots[mid]
		if page.height() > 0 {
			e = firstEntry(e)
		}
		switch c := compareKeys(e, keys); {
		case c == 0:
			return mid, true
		case c < 0:
			lo = mid + 1
		default:
			hi = mid
		}
	}
	if page.height() > 0 {
		return max(lo-1, 0), false
	}
	return lo, false
}

func lookup(page slot, keys []slot) (slot, bool) {
	for {
		i, found := search(page, keys)
		if page.height() == 0 {
			if !found {
				return slot{}, false
			}
			return page.slots()[i], true
		}
		page = page.slots()[i]
	}
}

// store returns the list with entries in place of those in one page, to which the way leads.
func store(list slot, way []int, entries []slot) slot {
	root := arraySlot(storeIn(list, way, entries), list.height()+1)
	for root.height() > 0 && len(root.slots()) == 1 {
		root = root.slots()[0]
	}
	return root
}

// storeIn returns the pages that replace page: none, one or two.
func storeIn(page slot, way []int, entries []slot) []slot {
	if page.height() == 0 {
		return paginate(entries, 0)
	}
	pages, i := page.slots(), way[0]
	return paginate(slices.Concat(pages[:i], storeIn(pages[i], way[1:], entries), pages[i+1:]), page.height())
}

// paginate spreads slots evenly over as few pages as will hold them.
func paginate(slots []slot, height int) []slot {
	pages := make([]slot, (len(slots)+pageSize-1)/pageSize)
	if len(pages) == 1 {
		pages[0] = arraySlot(slots, height).tagged(lastRank(slots))
		return pages
	}
	for i := range pages {
		// A copy, so that one live page does not keep all its old neighbours.
		part := slices.Clone(slots[i*len(slots)/len(pages) : (i+1)*len(slots)/len(pages)])
		pages[i] = arraySlot(part, height).tagged(lastRank(part))
	}
	return pages
}

// build makes a list of entries that are sorted by key.
func build(slots []slot) slot {
	height := 0
	for ; len(slots) > pageSize; height++ {
		slots = paginate(slots, height)
	}
	return arraySlot(slots, height)
}

func walk(page slot, yield func(entry slot) bool) bool {
	for _, s := range page.slots() {
		if page.height() > 0 && !walk(s, yield) || page.height() == 0 && !yield(s) {
			return false
		}
	}
	return true
}

func count(page slot) int { return countTo(page, math.MaxInt) }

// countTo is count, but may stop once it is past most.
func countTo(page slot, most int) int {
	if page.height() == 0 {
		return len(page.slots())
	}
	total := 0
	for _, p := range page.slots() {
		if total += countTo(p, most-total); total > most {
			break
		}
	}
	return total
}

// lastRank returns the highest rank among entries or pages, or -1 if there are none.
func lastRank(slots []slot) int {
	last := -1
	for _, s := range slots {
		last = max(last, int(s.tag))
	}
	return last
}

// A cursor goes through a list in key order, and can step over a whole page.
type cursor struct {
	rest  [maxHeight + 1][]slot // what is left at each height
	level int                   // the height of the page that the cursor is in
	top   int
	taken int // counts entries; at denseRun, the rest of that page is warmed
}

// maxHeight allows for more entries than fit in memory.
const maxHeight = 8

func (c *cursor) start(list slot) {
	c.level, c.top = list.height(), list.height()
	c.rest[c.level] = list.slots()
}

// peek returns the next entry, if the level is 0, or else the next page.
func (c *cursor) peek() (slot, bool) {
	for len(c.rest[c.level]) == 0 {
		if c.level == c.top {
			return slot{}, false
		}
		c.level++
	}
	return c.rest[c.level][0], true
}

func (c *cursor) skip() { c.rest[c.level] = c.rest[c.level][1:] }

func (c *cursor) enter() {
	page := c.rest[c.level][0]
	c.skip()
	c.level--
	switch c.rest[c.level] = page.slots(); {
	case c.level > 0:
	case c.taken >= 2*denseRun:
		// A run through one page is likely to go on through the next.
		c.taken = denseRun - 1
	default:
		c.taken = 0
	}
}

// pairEntries yields, by key, the entries that a and b do not share.
// An entry that one side lacks is a zero slot there. With ranks, one that has moved is not shared.
func pairEntries(a, b slot, keyCount int, ranks bool, yield func(x, y slot) bool) {
	var left, right cursor
	left.start(a)
	right.start(b)
	for {
		x, hasX := left.peek()
		y, hasY := right.peek()
		switch {
		case !hasX && !hasY:
			return
		case hasX && hasY && x.same(y) && (!ranks || x.tag == y.tag):
			left.skip()
			right.skip()
		case hasX && left.level > 0 && (!hasY || left.level >= right.level):
			left.enter()
		case hasY && right.level > 0:
			right.enter()
		default:
			if hasX && hasY {
				order := compareKeys(x, y.slots()[:keyCount])
				hasX, hasY = order <= 0, order >= 0
			}
			if !yield(left.take(hasX), right.take(hasY)) {
				return
			}
		}
	}
}

func (c *cursor) take(wanted bool) slot {
	if !wanted {
		return slot{}
	}
	if c.taken++; c.taken == denseRun && c.top > 0 {
		warm(c.rest[0])
	}
	s := c.rest[0][0]
	c.skip()
	return s
}
