package deviation_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// amongBroken applies 20 invalid Configs at once with the given ones, each a name and its items.
// Those are made in turn with the invalid ones, from the one numbered skip on.
func (w *world) amongBroken(skip int, configs ...[]string) map[string]deviation.Outcome {
	w.t.Helper()
	for i := range 20 {
		if j := i - skip; j >= 0 && j < len(configs) {
			w.do("config "+configs[j][0], configs[j][1:])
		}
		w.do(fmt.Sprintf("config broken%d", i), []string{fmt.Sprintf("/interface[name=eth%d]/acl-in none%d", 100+i, i)})
	}
	w.settle()
	outcomes := map[string]deviation.Outcome{}
	for _, out := range w.decide().Outcomes {
		outcomes[out.Name] = out
		if i, broken := strings.CutPrefix(out.Name, "broken"); broken && (out.Problem == nil || !strings.Contains(out.Problem.Message, "refers to none"+i+",")) {
			w.t.Errorf("Config %s has the problem %+v", out.Name, out.Problem)
		}
	}
	return outcomes
}

var (
	needsACL  = []string{"port", "/interface[name=eth0]/acl-in edge", "/vlan[id=10] {}"}
	needsVLAN = []string{"acl", "/acl[name=edge] {}", "/interface[name=eth1]/access-vlan 10"}
)

func TestConfigsThatNeedEachOtherConvergeAmongManyThatFail(t *testing.T) {
	for skip := range 19 {
		outcomes := newWorld(t, io.Discard).amongBroken(skip, needsACL, needsVLAN)
		for _, name := range []string{"port", "acl"} {
			if !outcomes[name].Current {
				t.Errorf("after %d that fail, Config %s has the problem %+v", skip, name, outcomes[name].Problem)
			}
		}
	}
}

func TestOlderConfigWinsAmongManyThatFail(t *testing.T) {
	vlan := []string{"vlan", "/vlan[id=10] {}"}
	older := []string{"older", "/interface[name=eth0] {access-vlan: 10, mtu: 9000}"}
	younger := []string{"younger", "/interface[name=eth0]/mtu 1600"}
	for at, configs := range [][][]string{{vlan, older, younger}, {older, vlan, younger}, {older, younger, vlan}} {
		outcomes := newWorld(t, io.Discard).amongBroken(3, configs...)
		if p := outcomes["younger"].Problem; !outcomes["older"].Current || p == nil || p.Kind != deviation.Conflict {
			t.Errorf("with the VLAN in place %d, the older has the problem %+v, and the younger %+v", at, outcomes["older"].Problem, p)
		}
	}
}

func TestConfigsTradeValuesAmongManyThatFail(t *testing.T) {
	w := newWorld(t, io.Discard)
	w.run("config a", "/system/hostname old")
	w.run("config b", "/system/hostname old")
	// Alone, each is in conflict with what the other had.
	outcomes := w.amongBroken(0, []string{"a", "/system/hostname new"}, []string{"b", "/system/hostname new"})
	if !outcomes["a"].Current || !outcomes["b"].Current {
		t.Errorf("the problems are %+v and %+v", outcomes["a"].Problem, outcomes["b"].Problem)
	}
}

func TestAProblemLeavesOutWhatAWaitingConfigWouldMend(t *testing.T) {
	w := newWorld(t, io.Discard)
	w.do("target suspend", nil)
	outcomes := w.amongBroken(0,
		[]string{"vlan", "/vlan[id=10] {}"},
		[]string{"port", "/interface[name=eth0] {access-vlan: 10, acl-in: edge}"})
	if got, want := outcomes["port"].Problem.Message, "/interface[name=eth0]/acl-in: refers to edge, which is not in /acl/name"; got != want {
		t.Errorf("the problem is %q, want %q", got, want)
	}
}

func TestABadConfigHidesNoOtherAmongManyThatFail(t *testing.T) {
	for name, bad := range map[string][]string{
		"by a conflict": {"bad", "/buffers/pool 1", "/bgp {}"},
		"by priority":   {"bad priority=10", "/buffers/pool 1", "/bgp {}"},
	} {
		outcomes := newWorld(t, io.Discard).amongBroken(3, bad,
			[]string{"pool", "/buffers/pool 100"},
			[]string{"older", "/buffers/reserve 50", "/system/hostname old"},
			[]string{"younger", "/system/hostname young"})
		if !outcomes["older"].Current || outcomes["younger"].Current {
			t.Errorf("%s: the older has the problem %+v, and the younger %+v", name, outcomes["older"].Problem, outcomes["younger"].Problem)
		}
	}
}

func TestThePreviewShowsAllThatIsThenWritten(t *testing.T) {
	w := newWorld(t, io.Discard)
	w.do("target suspend", nil)
	outcomes := w.amongBroken(0, []string{"bad", "/system/hostname x", "/bgp {}"}, []string{"name", "/system/hostname other"}, needsACL, needsVLAN)
	shown := 0
	for _, out := range outcomes {
		shown += len(out.Preview)
	}
	w.do("target resume", nil)
	if written := len(w.decide().Edits); shown != 5 || written != 5 {
		t.Errorf("%d edits were shown and %d are written, want 5", shown, written)
	}
}

func TestAWeakConfigDoesNotKeepOutAStrongOneAmongManyThatFail(t *testing.T) {
	w := newWorld(t, io.Discard)
	outcomes := w.amongBroken(0,
		[]string{"weak priority=200", "/interface[name=eth0]/trunk-vlans [10]"},
		[]string{"bad priority=20", "/interface[name=eth0] {trunk-vlans: [20], acl-in: none}"},
		[]string{"strong priority=50", "/interface[name=eth0]/address [10.0.0.1/24]"})
	if !outcomes["strong"].Current || w.device.Get(w.path("/interface[name=eth0]/trunk-vlans")).Exists() {
		t.Errorf("the problem is %+v, and the device has %s", outcomes["strong"].Problem, codec.EncodePlain(w.device))
	}
}

func TestOlderConfigWinsThoughABadOneSharesWithItsRival(t *testing.T) {
	outcomes := newWorld(t, io.Discard).amongBroken(0,
		[]string{"host", "/system/hostname a"},
		[]string{"older", "/interface[name=eth0] {mtu: 9000, access-vlan: 5}"},
		[]string{"other-host", "/system/hostname b"},
		[]string{"vlan", "/vlan[id=5] {}", "/system/hostname a"},
		[]string{"younger", "/interface[name=eth0]/mtu 1600", "/vlan[id=14] {}"},
		[]string{"bad", "/vlan[id=14] {}", "/bgp {}"})
	if !outcomes["older"].Current || outcomes["younger"].Current {
		t.Errorf("the problems are %+v and %+v", outcomes["older"].Problem, outcomes["younger"].Problem)
	}
}

func rules(names ...string) string {
	return "/acl[name=in]/rule [{action: deny, name: " + strings.Join(names, "}, {action: deny, name: ") + "}]"
}

// agreeOnAnOrder applies so many Configs with the rules a and b that they are indexed.
func (w *world) agreeOnAnOrder() {
	for i := range 40 {
		w.do(fmt.Sprint("config agrees", i), []string{rules("a", "b")})
	}
	w.settle()
}

func TestAConfigThatCannotHaveItsOrderKeepsOutNoRival(t *testing.T) {
	long := make([]string, 40)
	for i := range long {
		long[i] = fmt.Sprint("r", i)
	}
	for name, prepare := range map[string]func(*world) (reordered string){
		"in conflict with many": func(w *world) string {
			w.agreeOnAnOrder()
			return rules("b", "a")
		},
		"for what the models lack in a long list": func(w *world) string {
			w.run("config older", rules(long...))
			w.do("device has-unknown /acl[name=in]/rule[name=r1] extra", nil)
			slices.Reverse(long)
			return rules(long...)
		},
	} {
		w := newWorld(t, io.Discard)
		outcomes := w.amongBroken(0, []string{"older", prepare(w), "/system/hostname a"}, []string{"younger", "/system/hostname b"})
		if outcomes["older"].Current || !outcomes["younger"].Current {
			t.Errorf("%s: the problems are %+v and %+v", name, outcomes["older"].Problem, outcomes["younger"].Problem)
		}
	}
}

func TestALostLedgerKeepsTheOrderThatManyConfigsAgreeOn(t *testing.T) {
	for _, oldest := range []bool{false, true} {
		w := newWorld(t, io.Discard)
		if oldest {
			w.run("config rival", "/lldp/enabled true")
		}
		w.agreeOnAnOrder()
		w.run("config rival", rules("b", "a"), "/system/hostname rival")
		before := w.device
		if w.run("ledger lost"); !tree.Equal(w.device, before) || len(w.state.Records) != 40 || w.state.Record("rival") != nil {
			t.Errorf("oldest=%v: %d Configs count as applied, and the device has %s", oldest, len(w.state.Records), codec.EncodePlain(w.device))
		}
	}
}
