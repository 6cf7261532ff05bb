package codec

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"sync"

	"github.com/plumb-net/plumb/internal/yang/schema"
)

// A cache remembers recent names and values within one decode. Config repeats
// itself, so most need no look-up, no parsing and no memory of their own.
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

// fourDigits holds 0000 to 9999 in a row.
var fourDigits = sync.OnceValue(func() string {
	all := make([]byte, 0, 4*10000)
	for n := range 10000 {
		all = append(all, '0'+byte(n/1000), '0'+byte(n/100%10), '0'+byte(n/10%10), '0'+byte(n%10))
	}
	return string(all)
})

// numberText is string(raw), but all decodes share the memory of a small number.
// Thousands of small Configs would otherwise each have a "9000", and each would miss the processor's cache.
func numberText(raw []byte) string {
	n := 0
	for i, c := range raw {
		if i == 4 || c < '0' || c > '9' {
			return string(raw)
		}
		n = n*10 + int(c-'0')
	}
	return fourDigits()[4*n+4-len(raw) : 4*n+4]
}
