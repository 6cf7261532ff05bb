package controllers

import (
	"fmt"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// notes is what one pass over a Target leaves for the next, to save it work.
// The queue never runs two passes over one Target at once.
type notes struct {
	uid   types.UID
	input *dataserver.Input

	// claimed says that the API server has confirmed the Target as this shard's,
	// and leaving that its loop has been told to end.
	claimed, leaving bool

	// whole holds the Configs and Deviations of which a named shard's cache has stubs.
	whole map[types.UID]client.Object

	compiled map[types.UID]compiledConfig
	stored   map[types.UID]*deviation.Stored
	secrets  map[string]cachedSecret

	// wished holds the objects whose deletion is known to be a user's wish.
	wished map[types.UID]bool

	// gone holds the Configs that the ledger has and the API server has not.
	gone map[string]bool

	unmanaged unmanagedReport

	// shares is what the Target adds to the gauges. A scrape may read it at any time.
	shares atomic.Pointer[[]share]
}

type compiledConfig struct {
	*manifest.Compiled
	generation int64
	schema     *schema.Schema
	secrets    string // their versions

	// early says that a Secret has a value for which this Target's turn has not come.
	early *state
}

// fault returns why a Config cannot be applied, or nil.
func (co compiledConfig) fault() *state {
	switch {
	case co.Compiled == nil:
		return nil
	case len(co.Errors) > 0:
		errs := make([]*path.Error, len(co.Errors))
		for i, err := range co.Errors {
			errs[i] = err.Error
		}
		return &state{stalled, v1alpha1.ReasonInvalid, deviation.Describe(errs)}
	case len(co.Unavailable) > 0:
		return new(secretState(fmt.Errorf("%s: %w", co.Unavailable[0].Path, co.Unavailable[0].Err)))
	default:
		return co.early
	}
}

type unmanagedReport struct {
	applied *intent.Merged
	running tree.Node
	entries map[string]v1alpha1.DeviationEntry
	total   int
}

// notesOn returns the notes on a Target, which may be nil. One that has taken
// the place of another starts afresh.
func (r *targetReconciler) notesOn(key client.ObjectKey, t *v1alpha1.Target) *notes {
	r.mu.Lock()
	n := r.notes[key]
	r.mu.Unlock()
	if n != nil && t != nil && n.uid == t.UID {
		return n
	}
	r.forget(key)
	n = &notes{gone: map[string]bool{}}
	if t != nil {
		n.uid = t.UID
		r.mu.Lock()
		r.notes[key] = n
		r.mu.Unlock()
	}
	return n
}

// forget stops serving a Target.
func (r *targetReconciler) forget(key client.ObjectKey) {
	r.data.Stop(dataserver.ID(key))
	r.audit.sendEvents(dataserver.ID(key))
	r.audit.journal.Forget(dataserver.ID(key))
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.notes, key)
}
