package codec

import (
	"bytes"
	"hash/maphash"
	"math/bits"

	"github.com/plumb-net/plumb/internal/yang/schema"
)

// A cache remembers recent names and values within one decode. Config repeats
// itself, so most need no look-up, no parsing and no allocation.
// Each spelling has two places that it may be in, and pushes out the older.
type cache struct {
	names  [][2]cachedName
	values [][2]cachedValue
}

type cachedName struct {
	parent, child *schema.Node
	name          string
}

type cachedValue struct {
	typ   *schema.Type
	raw   []byte // a part of the input
	value string
}

const (
	maxCacheSets = 512
	bytesPerSet  = 128 // so that a small value does not pay for a large cache
)

var seed = maphash.MakeSeed()

func newCache(inputSize int) cache {
	sets := min(1<<bits.Len(uint(inputSize/bytesPerSet)), maxCacheSets)
	return cache{make([][2]cachedName, sets), make([][2]cachedValue, sets)}
}

// child returns the child of parent that has this name, or nil.
func (c *cache) child(parent *schema.Node, name []byte) *schema.Node {
	set := &c.names[(maphash.Bytes(seed, name)^maphash.Comparable(seed, parent))&uint64(len(c.names)-1)]
	for i := range set {
		if e := &set[i]; e.parent == parent && e.name == string(name) {
			return e.child
		}
	}
	text := string(name)
	set[0], set[1] = cachedName{parent, parent.Child(text), text}, set[0]
	return set[0].child
}

// canonical returns the canonical text of a JSON scalar of type t, and keeps raw.
// One decode calls either this or parse, so parse finds only what it has checked.
func (c *cache) canonical(t *schema.Type, raw []byte) string {
	set, known := c.value(t, raw)
	if known == nil {
		set[0], set[1], known = cachedValue{t, raw, t.Canonical(spelling(raw))}, set[0], &set[0]
	}
	return known.value
}

// parse is canonical, but refuses a scalar that is outside its type.
func (c *cache) parse(t *schema.Type, raw []byte) (string, error) {
	set, known := c.value(t, raw)
	if known != nil {
		return known.value, nil
	}
	text, err := t.Parse(spelling(raw))
	if err == nil {
		set[0], set[1] = cachedValue{t, raw, text}, set[0]
	}
	return text, err
}

// value returns the places that a scalar may be in, and the one that it is in or nil.
func (c *cache) value(t *schema.Type, raw []byte) (*[2]cachedValue, *cachedValue) {
	set := &c.values[maphash.Bytes(seed, raw)&uint64(len(c.values)-1)]
	for i := range set {
		if e := &set[i]; e.typ == t && bytes.Equal(e.raw, raw) {
			return set, e
		}
	}
	return set, nil
}
