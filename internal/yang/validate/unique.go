package validate

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/xpath"
)

// checkUnique reports each of the changed entries that now has the same values in these
// leaves as another. Where all of a kind are new, the first is let off.
func (w *walker) checkUnique(leaves []*schema.Node, before, after tree.Node, changed iter.Seq2[tree.Node, tree.Node]) {
	if !after.Exists() {
		return
	}
	ways := make([][]*schema.Node, len(leaves))
	for i, leaf := range leaves {
		ways[i] = lineage(after.Schema(), leaf)
	}
	claims := map[string][]tree.Node{}
	for x, y := range changed {
		if t := w.tuple(y, ways, afterChange); t != "" && t != w.tuple(x, ways, beforeChange) {
			claims[t] = append(claims[t], y)
		}
	}
	if len(claims) == 0 {
		return
	}
	holders := map[string]tree.Node{}
	for e := range after.All() {
		if t := w.tuple(e, ways, afterChange); claims[t] != nil && !holders[t].Exists() && t == w.tuple(before.Peer(e), ways, beforeChange) {
			holders[t] = e
		}
	}
	for t, claimants := range claims {
		holder := holders[t]
		if !holder.Exists() {
			holder, claimants = claimants[0], claimants[1:]
		}
		for _, e := range claimants {
			list := w.here().Child(after.Schema())
			w.report(e.Under(list), path.RuleUnique, "%s must be unique, but %s has it too", describeTuple(e, ways), holder.Under(list))
		}
	}
}

// suspectUnique is for a child s of the top frame whose defaults came into use or went out of it.
func (w *walker) suspectUnique(s *schema.Node) {
	list := s.Parent
	for list != nil && list.Kind != schema.List {
		list = list.Parent
	}
	if list == nil {
		return
	}
	for _, leaf := range slices.Concat(list.Unique()...) {
		if slices.Contains(lineage(list, leaf), s) {
			w.suspectRule(rule{list, uniques}, xpath.Depth(list.Parent))
		}
	}
}

// recheckUnique takes any entry of the top frame's list s to have changed.
func (w *walker) recheckUnique(s *schema.Node) {
	before, after := w.top().before.Child(s), w.top().after.Child(s)
	for _, leaves := range s.Unique() {
		w.checkUnique(leaves, before, after, func(yield func(x, y tree.Node) bool) {
			for _, e := range tree.Pairs(tree.Node{}, after) {
				if !yield(before.Peer(e), e) {
					return
				}
			}
		})
	}
}

// tuple returns the values that the ways lead to in an entry of the top frame, as one
// string. It is empty if any is missing, since the entry is then free of the constraint.
func (w *walker) tuple(entry tree.Node, ways [][]*schema.Node, in side) string {
	if !entry.Exists() {
		return ""
	}
	var text []byte
	for _, way := range ways {
		values := appendValues(nil, entry, way)
		if len(values) == 0 || hasConditionalDefault(way[len(way)-1]) && !w.inUse(entry, way, in) {
			return ""
		}
		text = strconv.AppendQuote(text, values[0])
	}
	return string(text)
}

// inUse reports whether the leaf at the end of the way surely has a value in an entry of the top frame.
func (w *walker) inUse(entry tree.Node, way []*schema.Node, in side) bool {
	v := w.below(w.top().version(in), entry.Schema(), entry, new(xpath.Node))
	for _, s := range way[:len(way)-1] {
		v = w.below(v, s, v.Child(s), new(xpath.Node))
	}
	return len(w.valuesIn(nil, v, way[len(way)-1])) > 0
}

func describeTuple(entry tree.Node, ways [][]*schema.Node) string {
	parts := make([]string, len(ways))
	for i, way := range ways {
		leaf := way[len(way)-1]
		parts[i] = fmt.Sprintf("%s %s", leaf.Label(), show(leaf, appendValues(nil, entry, way)[0]))
	}
	return strings.Join(parts, " with ")
}
