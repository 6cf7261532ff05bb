package deviation

import (
	"maps"
	"slices"
	"strings"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/secret"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A decision never works on secrets. It first seals each intent, putting a keyed
// digest in place of every secret, so that intents can be merged, compared and
// stored as ever. Only the edits that go to the device are opened again.

// sealPrefix starts a sealed value, as it does intent.Placeholder.
const sealPrefix = "\x00"

func seal(key ledger.Key, text string) string { return sealPrefix + string(sum(key, "secret", text)) }

func isSealed(n tree.Node) bool { return strings.HasPrefix(n.Value(), sealPrefix) }

type sealMemo struct {
	key     ledger.Key
	intents map[*intent.Intent]*intent.Intent

	// vault holds the texts of the intents' sealed values.
	vault map[string]string
}

// sealIntents replaces the intents in the facts with sealed ones.
func (d *decision) sealIntents() {
	prev := d.memo.seals
	next := sealMemo{key: d.Key, intents: map[*intent.Intent]*intent.Intent{}, vault: prev.vault}
	for _, c := range d.Configs {
		if c.Intent != nil && len(c.Intent.Secrets) > 0 {
			next.intents[c.Intent] = prev.intents[c.Intent]
		}
	}
	if !maps.Equal(prev.intents, next.intents) {
		next.vault = map[string]string{}
		for in, sealed := range next.intents {
			again := sealIntent(d.Key, in, next.vault)
			if sealed == nil {
				next.intents[in] = again
			}
		}
	}
	d.memo.seals, d.vault = next, next.vault
	if len(next.intents) > 0 {
		d.Configs = slices.Clone(d.Configs)
	}
	shared := true // with the memo
	for i, c := range d.Configs {
		if sealed := next.intents[c.Intent]; sealed != nil {
			d.Configs[i].Intent = sealed
		}
		if len(c.Secrets) > 0 && shared {
			d.vault, shared = maps.Collect(maps.All(d.vault)), false
		}
		for _, text := range c.Secrets {
			d.vault[seal(d.Key, text)] = text
		}
	}
}

func sealIntent(key ledger.Key, in *intent.Intent, vault map[string]string) *intent.Intent {
	sealed := *in
	for _, p := range in.Secrets {
		if text := in.Tree.Get(p).Value(); text != intent.Placeholder {
			value := seal(key, text)
			sealed.Tree, vault[value] = sealed.Tree.Set(p, tree.NewLeaf(p.Last().Node, value)), text
		}
	}
	return &sealed
}

// isSecret reports whether n is a value that must not be shown or kept.
func isSecret(n tree.Node) bool {
	return n.IsValue() && (n.Schema().Sensitive() || isSealed(n) || secret.ShowsSibling(n.Schema()))
}

// holdsSecret reports whether n is or holds a secret.
func holdsSecret(n tree.Node) bool {
	for c := range n.All() {
		if holdsSecret(c) {
			return true
		}
	}
	return isSecret(n)
}

// secretAt reports whether any intent has a secret at or below p. The device
// may hold that of one that is shadowed.
func secretAt(m *intent.Sum, p path.Path) bool {
	for _, own := range m.Setters(p) {
		if holdsSecret(own) {
			return true
		}
	}
	return false
}

// eachSecret visits the secrets in n, whose path is p.
func eachSecret(p path.Path, n tree.Node, visit func(path.Path, tree.Node)) {
	if isSecret(n) {
		visit(p, n)
	}
	for c := range n.All() {
		if holdsSecret(c) {
			eachSecret(c.Under(p), c, visit)
		}
	}
}

// withoutSecrets returns what of n may be kept and put back later. An entry that
// has a secret goes whole: a user without a password is not the user that was there.
func withoutSecrets(n tree.Node) tree.Node {
	if isSecret(n) || n.Stands() && ownsSecret(n) {
		return tree.Node{}
	}
	return n.Map(withoutSecrets)
}

func ownsSecret(n tree.Node) bool {
	for c := range n.All() {
		if isSecret(c) || c.Kind() == tree.Container && !c.Stands() && ownsSecret(c) {
			return true
		}
	}
	return false
}

// companions returns the paths of the leaves that a device changes along with the secret at p.
func companions(p path.Path) (paths []path.Path) {
	readsIn, encoding := secret.Companions(p.Last().Node)
	for _, s := range []*schema.Node{readsIn, encoding} {
		if s != nil {
			paths = append(paths, p.Parent().Child(s))
		}
	}
	return paths
}

func mayAccompany(s *schema.Node) bool {
	return s != nil && s.Kind == schema.Leaf && secret.MayAccompany(s)
}

// accompanies reports whether the leaf s goes with a secret that holder, a part of an intent, has.
func accompanies(holder tree.Node, s *schema.Node) bool {
	if !mayAccompany(s) {
		return false
	}
	for c := range holder.All() {
		if !isSealed(c) {
			continue
		}
		if readsIn, encoding := secret.Companions(c.Schema()); s == encoding || s == readsIn && !holder.Child(s).Exists() {
			return true
		}
	}
	return false
}

// storedSecret returns what a device shows of the secret at p.
func storedSecret(running tree.Node, p path.Path) tree.Node {
	return storedIn(running.Get(p.Parent()), p.Last().Node)
}

// storedIn is storedSecret for the child s of a container or entry.
func storedIn(holder tree.Node, s *schema.Node) tree.Node {
	stored := holder.Child(s)
	if readsIn, _ := secret.Companions(s); readsIn != nil && (!stored.Exists() || secret.Blank(stored.Value())) {
		return tree.Either(holder.Child(readsIn), stored)
	}
	return stored
}
