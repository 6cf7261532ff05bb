package deviation

import (
	"slices"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// configLost reports whether a device that has come back was reset or replaced:
// it has nothing of what it is known to have had, and accepting that would
// record an outage as a deviation. Where all drift is reverted, it is just drift.
func (d *decision) configLost() bool {
	news := false
	for i, out := range d.outcomes {
		vs := d.verdictsOf(i)
		var rest []*Drift
		for _, dr := range out.Accepted {
			v, listed := vs.at[pathDigest(d.Key, dr.Text)]
			switch known := listed && v.value == valueDigest(d.Key, dr); {
			case !listed:
				rest = append(rest, dr)
			case known && dr.Reason != Missing:
				return false
			case !known && dr.Reason == Missing:
				news = true
			}
		}
		if len(rest) > 0 && vs.at[restMark].value != restDigest(d.Key, rest) {
			news = news || slices.ContainsFunc(rest, func(dr *Drift) bool { return dr.Reason == Missing })
		}
		if slices.ContainsFunc(out.Secrets, func(s Secret) bool { return s.Check != Unverifiable }) {
			return false
		}
		if slices.ContainsFunc(out.Pinned, func(dr *Drift) bool { return dr.value.Exists() }) {
			return false
		}
	}
	return news && !d.survives(nil, d.applied.Tree, d.Running)
}

// survives reports whether have holds anything of want that a blank device
// would not. Ports come with their names, leaves with their defaults or what
// was found at first, and a setting such as the host name with anything at all.
func (d *decision) survives(p path.Path, want, have tree.Node) bool {
	switch {
	case !have.Exists(), have.IsDefault():
		return false
	case want.IsValue():
		inEntry := slices.ContainsFunc(p, func(s path.Step) bool { return s.Keys != nil })
		return tree.Equal(want, have) || inEntry && !tree.Equal(have, d.state.Found.Get(p))
	case want.Stands() && d.state.Created[p.Qualified()]:
		return true
	}
	for _, twin := range intent.Twins(want) {
		want = want.Delete(twin.Path)
	}
	for c := range want.All() {
		if !isKey(c) && d.survives(c.Under(p), c, have.Peer(c)) {
			return true
		}
	}
	return false
}

func isKey(n tree.Node) bool { return n.Kind() == tree.Leaf && n.Schema().IsKey() }
