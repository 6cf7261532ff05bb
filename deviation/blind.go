package deviation

import (
	"maps"
	"slices"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// withheld stands for whatever secret a device has.
const withheld = sealPrefix + "withheld"

// Blind returns facts for Dry that tell where there are secrets, and nothing of
// what they are. So no plan made from them can show a secret, or confirm a guess
// at one, whatever Configs are added. The key must be new and random: with the
// ledger's, the digest of a guess could be compared with those in Deviations.
func Blind(in Facts, key ledger.Key) Facts {
	b := blinder{screen: NewScreen(in.Ledger, in.Configs), key: key}
	if in.Ledger != nil {
		in.Ledger = b.ledger(*in.Ledger)
	}
	in.Running = b.config(nil, in.Running)
	in.Unknown = slices.DeleteFunc(slices.Clone(in.Unknown), func(u codec.Unknown) bool { return u.Parent.Sensitive() })
	in.Key, in.History, in.Configs = key, NewHistory(), slices.Clone(in.Configs)
	for i := range in.Configs {
		c := &in.Configs[i]
		// A Deviation cannot be read without the ledger's key.
		if c.Secrets, c.Deviation = nil, nil; c.Intent != nil {
			c.Intent = BlindIntent(c.Intent, func(path.Path) string { return "" })
		}
	}
	return in
}

// BlindIntent returns an intent for facts that Blind has made. For each secret,
// origin returns "" if it is the one that was applied. Any other text makes it a
// new one, which is written, and equals only a secret of the same origin.
func BlindIntent(in *intent.Intent, origin func(path.Path) string) *intent.Intent {
	blind := *in
	for _, p := range in.Secrets {
		text := intent.Placeholder
		if from := origin(p); from != "" {
			text += from
		}
		blind.Tree = blind.Tree.Set(p, tree.NewLeaf(p.Last().Node, text))
	}
	return &blind
}

type blinder struct {
	screen Screen
	key    ledger.Key

	// applied holds the blinded intents of the ledger. What they spell out is
	// known to whoever may read the Configs.
	applied []tree.Node
}

func (b *blinder) ledger(state ledger.State) *ledger.State {
	state.Records, state.Pins = slices.Clone(state.Records), maps.Clone(state.Pins)
	for i, r := range state.Records {
		record, in := *r, *r.Intent
		in.Tree = unsealed(in.Tree)
		record.Intent, state.Records[i], b.applied = &in, &record, append(b.applied, in.Tree)
	}
	for at, pin := range state.Pins {
		if isSealed(pin.Wrote) {
			pin.Reads = tree.Node{}
		}
		pin.Wrote = unsealed(pin.Wrote)
		state.Pins[at] = pin
	}
	state.Stay, state.Found = unsealed(state.Stay), b.config(nil, state.Found)
	return &state
}

// unsealed returns n with the placeholder for each sealed value.
func unsealed(n tree.Node) tree.Node {
	if isSealed(n) {
		return tree.NewLeaf(n.Schema(), intent.Placeholder)
	}
	return n.Map(unsealed)
}

// config blinds n, a part of a device's config whose path is p.
func (b *blinder) config(p path.Path, n tree.Node) tree.Node {
	return b.screen.replace(p, n, func(p path.Path, n tree.Node) tree.Node {
		known := slices.ContainsFunc(b.applied, func(want tree.Node) bool {
			want = want.Get(p)
			return want.Kind() == tree.Entry || tree.Equal(want, n)
		})
		switch {
		case n.Kind() == tree.Entry && known:
			return b.config(p, n)
		case n.Kind() == tree.Entry:
			return b.renamed(b.config(p, n))
		case known:
			return n
		case n.Kind() == tree.LeafList:
			return tree.NewLeafList(n.Schema(), []string{withheld})
		default:
			return tree.NewLeaf(n.Schema(), withheld)
		}
	})
}

// renamed returns an entry with digests for its secret keys.
func (b *blinder) renamed(entry tree.Node) tree.Node {
	children := slices.Collect(entry.All())
	for i, c := range children {
		if isKey(c) && c.Schema().Sensitive() {
			children[i] = tree.NewLeaf(c.Schema(), string(sum(b.key, "withheld", c.Value())))
		}
	}
	return tree.NewEntry(entry.Schema(), children)
}
