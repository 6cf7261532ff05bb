package codec

import (
	"fmt"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

// A place is a path that may not be known yet, since an entry's keys can come
// after the member that there is something to say about.
type place struct {
	parent *place
	node   *schema.Node
	keys   []string
	known  path.Path
}

// path may be called once decoding has ended.
func (p *place) path() path.Path {
	switch {
	case p.parent == nil || p.known != nil:
	case p.node != nil:
		p.known = p.parent.path().Child(p.node)
	case p.keys != nil:
		p.known = p.parent.path().Entry(p.keys)
	default:
		p.known = p.parent.path()
	}
	return p.known
}

// A frame is one step of the way to the value being read: a child, or an
// entry if node is nil. It gets a place only when one is asked for.
type frame struct {
	node  *schema.Node
	place *place
}

func (d *decoder) push(node *schema.Node) { d.frames = append(d.frames, frame{node: node}) }

func (d *decoder) pop() { d.frames = d.frames[:len(d.frames)-1] }

func (d *decoder) here() *place {
	at := &d.top
	for i := range d.frames {
		f := &d.frames[i]
		if f.place == nil {
			f.place = &place{parent: at, node: f.node}
		}
		at = f.place
	}
	return at
}

// A stray is a member that the schema lacks.
type stray struct {
	parent *place
	name   string
}

type fault struct {
	at      *place
	rule    path.Rule
	message string
}

func (f fault) resolve() *path.Error { return path.Errorf(f.at.path(), f.rule, "%s", f.message) }

// reject records a fault of the value being read. Only a strict decoder goes on.
func (d *decoder) reject(rule path.Rule, format string, args ...any) {
	switch {
	case d.stopped:
	case d.stored && rule != path.RuleSyntax:
		d.strays = append(d.strays, stray{parent: d.here()})
	case len(d.faults) == MaxErrors:
		// Not sooner, so that the keys after the last fault are still read.
		d.stopped = true
	default:
		d.faults = append(d.faults, fault{d.here(), rule, fmt.Sprintf(format, args...)})
		d.stopped = !d.strict
	}
}

// abort records a fault that nothing can be read after.
func (d *decoder) abort(format string, args ...any) {
	d.reject(path.RuleSyntax, format, args...)
	d.stopped = true
}
