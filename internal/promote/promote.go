// Package promote finds the way back from a device to git: the change to a
// Config that makes its accepted deviations its intent, and the items of a
// Config that would own what none does.
//
// It works on the JSON of a Config's spec.config, and does no I/O. Nothing
// that it returns holds a secret. Every function is safe for concurrent use.
package promote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/yamledit"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// mostItems is how many a Config's spec.config may have.
const mostItems = 10_000

// Facts say how one Config stands on its device.
type Facts struct {
	Root    *schema.Node
	Running tree.Node

	// Applied is the Config's intent as last applied.
	Applied  tree.Node
	Accepted []*deviation.Drift
}

// A Promotion is a change to a Config.
type Promotion struct {
	// Patch is to be made to the Config. It is empty if the Config has it all already.
	Patch    []yamledit.Op
	Items    []byte // as the patch leaves them
	Promoted []*deviation.Drift
}

// Promote returns the change that writes the accepted deviations at and below the
// paths, or with none all, into items, which is a version of the Config's spec.config.
// It promotes all of them or none, and its error covers each that stands in the way.
func Promote(ctx context.Context, in Facts, items []byte, paths []string) (*Promotion, error) {
	return promote(ctx, in, &spec{root: in.Root}, items, paths)
}

// Override is Promote for the items of another Config, which is to outrank this one.
func Override(ctx context.Context, in Facts, items []byte, paths []string) (*Promotion, error) {
	return promote(ctx, in, &spec{root: in.Root, overrides: true}, items, paths)
}

// obstacle returns why a deviation cannot be written into items that compile to file, or "".
func (s *spec) obstacle(in Facts, dr *deviation.Drift, file tree.Node) string {
	written, running := file.Get(dr.Path), in.Running.Get(dr.Path)
	switch {
	case dr.Sensitive || dr.Path.Sensitive():
		return "it is or holds a secret, which plumb never shows; change the Secret or the Config by hand"
	case s.overrides && dr.Reason == deviation.Missing:
		return "it is missing, and one Config cannot take away what another sets"
	case s.overrides, agree(written, in.Applied.Get(dr.Path)), agree(withoutDefaults(written), withoutDefaults(running)):
		return ""
	default:
		return "the file differs here from the Config that is applied; apply the file, or fetch the version that is applied"
	}
}

// agree compares two lists by their order alone, as a deviation at a list does.
func agree(a, b tree.Node) bool {
	if a.Kind() == tree.List && b.Kind() == tree.List {
		return tree.SameOrder(a, b)
	}
	return tree.Equal(a, b)
}

func promote(ctx context.Context, in Facts, s *spec, items []byte, paths []string) (*Promotion, error) {
	chosen, err := choose(in, paths)
	if err != nil {
		return nil, err
	}
	if err := s.parse(items); err != nil {
		return nil, err
	}
	if n := len(s.items.children); n > mostItems {
		return nil, fmt.Errorf("spec.config has %d items, and the limit is %d", n, mostItems)
	}
	file, err := s.compile()
	if err != nil {
		return nil, err
	}
	var errs []error
	for _, dr := range chosen {
		if why := s.obstacle(in, dr, file); why != "" {
			errs = append(errs, fmt.Errorf("%s: %s", dr.Text, why))
		}
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	want := s.write(ctx, in, file, chosen)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	got, err := s.compile()
	if err != nil {
		return nil, fmt.Errorf("with what the device has, the Config would be invalid: %w", err)
	}
	if changes := tree.Diff(got, want); len(changes) > 0 && changes[0].Reorders() {
		return nil, fmt.Errorf("%s: its entries are spread over the Config's items, so put them in order by hand", changes[0].Path)
	} else if len(changes) > 0 {
		return nil, fmt.Errorf("%s: a Config cannot say what the device has here", changes[0].Path)
	}
	return &Promotion{s.patch, s.items.json(), chosen}, nil
}

// choose returns the accepted deviations at and below the paths. Each path must have one.
func choose(in Facts, paths []string) ([]*deviation.Drift, error) {
	patterns, err := parsePatterns(in.Root, paths)
	if err != nil {
		return nil, err
	}
	for i, pattern := range patterns[:len(paths)] {
		if !slices.ContainsFunc(in.Accepted, func(dr *deviation.Drift) bool { return pattern.Matches(dr.Path) }) {
			return nil, fmt.Errorf("%s: there is no accepted deviation at or below it", paths[i])
		}
	}
	return slices.DeleteFunc(slices.Clone(in.Accepted), func(dr *deviation.Drift) bool { return !patterns.match(dr.Path) }), nil
}

type patterns []path.Pattern

// parsePatterns takes no path to mean the root.
func parsePatterns(root *schema.Node, paths []string) (all patterns, err error) {
	all = make(patterns, max(len(paths), 1))
	for i, text := range paths {
		if all[i], err = path.ParsePattern(root, text); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (all patterns) match(p path.Path) bool {
	return slices.ContainsFunc(all, func(pattern path.Pattern) bool { return pattern.Matches(p) })
}

// write edits the items, and returns the intent that they should then have.
// That is worked out on the tree alone, so that each checks the other. It stops short if the context ends.
func (s *spec) write(ctx context.Context, in Facts, file tree.Node, chosen []*deviation.Drift) tree.Node {
	for _, item := range s.items.children {
		s.fileItem(item)
	}
	want := file.Edit()
	// What goes may be in the way of what comes, as another case of a choice.
	for _, dr := range chosen {
		if ctx.Err() == nil && dr.Reason == deviation.Missing && want.Get(dr.Path).Exists() {
			want.Delete(dr.Path)
			s.drop(dr.Path)
		}
	}
	var lists []path.Path
	before := map[string]tree.Node{} // each of those, without its extra entries
	beside := map[string]map[path.Hop]tree.Node{}
	note := func(list path.Path) {
		if id := list.Qualified(); beside[id] == nil {
			lists, before[id] = append(lists, list), want.Get(list)
			beside[id] = neighbours(in.Running.Get(list), before[id])
		}
	}
	for _, dr := range chosen {
		have, old := in.Running.Get(dr.Path), want.Get(dr.Path)
		switch {
		case ctx.Err() != nil, dr.Reason == deviation.Missing:
		case have.Kind() == tree.List:
			// A Config that outranks another must name the entries to have a say in their order.
			for e := range tree.Restrict(have, in.Applied.Get(dr.Path).Map(tree.Node.Shell)).All() {
				if ctx.Err() == nil && s.overrides && !old.Peer(e).Exists() {
					want.Set(e.Under(dr.Path), e)
					s.set(e.Under(dr.Path), e)
				}
			}
			want.Set(dr.Path, tree.Arrange(want.Get(dr.Path), have))
			note(dr.Path)
		case have.IsValue() || !old.Exists():
			if have = withoutDefaults(have); have.Kind() == tree.Entry && have.Schema().OrderedByUser {
				list := dr.Path.Entry(nil)
				note(list)
				s.insert(dr.Path, have, beside[list.Qualified()][have.Hop()])
			} else {
				s.set(dr.Path, have)
			}
			want.Set(dr.Path, have)
		}
	}
	items := newLineup(s.items)
	for _, p := range lists {
		if now := want.Get(p); ctx.Err() == nil {
			want.Set(p, tree.Place(now, before[p.Qualified()], in.Running.Get(p)))
			s.arrange(p, want.Get(p), items)
		}
	}
	s.reorder(s.items, items)
	return want.Root()
}

// withoutDefaults drops, below n, the defaults that a device fills in.
func withoutDefaults(n tree.Node) tree.Node {
	if n.IsValue() {
		return n
	}
	return n.Map(func(c tree.Node) tree.Node {
		if c.IsDefault() {
			return tree.Node{}
		}
		return withoutDefaults(c)
	})
}

// An Item is an element of a Config's spec.config.
type Item struct {
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value"`
}
