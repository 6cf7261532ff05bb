package gnmi

import (
	"errors"
	"slices"

	pb "github.com/openconfig/gnmi/proto/gnmi"

	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/codec/gnmicodec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/targets"
	"github.com/plumb-net/plumb/targets/internal/wire"
)

// assemble returns what a reply holds. It may start above or below what was asked.
func (d *dialect) assemble(asked scope, reply *pb.GetResponse) (targets.Reading, error) {
	a := assembly{dialect: d, asked: asked.path, items: map[string]*items{}}
	if len(reply.GetNotification()) == 0 {
		return targets.Reading{}, errors.New("the reply holds no notification")
	}
	for _, n := range reply.GetNotification() {
		for _, u := range n.GetUpdate() {
			if err := a.add(d.locateAnswer(asked, n.GetPrefix(), u.GetPath()), u.GetVal()); err != nil {
				return targets.Reading{}, errors.New(wire.Tidy(err.Error()))
			}
		}
	}
	for _, list := range a.items {
		a.config = a.config.Set(list.path, tree.NewLeafList(list.path.Last().Node, list.values))
	}
	if a.astray && !a.config.Get(a.asked).Exists() {
		return targets.Reading{}, errors.New("the reply is about another path")
	}
	return targets.Reading{Config: a.config.Pack(), Unknown: a.unknown}, nil
}

// An assembly puts together the updates of one reply.
type assembly struct {
	*dialect
	asked   path.Path
	config  tree.Node
	items   map[string]*items // by path
	unknown []codec.Unknown
	astray  bool // some update is neither above nor below what was asked
}

// items are the values of a leaf-list that comes a few at a time.
type items struct {
	path   path.Path
	values []string
	seen   map[string]bool
}

func (a *assembly) addItems(p path.Path, old, more tree.Node) {
	list := a.items[p.Qualified()]
	values := more.Values()
	if list == nil {
		list, values = &items{path: p, seen: map[string]bool{}}, slices.Concat(old.Values(), values)
		a.items[p.Qualified()] = list
	}
	for _, v := range values {
		if !list.seen[v] {
			list.seen[v], list.values = true, append(list.values, v)
		}
	}
}

func (a *assembly) add(at place, value *pb.TypedValue) error {
	switch at.kind {
	case atNothing:
		return nil
	case atVague:
		return at.why
	case atUnknown:
		a.astray = a.astray || !a.asked.Contains(at.path)
		a.unknown = append(a.unknown, codec.Unknown{Parent: at.path, Name: at.name})
		a.imply(at.path)
		return nil
	}
	n, unknown, err := gnmicodec.DecodeRunning(a.root, at.path, unwrapped(at.path, value))
	if err != nil {
		return err
	}
	a.unknown = append(a.unknown, unknown...)
	if !a.asked.Contains(at.path) {
		// A value with nothing known in it may be the one asked for, under the wrong path.
		a.astray = a.astray || !at.path.Contains(a.asked) || len(unknown) > 0 && (!n.Exists() || n.Bare())
	}
	if old := a.config.Get(at.path); old.Kind() == tree.LeafList {
		a.addItems(at.path, old, n)
	} else {
		a.config = a.config.Set(at.path, tree.Merge(old, n))
	}
	if len(unknown) > 0 {
		a.imply(at.path)
	}
	return nil
}

// imply makes sure of the entries and presence containers on the way to p.
// They exist even if all that they hold is unknown.
func (a *assembly) imply(p path.Path) {
	for ; len(p) > 0 && !a.config.Get(p).Exists(); p = p.Parent() {
		switch last := p.Last(); {
		case last.Keys != nil:
			a.config = a.config.Set(p, tree.BareEntry(last.Node, last.Keys))
		case last.Node.Presence:
			a.config = a.config.Set(p, tree.NewContainer(last.Node, nil))
		}
	}
}
