package validate

import (
	"slices"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/xpath"
)

// A doomed node is one whose when the change made false.
type doomed struct {
	path path.Path
	when *xpath.Expr
}

// Prune returns the root after without what a device removes by itself (RFC 7950, 8.2): the nodes
// that before has too and whose when has turned false, and those that this takes with it in turn.
// A new node under a false when stays for Change to report, as does all at or below the paths to skip.
func Prune(before, after tree.Node, skip ...path.Pattern) tree.Node {
	for before.Exists() && after.Exists() && !tree.Same(before, after) {
		if len(reachOf(before.Schema()).Whens) == 0 {
			break
		}
		w := newWalker(before, after, skip)
		w.pruning = true
		if w.walk(); len(w.doomed) == 0 {
			break
		}
		for _, d := range firstToGo(w.doomed) {
			after = after.Delete(d.path)
		}
	}
	return after
}

// firstToGo holds back the nodes whose when reads another that goes: without that one it may hold again.
func firstToGo(all []doomed) []doomed {
	going := map[*schema.Node]bool{}
	for _, d := range all {
		going[d.path.Last().Node] = true
	}
	first := slices.DeleteFunc(slices.Clone(all), func(d doomed) bool {
		return d.when.ReadsAll || slices.ContainsFunc(d.when.Reads, func(r xpath.Read) bool { return going[r.Node] })
	})
	if len(first) == 0 {
		return all
	}
	return first
}
