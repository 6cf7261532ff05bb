package tree

import (
	"slices"

	"github.com/plumb-net/plumb/internal/yang/path"
)

// An Editor is a root under a run of Gets and Sets. It keeps a Finger in the
// long list that the last path led through, so a run along that list costs the
// same for each entry, however many it has.
// It is for one goroutine, and must not be copied once it is used.
type Editor struct {
	root Node // lacks the edits in finger

	entry  path.Path // leads to some entry of the finger's list, or is nil
	finger Finger
	edited bool
}

// Edit returns an Editor of the root n.
func (n Node) Edit() Editor { return Editor{root: n} }

// Root returns the root as it is now.
func (e *Editor) Root() Node {
	if e.edited {
		e.root, e.edited = e.root.Set(e.entry.Entry(nil), e.finger.Node()), false
	}
	return e.root
}

// Get is Node.Get.
func (e *Editor) Get(p path.Path) Node {
	if !e.reaches(p) {
		return e.root.Get(p)
	}
	var buf [4]slot
	step, rest := p[len(e.entry)-1], p[len(e.entry):]
	return e.finger.entry(step.Node, keyArray(&buf, step.Keys)).Get(rest)
}

// Set is Node.Set.
func (e *Editor) Set(p path.Path, v Node) {
	if len(p) > 0 && p.Last().Node.IsKey() || !e.reaches(p) {
		e.root, e.entry = e.Root().Set(p, v), nil
		return
	}
	var buf [4]slot
	step, rest := p[len(e.entry)-1], p[len(e.entry):]
	keys := keyArray(&buf, step.Keys)
	entry := e.finger.entry(step.Node, keys)
	if Same(entry.Get(rest), v) {
		return
	}
	if !entry.Exists() && len(rest) > 0 {
		entry = BareEntry(step.Node, step.Keys)
	}
	e.finger.put(step.Node, keys, entry.set(rest, v))
	e.edited = true
}

// Delete is Node.Delete.
func (e *Editor) Delete(p path.Path) { e.Set(p, Node{}) }

// reaches has the finger in the first long list that p leads through, and reports whether there is one.
// If not, the root has every edit.
func (e *Editor) reaches(p path.Path) bool {
	if last := len(e.entry) - 1; last >= 0 && len(p) > last && p[last].Keys != nil && p[last].Node == e.entry[last].Node &&
		slices.EqualFunc(p[:last], e.entry[:last], func(a, b path.Step) bool { return slices.Equal(a.Keys, b.Keys) }) {
		return true
	}
	n := e.Root()
	for i, step := range p {
		if n = n.Child(step.Node); step.Keys == nil {
			continue
		}
		if n.slot.height() > 0 {
			e.entry, e.finger = p[:i+1], n.Finger()
			return true
		}
		n = n.Entry(step.Keys...)
	}
	return false
}
