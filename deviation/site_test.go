package deviation_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A layout is a way to spread many entries over one Config or many, in a plain list or a user-ordered one.
type layout struct {
	name    string
	ordered bool
	apart   bool // each entry has a Config of its own
}

var layouts = []layout{
	{"one-plain", false, false}, {"many-plain", false, true}, {"one-ordered", true, false}, {"many-ordered", true, true},
}

// A site is a world with n entries in a layout.
type site struct {
	*world
	layout
	n int
}

func (s site) list() string {
	if s.ordered {
		return "/acl[name=in]/rule"
	}
	return "/route"
}

func (s site) entry(i int) string {
	if s.ordered {
		return fmt.Sprintf("%s[name=r%d]", s.list(), i)
	}
	return fmt.Sprintf("%s[prefix=10.%d.%d.0/24]", s.list(), i/256, i%256)
}

// item returns the entry i with one of its leaves at a value. The value 0 stands for an entry that is not valid.
func (s site) item(i, value int) string {
	mandatory, leaf := "next-hop: 192.0.2.1", "distance"
	if s.ordered {
		mandatory, leaf = "action: deny", "port"
	}
	if value == 0 {
		return fmt.Sprintf("%s {%s: 9}", s.entry(i), leaf)
	}
	return fmt.Sprintf("%s {%s, %s: %d}", s.entry(i), mandatory, leaf, 1+value)
}

// configure puts the items of each entry, one on a line, in the Configs of a family.
func (s site) configure(family, options string, item func(i int) string) {
	var items []string
	for i := range s.n {
		if items = append(items, strings.Split(item(i), "\n")...); s.apart || i == s.n-1 {
			s.do(fmt.Sprintf("config %s%04d %s", family, i, options), items)
			items = nil
		}
	}
}

func (s site) all(value int) func(int) string {
	return func(i int) string { return s.item(i, value) }
}

// halfValid gives the odd entries a value, and makes the even ones invalid.
func (s site) halfValid(value int) func(int) string {
	return func(i int) string { return s.item(i, value*(i%2)) }
}

// between gives an entry a place between two that all share.
func (s site) between(item func(int) string) func(int) string {
	return func(i int) string { return s.item(s.n, 1) + "\n" + item(i) + "\n" + s.item(s.n+1, 1) }
}

// beside gives each entry, counted from a first, a line that all share.
func (s site) beside(first int, shared string) func(int) string {
	return func(i int) string { return s.item(first+i, 1) + "\n" + shared }
}

// otherwise returns the site with its entries in many Configs for one, or in one for many.
func (s site) otherwise() site {
	s.apart = !s.apart
	return s
}

func (s site) applied(options string) {
	s.configure("c", options, s.all(1))
	s.settle()
}

// byHand gives each entry on the device a value.
func (s site) byHand(value int) {
	for i := range s.n {
		s.do("device set "+s.item(i, value), nil)
	}
}

// removeEven takes every other entry off the device.
func (s site) removeEven() {
	for i := 0; i < s.n; i += 2 {
		s.do("device delete "+s.entry(i), nil)
	}
}

func (s site) reverse() {
	p := s.path(s.list())
	entries := slices.Collect(s.device.Get(p).All())
	slices.Reverse(entries)
	list, _ := tree.NewList(p.Last().Node, entries)
	s.device = s.device.Set(p, list)
}

// eachConfig gives a command for each Config, with its name in place of %s.
func (s site) eachConfig(command string) {
	for name := range s.configs {
		s.do(fmt.Sprintf(command, name), nil)
	}
}
