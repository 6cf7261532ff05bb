package intent_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

// items reads "PATH JSON" lines, of which "replace" may come first.
func items(lines ...string) (all []intent.Item) {
	for _, line := range lines {
		line, replace := strings.CutPrefix(line, "replace ")
		at, value, _ := strings.Cut(line, " ")
		all = append(all, intent.Item{Path: at, Value: []byte(value), Replace: replace})
	}
	return all
}

func compile(t *testing.T, name string, priority int32, lines ...string) *intent.Intent {
	t.Helper()
	content, errs := intent.Compile(yangtest.Probe(t).Root(), items(lines...))
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	return &intent.Intent{Name: name, Priority: priority, Content: content}
}

func TestItemsAreJoined(t *testing.T) {
	for want, lines := range map[string][]string{
		`{"interface":[{"name":"e0","description":"up","mtu":9000}]}`: {`/interface[name=e0]/mtu 9000`, `/interface[name=e0] {"description":"up","mtu":"9000"}`},
		`{"acl":[{"name":"in","rule":[{"name":"z"},{"name":"a"}]}]}`:  {`/acl[name=in]/rule[name=z] {}`, `/acl[name=in]/rule[name=a] {}`},
		`{"acl":[{"name":"in"}]}`:                                     {`replace /acl[name=in]/rule []`},
		`{"bgp":{}}`:                                                  {`/bgp/backoff {}`},
		`{"vlan":[{"id":10}]}`:                                        {`/vlan[id=10]/id 10`},
		`{}`:                                                          {`/system/dns {}`},
	} {
		if got := codec.EncodePlain(compile(t, "a", 0, lines...).Tree); string(got) != want {
			t.Errorf("%q gives %s, want %s", lines, got, want)
		}
	}
}

func TestEveryBadItemIsNamed(t *testing.T) {
	_, errs := intent.Compile(yangtest.Probe(t).Root(), items(
		`/interface[name=e0]/mtu 9000`,
		`/interface[name=e0] {"mtu":1500}`,
		`/interface[name=e0]/dhcp {}`,
		`/interface[name=e0]/address[ip=10.0.0.1]/length 8`,
		`/interface[name=*]/mtu 9000`,
		`/interface[name=e1]/mtu null`,
		`/system/uptime 5`,
		`/systim {}`,
	))
	var got []string
	for _, err := range errs {
		got = append(got, fmt.Sprint(err.Rule, " ", err.Path))
	}
	want := "duplicate /interface[name=e0]/mtu, duplicate /interface[name=e0]/address, key /interface, " +
		"type /interface[name=e1]/mtu, state /system/uptime, unknown /"
	if strings.Join(got, ", ") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, ", "), want)
	}
}

func TestOwnersAndClaims(t *testing.T) {
	m := intent.Merge([]*intent.Intent{
		compile(t, "weak", 200, `/interface[name=e0] {"mtu":1400,"description":"x"}`, `replace /vlan [{"id":10}]`),
		compile(t, "strong", 10, `/interface[name=e0] {"mtu":9000,"dhcp":{}}`),
	})
	for text, want := range map[string]string{
		"/interface[name=e0]/mtu":                  "strong true",
		"/interface[name=e0]/description":          "weak true",
		"/interface[name=e0]/enabled":              "nobody false",
		"/interface[name=e0]/address[ip=10.0.0.1]": "nobody true", // another case
		"/interface[name=e1]":                      "nobody false",
		"/vlan[id=20]/name":                        "weak true", // replaced whole
	} {
		p, err := path.Parse(yangtest.Probe(t).Root(), text)
		if err != nil {
			t.Fatal(err)
		}
		owner := "nobody"
		if in := m.Owner(p); in != nil {
			owner = in.Name
		}
		if got := fmt.Sprint(owner, " ", m.Claims(p)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestCaseThatLosesRemovesNothing(t *testing.T) {
	m := intent.Merge([]*intent.Intent{
		compile(t, "strong", 10, `/interface[name=e0]/dhcp {}`),
		compile(t, "loser", 20, `/interface[name=e0]/address[ip=10.0.0.1]/length 8`),
		compile(t, "weak", 30, `/interface[name=e0]/lease 60`),
	})
	if got, want := string(codec.EncodePlain(m.Tree)), `{"interface":[{"name":"e0","dhcp":{},"lease":60}]}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyEqualPrioritiesConflict(t *testing.T) {
	const rules = `/acl[name=in]/rule [{"name":"%s"},{"name":"%s"}]`
	settled := []*intent.Intent{compile(t, "a", 100, fmt.Sprintf(rules, "x", "y"))}
	for _, tc := range []struct {
		newcomer *intent.Intent
		conflict bool
	}{
		{compile(t, "b", 100, fmt.Sprintf(rules, "y", "x")), true},
		{compile(t, "b", 100, fmt.Sprintf(rules, "y", "z")), false},
		{compile(t, "b", 99, fmt.Sprintf(rules, "y", "x")), false},
	} {
		if c := intent.FindConflict(settled, []*intent.Intent{tc.newcomer}); (c != nil) != tc.conflict {
			t.Errorf("%s: conflict is %v", codec.EncodePlain(tc.newcomer.Tree), c)
		}
	}
}

func TestClashesComeInTheOrderOfALongList(t *testing.T) {
	var rules []string
	for i := range 100 {
		rules = append(rules, fmt.Sprintf(`{"name":"r%d","action":"deny"}`, 99-i))
	}
	long := compile(t, "long", 1, "/acl[name=in]/rule ["+strings.Join(rules, ",")+"]")
	short := compile(t, "short", 1, `/acl[name=in]/rule [{"name":"r7","action":"permit"},{"name":"r8"},{"name":"r9","action":"permit"},{"name":"x"}]`)
	var got []string
	for at := range intent.Clashes(short.Tree, long.Tree) {
		got = append(got, strings.TrimPrefix(at.String(), "/acl[name=in]/"))
	}
	if want := []string{"rule", "rule[name=r9]/action", "rule[name=r7]/action"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAConflictOverAnOrderIsOneBetweenTwoIntents(t *testing.T) {
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 1))
		var settled []*intent.Intent
		for i := range 12 {
			var rules []string
			for _, n := range r.Perm(6)[:1+r.IntN(3)] {
				rules = append(rules, fmt.Sprintf(`{"name":"r%d"}`, n))
			}
			in := compile(t, fmt.Sprint("c", i), r.Int32N(2), "/acl[name=in]/rule ["+strings.Join(rules, ",")+"]")
			want := slices.ContainsFunc(settled, func(rival *intent.Intent) bool {
				_, clashes := intent.Clash(rival.Tree, in.Tree)
				return clashes && rival.Priority == in.Priority
			})
			if c := intent.FindConflict(settled, []*intent.Intent{in}); (c != nil) != want {
				t.Fatalf("seed %d: the conflict of %s is %v, want one: %t", seed, in.Name, c, want)
			}
			if !want {
				settled = append(settled, in)
			}
		}
	}
}
