package cli

import (
	"fmt"
	"io"
	"slices"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/fleet/edition"
	"github.com/plumb-net/plumb/internal/manifest"
)

// setFeatures is what one ConfigSet gives a Target.
type setFeatures struct {
	Name     string         `json:"name"`
	Edition  string         `json:"edition,omitempty"`
	Version  string         `json:"version,omitempty"`
	Features []featureState `json:"features"`
	Notes    []string       `json:"notes,omitempty"`

	// Error says why the Target keeps what it has.
	Error string `json:"error,omitempty"`
}

type featureState struct {
	Name       string         `json:"name"`
	On         bool           `json:"on"`
	Source     edition.Source `json:"source"`
	Edition    string         `json:"edition,omitempty"`
	Deprecated string         `json:"deprecated,omitempty"`

	// Pending says that the Target's Config still has it the other way.
	Pending bool `json:"pending,omitempty"`
}

// fromConfig is the source of a feature that only the Target's Config tells of.
const fromConfig edition.Source = "Config"

// featuresOf compares what a Target would get with the Config that it has, if any.
func featuresOf(set *v1alpha1.ConfigSet, content manifest.Content, t *v1alpha1.Target, config *v1alpha1.Config) setFeatures {
	out := setFeatures{Name: set.Name, Version: content.Version, Features: []featureState{}}
	var has []string
	if config != nil {
		for _, item := range config.Spec.Config {
			has = append(has, string(item.Feature))
		}
		has = slices.DeleteFunc(slices.Compact(has), func(name string) bool { return name == "" })
	}
	in := manifest.TargetInputs(set.Name, t)
	selection, err := content.Select(in.Choice)
	switch {
	case !selects(set, t):
		selection, err, out.Notes = edition.Selection{}, nil, []string{"the ConfigSet is leaving this Target"}
	case set.Spec.Release != nil && content.Version == "":
		selection, err, out.Notes = edition.Selection{}, nil, []string{"the Target has no release yet"}
	case err == nil:
		out.Edition, out.Notes = selection.Edition, selection.Warnings()
		_, err = manifest.Render(set.Name, t.Name, content, in)
	}
	if err != nil {
		out.Error = err.Error()
	}
	if r := set.Status.Rollout; r != nil && content.Version != "" && r.Version != "" && r.Version != content.Version {
		out.Notes = append(out.Notes, fmt.Sprintf("the rollout leads to release %s, whose features may differ", r.Version))
	}
	for i, f := range selection.Features {
		had := slices.Contains(has, f.Name)
		has = slices.DeleteFunc(has, func(name string) bool { return name == f.Name })
		out.Features = append(out.Features, featureState{
			Name: f.Name, On: f.On, Source: f.Source, Edition: f.Edition, Deprecated: f.Deprecated,
			Pending: had != (f.On && len(content.Features[i].Config) > 0),
		})
	}
	for _, name := range has {
		// With an error nothing changes. Otherwise the feature is on its way out.
		out.Features = append(out.Features, featureState{Name: name, On: err != nil, Source: fromConfig, Pending: err == nil})
	}
	return out
}

var onOrOff = map[bool]string{true: "on", false: "off"}

func (f featureState) why() (why string) {
	switch {
	case f.Source == edition.FromTarget:
		why = "the Target turns it " + onOrOff[f.On]
	case f.Source == edition.FromEdition:
		why = "edition " + f.Edition + " turns it " + onOrOff[f.On]
	case f.Source == edition.FromDefault:
		why = "nothing turns it on"
	case f.On:
		why = "the Target keeps it"
	default:
		why = "the ConfigSet no longer gives it"
	}
	if f.Pending {
		why += "; still " + onOrOff[!f.On] + " until the Target's turn"
	}
	return why
}

func printFeatures(w io.Writer, sets []setFeatures) error {
	var rows [][]string
	for _, set := range sets {
		title := "ConfigSet " + set.Name
		if set.Version != "" {
			title += ", release " + set.Version
		}
		if set.Edition != "" {
			title += ", edition " + set.Edition
		}
		rows = append(rows, nil, []string{title})
		for _, f := range set.Features {
			rows = append(rows, []string{"  " + f.Name, onOrOff[f.On], f.why()})
		}
		if len(set.Features) == 0 {
			rows = append(rows, []string{"  no features"})
		}
		for _, note := range set.Notes {
			rows = append(rows, []string{"  note: " + note})
		}
		if set.Error != "" {
			rows = append(rows, []string{"  error: the Target keeps what it has: " + set.Error})
		}
	}
	return printColumns(w, rows[1:])
}
