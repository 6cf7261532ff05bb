package offline

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/schemastore"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

// A modelDir is the texts in one --schema, by their paths in it.
type modelDir struct {
	path  string
	texts map[string][]byte
}

// unmatched returns an error unless the glob matches a file.
func (d modelDir) unmatched(glob string) error {
	_, err := schemastore.ReadMap(d.texts, []string{glob}, nil)
	return err
}

// readModels reads the folders of models. A glob has to match in only one of them.
func (s *session) readModels() error {
	s.progress("reading the models")
	for _, dir := range s.Schemas {
		if slices.ContainsFunc(s.dirs, func(d modelDir) bool { return d.path == filepath.Clean(dir) }) {
			continue
		}
		texts, err := readModelFolder(dir)
		if err != nil {
			return fmt.Errorf("--schema %s: %w", dir, err)
		}
		s.dirs = append(s.dirs, modelDir{filepath.Clean(dir), texts})
	}
	if err := s.checkGlobs(); err != nil {
		return err
	}
	for _, d := range s.dirs {
		include := slices.DeleteFunc(slices.Clone(s.Include), func(glob string) bool { return d.unmatched(glob) != nil })
		files, err := schemastore.ReadMap(d.texts, include, s.Exclude)
		if err != nil {
			return err
		}
		for _, f := range files {
			f.Name, f.Implement = filepath.Join(d.path, f.Name), f.Implement && (len(include) > 0 || len(s.Include) == 0)
			s.models = append(s.models, f)
		}
	}
	if !slices.ContainsFunc(s.models, func(f schema.File) bool { return f.Implement }) {
		return errors.New("--exclude leaves no model to implement")
	}
	return nil
}

func readModelFolder(dir string) (map[string][]byte, error) {
	if info, err := os.Stat(dir); err != nil {
		return nil, withoutPath(err)
	} else if !info.IsDir() {
		return nil, errors.New("this is a file; name the folder that holds the models")
	}
	files, err := schemastore.ReadFS(os.DirFS(dir), nil, nil)
	texts := make(map[string][]byte, len(files))
	for _, f := range files {
		texts[f.Name] = f.Data
	}
	return texts, err
}

// withoutPath drops the name of the system call, and a path that the message has already.
func withoutPath(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err
	}
	return err
}

// schema compiles the models, once for each set of options.
func (s *session) schema(options schema.Options) (*schema.Schema, error) {
	key := fmt.Sprintf("%#v", options)
	if s.schemas[key] == nil {
		s.progress("compiling the models")
		compiled, err := schema.CompileWith(s.models, options)
		if err != nil {
			return nil, s.adviseOnTwins(missingOnce(err))
		}
		s.schemas[key] = compiled
	}
	return s.schemas[key], nil
}

// options returns what a Schema among the files says of a device's models: the
// one that its Target names or, without that name, the only one there is.
// In doubt the features are unknown, and what any Schema calls secret is.
func (o *objects) options(d *device) schema.Options {
	named := ref{d.namespace, d.Spec.SchemaName}
	if doc, found := o.schemas[named]; found {
		return optionsOf(doc)
	}
	joined := schema.Options{Sensitive: o.sensitive(named)}
	agree := true
	for i, key := range slices.SortedFunc(maps.Keys(o.schemas), ref.compare) {
		options := optionsOf(o.schemas[key])
		agree = agree && (i == 0 || slices.Equal(options.Features, joined.Features) && (options.Features == nil) == (joined.Features == nil))
		joined.Features = options.Features
	}
	if !agree && d.Spec.SchemaName == "" {
		o.report.note("the Schemas differ in yangFeatures, so none is assumed for %s; add its Target with -f", d.label)
	}
	if !agree || d.Spec.SchemaName != "" {
		joined.Features = nil
	}
	return joined
}

// sensitive returns the paths that a Schema calls secret or, if the files lack it, that any Schema does.
func (o *objects) sensitive(named ref) (paths []string) {
	if doc, found := o.schemas[named]; found {
		return optionsOf(doc).Sensitive
	}
	for _, key := range slices.SortedFunc(maps.Keys(o.schemas), ref.compare) {
		paths = append(paths, optionsOf(o.schemas[key]).Sensitive...)
	}
	return paths
}

func optionsOf(doc manifest.Document) schema.Options {
	spec := doc.Source.Field("spec")
	return schema.Options{Features: textsIn(spec.Field("yangFeatures")), Sensitive: textsIn(spec.Field("sensitive"))}
}

// textsIn returns the strings in a list, and nil only if there is no list.
func textsIn(list manifest.Source) []string {
	if typeOf(list.Value) != "array" {
		return nil
	}
	texts := []string{}
	for _, item := range list.Items() {
		if text, ok := item.Value.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}
