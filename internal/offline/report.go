package offline

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/yang/path"
)

// ruleConflict is broken by Configs of equal priority that disagree.
const ruleConflict path.Rule = "conflict"

// A Report is an answer. Its lists are sorted by path, and those that the
// question has no use for are nil. Diff and Plan give Errors in place of an answer.
type Report struct {
	Errors     []Problem   `json:"errors,omitzero"`
	Deviations []Deviation `json:"deviations,omitzero"`
	Unmanaged  []Unmanaged `json:"unmanaged,omitzero"`
	Changes    []Change    `json:"changes,omitzero"`

	// Unplanned holds the Targets whose changes a plan on a cluster lacks, or has only some of.
	Unplanned []Unplanned `json:"unplanned,omitempty"`

	// Unchecked holds the secret leaves and ConfigSets of which the answer says nothing certain.
	Unchecked []Problem `json:"unchecked,omitempty"`

	// Notes say what else was passed over or assumed.
	Notes []string `json:"-"`

	configs, sets int // how many were looked at
}

// A Problem is something to say about a line of a manifest.
type Problem struct {
	File string `json:"file"`
	Line int    `json:"line"`

	// Path is a path in the device's config, a field such as spec.priority, or empty.
	Path    string    `json:"path"`
	Rule    path.Rule `json:"rule,omitempty"`
	Message string    `json:"message"`

	target string // for which a ConfigSet was rendered, until sorted puts it in the message
}

func (p Problem) String() string {
	place := p.File
	if p.Line > 0 {
		place = fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	if p.Path == "" {
		return place + ": " + p.Message
	}
	return place + ": " + p.Path + ": " + p.Message
}

// A Deviation is a place where a device differs from its Configs.
type Deviation struct {
	Target    string          `json:"target"`
	Config    string          `json:"config"`
	Path      string          `json:"path"`
	Reason    string          `json:"reason"`
	Intended  json.RawMessage `json:"intended,omitempty"`
	Value     json.RawMessage `json:"value,omitempty"`
	Sensitive bool            `json:"sensitive,omitempty"`
	Recorded
}

// Recorded is what only an operator knows of a deviation.
type Recorded struct {
	ChangedBy string    `json:"changedBy,omitempty"`
	Since     time.Time `json:"since,omitzero"`
	Expires   time.Time `json:"expires,omitzero"`
	Pending   string    `json:"pending,omitempty"` // why it is not reverted yet
}

// Unmanaged is config that no Config owns.
type Unmanaged struct {
	Path string `json:"path"`
}

// A Change is one part of a write to a device.
type Change struct {
	Target    string          `json:"target"`
	Config    string          `json:"config"`
	Path      string          `json:"path"`
	Op        string          `json:"op"`
	From      json.RawMessage `json:"from,omitempty"`
	To        json.RawMessage `json:"to,omitempty"`
	Sensitive bool            `json:"sensitive,omitempty"`

	reverts bool // whether it undoes drift, and comes from no change in the files
}

// Unplanned says why a Target has no plan.
type Unplanned struct {
	Target  string `json:"target"`
	Message string `json:"message"`
}

// Differs reports whether there is an error, a deviation or a change.
func (r *Report) Differs() bool { return len(r.Errors)+len(r.Deviations)+len(r.Changes) > 0 }

func (r *Report) fail(doc manifest.Document, line int, at string, rule path.Rule, message string) {
	r.Errors = append(r.Errors, Problem{File: doc.File, Line: line, Path: at, Rule: rule, Message: message})
}

func (r *Report) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// refused turns the report into one of errors alone, if it has any.
func (r *Report) refused() bool {
	if len(r.Errors) > 0 {
		r.Deviations, r.Unmanaged, r.Changes = nil, nil, nil
	}
	return len(r.Errors) > 0
}

// sorted puts the lists in order. A ConfigSet has each of its mistakes once
// for every Target, so repeats go.
func (r *Report) sorted() *Report {
	for _, problems := range []*[]Problem{&r.Errors, &r.Unchecked} {
		slices.SortFunc(*problems, func(a, b Problem) int {
			return cmp.Or(cmp.Compare(a.Path, b.Path), byPosition(a, b), cmp.Compare(a.target, b.target))
		})
		*problems = joinTargets(slices.Compact(*problems))
	}
	slices.SortStableFunc(r.Deviations, func(a, b Deviation) int { return cmp.Compare(a.Path, b.Path) })
	slices.SortStableFunc(r.Unmanaged, func(a, b Unmanaged) int { return cmp.Compare(a.Path, b.Path) })
	slices.SortStableFunc(r.Changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	seen := map[string]bool{}
	r.Notes = slices.DeleteFunc(r.Notes, func(note string) bool {
		repeated := seen[note]
		seen[note] = true
		return repeated
	})
	return r
}

// joinTargets makes one problem of neighbours that differ only in their Target.
func joinTargets(problems []Problem) []Problem {
	joined := problems[:0]
	var targets []string
	for i, p := range problems {
		if p.target != "" {
			targets = append(targets, p.target)
		}
		if next := i + 1; next < len(problems) && byPosition(p, problems[next]) == 0 {
			continue
		}
		if targets != nil {
			p.Message += " (" + nameTargets(targets) + ")"
		}
		p.target, targets = "", nil
		joined = append(joined, p)
	}
	return joined
}

func byPosition(a, b Problem) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Message, b.Message))
}
