// Package test holds the tests that are about the whole repository.
package test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/plumb-net/plumb/"

// layers lists the packages from the top down. A package may import its own
// layer and those below. "x/..." is x and everything under it.
var layers = [][]string{
	{"test/...", "hack/..."},
	{"cmd/plumb", "internal/cli"},
	{"internal/lab", "internal/demo", "internal/dashboard", "internal/controlplane"},
	{"controllers", "internal/live/...", "internal/offline"},
	{"internal/health", "internal/request"},
	{"internal/manifest", "internal/lease", "internal/schemastore/..."},
	{"apis/...", "config"},
	{"internal/fleet/..."},
	{"dataserver", "dataserver/api"},
	{"targets/..."},
	{"internal/sim/..."},
	{"internal/promote", "internal/yamledit"},
	{"deviation"},
	{"internal/intent", "internal/ledger"},
	{"internal/secret", "internal/hostkey", "internal/profile", "internal/printable", "internal/atomicfile", "internal/fault"},
	{"internal/yang/..."}, // with yangtest
}

func matches(pkg string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		root, tree := strings.CutSuffix(pattern, "/...")
		return pkg == root || tree && strings.HasPrefix(pkg, root+"/")
	})
}

// depth returns the index of a package's layer, or -1.
func depth(pkg string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return matches(pkg, layer...) })
}

// whyNot returns the rule that forbids one of our packages an import, if any.
func whyNot(pkg, imported string) string {
	ours, isOurs := strings.CutPrefix(imported, module)
	switch {
	case !isOurs:
		if depth(pkg) >= depth("dataserver") && matches(imported, "k8s.io/...", "sigs.k8s.io/...", "github.com/fluxcd/...") {
			return "the data server and all below it know nothing of Kubernetes"
		}
	case matches(pkg, "apis/..."):
		return "the API types import nothing of ours"
	case matches(pkg, "internal/sim/...") && matches(ours, "deviation/...", "dataserver/...", "targets/..."):
		return "the simulator shares no logic with what it tests"
	case depth(ours) >= 0 && depth(ours) < depth(pkg):
		return "imports point down, never up"
	}
	return ""
}

// imports returns what each package imports outside its tests, under any build tag.
func imports(t *testing.T) map[string][]string {
	found := map[string][]string{}
	err := filepath.WalkDir("..", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != ".." && (entry.Name() == "testdata" || strings.ContainsAny(entry.Name()[:1], "._")):
			return fs.SkipDir
		case entry.IsDir() || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		pkg := path.Dir(strings.TrimPrefix(filepath.ToSlash(name), "../"))
		paths := found[pkg]
		for _, spec := range file.Imports {
			if imported, _ := strconv.Unquote(spec.Path.Value); !slices.Contains(paths, imported) {
				paths = append(paths, imported)
			}
		}
		found[pkg] = paths
		return nil
	})
	if err != nil || found["cmd/plumb"] == nil {
		t.Fatalf("cannot read the repository's packages: %v", err)
	}
	return found
}

func TestImportsKeepToTheLayers(t *testing.T) {
	all := imports(t)
	for _, pkg := range slices.Sorted(maps.Keys(all)) {
		if depth(pkg) < 0 {
			t.Errorf("%s has no layer; give it one here and in the docs", pkg)
			continue
		}
		for _, imported := range all[pkg] {
			if rule := whyNot(pkg, imported); rule != "" {
				t.Errorf("%s imports %s, but %s", pkg, imported, rule)
			}
		}
	}
}

func TestEachLayerRuleCanFail(t *testing.T) {
	for pkg, imported := range map[string]string{
		"internal/yang/tree": module + "deviation",
		"apis/v1alpha1":      module + "internal/yang/path",
		"internal/sim":       module + "deviation",
		"dataserver":         "k8s.io/klog/v2",
	} {
		if whyNot(pkg, imported) == "" {
			t.Errorf("%s may import %s", pkg, imported)
		}
	}
}
