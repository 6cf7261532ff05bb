package offline

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

// Vendors publish more models in one folder than a device implements, and not
// always with their imports. This file says which flags mend that.

// checkGlobs refuses an --include that matches nothing, and notes such an --exclude.
func (s *session) checkGlobs() error {
	for _, glob := range s.Include {
		if err := s.unmatched(glob); err != nil {
			return fmt.Errorf("%w%s", err, s.globAdvice(glob))
		}
	}
	for _, glob := range s.Exclude {
		if s.unmatched(glob) != nil {
			s.report.note("--exclude %q matches no YANG file%s", glob, s.globAdvice(glob))
		}
	}
	return nil
}

func (s *session) unmatched(glob string) (err error) {
	for _, d := range s.dirs {
		if err = d.unmatched(glob); err == nil {
			break
		}
	}
	return err
}

// globAdvice mends a glob that names a module or a folder, or starts at the wrong one.
func (s *session) globAdvice(glob string) string {
	for _, d := range s.dirs {
		stem := strings.TrimPrefix(filepath.Clean(glob), d.path+"/")
		name := strings.TrimSuffix(stem, ".yang")
		for _, better := range []string{stem, stem + "/**", "**/" + stem, name + ".yang", name + "@*", "**/" + stem + "/**", "*" + name + "*"} {
			if s.unmatched(better) == nil {
				return fmt.Sprintf("; did you mean %q?", better)
			}
		}
	}
	return ""
}

// adviseOnTwins adds to the error of models that do not compile, if they may be of several releases.
func (s *session) adviseOnTwins(err error) error {
	first := map[string]schema.File{}
	for _, f := range s.models {
		twin, seen := first[moduleOf(f.Name)]
		if seen && !bytes.Equal(twin.Data, f.Data) {
			return errors.Join(err, fmt.Errorf("%s and %s differ, and only one is used; if they are of different vendors or releases, give --schema only one device's models", twin.Name, f.Name))
		}
		first[moduleOf(f.Name)] = f
	}
	return err
}

// missingOnce names each missing module once, however many import it.
func missingOnce(err error) error {
	seen := map[string]bool{}
	var lines []string
	for line := range strings.SplitSeq(err.Error(), "\n") {
		if what, missing := strings.CutSuffix(line, " is missing; add its file"); missing {
			what = what[strings.LastIndexByte(what, ':')+1:]
			if seen[what] {
				continue
			}
			seen[what] = true
		}
		lines = append(lines, line)
	}
	if len(seen) == 0 {
		return err
	}
	lines = append(lines, "imports are looked for only under --schema: name the folder above, if that has them, or repeat the flag")
	return errors.New(strings.Join(lines, "\n"))
}

// adviseOnModels adds a note if a name is unknown or ambiguous only for the choice of models.
func (s *session) adviseOnModels(root *schema.Node, err *path.Error) {
	_, rest, _ := strings.Cut(err.Message, `"`)
	quoted, _ := strconv.QuotedPrefix(`"` + rest)
	name, _ := strconv.Unquote(quoted)
	if err.Rule != path.RuleUnknown || name == "" {
		return
	}
	if len(err.At) == 0 {
		s.adviseOnRivals(root, name)
	}
	if len(namesakes(root, err.At, name)) > 0 {
		return
	}
	for _, m := range namesakes(s.everyModel(), err.At, name) {
		if !s.implements(m) {
			s.report.note("%q is in %s, which --include or --exclude leaves out", name, s.fileOf(m))
		}
	}
}

// namesakes returns the modules that have a child of that name at p, which may be of another schema.
func namesakes(n *schema.Node, p path.Path, name string) (modules []string) {
	for _, step := range p {
		if n != nil {
			n = n.Child(step.Node.Module.Name + ":" + step.Node.Name)
		}
	}
	if n == nil {
		return nil
	}
	for _, c := range n.Children() {
		if c.Name == name || c.Module.Name+":"+c.Name == name {
			modules = append(modules, c.Module.Name)
		}
	}
	return modules
}

// compileEveryModel returns nil if no model is left out, or if they do not compile together.
func (s *session) compileEveryModel() *schema.Node {
	files := slices.Clone(s.models)
	for i := range files {
		files[i].Implement = true
	}
	if len(s.Include)+len(s.Exclude) > 0 {
		if all, err := schema.Compile(files); err == nil {
			return all.Root()
		}
	}
	return nil
}

// moduleOf returns the module that a file is named after, as RFC 7950 asks.
func moduleOf(file string) string {
	name, _, _ := strings.Cut(strings.TrimSuffix(filepath.Base(file), ".yang"), "@")
	return name
}

func (s *session) implements(module string) bool {
	return slices.ContainsFunc(s.models, func(f schema.File) bool { return f.Implement && moduleOf(f.Name) == module })
}

// fileOf returns the path of a module's file inside its folder or, if none has its name, that name.
func (s *session) fileOf(module string) string {
	for _, d := range s.dirs {
		names := slices.DeleteFunc(slices.Collect(maps.Keys(d.texts)), func(name string) bool { return moduleOf(name) != module })
		if len(names) > 0 {
			return slices.Max(names)
		}
	}
	return module
}

// adviseOnRivals adds a note if several modules have a top-level node of that name.
// Its flags are those that thin out all such nodes, so that one change mends them all.
func (s *session) adviseOnRivals(root *schema.Node, name string) {
	rivals := each(namesakes(root, nil, name), s.fileOf)
	if len(rivals) < 2 || root.Child(name) != nil {
		return
	}
	var all, flags []string
	for _, c := range root.Children() {
		if root.Child(c.Name) == nil {
			all = append(all, s.fileOf(c.Module.Name))
		}
	}
	narrow := func(flag string, drop func(file string) bool) {
		if rest := slices.DeleteFunc(slices.Clone(rivals), drop); len(rest) > 0 && slices.ContainsFunc(all, drop) {
			rivals, flags = rest, append(flags, flag)
		}
	}
	if own := s.largestSubfolder(); own != "" && len(s.Include) == 0 {
		narrow(fmt.Sprintf("--include '%s/**'", own), func(file string) bool { return !strings.HasPrefix(file, own+"/") })
	}
	// Such modules describe commands, in nodes that mirror the config's.
	narrow("--exclude '*tools*'", func(file string) bool { return strings.Contains(filepath.Base(file), "tools") })
	if len(rivals) > 1 {
		flags = append(flags, strings.Join(each(rivals, func(file string) string { return "--exclude '" + file + "'" }), " or "))
	}
	s.report.note("several models define the same nodes; implement only those that the device has, as with %s", strings.Join(flags, " "))
}

// largestSubfolder returns the one that has most of all the models, and so likely the vendor's own, or "".
func (s *session) largestSubfolder() string {
	sizes := map[string]int{}
	for _, d := range s.dirs {
		for name := range d.texts {
			if folder, _, nested := strings.Cut(name, "/"); nested {
				if sizes[folder]++; sizes[folder] > len(s.models)/2 {
					return folder
				}
			}
		}
	}
	return ""
}

func each[T, U any](items []T, convert func(T) U) (results []U) {
	for _, item := range items {
		results = append(results, convert(item))
	}
	return results
}
