package schemastore

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"sync"
	"weak"

	"github.com/plumb-net/plumb/internal/yang/schema"
)

// A Cache shares compiled schemas by content. It keeps none alive: a schema stays
// for as long as someone holds it or any of its nodes. The zero value is ready to use.
type Cache struct {
	mu        sync.Mutex
	compiled  map[string]weak.Pointer[schema.Schema]
	compiling map[string]func() (*schema.Schema, error)
}

// Compile returns the schema of the files, and a digest of the options and of the files' names,
// bytes and Implement flags, in any order. Calls that overlap compile the same content once.
func (c *Cache) Compile(files []schema.File, o schema.Options) (*schema.Schema, string, error) {
	key := digest(files, o)
	s, compile := c.lookup(key, files, o)
	if s != nil {
		return s, key, nil
	}
	s, err := compile()
	return s, key, err
}

// lookup returns the schema, or else a function that compiles it once for all who ask.
func (c *Cache) lookup(key string, files []schema.File, o schema.Options) (*schema.Schema, func() (*schema.Schema, error)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s := c.compiled[key].Value(); s != nil {
		return s, nil
	}
	if c.compiling == nil {
		c.compiled = map[string]weak.Pointer[schema.Schema]{}
		c.compiling = map[string]func() (*schema.Schema, error){}
	}
	if c.compiling[key] == nil {
		c.compiling[key] = sync.OnceValues(func() (s *schema.Schema, err error) {
			defer func() { c.land(key, s) }()
			return schema.CompileWith(files, o)
		})
	}
	return nil, c.compiling[key]
}

// land records the end of a compilation. s is nil if it failed.
func (c *Cache) land(key string, s *schema.Schema) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.compiling, key)
	c.compiled[key] = weak.Make(s)
	maps.DeleteFunc(c.compiled, func(_ string, p weak.Pointer[schema.Schema]) bool { return p.Value() == nil })
}

func digest(files []schema.File, o schema.Options) string {
	// Files of one name keep their order, since the first wins where all else is equal.
	sorted := slices.Clone(files)
	slices.SortStableFunc(sorted, func(a, b schema.File) int { return cmp.Compare(a.Name, b.Name) })
	h := sha256.New()
	h.Write(fmt.Appendf(nil, "%t %q %q\n", o.Features == nil, slices.Sorted(slices.Values(o.Features)), slices.Sorted(slices.Values(o.Sensitive))))
	for _, omission := range o.LeftOut {
		h.Write(fmt.Appendf(nil, "%q\n", omission))
	}
	for _, f := range sorted {
		h.Write(fmt.Appendf(nil, "%q %t %d\n", f.Name, f.Implement, len(f.Data)))
		h.Write(f.Data)
	}
	return fmt.Sprintf("sha256:%x", h.Sum(nil))
}
