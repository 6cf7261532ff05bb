package schema_test

import (
	"strings"
	"testing"

	"github.com/plumb-net/plumb/internal/yang/schema"
)

var secrets = files(
	module("iana-crypt-hash", `typedef crypt-hash { type string; }`),
	module("m", `import iana-crypt-hash { prefix h; }
	typedef mine { type h:crypt-hash; }
	typedef classed { type string { mp:generated-class-name "SecretKey"; } }
	typedef either { type union { type uint8; type mine; } }
	leaf derived { type mine; }
	leaf member { type union { type boolean; type either; } }
	leaf classed { type classed; }
	leaf other-class { type string { mp:generated-class-name "Name"; } }
	leaf hashed { type string; mp:openconfig-hashed-value; }
	leaf-list md5-password { type union { type uint8; type binary; } }
	leaf plain-text-password-value { type string; }
	leaf no-password { type boolean; }
	leaf psk { type enumeration { enum on; } }
	container password-policy { leaf min-length { type uint8; } leaf name { type string; } }
	leaf ref { type leafref { path ../hashed; } }
	leaf union-ref { type union { type uint8; type leafref { path ../plain-text-password-value; } } }
	container denied { mp:default-deny-all;
		list l { key k; leaf k { type string; } leaf text { type string; } leaf n { type uint8; } } }
	list named { key k; leaf k { type string; } leaf open { type string; } container c { leaf n { type uint8; } } }`))

func sensitiveBelow(n *schema.Node) (all []string) {
	if n.Sensitive() {
		all = append(all, n.String())
	}
	for _, c := range n.Children() {
		all = append(all, sensitiveBelow(c)...)
	}
	return all
}

func TestSecretsAreKnownByTypeExtensionNameAndOption(t *testing.T) {
	s, err := schema.CompileWith(secrets, schema.Options{Sensitive: []string{`/m:named[k=a/b\]]/c`}})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "sensitive", strings.Join(sensitiveBelow(s.Root()), " "),
		"/derived /member /classed /hashed /md5-password /plain-text-password-value /ref /union-ref /denied/l/text /named/c/n")
	for name, want := range map[string]bool{"derived": true, "member": true, "classed": false} {
		equal(t, name+" is a crypt-hash", at(t, s, name).Type().CryptHash(), want)
	}
}

func TestVendorsTypesForSecretsAreKnown(t *testing.T) {
	s, err := schema.CompileWith(files(module("m", `
	typedef classed { type string { mp:generated-class-name "PasswordHash"; } }
	typedef hashed-leaf { type string; }
	typedef encrypted-leaf { type string; }
	typedef encrypted-leaf-hex { type string; }
	typedef unreadable { type string; }
	typedef readable { type string; }
	leaf srlinux { type classed; }
	container sros { leaf a { type hashed-leaf; } leaf b { type encrypted-leaf; } leaf c { type encrypted-leaf-hex; } }
	container junos { leaf a { type unreadable; } leaf b { type readable; } }`)), schema.Options{})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "sensitive", strings.Join(sensitiveBelow(s.Root()), " "), "/srlinux /sros/a /sros/b /sros/c /junos/a")
}

func TestSensitivePathMustResolve(t *testing.T) {
	for path, want := range map[string]string{
		"/named/opne": `sensitive path "/named/opne": /named: no child "opne"; did you mean "open"?`,
		"/named[k=a":  "a key lacks its ]",
		"":            `no child ""`,
	} {
		_, err := schema.CompileWith(secrets, schema.Options{Sensitive: []string{path}})
		contains(t, err, want)
	}
}
