package validate

import (
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/xpath"
)

// checkWhens checks that the top frame may have its child s, which it has.
func (w *walker) checkWhens(s *schema.Node) {
	f := w.top()
	allowed, x := w.Allows(f.after.at, s)
	if allowed != xpath.False {
		return
	}
	had := f.before.Child(s).Exists()
	if had {
		if allowed, _ := w.Allows(f.before.at, s); allowed == xpath.False {
			return
		}
	}
	switch p := w.here().Child(s); {
	case !w.pruning:
		w.report(p, path.RuleWhen, "%s", condition(x, s))
	case had && !s.IsKey() && !w.skips(p):
		w.doomed = append(w.doomed, doomed{p, x})
	}
}

// recheckWhens follows up a change in what the whens of the top frame's child s read.
func (w *walker) recheckWhens(s *schema.Node) {
	f := w.top()
	if f.after.Child(s).Exists() {
		w.checkWhens(s)
		return
	}
	if w.pruning || !xpath.MayBeImplied(s) && !mayDemand(s) {
		return
	}
	was, _ := w.Allows(f.before.at, s)
	is, _ := w.Allows(f.after.at, s)
	if was == is {
		return
	}
	if is == xpath.False {
		w.lost()
		for _, leaf := range w.readDefaults(s) {
			w.suspectReferrers(leaf)
		}
	}
	w.suspectUnique(s)
	w.checkLack(s)
}
