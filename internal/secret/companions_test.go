package secret

import (
	"testing"

	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

func TestCompanions(t *testing.T) {
	const text = " { type string; }"
	name := func(n *schema.Node) string {
		if n == nil {
			return ""
		}
		return n.Name
	}
	for _, c := range []struct{ leaf, beside, readsIn, encoding string }{
		{"password", "leaf role" + text, "", ""},
		{"password", "leaf password-hashed" + text, "password-hashed", ""},
		{"password", "leaf password-hashed { config false; type string; }", "", ""},
		{"plain-text-password-value", "leaf encrypted-password" + text, "encrypted-password", ""},
		{"authentication-password", "leaf authentication-key" + text, "authentication-key", ""},
		{"secret", "leaf encryption { type enumeration { enum 0; enum 5; enum 8; enum 9; } }", "", "encryption"},
		{"secret", "leaf type { type enumeration { enum 0; enum 4; enum 5; enum 8; enum 9; } }", "", "type"},
		{"key", "leaf encryption { type uint8 { range 0..7; } }", "", "encryption"},
		{"password", "leaf password-type { type enumeration { enum clear; enum encrypted; } }", "", "password-type"},

		// These say something else than how the secret is stored.
		{"password", "leaf type { type uint8; }", "", ""},
		{"password", "leaf type" + text, "", ""},
		{"password", "leaf encryption { type enumeration { enum aes; enum des; } }", "", ""},
	} {
		root := yangtest.Compile(t, `module m { namespace "urn:m"; prefix m; container c { leaf `+c.leaf+text+c.beside+` } }`).Root()
		leaf := root.Child("c").Child(c.leaf)
		readsIn, encoding := Companions(leaf)
		if name(readsIn) != c.readsIn || name(encoding) != c.encoding {
			t.Errorf("%s beside %s: reads in %q, with its encoding in %q", c.leaf, c.beside, name(readsIn), name(encoding))
		}
		if readsIn != nil && !MayAccompany(readsIn) || encoding != nil && !MayAccompany(encoding) {
			t.Errorf("%s beside %s: MayAccompany rules out a companion", c.leaf, c.beside)
		}
		if ShowsSibling(leaf) || readsIn != nil && !ShowsSibling(readsIn) {
			t.Errorf("%s beside %s: the wrong leaf shows the other", c.leaf, c.beside)
		}
	}
}
