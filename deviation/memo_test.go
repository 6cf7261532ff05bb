package deviation_test

import (
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// pieces are bits of config that overlap in every way that the rules know.
var pieces = []string{
	"/interface[name=eth0]/mtu 1500", "/interface[name=eth0]/mtu 9000", "/interface[name=eth1] {enabled: false}",
	"/interface[name=eth0]/trunk-vlans [10]", "/interface[name=eth0]/address [10.0.0.1/24]", "/interface[name=eth1]/description x",
	"/clock/stratum 10", "/clock/stratum 3", "/clock/antenna roof", "/system/ssh {}", "/system/ssh/port 830", "/system/hostname a",
	"/system/ntp/server[address=a] {}", "/system/ntp/server[address=b]/prefer true", "/vlan[id=10]/name ten", "/vlan[id=20] {}",
	"/lags/lag[name=a]/config {name: a, min-links: 2}", "/lags/lag[name=a]/config {name: a, note: x}",
	"/acl[name=in]/rule [{name: a, action: deny}, {name: b, action: deny}]",
	"/acl[name=in]/rule [{name: c, action: deny}, {name: b, action: permit}, {name: a, action: deny}]",
	"/acl[name=in]/rule [{name: d, action: deny}]",
}

var places = []string{"/interface[name=eth0]", "/interface", "/clock", "/system", "/system/ntp", "/vlan", "/acl[name=in]/rule", "/lags", "/interface[name=eth0]/mtu"}

func pick(r *rand.Rand, from []string) string { return from[r.IntN(len(from))] }

func randomConfig(r *rand.Rand, options ...string) (string, []string) {
	items := make([]string, 1+r.IntN(4))
	for i := range items {
		items[i] = pick(r, []string{"", "", "", "replace "}) + pick(r, pieces)
	}
	if r.IntN(6) == 0 {
		items = append(items, "replace "+pick(r, []string{"/system {}", "/vlan []", "/ {}", "/interface[name=eth0]/address []"}))
	}
	return fmt.Sprintf("config %s priority=%d %s", pick(r, []string{"a", "b", "c"}), r.IntN(3), pick(r, options)), items
}

// crowd adds weak Configs that overlap the pieces: so many that their merge is revised, and not made anew.
func crowd(r *rand.Rand, w *world) {
	for i := range 40 {
		w.do(fmt.Sprintf("config crowd%d priority=%d", i, 10+i), []string{pick(r, pieces)})
	}
	w.settle()
}

func TestAnyMemoGivesTheSamePlan(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 1))
		w := newWorld(t, io.Discard)
		if seed >= 150 {
			crowd(r, w)
		}
		var memos []deviation.Memo
		for range 25 {
			switch r.IntN(6) {
			case 0, 1:
				command, items := randomConfig(r, "revertive=false", "revertive=false", "revertive=true")
				w.do(command, items)
			case 2:
				w.do("device delete "+pick(r, places), nil)
			default:
				w.do("device "+pick(r, []string{"set ", "replace "})+pick(r, pieces), nil)
			}
			memos = append(memos, w.memo)
			stale, _ := deviation.Decide(memos[r.IntN(len(memos))], w.facts())
			fresh, _ := deviation.Decide(deviation.Memo{}, w.facts())
			if describe(&stale) != describe(&fresh) {
				t.Fatalf("seed %d: with a memo:\n%s\nwithout:\n%s", seed, describe(&stale), describe(&fresh))
			}
			w.settle()
		}
	}
}

// Whether a leaf beside a secret is drift hangs on the intent of its sibling. Each decision is made with the memo and without.
func TestTheMemoFollowsTheSiblingsOfSecrets(t *testing.T) {
	items := []string{
		"replace /aaa {}", "replace /aaa/account[name=x] {}", "/aaa/account[name=x]/password secret:hush1",
		"/aaa/enable/secret/secret secret:hush2", "/aaa/enable/secret/encryption '0'", "/aaa/usm/privacy-password secret:hush3",
	}
	byHand := []string{"/aaa/account[name=x]/password-hashed $aes1$0", "/aaa/enable/secret/encryption '6'", "/aaa/usm/privacy-key $aes1$0"}
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 4))
		w := newWorld(t, io.Discard)
		w.do("device stores "+pick(r, []string{"encrypt", "hide"}), nil)
		for range 12 {
			if name := pick(r, []string{"a", "b", "", ""}); name == "" {
				w.run("device set " + pick(r, byHand))
			} else {
				w.run(fmt.Sprintf("config %s priority=%d revertive=%v", name, r.IntN(3), r.IntN(4) == 0), pick(r, items))
			}
		}
	}
}

func TestAnyConfigsLeaveTheDeviceAsFound(t *testing.T) {
	for seed := range uint64(1100) {
		r := rand.New(rand.NewPCG(seed, 2))
		var script strings.Builder
		w := newWorld(t, &script)
		for range r.IntN(10) {
			w.do("device set "+pick(r, pieces), nil)
		}
		found := w.device
		steps, crowded := 1+r.IntN(5), seed >= 1000
		if crowded {
			crowd(r, w)
		}
		for range steps {
			command, items := randomConfig(r, "revertive=false", "revertive=true")
			if w.run(command, items...); r.IntN(4) == 0 {
				w.run("start")
			}
		}
		for _, i := range r.Perm(3) {
			if name := string(rune('a' + i)); w.configs[name] != nil {
				w.run("delete " + name)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(w.configs)) {
			if crowded && strings.HasPrefix(name, "crowd") {
				w.run("delete " + name)
			}
		}
		// An entry that is released before the rest of its list stays where it is.
		left := slices.DeleteFunc(tree.Diff(w.device, found), func(c tree.Change) bool { return c.Reorders() && (steps > 1 || crowded) })
		if len(left) > 0 || len(w.configs) > 0 {
			t.Fatalf("seed %d:\n%s\nthe device has\n%s\nand had\n%s", seed, &script, codec.EncodePlain(w.device), codec.EncodePlain(found))
		}
		if s := w.state; s != nil && (s.Found.Exists() || len(s.Created) > 0) {
			t.Fatalf("seed %d:\n%s\nthe ledger still has %s and %v", seed, &script, codec.EncodePlain(s.Found), s.Created)
		}
	}
}

func TestOneDriftedLeafCostsTheSameOnALargeDevice(t *testing.T) {
	allocations := func(n int) float64 {
		w := newWorld(t, io.Discard)
		w.run("config a", "/vlan "+vlans(n, "good"))
		facts := w.facts()
		p := w.path("/vlan[id=20]/name")
		facts.Running = facts.Running.Set(p, w.value(p, "bad"))
		return testing.AllocsPerRun(10, func() {
			if plan, _ := deviation.Decide(w.memo, facts); len(plan.Edits) != 1 {
				t.Fatalf("the edits are %v", plan.Edits)
			}
		})
	}
	if small, large := allocations(40), allocations(4000); large > 1.2*small {
		t.Errorf("%v allocations at 4,000 entries, and %v at 40", large, small)
	}
}
