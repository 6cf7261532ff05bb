// Package codec reads and writes config trees as RFC 7951 JSON.
//
// There are two main readers. DecodeIntent is for what people write: it is strict,
// and reports all that is wrong at once. DecodeRunning is for what devices
// send: it takes whatever has a clear meaning and fails on the rest, so that a
// bad read never looks like missing config. It reads the whole config of every
// device on each sync, so it builds the tree in one pass over the bytes.
//
// No error shows the value of a node that is Sensitive.
// Every function is safe for concurrent use, and none keeps its input.
package codec

import (
	"bytes"
	"slices"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

const (
	// MaxBytes is the size of the largest value that is read.
	MaxBytes = 256 << 20
	// MaxDepth is how deep a value's objects and arrays may nest.
	MaxDepth = 256
	// MaxItems is the length of the longest leaf-list that is read.
	MaxItems = 1 << 20
	// MaxErrors is how many errors DecodeIntent reports before it stops.
	MaxErrors = 100
)

// An Unknown is a node that a device sent and the schema lacks.
type Unknown struct {
	Parent path.Path
	Name   string
}

// InOrderedLists returns the first Unknown in each user-ordered list, and in each
// entry of one, by its qualified path. To move those can lose it.
func InOrderedLists(unknown []Unknown) map[string]Unknown {
	first := map[string]Unknown{}
	for _, u := range slices.Backward(unknown) {
		for p := u.Parent; len(p) > 0; p = p.Parent() {
			if p.Last().Node.OrderedByUser {
				first[p.Qualified()], first[p.Entry(nil).Qualified()] = u, u
			}
		}
	}
	return first
}

// DecodeIntent reads the value that a user wrote for p. It returns the node at
// p, or else what is wrong. An entry takes from p the keys that it lacks.
//
// Beyond RFC 7951 it reads names without a module, numbers and booleans as
// strings, a list of one entry as an object, a leaf-list of one item as that
// item, and {} for an empty leaf.
func DecodeIntent(root *schema.Node, p path.Path, data []byte) (tree.Node, []*path.Error) {
	d := decoder{strict: true}
	n := d.decode(root, p, data)
	if len(d.faults) == 0 {
		return n, nil
	}
	errs := make([]*path.Error, len(d.faults))
	for i, f := range d.faults {
		errs[i] = f.resolve()
	}
	return tree.Node{}, errs
}

// DecodeRunning reads the value that a device sent for p, bare or wrapped in
// its node's name, and returns the node at p. An entry takes from p the keys
// that it lacks. State and metadata are dropped, and a value outside its type
// is kept as text. A bare {} for a leaf, leaf-list or list means it is absent.
//
// A null in place of config is an error, since it does not say whether the
// node is absent or could not be read. Only a nested empty leaf may be null,
// and is then present. Errors are of type *path.Error.
func DecodeRunning(root *schema.Node, p path.Path, data []byte) (tree.Node, []Unknown, error) {
	var d decoder
	return d.lenient(root, p, data)
}

// DecodeStored reads a whole config that Encode wrote, perhaps under other models.
// What has another shape in these, or is now beside another case of a choice, is left out.
// It is unknown at its own path, with no Name.
func DecodeStored(root *schema.Node, data []byte) (tree.Node, []Unknown, error) {
	d := decoder{stored: true}
	return d.lenient(root, nil, data)
}

func (d *decoder) lenient(root *schema.Node, p path.Path, data []byte) (tree.Node, []Unknown, error) {
	n := d.decode(root, p, data)
	if len(d.faults) > 0 {
		return tree.Node{}, nil, d.faults[0].resolve()
	}
	var unknown []Unknown
	for _, u := range d.strays {
		unknown = append(unknown, Unknown{u.parent.path(), u.name})
	}
	return n, unknown, nil
}

var byteOrderMark = []byte("\ufeff")

func (d *decoder) decode(root *schema.Node, p path.Path, data []byte) tree.Node {
	d.top = place{known: p}
	s := root
	if len(p) > 0 {
		s = p.Last().Node
	}
	data = bytes.TrimPrefix(data, byteOrderMark)
	if len(data) > MaxBytes {
		d.abort("the value is larger than %d MiB", MaxBytes>>20)
		return tree.Node{}
	}
	inner, wrapped := unwrap(s, data)
	switch {
	case wrapped && d.strict:
		d.reject(path.RuleUnknown, "the value is wrapped in %q, which the path already names; give only what is inside", ownName(s))
		return tree.Node{}
	case wrapped:
		data = inner
	case !d.strict && !takesMap(s, p) && isEmptyObject(data):
		return tree.Node{}
	}
	d.cache = newCache(len(data))
	d.open(data)
	n := d.outermost(s, p)
	d.close()
	return n.Pack()
}

// takesMap reports whether the value at p, whose schema node is s, may be an object.
func takesMap(s *schema.Node, p path.Path) bool {
	return s.Kind == schema.Container || s.Kind == schema.AnyData || p.Last().Keys != nil
}

// outermost reads the value at p, whose schema node is s.
func (d *decoder) outermost(s *schema.Node, p path.Path) tree.Node {
	keys := p.Last().Keys
	switch kind := d.in.PeekKind(); {
	case kind == 'n':
		d.null()
		return tree.Node{}
	case keys != nil && kind == '[' && !d.strict:
		return d.onlyEntry(s, keys)
	case keys != nil:
		return d.entry(s, keys)
	case kind == '{' && s.Type() != nil && !isEmptyObject(d.data):
		// More likely the leaf's parent than a value outside its type.
		d.misshapen("this takes a value")
		return tree.Node{}
	}
	n := d.value(s)
	if n.Exists() && len(d.faults) == 0 && s.IsKey() {
		d.matchKey(n, p.Parent().Last().Keys[s.Index])
	}
	return n
}
