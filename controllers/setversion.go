package controllers

import (
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/fleet/rollout"
)

// What a device has is not always what its Config says, and the way to the next release starts from what it has.

// A taken is the last rendering that a device was seen to have.
type taken struct {
	Digest  string `json:"digest"`
	Version string `json:"version,omitempty"`
}

func (p *setPass) noteTaken(m *member) {
	m.took = p.ledger.Members[m.name].Took
	switch c := m.config; {
	case c == nil:
		// The other set may move on while this one waits for its turn.
		if v := p.inherited(m); v != "" && (m.took.Digest == "" || compareVersions(v, m.took.Version) > 0) {
			m.took = taken{Version: v}
		}
	case c.DeletionTimestamp != nil && c.Spec.DeletionPolicy != v1alpha1.DeletionOrphan:
		m.took = taken{}
	case isReady(c.Generation, c.Status.Status):
		m.took = taken{m.origin.Digest, m.origin.Version}
	}
}

// inherited returns the release that a Target has from another set of the same channel, as when a set is renamed.
func (p *setPass) inherited(m *member) (version string) {
	ours := p.set.Spec.Release
	for _, c := range p.fleet.on[m.name] {
		set := p.fleet.sets[setOf(c)]
		if ours == nil || set == nil || set.Spec.Release == nil || set.Spec.Release.GraphURL != ours.GraphURL || set.Spec.Release.Channel != ours.Channel {
			continue
		}
		if v := p.versionUnder(c); version == "" || compareVersions(v, version) > 0 {
			version = v
		}
	}
	return version
}

// versionUnder returns the release that a Target has from another set's Config. A hop counts once it is Ready.
func (p *setPass) versionUnder(c *v1alpha1.Config) string {
	m := member{config: c, origin: parseOrigin(c.Annotations[v1alpha1.AnnotationOrigin]).origin}
	if notes := p.setReconciler.notes[client.ObjectKey{Namespace: c.Namespace, Name: setOf(c)}]; notes != nil {
		m.took = notes.stored.ledger.Members[c.Spec.TargetName].Took
	}
	if m.work, _ = workOf(c); m.work == rollout.Changing && m.took.Version != "" {
		return m.took.Version
	}
	return m.version()
}

// version returns the release that a member has, or "".
func (m *member) version() string {
	if m.config == nil {
		return m.took.Version
	}
	// A suspended Config holds up no rollout, but its device stays where it was.
	stayed := m.refused() || m.config.Spec.Suspend && m.untaken()
	switch before := m.origin.Before; {
	case stayed && m.took.Version != "":
		return m.took.Version
	case stayed && len(before) > 0:
		return before[len(before)-1].Version
	default:
		return m.origin.Version
	}
}

// refused reports whether the device has never taken what the member's Config says, and cannot.
func (m *member) refused() bool {
	return (m.work == rollout.Failed || m.lacksSecret()) && m.untaken()
}

// untaken reports whether the member has a Config that its device was never seen to take.
func (m *member) untaken() bool {
	c := m.config
	if c == nil || m.took.Digest == m.origin.Digest || isReady(c.Generation, c.Status.Status) {
		return false
	}
	first := len(m.origin.Before) == 0 || m.origin.Before[len(m.origin.Before)-1].Content == ""
	return !first || c.Status.LastApplied == nil
}

// lacksSecret reports whether a member's Config can do nothing, for want of its Secrets as they were.
func (m *member) lacksSecret() bool {
	if m.config == nil || m.work != rollout.Changing || m.config.DeletionTimestamp != nil || m.reach == rollout.Down {
		return false
	}
	reason := readyOf(m.config.Generation, m.config.Status.Status).Reason
	return reason == v1alpha1.ReasonSecretChanged || reason == v1alpha1.ReasonSecretNotFound
}

// between reports whether it is not known yet which release a member has, so that no way on is safe.
func (m *member) between() bool {
	return m.origin.Version != "" && m.work == rollout.Changing && !m.lacksSecret() && m.next != nil && m.next.Version != m.origin.Version
}

// mayJoinWith reports whether a Target that is new to the set can be given a content with no turn.
func (p *setPass) mayJoinWith(m *member, r *rendering) bool {
	if spec := p.set.Spec.Release; spec != nil {
		return r.fault == "" && m.version() == "" && (r.Version == "" || r.Version == spec.Version || p.notes.releases.graph.Installable(r.Version))
	}
	return r.fault == ""
}
