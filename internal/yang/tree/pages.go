package tree

import (
	"math"
	"slices"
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
	// With strings.Compare, the keys of every look-up would be moved to the heap.
	switch {
	case len(a) != len(b):
		return len(a) - len(b)
	case a < b:
		return -1
	case a == b:
		return 0
	default:
		return 1
	}
}

func compareKeys(entry, keys slot) int {
	for i := range keys.len() {
		if c := compareText(entry.at(i).text(), keys.at(i).text()); c != 0 {
			return c
		}
	}
	return 0
}

func firstEntry(page slot) slot {
	for page.height() > 0 {
		page = page.at(0)
	}
	return page.at(0)
}

// search returns the place in page of the entry, or of the page that would hold it.
func search(page, keys slot) (int, bool) {
	lo, hi := 0, page.len()
	for lo < hi {
		mid := (lo + hi) / 2
		e := page.at(mid)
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

func lookup(page, keys slot) (slot, bool) {
	for {
		i, found := search(page, keys)
		if page.height() == 0 {
			if !found {
				return slot{}, false
			}
			return page.at(i), true
		}
		page = page.at(i)
	}
}

// store returns the list with entries in place of those in one page, to which the way leads.
func store(list slot, way []int, entries []slot) slot {
	root := arraySlot(storeIn(list, way, entries), list.height()+1)
	for root.height() > 0 && root.len() == 1 {
		root = root.at(0)
	}
	return root
}

// storeIn returns the pages that replace page: none, one or two.
func storeIn(page slot, way []int, entries []slot) []slot {
	if page.height() == 0 {
		return paginate(entries, 0)
	}
	i := way[0]
	return paginate(page.spliced(i, 1, storeIn(page.at(i), way[1:], entries)...), page.height())
}

// paginate spreads slots evenly over as few pages as will hold them.
func paginate(slots []slot, height int) []slot {
	pages := make([]slot, (len(slots)+pageSize-1)/pageSize)
	if len(pages) == 1 {
		pages[0] = newPage(slots, height)
		return pages
	}
	for i := range pages {
		// A copy, so that one live page does not keep all its old neighbours.
		part := slices.Clone(slots[i*len(slots)/len(pages) : (i+1)*len(slots)/len(pages)])
		pages[i] = newPage(part, height)
	}
	return pages
}

func newPage(slots []slot, height int) slot {
	page := arraySlot(slots, height)
	return page.tagged(lastRank(page))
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
	for i := range page.len() {
		if s := page.at(i); page.height() > 0 && !walk(s, yield) || page.height() == 0 && !yield(s) {
			return false
		}
	}
	return true
}

func count(page slot) int { return countTo(page, math.MaxInt) }

// countTo is count, but may stop once it is past most.
func countTo(page slot, most int) int {
	if page.height() == 0 {
		return page.len()
	}
	total := 0
	for i := range page.len() {
		if total += countTo(page.at(i), most-total); total > most {
			break
		}
	}
	return total
}

// lastRank returns the highest rank in a page, or -1 if it is empty.
func lastRank(page slot) int {
	last := -1
	for i := range page.len() {
		last = max(last, int(page.at(i).tag))
	}
	return last
}

// A cursor goes through a list in key order, and can step over a whole page.
type cursor struct {
	pages [maxHeight + 1]slot // the one that it is in at each height
	at    [maxHeight + 1]int  // the next place in each
	level int                 // the height of the page that the cursor is in
	top   int
	taken int // counts entries; at denseRun, the rest of that page is warmed
}

// maxHeight allows for more entries than fit in memory.
const maxHeight = 8

func (c *cursor) start(list slot) {
	c.level, c.top = list.height(), list.height()
	c.pages[c.level] = list
}

// peek returns the next entry, if the level is 0, or else the next page.
func (c *cursor) peek() (slot, bool) {
	for c.at[c.level] == c.pages[c.level].len() {
		if c.level == c.top {
			return slot{}, false
		}
		c.level++
	}
	return c.next(), true
}

func (c *cursor) next() slot { return c.pages[c.level].at(c.at[c.level]) }

func (c *cursor) skip() { c.at[c.level]++ }

func (c *cursor) enter() {
	page := c.next()
	c.skip()
	c.level--
	switch c.pages[c.level], c.at[c.level] = page, 0; {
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
				order := compareKeys(x, y.first(keyCount))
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
		warm(c.pages[0], c.at[0])
	}
	s := c.next()
	c.skip()
	return s
}
