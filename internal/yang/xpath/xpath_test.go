package xpath

import (
	"fmt"
	"strings"
	"testing"

	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

const kinds = `module kinds { namespace "urn:kinds"; prefix kinds-own;
  identity kind; identity eth { base kind; } identity gig { base eth; } identity lag { base kind; }
}`

// model takes its name, so that it can pass for one of SR Linux's.
const model = `module %s { yang-version 1.1; namespace "urn:m"; prefix m;
  import kinds { prefix k; }
  feature f;
  container top {
    must "true()";
    leaf div { type uint8; }
    leaf off { type boolean; }
    leaf unset { type string; }
    leaf price { type decimal64 { fraction-digits 2; } }
    leaf level { type enumeration { enum low { value -3; } enum mid; enum high { value 9; } } }
    leaf flags { type bits { bit a; bit ab; } }
    leaf-list tags { type string; ordered-by user; }
    leaf ref { type leafref { path "/port/name"; } }
    leaf node { type instance-identifier; }
  }
  list port {
    key name; ordered-by user;
    leaf name { type string; }
    leaf kind { type identityref { base k:kind; } }
    leaf mtu { type uint16; default 1500; }
    container lag { when "../kind = 'k:lag'"; leaf links { type uint8; default 1; } }
  }
  list route { key "id kind"; leaf id { type uint8; } leaf kind { type identityref { base k:kind; } } }
  container implied {
    leaf maybe { if-feature f; type uint8; default 1; }
    choice way { default a; leaf a { type string; default A; } leaf b { type string; default B; } }
    container presence { presence p; leaf x { type uint8; default 1; } }
    leaf seen { config false; type uint8; }
  }
}`

const config = `{
  "top": {"div": 6, "off": false, "price": "1.5", "level": "mid", "flags": "ab", "tags": ["z", "a", "3"], "ref": "e0", "node": "/m:port[name='l0']/lag/links"},
  "port": [{"name": "l0", "kind": "lag"}, {"name": "e0", "kind": "gig", "mtu": 9000}, {"name": "e1", "kind": "eth"}],
  "route": [{"id": 1, "kind": "eth"}, {"id": 1, "kind": "lag"}, {"id": 2, "kind": "eth"}]
}`

// A bench evaluates expressions as if they were musts of /top.
type bench struct {
	names *schema.Condition
	top   *Node
}

func newBench(t testing.TB, module string) bench {
	root := yangtest.Compile(t, kinds, fmt.Sprintf(model, module)).Root()
	data, errs := codec.DecodeIntent(root, nil, []byte(config))
	if errs != nil {
		t.Fatal(errs)
	}
	top := root.Child("top")
	return bench{top.Musts()[0], (&Node{Schema: root, Data: data}).Child(top, data.Child(top))}
}

// run returns the value as text, with nodes as name=value, and the steps that it took.
func (b bench) run(x *term) (text string, steps int) {
	e := NewEvaluator(For(b.top.Schema))
	_, sure := e.try(b.names, b.top, func(r *run) bool {
		v := r.eval(x, focus{b.top, 1, 1})
		if v.kind != nodesKind {
			text = r.toString(v)
			return true
		}
		var words []string
		for _, n := range v.nodes {
			words = append(words, strings.TrimSuffix(n.Schema.Name+"="+n.Value+strings.Join(n.Data.Keys(), ","), "="))
		}
		text = "[" + strings.Join(words, " ") + "]"
		return true
	})
	if !sure {
		return "unknown", e.steps
	}
	return text, e.steps
}

// check takes lines of "expression -> value".
func (b bench) check(t *testing.T, table string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(table)) {
		text, want, _ := strings.Cut(strings.TrimSpace(line), " ->")
		x, err := parse(text, b.names, nil)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got, _ := b.run(x); got != strings.TrimPrefix(want, " ") {
			t.Errorf("%s is %q, want%s", text, got, want)
		}
	}
}

const numbers = `
	1 + 2 * 3 - -4 -> 11
	8 div 2 div 2 -> 2
	div div div * 2 -> 2
	-5 mod 2 -> -1
	5.5 mod -2 -> 1.5
	1 div 0 -> Infinity
	1 div -0 -> -Infinity
	0 div 0 -> NaN
	-0 -> 0
	.5 + 1. -> 1.5
	1000000 * 1000000 * 1000000 * 1000 -> 1000000000000000000000
	1 div 10000000 -> 0.0000001
	number(' -1.5 ') -> -1.5
	number('+1') -> NaN
	number('1e3') -> NaN
	number('Infinity') -> NaN
	number('.') -> NaN
	number(unset) -> NaN
	number(true()) -> 1
	round(2.5) + round(-2.5) -> 1
	round(0.49999999999999994) -> 0
	1 div round(-0.2) -> -Infinity
	floor(-1.5) * ceiling(1.5) -> -4
	sum(/port/mtu) -> 12000
	boolean(0 div 0) or boolean('') or not('false') -> false`

const texts = `
	concat('a', 1, "'", true()) -> a1'true
	substring('12345', 1.5, 2.6) -> 234
	substring('12345', 0, 3) -> 12
	substring('12345', 0 div 0, 3) ->
	substring('12345', -42, 1 div 0) -> 12345
	substring('12345', -1 div 0, 1 div 0) ->
	substring('éàü', 2) -> àü
	substring-before('a.b.c', '.') -> a
	substring-before('abc', '.') ->
	substring-after('a.b.c', '.') -> b.c
	substring-after('abc', '') -> abc
	translate('--aabé--', 'aaé-', 'AXE') -> AAbE
	normalize-space('  a   b ') -> a b
	string-length('éà') -> 2
	starts-with(ref, 'e') and contains(ref, '') -> true
	string(tags) -> z
	string(/port[2]) -> e0k:gig9000
	concat(name(), ' ', local-name(*), ' ', namespace-uri(), name(/)) -> m:top div urn:m
	lang('en') or id('x') -> false`

const comparisons = `
	tags = 'a' and tags != 'a' -> true
	unset = '' or unset != '' or unset = unset or unset < 1 -> false
	unset = false() -> true
	off = true() -> true
	off = 'false' -> true
	tags > 2 and 2 < tags and not(tags > 3) -> true
	ref = /port/name -> true
	'1.0' = '1' -> false
	'1.0' = 1 -> true
	'x' = true() -> true
	'b' > 'a' -> false
	0 div 0 != 0 div 0 -> true
	3 > 2 > 1 -> false
	1 or 0 and 0 -> true
	price = 1.50 and price = '1.50' -> true`

const paths = `
	/port/name -> [name=l0 name=e0 name=e1]
	/m:port[last()] | /port[1] | /port[position() = 1] -> [port=l0 port=e1]
	/port[mtu = 1500][2] -> [port=e1]
	/port[2][name = 'l0'] -> []
	/port[name = 'e1'][1]/preceding-sibling::port[1] -> [port=e0]
	(/port[name = 'e1']/preceding-sibling::port)[1] -> [port=l0]
	tags[2]/following-sibling::* -> [tags=3 ref=e0 node=/m:port[name='l0']/lag/links]
	/port[1]/lag/ancestor::*[1] | ancestor-or-self::top -> [top port=l0]
	/port[2]/following::name -> [name=e1]
	/port[2]/preceding::*[1] -> [links=1]
	count(/port/..) -> 1
	count(/) + count(/..) + count(@*) + count(comment()) + count(/k:*) -> 1
	//links -> [links=1]
	/descendant::kind[2]/.. -> [port=e0]
	count(//kind[1]) -> 6
	div/text() = 6 and count(div/node()/..) = 1 -> true
	/port[name = current()/ref]/mtu -> [mtu=9000]
	/port[name = /port/name] -> [port=l0 port=e0 port=e1]
	/route[kind = 'k:eth' and 1 = id] -> [route=1,kinds:eth]
	/route[id = '02'][kind = /port/kind] -> [route=2,kinds:eth]
	/route[id = 1] -> [route=1,kinds:eth route=1,kinds:lag]
	/port/lag -> [lag]
	/implied/a | /implied/b | /implied/presence/x -> [a=A]
	/implied/maybe = 1 -> unknown
	/implied/maybe = 1 or div = 6 -> true
	/implied/maybe = 1 and div = 6 -> unknown
	/implied/seen -> unknown`

const yangFunctions = `
	deref(ref)/../mtu -> [mtu=9000]
	deref(node) -> [links=1]
	deref(div) | deref(unset) -> []
	/port[derived-from(kind, 'k:eth')] -> [port=e0]
	/port[derived-from-or-self(kind, 'k:eth')] -> [port=e0 port=e1]
	/port[derived-from(kind, 'kind')] -> [port=l0 port=e0 port=e1]
	derived-from(ref, 'k:kind') -> false
	/port[kind = 'k:gig' or kind = 'lag'] -> [port=l0 port=e0]
	/port[string(kind) != 'gig'] -> [port=l0 port=e1]
	enum-value(level) -> -2
	enum-value(div) -> NaN
	bit-is-set(flags, 'ab') and not(bit-is-set(flags, 'a')) -> true
	re-match(ref, 'e\d') and not(re-match(ref, 'e')) and re-match('e0', ref) -> true
	re-match(ref, concat('[', '')) -> unknown`

func TestExpressions(t *testing.T) {
	newBench(t, "m").check(t, numbers+texts+comparisons+paths+yangFunctions)
}

func TestSRLinuxIsReadAsItIsMeant(t *testing.T) {
	newBench(t, "srl_nokia-m").check(t, `
	off = false() and off != true() and boolean(off) and not(off[.]) -> true
	unset = false() or true() = unset -> false
	unset != 'x' and unset != ref and not(unset != '') -> true
	/nobody:port[k:kind = 'nobody:gig'] -> [port=e0]
	boolean(/implied) -> unknown
	/implied/a -> [a=A]`)
}

func TestBadExpressionsSayWhy(t *testing.T) {
	names := newBench(t, "m").names
	for text, want := range map[string]string{
		"":                              "ends too soon",
		"a b":                           `from "b" on`,
		"a[":                            "ends too soon",
		"1 ordinal":                     `from "ordinal" on`,
		"$x":                            `from "$x" on`,
		"sideways::a":                   "prefix",
		"'a":                            "not closed",
		"1 | a":                         "needs nodes",
		"'a'/b":                         "needs nodes",
		"count(1)":                      "needs nodes",
		"not()":                         "cannot take 0",
		strings.Repeat("(", 1000):       "nests deeper",
		strings.Repeat("a|", maxLength): "longer than",
	} {
		if _, err := parse(text, names, nil); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.20s: got %v, want %s", text, err, want)
		}
	}
}

func TestEndlessWorkIsCutOff(t *testing.T) {
	newBench(t, "m").check(t, strings.Repeat("//*[", 12)+"1"+strings.Repeat("]", 12)+" -> unknown")
}

// A device may hold a value that is outside its type.
func TestAValueThatRefersToItselfNamesNothing(t *testing.T) {
	b := newBench(t, "m")
	leaf := b.top.Schema.Child("node")
	const value = "/m:top/node[deref(.)]"
	b.top.Data = tree.NewContainer(b.top.Schema, []tree.Node{tree.NewLeaf(leaf, value)})
	b.top.Parent.Data = tree.NewContainer(b.top.Parent.Schema, []tree.Node{b.top.Data})
	e := NewEvaluator(For(b.top.Schema))
	if got := e.Names(b.top.Item(leaf, 0, value)); got != False || e.steps > 100 {
		t.Errorf("got %v after %d steps", got, e.steps)
	}
}

func TestKeysAreLookedUp(t *testing.T) {
	b := newBench(t, "m")
	root := b.top.Parent
	port, route := root.Schema.Child("port"), root.Schema.Child("route")
	var ports, routes []tree.Node
	for i := range 200 {
		ports = append(ports, tree.BareEntry(port, []string{fmt.Sprint("e", i)}))
		routes = append(routes, tree.BareEntry(route, []string{fmt.Sprint(i), "kinds:eth"}))
	}
	portList, _ := tree.NewList(port, ports)
	routeList, _ := tree.NewList(route, routes)
	root.Data = tree.NewContainer(root.Schema, []tree.Node{b.top.Data, portList, routeList})
	for _, text := range []string{"/port[name = current()/ref]", "/port['e7' = ./name][mtu]", "/route[id = 3 + 4 and kind = 'eth']", "deref(ref)"} {
		x, err := parse(text, b.names, nil)
		if err != nil {
			t.Fatal(err)
		}
		if found, steps := b.run(x); found == "[]" || steps > 50 {
			t.Errorf("%s found %s in %d steps", text, found, steps)
		}
	}
}

// withoutPins makes x search lists instead of looking keys up.
func withoutPins(x *term) {
	inner := append(append([]*term{}, x.args...), x.filters...)
	for i := range x.steps {
		x.steps[i].pins, inner = nil, append(inner, x.steps[i].predicates...)
	}
	for _, t := range inner {
		withoutPins(t)
	}
}

// FuzzExpression holds that any text is refused, or can be traced and
// evaluated, and that looking keys up finds what a search does.
func FuzzExpression(f *testing.F) {
	for line := range strings.Lines(numbers + texts + comparisons + paths + yangFunctions) {
		text, _, _ := strings.Cut(line, " ->")
		f.Add(text)
	}
	benches := []bench{newBench(f, "m"), newBench(f, "srl_nokia-m")}
	f.Fuzz(func(t *testing.T, text string) {
		for _, b := range benches {
			x, err := parse(text, b.names, nil)
			if err != nil {
				continue
			}
			trace := tracer{names: b.names, reads: map[Read]bool{}}
			trace.term(x, trace.context())
			quick, _ := b.run(x)
			withoutPins(x)
			if slow, _ := b.run(x); quick != slow && quick != "unknown" && slow != "unknown" {
				t.Errorf("%s is %s by key, but %s by search", text, quick, slow)
			}
		}
	})
}
