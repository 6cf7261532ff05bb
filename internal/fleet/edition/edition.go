// Package edition decides which features a Target has, and why. It does no I/O
// and holds no state, so it is safe for concurrent use.
package edition

import (
	"fmt"
	"maps"
	"slices"

	"github.com/plumb-net/plumb/internal/yang/schema"
)

// A Catalog is the features and editions that Targets choose from.
type Catalog struct {
	Features []Feature
	Editions []Edition // oldest first

	// Default is the edition of a Target that names none. If empty, it is the first.
	Default string
}

// A Feature is something that is on or off.
type Feature struct {
	Name string

	// This is the warning, if any, that its use gives.
	Deprecated string
}

// An Edition is the editions before it, with some features turned on or off.
type Edition struct {
	Name            string
	Enable, Disable []string
}

// A Choice is what one Target asks for.
type Choice struct {
	Edition  string
	Features map[string]bool
}

// A Source is what decided whether a feature is on.
type Source string

// The sources, weakest first. By default a feature is off.
const (
	FromDefault Source = "Default"
	FromEdition Source = "Edition"
	FromTarget  Source = "Target"
)

// A State says whether a feature is on, and why.
type State struct {
	Feature
	On     bool
	Source Source

	// Edition is the last edition to name the feature, if Source is FromEdition.
	Edition string
}

// A Selection is what a Choice comes to.
type Selection struct {
	// Edition is empty if the Catalog has none.
	Edition string

	// Features is in the order of the Catalog's.
	Features []State

	// Unknown holds, sorted, the features that the Choice names and the Catalog lacks.
	Unknown []string
}

// Select applies the editions up to the chosen one, and then the Choice's own
// features. An unknown edition is an error: any guess could change a device.
func (c Catalog) Select(choice Choice) (Selection, error) {
	editions, err := c.upTo(choice.Edition)
	if err != nil {
		return Selection{}, err
	}
	var out Selection
	decided := map[string]State{}
	for _, e := range editions {
		out.Edition = e.Name
		for _, name := range e.Enable {
			decided[name] = State{On: true, Source: FromEdition, Edition: e.Name}
		}
		for _, name := range e.Disable {
			decided[name] = State{Source: FromEdition, Edition: e.Name}
		}
	}
	for name, on := range choice.Features {
		decided[name] = State{On: on, Source: FromTarget}
	}
	unknown := maps.Clone(choice.Features)
	for _, f := range c.Features {
		state, named := decided[f.Name]
		if state.Feature = f; !named {
			state.Source = FromDefault
		}
		out.Features = append(out.Features, state)
		delete(unknown, f.Name)
	}
	out.Unknown = slices.Sorted(maps.Keys(unknown))
	return out, nil
}

// upTo returns the editions that one of them includes, itself last.
func (c Catalog) upTo(name string) ([]Edition, error) {
	if name == "" {
		name = c.Default
	}
	if name == "" {
		return c.Editions[:min(1, len(c.Editions))], nil
	}
	var names []string
	for i, e := range c.Editions {
		if e.Name == name {
			return c.Editions[:i+1], nil
		}
		names = append(names, e.Name)
	}
	switch len(names) {
	case 0:
		return nil, fmt.Errorf("there is no edition %q, nor any other", name)
	case 1:
		return nil, fmt.Errorf("there is no edition %q, only %q", name, names[0])
	}
	return nil, fmt.Errorf("there is no edition %q; they run from %q to %q", name, names[0], names[len(names)-1])
}

// Warnings names the deprecated features that are on, and the unknown ones.
func (s Selection) Warnings() []string {
	var warnings, names []string
	for _, f := range s.Features {
		if names = append(names, f.Name); f.On && f.Deprecated != "" {
			warnings = append(warnings, fmt.Sprintf("the feature %s is deprecated: %s", f.Name, f.Deprecated))
		}
	}
	for _, name := range s.Unknown {
		warnings = append(warnings, fmt.Sprintf("there is no feature %.70q yet, so naming it has no effect%s", name, schema.DidYouMean(name, names)))
	}
	return warnings
}
