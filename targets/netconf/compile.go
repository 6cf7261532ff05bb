package netconf

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/targets/internal/wire"
)

// mostRounds is how often a set is compiled, each time without the modules that broke the last.
const mostRounds = 20

// A moduleSet is what was downloaded from one device.
type moduleSet struct {
	files   []moduleFile
	leftOut map[string]string // why, by the name of the module
}

type moduleFile struct {
	module
	text []byte
	schema.Summary
}

func (f moduleFile) fileName() string {
	if f.Revision == "" {
		return f.Name + ".yang"
	}
	return f.Name + "@" + f.Revision + ".yang"
}

func (set *moduleSet) digest() digest {
	hash := sha256.New()
	for _, f := range set.files {
		fmt.Fprintf(hash, "%#v %d\n%s", f.module, len(f.text), f.text)
	}
	fmt.Fprintf(hash, "%q", slices.Sorted(maps.Keys(set.leftOut)))
	return digest(hash.Sum(nil))
}

func (set *moduleSet) compile(ctx context.Context) (*schema.Schema, error) {
	set.leaveOutDependents()
	for round := 1; slices.ContainsFunc(set.files, func(f moduleFile) bool { return f.implemented }); round++ {
		files := make([]schema.File, len(set.files))
		for i, f := range set.files {
			files[i] = schema.File{Name: f.fileName(), Data: f.text, Implement: f.implemented && f.BelongsTo == ""}
		}
		s, err := schema.CompileWith(files, schema.Options{Features: set.features(), LeftOut: set.omissions()})
		switch {
		case err == nil && !hasConfig(s):
			return nil, set.useless()
		case err == nil:
			return s, nil
		case ctx.Err() != nil:
			return nil, wire.Worded("cannot compile the device's modules: "+wire.Cause(ctx.Err()), ctx.Err())
		case round == mostRounds || !set.blame(err):
			return nil, fmt.Errorf("cannot compile the device's modules: %s; give the Target a Schema", wire.Tidy(err.Error()))
		}
	}
	return nil, set.useless()
}

func hasConfig(s *schema.Schema) bool {
	return slices.ContainsFunc(s.Root().Children(), func(n *schema.Node) bool { return n.Config })
}

func (set *moduleSet) omissions() []schema.Omission {
	var all []schema.Omission
	for _, name := range slices.Sorted(maps.Keys(set.leftOut)) {
		all = append(all, schema.Omission{Module: name, Why: set.leftOut[name]})
	}
	return all
}

func (set *moduleSet) useless() error {
	text := "the device gives no usable module that has config; give the Target a Schema"
	var notes []string
	for _, o := range set.omissions() {
		notes = append(notes, o.String())
	}
	if len(notes) > 0 {
		text += " (" + wire.Tidy(strings.Join(notes, "; ")) + ")"
	}
	return errors.New(text)
}

// features is nil if the device does not tell those of every module that has any.
func (set *moduleSet) features() []string {
	known := map[string]bool{}
	features := []string{}
	for _, f := range set.files {
		known[f.Name] = known[f.Name] || f.featuresKnown
		for _, name := range f.Features {
			features = append(features, f.Name+":"+name)
		}
	}
	if slices.ContainsFunc(set.files, func(f moduleFile) bool { return f.HasFeatures && !known[cmp.Or(f.BelongsTo, f.Name)] }) {
		return nil
	}
	return features
}

// blame leaves out the modules that an error's lines name, and reports whether there were any.
func (set *moduleSet) blame(err error) bool {
	faults := map[string]string{}
	for _, line := range slices.Backward(strings.Split(err.Error(), "\n")) {
		file, _, _ := strings.Cut(line, ":")
		faults[file] = line
	}
	before := len(set.files)
	set.files = slices.DeleteFunc(set.files, func(f moduleFile) bool {
		fault, broken := faults[f.fileName()]
		if broken {
			set.leftOut[f.Name] = wire.Tidy(fault)
		}
		return broken
	})
	set.leaveOutDependents()
	return len(set.files) < before
}

// leaveOutDependents saves the compiler a round for each level of imports.
func (set *moduleSet) leaveOutDependents() {
	for before := -1; before != len(set.files); {
		before = len(set.files)
		for _, f := range set.files {
			delete(set.leftOut, f.Name) // Another revision stands in.
		}
		set.files = slices.DeleteFunc(set.files, func(f moduleFile) bool {
			i := slices.IndexFunc(f.Needs, func(name string) bool { return set.leftOut[name] != "" })
			if i >= 0 {
				set.leftOut[f.Name] = "it needs " + f.Needs[i]
			}
			return i >= 0
		})
	}
}
