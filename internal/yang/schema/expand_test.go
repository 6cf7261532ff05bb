package schema_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

func TestStatementsBecomeNodes(t *testing.T) {
	// In these bodies x! stands for a string leaf x. Module b imports module a.
	leaves := strings.NewReplacer("x!", "leaf x { type string; }", "y!", "leaf y { type string; }", "z!", "leaf z { type string; }")
	for _, c := range []struct{ name, a, b, want string }{
		{"keys come first", `grouping g { z! } list l { key "z ap:y"; x! y! uses g; }`, "", "l{z(key) y(key) x}"},
		{"config is inherited", `container c { config false; x! } choice h { config false; y! }`, "", "c(state){x(state)} y(state,h.y)"},
		{
			"properties", `container c { presence p; } anyxml x { mandatory true; } anydata y;
			leaf-list l { type string; ordered-by user; min-elements 1; max-elements unbounded; }`,
			"", "c(presence) x(mandatory,any) y(any) l(ordered,1..0)",
		},
		{
			"operations and their augments are passed over", `rpc r { input { x! } } notification n; container c { action do; }`,
			`augment /a:r/a:input { y! } augment /a:c/a:do/a:output { y! } augment /a:n { y! }`, "c",
		},
		{
			"definitions are looked up from where they are written",
			`typedef t { type int8; } grouping g { leaf v { type t; } } container c { typedef u { type boolean; } grouping h { leaf w { type ap:u; } } container d { uses h; } }`,
			`typedef t { type uint8; } container e { uses a:g; leaf w { type t; } }`, "c{d{w(boolean)}} e{v(int8) w(uint8)}",
		},
		{
			"the outer refine wins, and only in its own use",
			`grouping g { container c { leaf v { type string; default 1; } } } grouping h { uses g { refine c/v { default 2; } } }
			container p { uses g; } container q { uses h; } container r { uses h { refine c/v { default 3; } refine c { presence p; config false; } } }`,
			"", "p{c{v(=1)}} q{c{v(=2)}} r{c(state,presence){v(state,=3)}}",
		},
		{
			"a grouping's augment follows it into another module",
			`grouping g { container c; } grouping h { uses g { augment ap:c { x! } } }`,
			`uses a:h { refine c/x { mandatory true; } }`, "c{x(mandatory)}",
		},
		{"augments build on augments in any order", `container c;`, `augment /a:c/d { x! } augment /a:c { container d; }`, "c{d{x}}"},
		{
			"augments reach choices and cases", `choice h { case one { x! } container two; }`,
			`augment /a:h { z! } augment /a:h/a:one { y! } augment /a:h/a:two/a:two { x! }`, "x(h.one) y(h.one) two(h.two){x} z(h.z)",
		},
		{"choices nest", `choice h { case one { choice i { x! y! } } choice j { z! } }`, "", "x(i.x,h.one) y(i.y,h.one) z(j.z,h.j)"},
		{
			"conditions mark only the nodes that they bring",
			`feature f; grouping g { container c { x! } } uses g { when 1; } choice h { if-feature "not f"; y! } choice i { case k { when 1; z! } } container d;`,
			`augment /a:d { when 1; x! } augment /a:d { y! }`, "c(if){x} y(if,h.y) z(if,i.k) d{x(if) y}",
		},
		{
			"deviations", `x! y! leaf v { type string; default 1; } leaf-list l { type string; default 1; } container c { z! }`,
			`typedef t { type uint8; } deviation /a:x { deviate not-supported; } deviation /a:y { deviate replace { type t; } deviate add { default 0x10; } }
			deviation /a:v { deviate delete { default 1; } } deviation /a:l { deviate add { default 2; max-elements 4; } }
			deviation /a:c { deviate add { config false; } }`, "y(uint8,=16) v l(0..4,=1+2) c(state){z(state)}",
		},
		{"an augment of what is not supported vanishes", `container c { container d; }`, `augment /a:c/a:d { x! } deviation /a:c { deviate not-supported; }`, ""},
		{
			"unique", `list l { key x; unique "c/y h/z/z"; unique x; x! container c { y! } choice h { z! } }`,
			`deviation /a:l { deviate delete { unique a:x; } }`, "l(unique[[/l/c/y /l/z]]){x(key) c{y} z(h.z)}",
		},
		{
			"a typedef's default, except for keys and mandatory nodes",
			`typedef t { type string; default d; } typedef u { type t; } list l { key k; leaf k { type t; } leaf m { type t; mandatory true; }
			leaf n { type u { length 1; } } leaf o { type t; default e; } leaf-list p { type t; } leaf-list q { type t; min-elements 1; } }`,
			"", "l{k(key) m(mandatory) n(=d) o(=e) p(=d) q(1..0)}",
		},
		{
			"defaults are written as modules write them", `identity i; identity j { base i; }`,
			`leaf o { type int8; default -010; } leaf d { type decimal64 { fraction-digits 2; } default 010; }
			leaf u { type union { type int8; type identityref { base a:i; } } default a:j; }`, "o(int8,=-8) d(decimal64,=10.0) u(union,=a:j)",
		},
		{"the parent's module wins among namesakes", `container c { x! }`, `augment /a:c { x! }`, "c{x b:x}"},
		{"the importer wins at the top level", `x!`, `x!`, "a:x x"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := yangtest.Compile(t, module("a", leaves.Replace(c.a)), module("b", "import a { prefix a; }"+leaves.Replace(c.b)))
			equal(t, "tree", sketch(s.Root()), c.want)
			equal(t, "warnings", fmt.Sprint(s.Warnings()), "[]")
		})
	}
}

func TestChoicesKnowTheirCases(t *testing.T) {
	s := yangtest.Compile(t, module("a", `choice h { default two;
		case one { anydata w; choice i { mandatory true; when 1; anydata x; anydata y; } } anydata two; } anydata z;`))
	choices := s.Root().Choices()
	if len(choices) != 2 {
		t.Fatalf("got %d choices", len(choices))
	}
	h, i := choices[0], choices[1]
	equal(t, "default", h.Default, at(t, s, "two").Case)
	equal(t, "enclosing case", i.Case, h.Cases[0])
	equal(t, "flags", [4]bool{h.Mandatory, h.Conditional, i.Mandatory, i.Conditional}, [4]bool{false, false, true, true})
	for pair, want := range map[[2]string]bool{{"x", "y"}: true, {"x", "two"}: true, {"x", "w"}: false, {"x", "z"}: false, {"x", "x"}: false} {
		a, b := at(t, s, pair[0]), at(t, s, pair[1])
		equal(t, fmt.Sprint(pair), [2]bool{a.Excludes(b), b.Excludes(a)}, [2]bool{want, want})
	}
}

func TestLookupSaysWhatToWrite(t *testing.T) {
	s := yangtest.Compile(t, module("a", `anydata x; anydata description;`), module("b", `anydata x;`))
	for name, want := range map[string]string{
		"b:x":           "/b:x <nil>",
		"bp:x":          "/b:x <nil>",
		"a:description": "/description <nil>",
		"x":             `<nil> "x" is ambiguous; write "a:x" or "b:x"`,
		"dexcription":   `<nil> no child "dexcription"; did you mean "description"?`,
		"b:description": `<nil> no child "b:description"; did you mean "a:description"?`,
		":description":  `<nil> no child ":description"; did you mean "description"?`,
		"y":             `<nil> no child "y"`,
		"":              `<nil> no child ""`,
	} {
		n, err := s.Root().Lookup(name)
		equal(t, name, fmt.Sprint(n, " ", err), want)
	}
}

func TestSuggestPicksTheClosest(t *testing.T) {
	among := []string{"mtu", "names", "name", "enabled"}
	for word, want := range map[string]string{"mut": "mtu", "MTU": "mtu", "nam": "name", "enable": "enabled", "speed": ""} {
		equal(t, word, schema.Suggest(word, among), want)
	}
}

func TestChildDoesNotAllocate(t *testing.T) {
	root, name := yangtest.Probe(t).Root(), []byte("probe:interface")
	equal(t, "allocations", testing.AllocsPerRun(10, func() { root.Child(string(name)).Child("mtu") }), 0)
}

func TestRacingReadersGetTheSameNodes(t *testing.T) {
	for range 20 {
		s := compile(t, yangtest.ProbeFiles())
		var seen [4]*schema.Node
		var wg sync.WaitGroup
		for i := range seen {
			wg.Go(func() {
				sketch(s.Root())
				seen[i] = s.Root().Child("route").Child("source").Ref().Target
			})
		}
		wg.Wait()
		ip := at(t, s, "interface/address/ip")
		equal(t, "targets", seen, [4]*schema.Node{ip, ip, ip, ip})
		equal(t, "referrers", len(ip.Referrers()), 1)
	}
}

func TestGroupingsUnfoldOnlyWhereUsed(t *testing.T) {
	body := `grouping g0 { leaf x { type string; } } uses g60;`
	for i := range 60 { // 2^60 leaves
		body += fmt.Sprintf(`grouping g%d { container l { uses g%d; } container r { uses g%[2]d; } }`, i+1, i)
	}
	s := yangtest.Compile(t, module("a", body))
	equal(t, "kind", at(t, s, strings.Repeat("l/r/", 30)+"x").Kind, schema.Leaf)
}

func TestLeafrefsResolveFromTheirPlace(t *testing.T) {
	s := yangtest.Probe(t)
	source, name, operand := at(t, s, "route/source"), at(t, s, "interface/name"), at(t, s, "route/interface")
	ref := source.Ref()
	equal(t, "ref", fmt.Sprint(ref.Absolute, ref.RequireInstance, ref.Steps), "true true [{/interface [{/interface/name 1 [/route/interface]}]} {/interface/address []} {/interface/address/ip []}]")
	equal(t, "type", source.Type(), ref.Target.Type())
	operand.Type()
	contains(t, name.Referrers(), "/route/source", "/route/interface")
	equal(t, "referrers of the operand", fmt.Sprint(operand.Referrers()), "[/route/source]")

	s = yangtest.Compile(t, module("a", `typedef r { type leafref { path "../ap:v"; } } grouping g { leaf r { type r; default 07; } }`),
		module("b", `import a { prefix a; } container p { uses a:g; leaf v { type uint8; } }
		container q { uses a:g; leaf v { type union { type boolean; type leafref { path ../../p/r; } } }
		leaf loose { type a:r { require-instance false; } } leaf seen { config false; type a:r; } }`))
	equal(t, "tree", sketch(s.Root()), "p{r(uint8,=7) v(uint8)} q{r(union,=7) v(union) loose(union) seen(state,union)}")
	equal(t, "steps up", at(t, s, "p/r").Ref().Up, 1)
	equal(t, "a union's ref", at(t, s, "q/v").Ref(), nil)
	equal(t, "referrers", fmt.Sprint(at(t, s, "q/v").Referrers()), "[/q/r]")
}

func TestWhatCannotBeEvaluatedIsSkippedWithAWarning(t *testing.T) {
	for _, c := range []struct{ body, tree, warning string }{
		{`leaf x { type leafref { path /y; } }`, "x", `no node "y"`},
		{`leaf x { type leafref { path ../../y; } }`, "x", "above the root"},
		{`leaf x { type leafref { path ../x; } }`, "x", "circle"},
		{`leaf x { type leafref { path ../y; } } leaf y { type leafref { path ../x; } }`, "x y", "circle"},
		{`leaf x { type leafref { path /c; } } container c;`, "x c", "ends at a container"},
		{`leaf x { type leafref { path "deref(../y)/../z"; } }`, "x", "grammar"},
		{`leaf x { type leafref { path /y; } } leaf y { config false; type int8; }`, "x(int8) y(state,int8)", "target is state"},
		{`leaf x { type leafref { path "/l[k=current()/../no]/k"; } } list l { key k; leaf k { type int8; } }`, "x(int8) l{k(key,int8)}", "predicate"},
		{`leaf x { type string { pattern '\p{IsKlingon}'; } default d; }`, "x(=d)", "IsKlingon"},
		{`leaf x { type int8; default 300; }`, "x(int8)", `default "300"`},
		{`list l { config false; unique no; }`, "l(state)", `unique "no"`},
		{`anydata x; list l { container c; } augment /l/c { anydata y; }`, "x(any)", "has no key"},
		{`anydata x; container x;`, "x(any)", "name is taken"},
	} {
		s := yangtest.Compile(t, module("a", c.body))
		equal(t, c.body, sketch(s.Root()), c.tree)
		contains(t, s.Warnings(), "inline1.yang:1: ", c.warning)
		if x := s.Root().Child("x"); x != nil && x.Ref() != nil && x.Ref().RequireInstance {
			t.Errorf("%s: an instance is still required", c.body)
		}
	}
}
