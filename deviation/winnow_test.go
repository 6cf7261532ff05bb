package deviation_test

import (
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plumb-net/plumb/deviation"
)

var plots = flag.Uint("plots", 60, "how many random sets of changes to try")

// A plot is many changes that come at once, of which it is known which ones pass.
type plot struct {
	*world
	*rand.Rand
	changes [][]string // each a command and its items, from the oldest Config on
	pass    map[string]bool
}

// add puts a change at any age.
func (p *plot) add(passes bool, command string, items ...string) (age int) {
	age = p.IntN(len(p.changes) + 1)
	p.changes, p.pass[strings.Fields(command)[1]] = slices.Insert(p.changes, age, append([]string{command}, items...)), passes
	return age
}

// addAfter puts a change at any age below one.
func (p *plot) addAfter(age int, passes bool, command string, items ...string) {
	older := slices.Clone(p.changes[:age+1])
	p.changes = p.changes[age+1:]
	p.add(passes, command, items...)
	p.changes = append(older, p.changes...)
}

// link makes an ACL, and needs the next.
func link(id string, own, next int) []string {
	return []string{fmt.Sprintf("/acl[name=%s-%d] {}", id, own), fmt.Sprintf("/interface[name=%s-%d] {acl-in: %[1]s-%[3]d, mtu: 9000}", id, own, next)}
}

// chain adds Configs of which each needs the next, and the last the one numbered end.
func (p *plot) chain(id string, n, end int, rivals bool) {
	for i := range n {
		next := i + 1
		if next == n {
			next = end
		}
		age := p.add(end < n, fmt.Sprintf("config %s-%d", id, i), link(id, i, next)...)
		if rivals {
			p.addAfter(age, end >= n, fmt.Sprintf("config %s-rival%d", id, i), fmt.Sprintf("/interface[name=%s-%d]/mtu 1600", id, i))
		}
	}
}

// subplots are the ways in which some changes hang together. Each keeps to the names that start with id.
var subplots = map[string]func(p *plot, id string){
	"chain":           func(p *plot, id string) { n := 1 + p.IntN(12); p.chain(id, n, n-1, p.IntN(2) == 0) },
	"ring":            func(p *plot, id string) { p.chain(id, 2+p.IntN(20), 0, p.IntN(2) == 0) },
	"chain to naught": func(p *plot, id string) { n := 1 + p.IntN(3); p.chain(id, n, n, p.IntN(2) == 0) },
	"trade": func(p *plot, id string) {
		spoiled := p.IntN(3) == 0
		for i := range 2 + p.IntN(40) {
			command := fmt.Sprintf("config %s-%d", id, i)
			p.do(command, []string{fmt.Sprintf("/interface[name=%s]/mtu 9000", id)})
			items := []string{fmt.Sprintf("/interface[name=%s]/mtu 1600", id)}
			if spoiled && i == 1 {
				items = append(items, fmt.Sprintf("/interface[name=%s]/acl-in none", id))
			}
			p.add(!spoiled, command, items...)
		}
	},
	"move": func(p *plot, id string) {
		valid, mtu := p.IntN(3) > 0, pick(p.Rand, []string{"9000", "1600"})
		items := []string{fmt.Sprintf("/interface[name=%s]/mtu %s", id, mtu)}
		if !valid {
			items = append(items, fmt.Sprintf("/interface[name=%s]/acl-in none", id))
		}
		p.do("config "+id+"-from", []string{fmt.Sprintf("/interface[name=%s]/mtu 9000", id)})
		p.add(valid, "delete "+id+"-from")
		p.add(valid, "config "+id+"-to", items...)
	},
	"ring deleted": func(p *plot, id string) {
		n, whole := 2+p.IntN(3), p.IntN(3) > 0
		for i := range n {
			if p.do(fmt.Sprintf("config %s-%d", id, i), link(id, i, (i+1)%n)); whole || i > 0 {
				p.add(whole, fmt.Sprintf("delete %s-%d", id, i))
			}
		}
	},
	"invalid rival": func(p *plot, id string) {
		p.add(false, "config "+id+"-bad", fmt.Sprintf("/interface[name=%s] {mtu: 1600, acl-in: none}", id))
		p.add(true, "config "+id+"-rival", fmt.Sprintf("/interface[name=%s]/mtu 9000", id), fmt.Sprintf("/acl[name=%s] {}", id))
		age := p.add(true, "config "+id+"-older", fmt.Sprintf("/interface[name=%s-1] {acl-in: %[1]s, mtu: 9000}", id))
		p.addAfter(age, false, "config "+id+"-younger", fmt.Sprintf("/interface[name=%s-1]/mtu 1600", id))
	},
	"rules": func(p *plot, id string) {
		for i := range 1 + p.IntN(40) {
			valid := p.IntN(4) > 0
			own := map[bool]string{true: "action: permit", false: "port: 1"}[valid]
			p.add(valid, fmt.Sprintf("config %s-%d", id, i), fmt.Sprintf("/acl[name=shared]/rule [{name: %s-%d, %s}, {name: last, action: deny}]", id, i, own))
		}
	},
}

func TestAmongManyChangesJustThoseThatCanPassDo(t *testing.T) {
	kinds := slices.Sorted(maps.Keys(subplots))
	for seed := range uint64(*plots) {

		p := &plot{world: newWorld(t, io.Discard), Rand: rand.New(rand.NewPCG(seed, 3)), pass: map[string]bool{}}
		for i := 0; i < 3 || len(p.changes) < 40; i++ {
			kind := pick(p.Rand, kinds)
			subplots[kind](p, fmt.Sprint(strings.ReplaceAll(kind, " ", "-"), i))
		}
		p.settle()
		for _, change := range p.changes {
			p.do(change[0], change[1:])
		}
		p.settle()
		waiting := map[string]*deviation.Problem{}
		for _, out := range p.decide().Outcomes {
			waiting[out.Name] = out.Problem
		}
		for name, passes := range p.pass {
			if passes != (waiting[name] == nil) {
				t.Errorf("seed %d: Config %s has the problem %+v", seed, name, waiting[name])
			}
		}
	}
}

// Alone and with all the others, reserve breaks its must in the same words.
func TestAMustIsJudgedOnWhatPassesAmongManyThatFail(t *testing.T) {
	outcomes := newWorld(t, io.Discard).amongBroken(0,
		[]string{"reserve", "/buffers/reserve 50"},
		[]string{"large", "/buffers/pool 100"},
		[]string{"small priority=10", "/buffers/pool 1", "/bgp {}"})
	if !outcomes["reserve"].Current || !outcomes["large"].Current || outcomes["small"].Current {
		t.Errorf("the problems are %+v, %+v and %+v", outcomes["reserve"].Problem, outcomes["large"].Problem, outcomes["small"].Problem)
	}
}
