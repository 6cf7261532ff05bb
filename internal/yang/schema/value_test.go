package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

const valueImports = `import ietf-inet-types { prefix inet; } import ietf-yang-types { prefix yang; }`

const valueTypedefs = `
	identity kind; identity fast; identity eth { base kind; } identity gig { base eth; base fast; }
	typedef gaps { type int8 { range "-10..-5 | 1 | 5..max"; } }
	typedef lower { type string { pattern '[a-z]*'; } }
	typedef flags { type bits { bit b { position 3; } bit c; bit a { position 1; } } }
	typedef ipv6-address { type string { pattern '[0-9a-fA-F:]*'; } }
	typedef ip-prefix { type union { type string { pattern '[0-9./]*'; } type string { pattern '[0-9a-fA-F:/]*'; } } }
	typedef date-and-time { type string; }
	typedef hex-string { type string { pattern '[0-9A-F]*'; } }
`

// In a case's text a leading " means Quoted, # Number and ? Bool. A wanted "!words" is an error with those words.
var values = []struct {
	typ   string
	cases map[string]string
}{
	{`uint16 { range 68..9216; }`, map[string]string{
		"+0100": "100", `"1500`: "1500", "#1e3": "1000", "#1500.0": "1500", "#15000e-1": "1500", "#9217": "!9217 is outside 68..9216",
		"#100.5": "!not a whole number", "1e3": "!not a whole", "0x50": "!not a whole", "": "!not a whole", "1 00": "!not a whole",
		"?true": "!not a whole", "#1e99999999999999999999": "!outside",
	}},
	{`gaps { range "min..-6 | 100..max"; }`, map[string]string{"-10": "-10", "127": "127", "-5": "!outside -10..-6 | 100..127", "1": "!outside"}},
	{`int8;`, map[string]string{"-0": "0", "-128": "-128", "128": "!outside", "#0e999999999": "0"}},
	{`int64;`, map[string]string{"-9223372036854775808": "-9223372036854775808", "9223372036854775808": "!outside", "#-1e17": "!quote it"}},
	{`uint64;`, map[string]string{
		"#18446744073709551615": "18446744073709551615", "18446744073709551616": "!outside", "-1": "!outside", "#1e15": "1000000000000000",
		"#1.8446744073709552e19": "!quote it", "#18446744073709552000": "!quote it",
	}},
	{`decimal64 { fraction-digits 2; range -40..10.5; }`, map[string]string{
		"1.50": "1.5", "2": "2.0", "-0.50": "-0.5", "-0.0": "0.0", "1.050": "1.05", "#1e-2": "0.01",
		"1.234": "!more than 2 fraction digits", "10.51": "!outside -40.0..10.5", "1.": "!not a decimal", "NaN": "!not a decimal",
	}},
	{`decimal64 { fraction-digits 18; }`, map[string]string{"-9.223372036854775808": "-9.223372036854775808", "9.3": "!outside"}},
	{`boolean;`, map[string]string{"?true": "true", `"false`: "false", "True": "!not true or false", "#1": "!not true or false"}},
	{`empty;`, map[string]string{"": "", "x": "!has none"}},
	{`string;`, map[string]string{
		"#100": "100", "A\tb\r\n\uFFFD": "A\tb\r\n\uFFFD", "?true": "!quote it", "#1.10": "!quote it", "#1e3": "!quote it", "#010": "!quote it",
		"a\x00": "!U+0000", "\uFFFE": "!U+FFFE", "\xff": "!not UTF-8",
	}},
	{`string { length 1..2; }`, map[string]string{"éé": "éé", "": "!length 0, outside 1..2", strings.Repeat("é", 9999): "!é…"}},
	{`lower { pattern 'tmp.*' { modifier invert-match; } pattern '.+' { error-message "say something"; } }`, map[string]string{
		"atmp": "atmp", "tmpa": "!forbidden pattern", "a1": "!pattern '[a-z]*'", "": "!say something",
	}},
	{`string { pattern '^a$'; }`, map[string]string{"^a$": "^a$", "a": "!pattern"}},
	{`enumeration { enum permit; enum 10; enum true; }`, map[string]string{
		"#10": "10", "?true": "true", "?false": "!quote it", "permti": `!not one of 10, permit, true; did you mean "permit"?`,
	}},
	{`flags;`, map[string]string{"c a  b": "a b c", "a\tb": "a b", "a a": "a", " a": "a", "": "", " ": "", "a d": `!the bit "d"`}},
	{`flags { bit c; bit a; }`, map[string]string{"c a": "a c", "b": `!the bit "b"`}},
	{`binary { length 1..3; }`, map[string]string{"YW\nJj": "YWJj", "YR==": "YQ==", "YWJ=": "YWI=", "YQ": "!not base64", "Y===": "!not base64", "YWJjZA==": "!length 4"}},
	{`identityref { base kind; }`, map[string]string{
		"eth": "a:eth", "ap:gig": "a:gig", "a:gig": "a:gig", "kind": "!not an identity derived from a:kind", "fast": "!not an", "z:eth": `!did you mean "a:eth"?`,
	}},
	{`identityref { base kind; base fast; }`, map[string]string{"gig": "a:gig", "eth": "!not an"}},
	{`instance-identifier;`, map[string]string{"/a:l[k=']/'][2]/x": "/a:l[k=']/'][2]/x", "a": "!not a path", "/a[k='": "!not a path", "/": "!not a path"}},
	{`instance-identifier { require-instance false; }`, map[string]string{`/l[ k = "a b" ][j="it's"][i='"']`: `/l[k='a b'][j="it's"][i='"']`}},
	{`instance-identifier;`, map[string]string{
		"/l[.='a']": "/l[.='a']", "/l[a:k = 7]": "/l[a:k=7]", "/x[deref(.)]": "!not a path", "/l[]": "!not a path", "/l[k='a' or 1]": "!not a path", "/l[k=a]": "!not a path",
	}},
	{`ip-prefix;`, map[string]string{"2001:DB8::0:1/64": "2001:db8::1/64", "10.0.0.1/8": "10.0.0.1/8"}},
	{`inet:ip-address;`, map[string]string{
		"10.0.0.1": "10.0.0.1", "2001:DB8:0:0:0:0:0:01": "2001:db8::1", "FE80::1%Eth0": "fe80::1%Eth0", "::FFFF:102:304": "::ffff:1.2.3.4",
		"10.0.0.256": "!fits no member of ip-address", "A::1::2": "!fits no member",
	}},
	{`inet:ip-prefix;`, map[string]string{"2001:DB8::0:1/64": "2001:db8::1/64", "10.0.0.1/8": "10.0.0.1/8", "::/08": "::/8", "::/0": "::/0", "A::/129": "!fits no"}},
	{`ipv6-address;`, map[string]string{"::FFFF:0102:304": "::ffff:102:304"}},
	{`yang:mac-address { length 17; }`, map[string]string{"AA:bb:0C:00:00:01": "aa:bb:0c:00:00:01", "AA": "!length"}},
	{`date-and-time;`, map[string]string{
		"2026-01-01T01:00:00+01:00": "2026-01-01T00:00:00Z", "2026-01-01t00:00:00.000z": "2026-01-01T00:00:00Z", "2026-01-01T00:00:00.50+00:00": "2026-01-01T00:00:00.5Z",
		"2026-01-01T00:00:00-00:00": "2026-01-01T00:00:00-00:00", "2016-12-31T23:59:60+00:00": "2016-12-31T23:59:60+00:00",
		"2026-01-01T00:00:00.0000000001Z": "2026-01-01T00:00:00.0000000001Z", "0000-01-01T00:00:00+01:00": "0000-01-01T00:00:00+01:00",
	}},
	{`date-and-time { pattern '[^Z]*'; }`, map[string]string{"2026-01-01T01:00:00+01:00": "2026-01-01T00:00:00+00:00"}},
	{`hex-string;`, map[string]string{"AB": "AB"}},
	{`union { type uint32; type string; }`, map[string]string{`"007`: "007", "007": "007", "+7": "+7", "#7e0": "7", "#-1": "-1", "#1.5": "!quote it"}},
	{`union { type uint32; type enumeration { enum auto; } }`, map[string]string{`"01000`: "1000", "auto": "auto", "fast": "!not a whole number, and is not one of auto"}},
	{`union { type decimal64 { fraction-digits 1; } type uint8; }`, map[string]string{"#5": "5", `"5`: "5.0", "5": "5", "05": "5.0"}},
	{`union { type inet:ip-address; type string; }`, map[string]string{"A::01": "a::1", `"A::01`: "a::1"}},
	{`union { type string; type decimal64 { fraction-digits 1; } type boolean; }`, map[string]string{"#5": "5.0", `"5`: "5", "?true": "true"}},
}

func typeOf(t testing.TB, typ string) *schema.Type {
	t.Helper()
	return at(t, yangtest.Compile(t, module("a", valueImports+valueTypedefs+"leaf x { type "+typ+" }")), "x").Type()
}

func splitForm(text string) (string, schema.Form) {
	for mark, form := range map[string]schema.Form{`"`: schema.Quoted, "#": schema.Number, "?": schema.Bool} {
		if rest, ok := strings.CutPrefix(text, mark); ok {
			return rest, form
		}
	}
	return text, schema.Text
}

// checkValue holds what must be true of any text.
func checkValue(t *testing.T, typ *schema.Type, text string, form schema.Form) {
	t.Helper()
	canonical, err := typ.Parse(text, form)
	if err != nil {
		equal(t, "Canonical of what Parse refuses", typ.Canonical(text, form), text)
		return
	}
	equal(t, "Canonical", typ.Canonical(text, form), canonical)
	equal(t, "Canonical of the canonical text, without a hint", typ.Canonical(canonical, schema.Text), canonical)
	member := typ.Member(canonical)
	if member == nil {
		t.Fatalf("%q has no member", canonical)
	}
	again, err := member.Parse(member.Short(canonical), schema.Text)
	equal(t, "parsed again", fmt.Sprint(again, err), fmt.Sprint(canonical, nil))
}

func TestValuesGetOneSpelling(t *testing.T) {
	for _, v := range values {
		t.Run(v.typ, func(t *testing.T) {
			typ := typeOf(t, v.typ)
			for written, want := range v.cases {
				text, form := splitForm(written)
				checkValue(t, typ, text, form)
				got, err := typ.Parse(text, form)
				if words, refused := strings.CutPrefix(want, "!"); refused {
					contains(t, err, words)
					equal(t, "the message is short", len(fmt.Sprint(err)) < 300, true)
				} else {
					equal(t, written, fmt.Sprint(got, err), fmt.Sprint(want, nil))
				}
			}
		})
	}
}

func TestCanonicalTextCostsNoAllocation(t *testing.T) {
	for typ, text := range map[string]string{
		"uint16;": "1500", "decimal64 { fraction-digits 2; }": "-1.5", "lower;": "abc", "flags;": "a c", "binary;": "YQ==",
		"identityref { base kind; }": "a:eth", "inet:ip-address;": "2001:db8::1", "inet:ip-prefix;": "10.0.0.0/8",
		"union { type inet:ip-address; type yang:mac-address; }": "aa:bb:cc:00:00:01", "union { type uint8; type string; }": "007",
	} {
		compiled := typeOf(t, typ)
		equal(t, typ, testing.AllocsPerRun(10, func() {
			compiled.Canonical(text, schema.Quoted)
			if compiled.Kind != schema.Union {
				compiled.Member(text)
			}
		}), 0)
	}
}

func TestMemberTellsHowToEncode(t *testing.T) {
	for _, c := range []struct{ typ, text, want string }{
		{"uint8 { range 1..5; }", "9", "uint8"},
		{"uint8;", "256", ""},
		{"uint8;", "07", ""},
		{"boolean;", "maybe", ""},
		{"lower;", "ABC", "lower"},
		{"union { type uint8; type string; }", "7", "uint8"},
		{"union { type uint8; type string; }", "007", "string"},
		{"union { type uint8 { range 1; } type uint64; }", "7", "uint64"},
		{"union { type uint8 { range 1; } type boolean; }", "7", "uint8"},
		{"union { type uint8; type boolean; }", "x", ""},
	} {
		got := ""
		if m := typeOf(t, c.typ).Member(c.text); m != nil {
			got = m.Name
		}
		equal(t, c.typ+" "+c.text, got, c.want)
	}
}

func TestIdentitiesOfOneNameNeedTheirModule(t *testing.T) {
	derived := `import a { prefix a; } identity twin { base a:i; }`
	s := yangtest.Compile(t, module("a", `identity i; identity one { base i; } typedef t { type identityref { base i; } } leaf x { type t; }
		leaf u { type union { type enumeration { enum one; } type t; } }`),
		module("b", derived+`leaf y { type union { type a:t; } }`), module("c", derived))
	x, y := at(t, s, "x").Type(), at(t, s, "y").Type()
	_, err := x.Parse("twin", schema.Text)
	contains(t, err, `is ambiguous; write "b:twin" or "c:twin"`)
	equal(t, "in the leaf's own module", y.Canonical("twin", schema.Text), "b:twin")
	equal(t, "short", x.Short("a:one")+" "+y.Short("a:one")+" "+y.Short("b:twin"), "one one b:twin")
	equal(t, "short beside an enum", at(t, s, "u").Type().Short("a:one"), "a:one")
}

func TestAnchorsAreReadAsTheirAuthorsMeantThem(t *testing.T) {
	const leaf = `leaf x { type string { pattern '^a$|^b$'; } }`
	for _, text := range []string{module("openconfig-old", leaf), module("srl_nokia-x", leaf), module("a", "ap:regexp-posix;"+leaf)} {
		_, err := at(t, yangtest.Compile(t, text), "x").Type().Parse("b", schema.Text)
		equal(t, text, err, nil)
	}
}

func FuzzValues(f *testing.F) {
	var types []*schema.Type
	for _, v := range values {
		types = append(types, typeOf(f, v.typ))
		for written := range v.cases {
			text, form := splitForm(written)
			f.Add(text[:min(len(text), 100)], uint8(form))
		}
	}
	f.Fuzz(func(t *testing.T, text string, form uint8) {
		for _, typ := range types {
			checkValue(t, typ, text, schema.Form(form%4))
		}
	})
}

func BenchmarkCanonical(b *testing.B) {
	for typ, text := range map[string]string{
		"uint16;": "1500", "lower;": "uplink", "identityref { base kind; }": "a:eth", "inet:ip-address;": "2001:db8::1", "inet:ip-prefix;": "10.0.0.0/8",
	} {
		compiled := typeOf(b, typ)
		b.Run(compiled.Name, func(b *testing.B) {
			for b.Loop() {
				compiled.Canonical(text, schema.Quoted)
			}
		})
	}
}
