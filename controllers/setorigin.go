package controllers

import (
	"errors"
	"fmt"
	"slices"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/fleet/rollout"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/manifest"
)

const (
	originFormat = 1

	// mostBeside bounds the Configs that an origin names.
	mostBeside = 100
)

// An origin says how a generated Config came about. It is an annotation, and so
// is written in one go with the spec. testdata holds a sample of each format.
type origin struct {
	Format int `json:"format"`
	recipe

	// Digest is that of the rendering.
	Digest string `json:"digest"`

	// Revision is the one in which the Target had its turn, and Series the one
	// that can roll it back. A Target that joined has neither.
	Revision string `json:"revision,omitempty"`
	Series   string `json:"series,omitempty"`

	// Late is the series that had completed when the Config was made. Undoing that leaves it as it is.
	Late string `json:"late,omitempty"`

	// Before holds what a rollback goes back through, from last to first.
	Before []recipe `json:"before,omitempty"`

	// Beside holds the Target's other Configs at the time when this one was made.
	Beside []string `json:"beside,omitempty"`
}

// A recipe is all that is needed to render a Config again. The empty one stands for no Config.
type recipe struct {
	Content string          `json:"content,omitempty"` // names a ControllerRevision
	Version string          `json:"version,omitempty"`
	Inputs  manifest.Inputs `json:"inputs,omitzero"`
	Secrets string          `json:"secrets,omitempty"`
}

type parsedOrigin struct {
	origin
	text string
	err  error

	// sound is the UID and generation at which the spec was found to be as rendered.
	sound string
}

func parseOrigin(text string) parsedOrigin {
	o := parsedOrigin{text: text}
	if o.err = decodeFormat([]byte(text), originFormat, &o.origin); o.err == nil && o.Digest == "" {
		o.err = errors.New("it has no digest")
	}
	if o.err != nil {
		o.origin = origin{}
	}
	return o
}

func (p *setPass) readOrigins() {
	origins := make(map[string]parsedOrigin, len(p.members))
	for _, m := range p.members {
		if m.config == nil {
			continue
		}
		o := p.notes.origins[m.name]
		if text := m.config.Annotations[v1alpha1.AnnotationOrigin]; o.text != text {
			o = parseOrigin(text)
		}
		if origins[m.name], m.origin = o, o.origin; o.err != nil {
			m.fault = fmt.Sprintf("the annotation %s of Config %s cannot be read: %v", v1alpha1.AnnotationOrigin, m.config.Name, o.err)
			if !errors.Is(o.err, ledger.ErrNewer) {
				m.fault += "; give that Config deletionPolicy Orphan and delete it, to have it made again"
			}
		}
	}
	p.notes.origins = origins
}

// trail returns what a rollback must go back through, once a member has made its next change.
func (p *setPass) trail(m *member) []recipe {
	before := m.origin.Before
	switch sameSeries := m.origin.Series == p.ledger.Series && len(before) > 0; {
	case p.late(m) != "":
		return nil
	case m.config == nil:
		return []recipe{{}}
	case sameSeries && (m.refused() || m.next == nil || m.next.Version == m.origin.Version):
		return before
	case sameSeries:
		return append(slices.Clone(before), m.origin.recipe)
	case m.refused() && len(before) > 0:
		return before[len(before)-1:]
	default:
		return []recipe{m.origin.recipe}
	}
}

// late returns the series, if a member is about to get its Config after that series has done its work.
// The series did not bring the set there, so a rollback must not take the set away.
func (p *setPass) late(m *member) string {
	if l := p.ledger; m.config == nil && (l.State.Complete || p.atOnce() && l.Completed != "") {
		return l.Series
	}
	return ""
}

// beside returns the other Configs of a Target that a set is about to arrive at, generated ones first.
func (p *setPass) beside(m *member) []string {
	var generated, others []string
	for _, c := range p.fleet.on[m.name] {
		if setOf(c) != "" {
			generated = append(generated, c.Name)
		} else {
			others = append(others, c.Name)
		}
	}
	slices.Sort(generated)
	slices.Sort(others)
	all := slices.Concat(generated, others)
	return all[:min(len(all), mostBeside)]
}

// heirOf returns a Config that has left a Target since the set arrived there, or "". The set
// may have taken its config over, so a rollback that took the set away would strip the device.
func (p *setPass) heirOf(m *member) string {
	for _, name := range m.origin.Beside {
		if c := p.fleet.configs[name]; c == nil || c.DeletionTimestamp != nil {
			return name
		}
	}
	return ""
}

func (p *setPass) returnable(m *member) bool {
	revision, _, before := p.turn(m)
	switch {
	case len(before) == 0, m.config != nil && m.config.DeletionTimestamp != nil:
		return false
	case revision == "" && m.work != rollout.Settled:
		return false // On the way back too, each release is Ready before the next.
	case before[len(before)-1].Content == "":
		return m.config != nil && p.heirOf(m) == ""
	default:
		return true
	}
}
