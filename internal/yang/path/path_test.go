package path_test

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

func parse(t testing.TB, text string) path.Path {
	t.Helper()
	p, err := path.Parse(yangtest.Probe(t).Root(), text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// Each printed form, with other ways to write it.
var spellings = map[string][]string{
	"/":          {"", " / "},
	"/interface": {"interface", "/probe:interface/"},
	"/interface[name=e0]/mtu": {
		"interface[name=e0]/mtu", "/probe:interface[probe:name=e0]/probe:mtu", "/p:interface[name=e0]/p:mtu",
		`/interface[name="e0"]/mtu`, "/interface[name='e0']/mtu", "/interface[ name = 'e0']/mtu", " /interface[name=e0]/mtu\r\n",
	},
	"/interface[name=et-0/0/1:2]":                 {`/interface[name="et-0/0/1:2"]`},
	"/interface[name=a//b=c]":                     nil,
	"/interface[name=]":                           {`/interface[name=""]`},
	`/interface[name=x[y\]]`:                      {`/interface[name="x[y]"]`, `/interface[name=x\[y\]]`},
	`/interface[name=a\]/b]/mtu`:                  {`/interface[name='a]/b']/mtu`},
	`/interface[name=a\\b]`:                       {`/interface[name=a\b]`, `/interface[name='a\b']`},
	`/interface[name=\"e0"]`:                      {`/interface[name='"e0"']`},
	"/interface[name=e0]/lag":                     {"/interface[name=e0]/probe-vendor:lag"},
	"/vlan[id=10]":                                {"/vlan[id=+10]"},
	"/system/banner":                              {"/system/probe:banner"},
	"/system/probe-vendor:banner":                 {"/system/pv:banner"},
	"/route[kind=ethernet][prefix=2001:db8::/32]": {"/route[prefix=2001:DB8:0::/32][kind=probe:ethernet]"},
}

func TestLookupFindsEachPathUnderItsQualifiedText(t *testing.T) {
	long, table := "/interface[name="+strings.Repeat("e", 1000)+"]", map[string]string{}
	texts := append(slices.Collect(maps.Keys(spellings)), long)
	for _, text := range texts {
		table[parse(t, text).Qualified()] = text
	}
	for _, text := range texts {
		if got, found := path.Lookup(table, parse(t, text)); !found || got != text {
			t.Errorf("%s: found %q", text, got)
		}
	}
	absent := parse(t, "/interface[name=e1]/mtu")
	if _, found := path.Lookup(table, absent); found {
		t.Errorf("found %s", absent)
	}
	if allocs := testing.AllocsPerRun(10, func() { path.Lookup(table, absent) }); allocs > 0 {
		t.Errorf("%v allocations", allocs)
	}
}

func TestEverySpellingPrintsOneWay(t *testing.T) {
	for want, others := range spellings {
		for _, text := range append(others, want) {
			if p := parse(t, text); p.String() != want || !p.Equal(parse(t, want)) {
				t.Errorf("%q prints as %s, want %s", text, p, want)
			}
		}
	}
}

var badPaths = []struct {
	text string
	rule path.Rule
	says string
}{
	{"/interface[name=e0]junk/mtu", path.RuleSyntax, "junk"},
	{"/interface[name=x[y]]", path.RuleSyntax, `\]`},
	{"/interface[name=e0", path.RuleSyntax, "closing"},
	{"/interface[e0]", path.RuleSyntax, "[name=value]"},
	{"/system//dns", path.RuleSyntax, "missing"},
	{"/" + strings.Repeat("é", path.MaxLength), path.RuleSyntax, "longer than"},
	{"/system/hostnme", path.RuleUnknown, `did you mean "hostname"`},
	{"/system/hostname/x", path.RuleUnknown, "leaf"},
	{"/interface[name=e0]/counters/in-octets", path.RuleState, "/interface[name=e0]/counters:"},
	{"/system[name=a]", path.RuleKey, "not a list"},
	{"/interface/mtu", path.RuleKey, "[name=…]"},
	{"/interface[id=1]", path.RuleKey, `no key "id"`},
	{"/interface[name=a][name=b]", path.RuleKey, "twice"},
	{"/interface[name=*]", path.RuleKey, "wildcard"},
	{"/route[kind=ethernet]", path.RuleKey, `"prefix" is missing`},
	{"/vlan[id=1]", path.RuleType, "4094"},
}

func TestBadPathsSayWhatIsWrong(t *testing.T) {
	for _, c := range badPaths {
		_, err := path.Parse(yangtest.Probe(t).Root(), c.text)
		var got *path.Error
		if !errors.As(err, &got) || got.Rule != c.rule || !strings.Contains(got.Error(), c.says) {
			t.Errorf("%.50s: got %v, want a %s error that says %s", c.text, err, c.rule, c.says)
		}
	}
}

func TestRunningKeysOutsideTheirTypeStayText(t *testing.T) {
	for _, text := range []string{"/vlan[id=1]", "/vlan[id=default]", "/interface[name=*]"} {
		if p, err := path.ParsePrinted(yangtest.Probe(t).Root(), text); err != nil || p.String() != text {
			t.Errorf("%s: got %s, error %v", text, p, err)
		}
	}
}

// checkReadsBack checks a path that has these keys.
func checkReadsBack(t *testing.T, acl, rule string) {
	root := yangtest.Probe(t).Root()
	p := path.Path{}.Child(root.Child("acl")).Entry([]string{acl}).Child(root.Child("acl").Child("rule")).Entry([]string{rule})
	for _, text := range []string{p.String(), p.Qualified()} {
		if got, err := path.ParsePrinted(root, text); len(text) <= path.MaxLength && (err != nil || !got.Equal(p)) {
			t.Fatalf("keys %q and %q print as %s, which reads as %s, error %v", acl, rule, text, got, err)
		}
		if strings.ContainsAny(text, "\r\n") {
			t.Fatalf("%q is not one line", text)
		}
	}
}

func TestHostileKeysReadBack(t *testing.T) {
	pieces := []string{`\`, `]`, `[`, `/`, `//`, `=`, `"`, `'`, ` `, "\t", "\n", "\r", "n", "*", ":", "é", "\xff", `\]/`, `"]`}
	r := rand.New(rand.NewPCG(1, 2))
	key := func() string {
		var b strings.Builder
		for range r.IntN(5) {
			b.WriteString(pieces[r.IntN(len(pieces))])
		}
		return b.String()
	}
	for range 20_000 {
		checkReadsBack(t, key(), key())
	}
}

func TestContains(t *testing.T) {
	// Each contains those after it.
	chain := []string{"/", "/acl", "/acl[name=a]", "/acl[name=a]/rule", "/acl[name=a]/rule[name=r]", "/acl[name=a]/rule[name=r]/action"}
	for i, outer := range chain {
		for j, inner := range chain {
			if p, q := parse(t, outer), parse(t, inner); p.Contains(q) != (i <= j) || p.Equal(q) != (i == j) {
				t.Errorf("%s and %s: Contains is %t, Equal is %t", p, q, p.Contains(q), p.Equal(q))
			}
		}
	}
	if parse(t, "/acl[name=a]").Contains(parse(t, "/acl[name=b]/rule")) || parse(t, "/acl").Contains(parse(t, "/vlan")) {
		t.Error("a path contains one beside it")
	}
}

func TestDerivedPathsLeaveTheirSourceAlone(t *testing.T) {
	const text = "/acl[name=a]/rule"
	p := parse(t, text)
	name := p.Parent().Child(p[0].Node.Child("name"))
	entry := p.Entry([]string{"r"})
	if p.String() != text || name.String() != "/acl[name=a]/name" || entry.String() != text+"[name=r]" {
		t.Errorf("got %s, %s and %s", p, name, entry)
	}
}

func FuzzSplit(f *testing.F) {
	for printed, others := range spellings {
		for _, text := range append(others, printed) {
			f.Add(text)
		}
	}
	for _, c := range badPaths {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkReadsBack(t, text, text)
		elems, err := path.Split(text)
		if err != nil {
			return
		}
		root := yangtest.Probe(t).Root()
		if p, err := path.Resolve(root, elems); err == nil && len(p.String()) <= path.MaxLength && !parse(t, p.String()).Equal(p) {
			t.Fatalf("%q prints as %s, which is another path", text, p)
		}
	})
}

func TestAnErrorDoesNotQuoteASecretKey(t *testing.T) {
	root := yangtest.Compile(t, `module m { namespace "urn:m"; prefix m;
	  list vault { key shared-key; leaf shared-key { type string { length 1..4; } } } }`).Root()
	_, asPath := path.Parse(root, "/vault[shared-key=hunter2]")
	_, asPattern := path.ParsePattern(root, "/vault[shared-key=hunter2]")
	for _, err := range []error{asPath, asPattern} {
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want an error without the secret", err)
		}
	}
}
