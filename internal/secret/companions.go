package secret

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumb-net/plumb/internal/yang/schema"
)

const hashedSuffix = "-hashed"

// A pair is a leaf that takes a secret, and the sibling that then shows it.
type pair struct {
	written, readsIn string
	derived          bool // what it shows is a key that is made from the secret
}

var junosPairs = []pair{
	{"plain-text-password-value", "encrypted-password", false},
	{"authentication-password", "authentication-key", true},
	{"privacy-password", "privacy-key", true},
}

func junosPair(leaf *schema.Node) pair {
	if i := slices.IndexFunc(junosPairs, func(p pair) bool { return p.written == leaf.Name }); i >= 0 {
		return junosPairs[i]
	}
	return pair{}
}

// Companions returns the sibling in which the secret at leaf may read back,
// and the sibling that names its encoding. Either may be nil.
func Companions(leaf *schema.Node) (readsIn, encoding *schema.Node) {
	if leaf == nil || leaf.Kind != schema.Leaf || leaf.Parent == nil {
		return nil, nil
	}
	readsIn = sibling(leaf, cmp.Or(junosPair(leaf).readsIn, leaf.Name+hashedSuffix))
	for _, name := range [...]string{
		leaf.Name + "-encryption-type", leaf.Name + "-encryption", leaf.Name + "-type",
		"encryption-type", "encrypt-type", "encryption", "type",
	} {
		if n := sibling(leaf, name); n != nil && !leaf.Excludes(n) && namesEncoding(n) {
			return readsIn, n
		}
	}
	return readsIn, nil
}

// MayAccompany is a quick test of a leaf's name: if it fails, Companions returns that leaf for no other.
func MayAccompany(leaf *schema.Node) bool {
	return strings.HasSuffix(leaf.Name, hashedSuffix) || strings.HasSuffix(leaf.Name, "type") || strings.HasSuffix(leaf.Name, "encryption") ||
		slices.ContainsFunc(junosPairs, func(p pair) bool { return p.readsIn == leaf.Name })
}

// Derived reports whether the sibling in which the secret at leaf reads back
// holds something made from it. Whatever its shape, that cannot be checked.
func Derived(leaf *schema.Node) bool { return junosPair(leaf).derived }

// ShowsSibling reports whether leaf is where the secret of a sibling reads back.
func ShowsSibling(leaf *schema.Node) bool {
	for _, p := range junosPairs {
		if leaf.Name == p.readsIn {
			return sibling(leaf, p.written) != nil
		}
	}
	name, ok := strings.CutSuffix(leaf.Name, hashedSuffix)
	return ok && sibling(leaf, name) != nil
}

// sibling returns the config leaf of that name beside leaf, unless it is a key.
func sibling(leaf *schema.Node, name string) *schema.Node {
	n := leaf.Parent.Child(name)
	if n == nil || n == leaf || n.Kind != schema.Leaf || !n.Config || n.IsKey() {
		return nil
	}
	return n
}

// namesEncoding tells by the values that n takes: an encoding can say "clear",
// and can say "not clear". A choice of cipher cannot say the first.
func namesEncoding(n *schema.Node) bool {
	takes := func(values ...string) bool {
		return slices.ContainsFunc(values, func(value string) bool {
			_, err := n.Type().Parse(value, schema.Text)
			return err == nil
		})
	}
	switch {
	case takes("any text"):
		return false
	case takes("0") && takes("5", "6", "7", "8", "9"):
		// Unless the name vouches for it, a mere range of numbers is something else.
		return strings.Contains(n.Name, "encrypt") || !takes("1", "2")
	}
	return takes("clear", "cleartext", "clear-text", "plain", "plaintext", "plain-text", "unencrypted") &&
		takes("encrypted", "hashed", "hidden", "proprietary", "type7", "type-7")
}
