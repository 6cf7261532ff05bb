package xmlcodec

import (
	"bytes"
	"io"
	"slices"

	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A Dialect is how a device's XML departs from the standard.
type Dialect struct {
	// Deactivates says that an attribute may switch a statement off.
	Deactivates bool
	// EmptyKeys says that a key which an entry lacks is empty.
	EmptyKeys bool
	// IgnoresInsert says that an entry or item can only be put last, and only by creating it.
	IgnoresInsert bool
}

// A Reply is what a device holds, be it in force or deactivated.
type Reply struct {
	config   tree.Node
	unknown  []codec.Unknown
	inactive []deactivated
}

type deactivated struct {
	path path.Path
	mark activation
}

// An activation is one of the two attributes by which Junos switches a statement off and on.
type activation uint8

const (
	active    activation = iota
	plainMark            // inactive="inactive" and active="active"
	yangMark             // jcmd:active="false" and "true"
)

const jcmdNamespace = "http://yang.juniper.net/junos/jcmd"

// DecodeReply is DecodeRunning for a device that has a dialect.
func DecodeReply(root *schema.Node, r io.Reader, dialect Dialect) (Reply, error) {
	d := decoder{root: root, children: map[childKey]*schema.Node{}, dialect: dialect}
	d.open(r, root.Modules())
	reply := Reply{config: d.document().Pack()}
	if d.fault != nil {
		return Reply{}, path.Errorf(pathOf(d.fault.steps), d.fault.rule, "line %d: %s", d.fault.line, d.fault.message)
	}
	for _, s := range d.strays {
		if s.mark != active {
			reply.inactive = append(reply.inactive, deactivated{pathOf(s.steps), s.mark})
		} else {
			reply.unknown = append(reply.unknown, codec.Unknown{Parent: pathOf(s.steps), Name: s.name})
		}
	}
	return reply, nil
}

// Active returns the config that is in force, and the nodes in it that the schema lacks.
func (r Reply) Active() (tree.Node, []codec.Unknown) {
	if len(r.inactive) == 0 {
		return r.config, r.unknown
	}
	config, marks := r.config, r.marks()
	for _, d := range r.inactive {
		config = config.Delete(d.path)
	}
	return config, slices.DeleteFunc(slices.Clone(r.unknown), func(u codec.Unknown) bool {
		for p := u.Parent; len(p) > 0; p = p.Parent() {
			if marks[p.Qualified()] != active {
				return true
			}
		}
		return false
	})
}

func (r Reply) marks() map[string]activation {
	marks := make(map[string]activation, len(r.inactive))
	for _, d := range r.inactive {
		marks[d.path.Qualified()] = d.mark
	}
	return marks
}

// noteActivation looks at one attribute of the element that is being opened.
func (s *scanner) noteActivation(name, value []byte) {
	switch {
	case string(name) == "inactive" && string(value) == "inactive":
		s.activation = plainMark
	case bytes.HasSuffix(name, []byte(":active")) && string(value) == "false":
		s.activation = yangMark
	}
}

// deactivated reads the open element, which is a child of s, and notes its path.
// One marked item stands for its whole leaf-list.
func (d *decoder) deactivated(s, child *schema.Node, start mark) {
	found, entries := stray{mark: d.activation, steps: []path.Step{{Node: child}}}, len(d.repeats)
	d.activation = active
	d.member(s, start)
	if child.Kind == schema.List {
		if len(d.repeats) == entries {
			return
		}
		found.steps[0].Keys = d.repeats[entries].Keys()
	}
	d.strays = append(d.strays, found)
}
