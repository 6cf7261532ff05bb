//go:build interop

package yanglint

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A mutator makes edits like a careless user's: some are harmless, and some break a rule.
type mutator struct {
	*rand.Rand
	values []string // the edges of types, and all that the config holds
	names  []string // of the models' enums, bits and identities
	pools  map[*schema.Node][]string
}

var edges = strings.Split(`|0|1|2|3|7|-1|10|33|100|127|128|255|256|1500|4094|4095|9216|65535|65536|4294967295|4294967296|`+
	`-129|9223372036854775808|18446744073709551616|0.5|1.75|-40.01|0.125|true|false|a|tmp1|xyz|Zürich|a b|$x^|a_b|log audit|AQ==|AQI=|`+
	`10.0.0.256|10.0.0.0/33|192.0.2.9|192.0.2.0/24|2001:db8::9|2001:db8::/32|fe80::1%eth0|1::2::3|00:00:5e:00:53:09|65000:1`, "|")

var declaration = regexp.MustCompile(`(?m)(?:^|[{;}])\s*(?:enum|identity|bit)\s+"?([\w.-]+)"?\s*[{;]`)

func newMutator(seed uint64, files []schema.File, config tree.Node) *mutator {
	m := &mutator{Rand: rand.New(rand.NewPCG(seed, 0)), values: slices.Clone(edges), pools: map[*schema.Node][]string{}}
	for _, p := range places(nil, config) {
		if n := config.Get(p); n.Kind() == tree.Leaf {
			m.values = append(m.values, n.Value())
		} else if n.Kind() == tree.LeafList {
			m.values = append(m.values, n.Values()...)
		}
	}
	for _, f := range files {
		for _, match := range declaration.FindAllSubmatch(f.Data, -1) {
			m.names = append(m.names, string(match[1]))
		}
	}
	m.values, m.names = slices.Compact(slices.Sorted(slices.Values(m.values))), slices.Compact(slices.Sorted(slices.Values(m.names)))
	return m
}

// places returns the path of n, which is at, and of all below it.
func places(at path.Path, n tree.Node) []path.Path {
	all := []path.Path{at}
	for child := range n.All() {
		all = append(all, places(child.Under(at), child)...)
	}
	return all
}

func pick[T any](m *mutator, from []T) T { return from[m.IntN(len(from))] }

// value returns one that most often fits the type of s.
func (m *mutator) value(s *schema.Node) string {
	t := s.Type()
	pool, known := m.pools[s]
	if !known {
		for _, text := range m.values {
			if value, err := t.Parse(text, schema.Text); err == nil {
				pool = append(pool, value)
			}
		}
		for _, name := range m.names {
			if t.Kind == schema.String {
				break
			}
			if value := t.Canonical(name, schema.Text); t.Member(value) != nil && t.Member(value).Kind != schema.String {
				pool = append(pool, value)
			}
		}
		m.pools[s] = pool
	}
	if len(pool) == 0 || m.IntN(8) == 0 {
		return t.Canonical(pick(m, m.values), schema.Text)
	}
	return pick(m, pool)
}

// grow returns a small node for s, with one branch down to a leaf.
func (m *mutator) grow(s *schema.Node) tree.Node {
	switch s.Kind {
	case schema.Leaf:
		return tree.NewLeaf(s, m.value(s))
	case schema.LeafList:
		return tree.NewLeafList(s, []string{m.value(s)})
	case schema.AnyData:
		return tree.NewLeaf(s, "{}")
	}
	var children []tree.Node
	if child := m.child(s); child != nil && m.IntN(8) > 0 {
		children = append(children, m.grow(child))
	}
	if s.Kind == schema.Container {
		return tree.NewContainer(s, slices.DeleteFunc(children, absent))
	}
	list, _ := tree.NewList(s, []tree.Node{m.rekey(s, slices.DeleteFunc(children, absent))})
	return list
}

func absent(n tree.Node) bool { return !n.Exists() }

// child returns a child of s that is config and no key, or nil.
func (m *mutator) child(s *schema.Node) *schema.Node {
	options := slices.DeleteFunc(slices.Clone(s.Children()), func(c *schema.Node) bool { return !c.Config || c.IsKey() })
	if len(options) == 0 {
		return nil
	}
	return pick(m, options)
}

// rekey returns an entry of these children with other keys. A key that refers
// to a leaf in its own entry, as OpenConfig's do, most often takes that along.
func (m *mutator) rekey(list *schema.Node, children []tree.Node) tree.Node {
	for _, k := range list.Keys() {
		if slices.ContainsFunc(children, func(c tree.Node) bool { return c.Schema() == k }) && m.IntN(4) == 0 {
			continue
		}
		value := m.value(k)
		children = with(children, tree.NewLeaf(k, value))
		if ref := k.Ref(); ref != nil && ref.Target.Parent.Parent == list && m.IntN(8) > 0 {
			holder := ref.Target.Parent
			var inside []tree.Node
			if i := slices.IndexFunc(children, func(c tree.Node) bool { return c.Schema() == holder }); i >= 0 {
				inside = slices.Collect(children[i].All())
			}
			children = with(children, tree.NewContainer(holder, with(inside, tree.NewLeaf(ref.Target, value))))
		}
	}
	return tree.NewEntry(list, children)
}

// with returns children with n in place of its like. Unlike Set, it lets the cases of a choice mix.
func with(children []tree.Node, n tree.Node) []tree.Node {
	return append(slices.DeleteFunc(slices.Clone(children), func(c tree.Node) bool { return c.Schema() == n.Schema() }), n)
}

// mutate returns config after one edit, and that edit in words.
func (m *mutator) mutate(config tree.Node) (tree.Node, string) {
	all := places(nil, config)[1:]
	for {
		p := pick(m, all)
		n := config.Get(p)
		if n.Schema().IsKey() {
			continue
		}
		var next tree.Node
		switch s := n.Schema(); {
		case m.IntN(4) == 0:
			return config.Delete(p), "delete " + p.String()
		case n.Kind() == tree.Leaf:
			next = m.grow(s)
		case n.Kind() == tree.LeafList:
			next = tree.NewLeafList(s, append(n.Values(), m.value(s)))
		case n.Kind() == tree.List:
			next = m.rekey(s, slices.Collect(pick(m, slices.Collect(n.All())).All()))
			p = p.Entry(next.Keys())
		default:
			if next = m.newChild(s); next.Exists() {
				return config.Set(p, holding(n, next)), fmt.Sprintf("set %s to %s", next.Under(p), codec.EncodePlain(next))
			}
			continue
		}
		return config.Set(p, next), fmt.Sprintf("set %s to %s", p, codec.EncodePlain(next))
	}
}

func (m *mutator) newChild(parent *schema.Node) tree.Node {
	if s := m.child(parent); s != nil {
		return m.grow(s)
	}
	return tree.Node{}
}

// holding returns the container or entry n with child in it.
func holding(n, child tree.Node) tree.Node {
	children := with(slices.Collect(n.All()), child)
	if n.Kind() == tree.Entry {
		return tree.NewEntry(n.Schema(), children)
	}
	return tree.NewContainer(n.Schema(), children)
}
