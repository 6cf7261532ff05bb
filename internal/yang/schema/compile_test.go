package schema_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

var faults = map[string]string{
	`import gone { prefix g; } leaf x { type g:t; }`:              `module "gone" is missing`,
	`include gone; uses g;`:                                       `submodule "gone" is missing`,
	`import a { prefix self; }`:                                   "cycle: a -> a",
	`leaf x { type strng; }`:                                      `unknown typedef "strng"; did you mean "string"?`,
	`grouping unused { container c { uses gone; } }`:              `unknown grouping "gone"`,
	`container c { typedef t { type int8; } } leaf x { type t; }`: `unknown typedef "t"`,
	`leaf x { type no:t; }`:                                       `unknown prefix "no"`,
	`leaf x { type leafref { path /no:y; } }`:                     `unknown prefix "no"`,
	`container c { if-feature "(no:f)"; }`:                        `unknown prefix "no"`,
	`no:extension;`:                                               `unknown prefix "no"`,
	`augment /no:c { anydata x; }`:                                `unknown prefix "no"`,
	`container c; augment "/c ap:d" { anydata x; }`:               `unknown prefix "c ap"`,
	`deviation "/(ap:c)" { deviate not-supported; }`:              `unknown prefix "(ap"`,
	`grouping g { container c { uses g; } }`:                      `grouping "g" refers to itself`,
	`typedef t { type union { type t; } }`:                        `typedef "t" refers to itself`,
	`identity i { base j; } identity j { base i; }`:               "derived from itself",
	`leaf x { type identityref { base gone; } }`:                  `unknown identity "gone"`,
	`grouping g; grouping g;`:                                     "already defined",
	`leaf x;`:                                                     "has no type",
	`leef x;`:                                                     `unknown statement "leef"`,
	`container "a/b";`:                                            "is not a name",
	`container c { config no; }`:                                  "must be true or false",
	`leaf-list x { type int8; max-elements -1; }`:                 "not a value for max-elements",
	`list l { key k; }`:                                           `no leaf for its key "k"`,
	`leaf x { type int8 { range 200..300; } }`:                    "not a range within -128..127",
	`leaf x { type int8 { length 1; } }`:                          "does not apply",
	`leaf x { type decimal64; }`:                                  "needs a fraction-digits",
	`leaf x { type decimal64 { fraction-digits 19; } }`:           "from 1 to 18",
	`leaf x { type bits { bit a; bit b { position 0; } } }`:       "repeats",
	`augment /gone { anydata x; }`:                                `target of augment "/gone" does not exist`,
	`anydata x; augment /x { anydata y; }`:                        "has no children",
	`container c; deviation /c/x { deviate not-supported; }`:      "does not exist",
	`grouping g { container c; } grouping unused { uses g { refine c/x { config false; } } }`: `target of refine "c/x"`,
	`typedef t { type enumeration { enum a; } } leaf x { type t { enum b; } }`:                `no enum "b"`,
	`container c d;`: "syntax error",
}

func TestEachFaultIsReportedOnceWithItsLine(t *testing.T) {
	for body, want := range faults {
		_, err := schema.Compile(files(module("a", "\n"+body)))
		contains(t, err, "1.yang:2:", want)
		equal(t, body+": further lines", strings.Count(fmt.Sprint(err), "\n"), 0)
	}
}

func TestFaultsAreReportedTogether(t *testing.T) {
	_, err := schema.Compile(files(
		module("a", "import gone { prefix g; }\nuses g;\nleaf x { type t; }\nlist l { key k; }"), "module b {", "", "submodule s { belongs-to c; }"))
	contains(t, err, "1.yang:1:", "1.yang:2:", "1.yang:3:", "1.yang:4:", "2.yang:", "3.yang:1:", `4.yang:1: submodule s belongs to module "c"`)
}

func TestLimitsAreRefused(t *testing.T) {
	chain := func(n int, first, link string) string {
		for i := range n {
			first += fmt.Sprintf(link, i+1, i)
		}
		return first
	}
	for name, body := range map[string]string{
		"braces":          strings.Repeat("container c {", 1_000_000),
		"deep groupings":  chain(300, "grouping g0;", "grouping g%d { container c { uses g%d; } }"),
		"forward uses":    chain(300, "grouping g300;", "grouping g%[2]d { uses g%[1]d; }"),
		"wide groupings":  chain(80, "grouping g0; list l { key k; uses g80; }", "grouping g%d { uses g%d; uses g%[2]d; }"),
		"typedefs":        chain(300, "typedef t300 { type int8; }", "typedef t%[2]d { type t%[1]d; }"),
		"identities":      chain(300, "identity i0;", "identity i%d { base i%d; }"),
		"union's members": "leaf x { type union {" + chain(1001, "", "type int16 { range %[1]d; }") + "} }",
	} {
		t.Run(name, func(t *testing.T) {
			_, err := schema.Compile(files(module("a", body)))
			contains(t, err, "1.yang:1:", "limit")
		})
	}
	_, err := schema.Compile(make([]schema.File, schema.MaxFiles+1))
	contains(t, err, "limit")
	_, err = schema.Compile(nil)
	contains(t, err, "no YANG file is included")
	_, err = schema.Compile(files(module("a", chain(150, "", "leaf x%d { type t%d; }"))))
	contains(t, err, "and 50 more errors")
}

func TestSubmodulesShareTheirModulesDefinitions(t *testing.T) {
	s := yangtest.Compile(t, module("a", `include s; typedef t { type int8; } uses g;`),
		`submodule s { belongs-to a { prefix own; } include u; grouping g { container c; } }`,
		`submodule u { belongs-to a { prefix me; } include s; augment /me:c { leaf x { type me:t; } } }`)
	equal(t, "tree", sketch(s.Root()), "c{x(int8)}")
	equal(t, "module", at(t, s, "c/x").Module.Name, "a")
}

func TestTheNewestRevisionWinsUnlessOneIsAskedFor(t *testing.T) {
	older := module("a", `revision 2020-01-01; include s; typedef t { type int8; } anydata old;`)
	newer := module("a", `revision 2019-01-01; revision 2021-01-01; include s; typedef t { type int16; } anydata new;`)
	all := files(older, newer, newer, `submodule s { belongs-to a { prefix a; } grouping g { leaf v { type t; } } }`,
		module("b", `import a { prefix a; revision-date 2020-01-01; } container b { uses a:g; }`),
		module("c", `import a { prefix a; } container c { uses a:g; }`))
	for range 2 {
		s := compile(t, all)
		equal(t, "tree", sketch(s.Root()), "new(any) b{v(int8)} c{v(int16)}")
		equal(t, "revision", s.Modules()[0].Revision, "2021-01-01")
		equal(t, "warnings", len(s.Warnings()), 0)
		slices.Reverse(all)
	}
	s := compile(t, files(module("a", "anydata x;"), module("a", "anydata y;"), module("b", "import a { prefix a; revision-date 2020-01-01; }")))
	contains(t, s.Warnings(), "2.yang:1: the file is skipped", "1.yang stands in")
}

func TestModulesThatAreNotImplementedOnlyLendDefinitions(t *testing.T) {
	all := files(
		module("a", `import b { prefix b; } leaf x { type b:t; } augment /b:c { anydata y; }`),
		module("b", `identity i; typedef t { type identityref { base i; } } container c;`),
		module("c", `import a { prefix a; } import b { prefix b; } import gone { prefix g; } identity j { base b:i; } deviation /a:x { deviate not-supported; }`),
		"module broken { identity i; {", "not YANG")
	for i := range all[1:] {
		all[i+1].Implement = false
	}
	s := compile(t, all)
	equal(t, "tree", sketch(s.Root()), "x(identityref)")
	equal(t, "identity", at(t, s, "x").Type().Canonical("j", schema.Text), "c:j")
	contains(t, s.Warnings(), "module b is not included")

	all[0].Data = []byte(module("a", `import broken { prefix b; }`))
	_, err := schema.Compile(all)
	contains(t, err, "4.yang:1:")
}

func TestModulesDescribeThemselves(t *testing.T) {
	m := compile(t, files(module("a", `organization o; revision 2020-01-01; ap:openconfig-version 1.2.3;`))).Modules()[0]
	equal(t, "module", fmt.Sprintln(m.Name, m.Prefix, m.Namespace, m.Revision, m.Organization, m.Version, m.Implemented), "a ap urn:a 2020-01-01 o 1.2.3 true\n")
}

func TestFilesReadAlikeHoweverTheyWereSaved(t *testing.T) {
	text := "/* { */ // {\n" + module("a", "leaf x { type string; description \"a \\* { \\\\\"; default 'é\nb'; }") + "// end"
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	wide := func(text string, order binary.AppendByteOrder) string {
		var b []byte
		for _, u := range utf16.Encode([]rune(text)) {
			b = order.AppendUint16(b, u)
		}
		return string(b)
	}
	for _, saved := range []string{
		text, "\uFEFF" + windows, wide("\uFEFF"+windows, binary.LittleEndian), wide("\uFEFF"+text, binary.BigEndian), wide(text, binary.LittleEndian),
	} {
		equal(t, "tree", sketch(compile(t, files(saved)).Root()), "x(=é\nb)")
	}
}

// FuzzCompile holds that any text either is refused or gives a schema that is safe to use.
func FuzzCompile(f *testing.F) {
	for body := range faults {
		f.Add(body)
	}
	for _, c := range values {
		f.Add(valueTypedefs + "leaf x { type " + c.typ + " }")
	}
	f.Add(`grouping g { choice h { default x; leaf x { type leafref { path "/l[k=current()/../x]/k"; } } } }
		uses g { augment h { case c { anydata y; } } } list l { key k; unique k; leaf k { type int8; default 1; } }
		deviation /l/k { deviate not-supported; }`)
	f.Add(`leaf x { if-feature "f or not (f and g)"; when ../y; must 1; type enumeration { enum a { if-feature g; value -1; } } }
		choice h { if-feature g; default y; leaf y { type union { type int8; type leafref { path /x; } } } }`)
	f.Fuzz(func(t *testing.T, body string) {
		var options schema.Options
		if len(body)%2 == 0 {
			options.Features = []string{"a:f"}
		}
		s, err := schema.CompileWith(files(module("a", "feature f; feature g;"+body)), options)
		if err != nil {
			return
		}
		queue := slices.Clone(s.Root().Children())
		for i := 0; i < min(len(queue), 1000); i++ {
			n := queue[i]
			equal(t, "child by its label", n.Parent.Child(n.Label()), n)
			n.Unique()
			equal(t, "conditional", n.Conditional, n.Uncertain || len(n.Whens()) > 0)
			n.Musts()
			if n.Type() != nil {
				checkValue(t, n.Type(), "01", schema.Text)
			}
			queue = append(queue, n.Children()...)
		}
	})
}
