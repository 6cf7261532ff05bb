package offline

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/manifest"
)

// contents is what could be read of some files, and what could not.
type contents struct {
	docs   []manifest.Document
	faults []*manifest.Fault

	cluster *Cluster // nil unless they are to be planned on one
}

// readManifests reads both versions of the manifests.
func (s *session) readManifests() (files, base *objects, _ error) {
	s.progress("reading the manifests")
	now, err := s.read(s.Files)
	before, baseErr := s.read(s.Base)
	if err := errors.Join(err, baseErr); err != nil {
		return nil, nil, err
	}
	// Secrets and Targets are often given once, for both versions.
	for _, kind := range []string{"Secret", "Target"} {
		isKind := func(doc manifest.Document) bool { return doc.Object.GetKind() == kind }
		if len(s.Base) == 0 || slices.ContainsFunc(before.docs, isKind) {
			continue
		}
		for _, doc := range now.docs {
			if isKind(doc) {
				before.docs = append(before.docs, doc)
			}
		}
	}
	namespace := usualNamespace(slices.Concat(now.docs, before.docs))
	return gather(now, namespace, s.report), gather(before, namespace, &Report{}), nil
}

func (s *session) read(paths []string) (contents, error) {
	s.noteSubfolders(paths)
	docs, faults, err := manifest.ReadPastFaults(paths, s.Recursive, s.Stdin)
	return contents{docs: docs, faults: faults}, err
}

// noteSubfolders keeps a passing check from hiding manifests that it never read.
func (s *session) noteSubfolders(paths []string) {
	for _, dir := range paths {
		entries, _ := os.ReadDir(dir) // Most are files.
		for _, entry := range entries {
			if s.Recursive || !entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
				continue
			}
			sub := filepath.Join(dir, entry.Name())
			inside, _ := os.ReadDir(sub)
			if !slices.Contains(paths, sub) && slices.ContainsFunc(inside, isManifestOrFolder) {
				s.report.note("%s is not read; add -R to read subfolders", sub)
			}
		}
	}
}

func isManifestOrFolder(entry os.DirEntry) bool {
	return entry.IsDir() || slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(entry.Name()))
}

// usualNamespace guesses where the objects that name no namespace are applied:
// beside the Configs and ConfigSets that do or else beside the Targets that a
// ConfigSet may select, if those agree.
func usualNamespace(docs []manifest.Document) string {
	named, ofTargets := map[string]bool{}, map[string]bool{}
	for _, doc := range docs {
		isConfig := doc.Object.GroupVersionKind() == v1alpha1.GroupVersion.WithKind("Config") || manifest.IsSDC(doc) || isSet(doc)
		switch namespace := manifest.Namespace(doc); {
		case namespace == "":
		case isConfig:
			named[namespace] = true
		case doc.Object.GetKind() == "Target":
			ofTargets[namespace] = true
		}
	}
	if len(named) == 0 && slices.ContainsFunc(docs, isSet) {
		named = ofTargets
	}
	if namespaces := slices.Collect(maps.Keys(named)); len(namespaces) == 1 {
		return namespaces[0]
	}
	return metav1.NamespaceDefault
}
