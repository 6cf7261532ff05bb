// Package shapes makes random configs for the drivers' property tests. It holds no state.
package shapes

import (
	"math/rand/v2"
	"slices"

	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// Model has each shape of node that a protocol must spell in a way of its own.
const Model = `module shapes {
  yang-version 1.1; namespace "urn:shapes"; prefix s;
  container box {
    leaf text { type string; }
    leaf flag { type empty; }
    leaf-list set { type string; }
    container service { presence "it runs"; leaf-list sequence { type string; ordered-by user; } }
    anydata blob;
  }
  list port {
    key "slot name";
    leaf slot { type string; }
    leaf name { type string; }
    choice mode {
      leaf access { type string; }
      leaf-list trunk { type string; }
      list hop { key name; ordered-by user; leaf name { type string; } }
    }
  }
  list policy {
    key name; ordered-by user;
    leaf name { type string; }
    leaf note { type string; }
    list term { key name; ordered-by user; leaf name { type string; } leaf-list tag { type string; } }
  }
}`

// Secret returns the Model with all of it marked sensitive, keys included. Paths then print alike.
func Secret() (*schema.Schema, error) {
	files := []schema.File{{Name: "shapes.yang", Data: []byte(Model), Implement: true}}
	return schema.CompileWith(files, schema.Options{Sensitive: []string{"/box", "/port", "/policy"}})
}

var words = []string{"a", "b", "1/1", `x]\[y="z"`, " é ", `<it's> & "]]>]]>"`}

// Grow returns a random value for s. It keeps much of old, so that two in a row differ in fine ways.
func Grow(r *rand.Rand, s *schema.Node, old tree.Node) tree.Node {
	switch chance := r.IntN(8); {
	case s.Parent != nil && (chance == 0 || !s.Config):
		return tree.Node{}
	case s.Parent != nil && chance <= 2:
		return old
	}
	picked := slices.Clone(words)
	if r.IntN(2) == 0 {
		r.Shuffle(len(picked), func(i, j int) { picked[i], picked[j] = picked[j], picked[i] })
	}
	picked = slices.DeleteFunc(picked, func(string) bool { return r.IntN(3) == 0 })
	switch s.Kind {
	case schema.AnyData:
		return tree.NewLeaf(s, []string{`{"a":1}`, `{"b":[2,3]}`}[r.IntN(2)])
	case schema.Leaf:
		if s.Type().Kind == schema.Empty {
			return tree.NewLeaf(s, "")
		}
		return tree.NewLeaf(s, words[r.IntN(len(words))])
	case schema.LeafList:
		return tree.NewLeafList(s, picked)
	case schema.Container:
		return tree.NewContainer(s, growChildren(r, s, old, nil))
	}
	var entries []tree.Node
	for _, word := range picked {
		keys := slices.Repeat([]string{word}, len(s.Keys()))
		children := slices.Collect(tree.BareEntry(s, keys).All())
		entries = append(entries, tree.NewEntry(s, growChildren(r, s, old.Entry(keys...), children)))
	}
	list, _ := tree.NewList(s, entries)
	return list
}

func growChildren(r *rand.Rand, s *schema.Node, old tree.Node, children []tree.Node) []tree.Node {
	for _, c := range s.Children()[len(children):] {
		if c.Case != nil && r.IntN(2) == 0 || slices.ContainsFunc(children, func(o tree.Node) bool { return c.Excludes(o.Schema()) }) {
			continue
		}
		if n := Grow(r, c, old.Child(c)); n.Exists() {
			children = append(children, n)
		}
	}
	return children
}
