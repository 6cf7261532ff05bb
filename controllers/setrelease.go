package controllers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/fleet/graph"
)

type routeKey struct {
	from, to string
	risky    bool
}

type route struct {
	graph.Route
	err error
}

// route returns the way on from a version. From none, that is one hop.
func (p *setPass) route(from string, risky bool) route {
	n, key := &p.notes.releases, routeKey{from, p.set.Spec.Release.Version, risky}
	r, ok := n.routes[key]
	if ok {
		return r
	}
	if from != "" {
		r.Route, r.err = n.graph.Route(from, key.to, risky)
	} else if first, err := n.graph.Install(key.to); err == nil {
		r.Hops = []graph.Release{first}
	} else {
		r.err = err
	}
	n.routes[key] = r
	return r
}

func (r route) end() string {
	if len(r.Hops) == 0 {
		return ""
	}
	return r.Hops[len(r.Hops)-1].Version
}

func (p *setPass) newestRelease() string {
	if p.set.Spec.Release == nil || p.deleting() {
		return ""
	}
	return p.route("", false).end()
}

// chooseNext sets what a selected member should get next, or its fault, or makes the pass blind.
func (p *setPass) chooseNext(ctx context.Context, m *member) error {
	m.next, m.warnings = nil, nil
	contents := []string{p.content}
	if p.set.Spec.Release != nil {
		way, risky := p.route(m.version(), p.forced(m.name)), p.route(m.version(), true)
		if risky.err != nil {
			m.fault = risky.err.Error()
			return nil //nolint:nilerr // It is reported.
		}
		if way.end() != risky.end() {
			for _, risk := range risky.Risks {
				m.warnings = append(m.warnings, risk.String()+"; only plumb rollout force takes this update")
			}
		}
		var err error
		if contents, err = p.contentsOn(ctx, m, way); err != nil || p.blind != nil || m.fault != "" {
			return err
		}
	}
	// A Target sets out only if it can go the whole way.
	var first *rendering
	for _, name := range contents {
		r, err := p.render(ctx, m, name)
		if err != nil {
			return err
		}
		if m.fault = r.fault; m.fault != "" {
			return nil
		}
		first = cmp.Or(first, r)
	}
	m.next, m.warnings = first, append(m.warnings, first.warnings...)
	return nil
}

// aim notes in the entry of a member, which has a next, where that would end.
func (p *setPass) aim(ctx context.Context, m *member, entry *setEntry) error {
	end, beyond, err := p.destination(ctx, m, entry.From)
	if end == nil {
		return err
	}
	entry.Want, entry.Plain, entry.Inputs = cmp.Or(end.digest, "?")+beyond, "", m.next.inputsDigest
	if end.plain != end.digest {
		entry.Plain = end.plain + beyond
	}
	return err
}

// destination returns a member's last rendering, and the release beyond it that a force would lead to.
// With releases it is reckoned from the start of the revision, so that neither a hop nor a force
// changes it. There is none if the pass has turned blind.
func (p *setPass) destination(ctx context.Context, m *member, from string) (end *rendering, beyond string, err error) {
	if p.set.Spec.Release == nil {
		return m.next, "", nil
	}
	if p.route(from, true).err != nil {
		from = m.version()
	}
	safe, risky := p.route(from, false), p.route(from, true)
	last, err := p.notes.releases.graph.Install(cmp.Or(safe.end(), from))
	if err != nil {
		return m.next, risky.end(), nil //nolint:nilerr // It is ahead of the channel, and stays.
	}
	name, err := p.releaseContent(ctx, last)
	if name == "" {
		return nil, "", err
	}
	if risky.end() != safe.end() {
		beyond = risky.end()
	}
	end, err = p.render(ctx, m, name)
	return end, beyond, err
}

// contentsOn returns the content of each hop of a way, or if it has none, of the member's own release.
func (p *setPass) contentsOn(ctx context.Context, m *member, way route) (names []string, err error) {
	hops := way.Hops
	if len(hops) == 0 {
		here, absent := p.notes.releases.graph.Install(m.version())
		if absent != nil {
			return p.contentOffChannel(ctx, m)
		}
		hops = []graph.Release{here}
	}
	for _, hop := range hops {
		name, err := p.releaseContent(ctx, hop)
		if err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return names, nil
}

// contentOffChannel is for a Target that is ahead of its channel: the release that it has, under the set's present template.
func (p *setPass) contentOffChannel(ctx context.Context, m *member) ([]string, error) {
	had := m.origin.recipe
	if before := m.origin.Before; had.Version != m.version() && len(before) > 0 {
		had = before[len(before)-1]
	}
	if had.Version != m.version() {
		m.fault = fmt.Sprintf("it has release %s, which is not in the channel; name a version", m.version())
		return nil, nil
	}
	ahead := p.notes.releases.ahead
	if _, ok := p.notes.contents[ahead[had.Content]]; !ok {
		old, err := p.loadContent(ctx, had.Content)
		if errors.Is(err, errNoRevision) {
			m.fault = err.Error()
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		c := p.notes.own.Content
		c.Template.Spec.Config, c.Features, c.Editions, c.Version = old.Template.Spec.Config, old.Features, old.Editions, old.Version
		ahead[had.Content] = p.nameContent(c)
	}
	return []string{ahead[had.Content]}, nil
}

// shortOfVersion returns why a member that has nothing left to do lacks the version that the set names, or "".
func (p *setPass) shortOfVersion(m *member) string {
	if r := p.set.Spec.Release; r != nil && r.Version != "" && m.next != nil && !m.behind() {
		if err := p.route(m.version(), false).err; err != nil {
			return fmt.Sprintf("%v; plumb rollout force takes it", err)
		}
	}
	return ""
}

func compareVersions(a, b string) int {
	x, errX := semver.Parse(a)
	y, errY := semver.Parse(b)
	if errX != nil || errY != nil {
		return strings.Compare(a, b)
	}
	return cmp.Or(x.Compare(y), strings.Compare(a, b))
}

func (p *setPass) versions() (counts []v1alpha1.VersionCount) {
	targets := map[string]int32{}
	for _, m := range p.present() {
		if v := m.version(); v != "" {
			targets[v]++
		}
	}
	for version, n := range targets {
		counts = append(counts, v1alpha1.VersionCount{Version: version, Targets: n})
	}
	slices.SortFunc(counts, func(a, b v1alpha1.VersionCount) int { return compareVersions(b.Version, a.Version) })
	return counts[:min(len(counts), mostListed)]
}
