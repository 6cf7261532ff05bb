package gnmi

import (
	"slices"

	pb "github.com/openconfig/gnmi/proto/gnmi"

	"github.com/plumb-net/plumb/internal/yang/codec/gnmicodec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/targets"
)

// translate returns what a notification says about config, deletes first.
// Whatever it cannot be sure of is Unclear, which costs a read; a wrong
// delete could cost a write.
func (d *dialect) translate(n *pb.Notification) []targets.Update {
	var updates []targets.Update
	for _, p := range n.GetDelete() {
		if at := d.locateNotice(n.GetPrefix(), p); at.kind == atVague {
			updates = append(updates, unclear(at.path))
		} else if at.kind == atConfig {
			updates = append(updates, deletion(at.path))
		}
	}
	for _, u := range n.GetUpdate() {
		if at := d.locateNotice(n.GetPrefix(), u.GetPath()); at.kind == atVague {
			updates = append(updates, unclear(at.path))
		} else if at.kind == atConfig {
			updates = append(updates, merges(d.root, at.path, u.GetVal())...)
		}
	}
	if n.GetAtomic() {
		return replacement(d.locateNotice(n.GetPrefix(), nil), updates, len(n.GetUpdate()) > 0)
	}
	return withOrderInDoubt(updates)
}

// locateChange is locate for a stream, where a key of * may be a wildcard.
func locateChange(root *schema.Node, prefix, p *pb.Path) place {
	if leavesConfig(root, prefix, p) {
		return place{kind: atNothing}
	}
	at := locate(root, prefix, p)
	if cut, found := beforeWildcard(at.path); found {
		return place{kind: atVague, path: cut}
	}
	return at
}

// leavesConfig reports whether the names alone lead to state or out of the
// schema. Most of a stream does, and is dropped here without allocating.
func leavesConfig(at *schema.Node, paths ...*pb.Path) bool {
	for _, p := range paths {
		for _, e := range p.GetElem() {
			name := e.GetName()
			if name == "" || isWildcard(name) || at.Kind != schema.Container && at.Kind != schema.List {
				return false
			}
			if at = at.Child(name); at == nil || !at.Config {
				return true
			}
		}
	}
	return false
}

func unclear(p path.Path) targets.Update { return targets.Update{Path: p, Unclear: true} }

func deletion(p path.Path) targets.Update {
	if len(p) > 0 && p.Last().Node.IsKey() {
		p = p.Parent() // an entry cannot outlive its key
	}
	return targets.Update{Path: p}
}

// merges returns what one value says. A leaf-list is one value, so an empty one
// is a delete; an empty list or container merges nothing.
func merges(root *schema.Node, p path.Path, value *pb.TypedValue) []targets.Update {
	n, _, err := gnmicodec.DecodeRunning(root, p, unwrapped(p, value))
	if err != nil {
		return []targets.Update{unclear(p)}
	}
	s := root
	if len(p) > 0 {
		s = p.Last().Node
	}
	data := jsonOf(value)
	var found survey
	switch {
	case s.Kind == schema.Container || s.Kind == schema.List:
		if hollow(n) || emptyArray.Match(data) {
			found = surveyJSON(s, data)
		}
	case n.Exists():
	case s.Kind == schema.LeafList && (data == nil || emptyArray.Match(data)):
		return []targets.Update{{Path: p}}
	default:
		return []targets.Update{unclear(p)}
	}
	switch {
	case found.emptied:
		return []targets.Update{unclear(p)}
	case !n.Exists(), found.state && !found.config:
		return nil
	case found.state && hollow(n): // keys may be there only to say whose state this is
		return []targets.Update{unclear(p)}
	default:
		return []targets.Update{{Path: p, Value: n}}
	}
}

// replacement returns the updates of an atomic notification, which holds all
// that there is at its prefix.
func replacement(prefix place, updates []targets.Update, hadValues bool) []targets.Update {
	if prefix.kind == atNothing || len(prefix.path) == 0 && hadValues && len(updates) == 0 {
		return nil
	}
	// With no prefix, or with nothing but state, the flag more likely marks a
	// bundle than says that all the config there is gone.
	hasConfig := slices.ContainsFunc(updates, func(u targets.Update) bool { return u.Value.Exists() })
	if prefix.kind == atVague || len(prefix.path) == 0 || hadValues && !hasConfig ||
		slices.ContainsFunc(updates, func(u targets.Update) bool { return u.Unclear }) {
		return []targets.Update{unclear(prefix.path)}
	}
	p := prefix.path
	if last := p.Last(); last.Keys != nil && last.Node.OrderedByUser && hasConfig {
		// To delete the entry and merge it again would move it to the end.
		return []targets.Update{unclear(p.Parent().Child(last.Node))}
	}
	return append([]targets.Update{{Path: p}}, updates...)
}

// withOrderInDoubt adds an Unclear for each user-ordered list that may have
// gained an entry: a notification does not say where in the list it went.
func withOrderInDoubt(updates []targets.Update) []targets.Update {
	var lists []path.Path
	note := func(list path.Path) {
		if !slices.ContainsFunc(lists, list.Equal) {
			lists = append(lists, list)
		}
	}
	for _, u := range updates {
		if !u.Value.Exists() {
			continue
		}
		p := u.Path
		if len(p) > 0 && p.Last().Node.IsKey() {
			p = p.Parent()
		}
		if last := p.Last(); last.Keys != nil && last.Node.OrderedByUser {
			note(p.Parent().Child(last.Node))
		} else if holdsOrder(u.Value) {
			note(u.Path)
		}
	}
	for _, list := range lists {
		updates = append(updates, unclear(list))
	}
	return updates
}

func holdsOrder(n tree.Node) bool {
	if n.Ordered() {
		return true
	}
	for c := range n.All() {
		if holdsOrder(c) {
			return true
		}
	}
	return false
}
