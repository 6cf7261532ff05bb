package offline

import (
	"fmt"
	"slices"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/yang/path"
)

// An object that is not valid leaves its last good version enforced, and no
// file shows that version. To call its deletion "no changes" would hide a write.

// failUnknownDeletion stops a plan that lets go of what an invalid object in the base has applied.
func (s *session) failUnknownDeletion(doc manifest.Document, policy v1alpha1.DeletionPolicy) {
	if policy == v1alpha1.DeletionOrphan {
		return
	}
	s.report.fail(doc, doc.Line, "", path.RuleUnknown, fmt.Sprintf(
		"the %s %s is not valid in the base, so what its deletion writes is not known; "+
			"give --base its last good version, leave it out of --base if it was never applied, or plan on the cluster, without --schema and --running",
		doc.Object.GetKind(), doc.Object.GetName()))
}

// checkUnrenderedDeletions finds the Configs that the base cannot render and the files let go of.
func (s *session) checkUnrenderedDeletions(files *objects, set *configSet) {
	kept := files.sets[files.ref(set)] != nil
	goes := func(t targetObject) bool {
		at := ref{set.Namespace, manifest.ConfigName(set.Name, t.Name)}
		stays := files.configs[at] != nil || files.unrendered[at] != nil || kept && !files.canSelect[files.ref(&t)]
		return s.base.configs[at] == nil && !stays
	}
	if set.Spec.Release == nil && (set.selector == nil && !kept || slices.ContainsFunc(set.selected, goes)) {
		s.failUnknownDeletion(set.doc, set.Spec.Template.Spec.DeletionPolicy)
	}
}
