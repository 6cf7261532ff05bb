package controllers

import (
	"cmp"
	"context"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/fleet/graph"
	"github.com/plumb-net/plumb/internal/fleet/release"
	"github.com/plumb-net/plumb/internal/manifest"
)

const (
	graphInterval = time.Minute
	releaseRetry  = 10 * time.Second

	// graphLife is how long a graph serves while the next is on its way. Only a set that has stopped asking has an older one.
	graphLife = graphInterval + graph.FetchTimeout
)

type releaseNotes struct {
	fetch errand[*graph.Graph]
	pulls map[graph.Release]*errand[[]byte]

	// The rest is for the last good graph, and one content of the set's own.
	graph  *graph.Graph
	own    string
	routes map[routeKey]route
	names  map[graph.Release]string
	ahead  map[string]string // by a content whose release is not in the channel, that release under the set's template
}

// A graphMark tells a replayed graph from a new one.
type graphMark struct {
	Source string    `json:"source"`
	Issued time.Time `json:"issued"`
}

// fetchGraph has a current graph in the notes, or else makes the pass blind.
// An old one will not do: an edge may have been blocked since.
func (p *setPass) fetchGraph(ctx context.Context) error {
	spec, n := p.set.Spec.Release, &p.notes.releases
	source := graph.Source{URL: string(spec.GraphURL), Channel: spec.Channel}
	if ref := spec.PublicKeyRef; ref != nil {
		key, err := p.releaseSecret(ctx, ref.Name, ref.Key)
		if source.PublicKey = key; key == nil {
			return err
		}
	}
	id := digestOf(source.URL, source.Channel)
	if p.ledger.Graph.Source == id {
		source.NotBefore = p.ledger.Graph.Issued
	}
	question := digestOf(id, source.PublicKey, p.set.Annotations[v1alpha1.AnnotationReconcile])
	a := n.fetch.ask(ctx, p, question, graphInterval, releaseRetry, func(ctx context.Context) (*graph.Graph, error) { return graph.Fetch(ctx, source) })
	switch {
	case a == nil, a.err == nil && p.now.After(a.at.Add(graphLife)):
		p.blind = new(progressing("fetching the update graph"))
	case a.err != nil:
		p.blind = &state{retrying, v1alpha1.ReasonReleaseUnavailable, a.err.Error()}
	case a.value.Signed && !p.now.Before(a.value.Expires):
		p.blind = &state{retrying, v1alpha1.ReasonReleaseUnavailable, "the update graph has expired"}
	case a.value != n.graph || p.content != n.own:
		maps.DeleteFunc(n.pulls, func(r graph.Release, _ *errand[[]byte]) bool {
			listed, _ := a.value.Install(r.Version)
			return listed != r
		})
		n.graph, n.own = a.value, p.content
		n.routes, n.names, n.ahead = map[routeKey]route{}, map[graph.Release]string{}, map[string]string{}
	}
	// Even a graph that says nothing new is noted: one that was issued before
	// it, and never seen, may offer what has been withdrawn since.
	if p.blind == nil && a.value.Signed {
		p.ledger.Graph = graphMark{id, a.value.Issued}
	}
	return nil
}

// releaseSecret returns a value that is not nil, or else makes the pass blind.
func (p *setPass) releaseSecret(ctx context.Context, name, key string) ([]byte, error) {
	s, err := p.secret(ctx, name)
	if err != nil {
		return nil, err
	}
	value, fault := s.value(name, key)
	if fault != nil {
		p.blind = new(secretState(fault))
		return nil, nil
	}
	return append([]byte{}, value...), nil
}

// releaseContent returns the name of the set's content with a release in it, or "" and makes the pass blind.
func (p *setPass) releaseContent(ctx context.Context, r graph.Release) (string, error) {
	n := &p.notes.releases
	if _, ok := p.notes.contents[n.names[r]]; ok {
		return n.names[r], nil
	}
	if p.lacking[r] {
		return "", nil
	}
	name, err := p.pullRelease(ctx, r)
	n.names[r], p.lacking[r] = name, name == ""
	return name, err
}

func (p *setPass) pullRelease(ctx context.Context, r graph.Release) (string, error) {
	n := &p.notes.releases
	var login []byte
	if ref := p.set.Spec.Release.PullSecretRef; ref != nil {
		var err error
		if login, err = p.releaseSecret(ctx, ref.Name, corev1.DockerConfigJsonKey); login == nil {
			return "", err
		}
	}
	if n.pulls == nil {
		n.pulls = map[graph.Release]*errand[[]byte]{}
	}
	n.pulls[r] = cmp.Or(n.pulls[r], &errand[[]byte]{})
	question := digestOf(login, p.set.Annotations[v1alpha1.AnnotationReconcile])
	a := n.pulls[r].ask(ctx, p, question, 0, releaseRetry, func(ctx context.Context) ([]byte, error) { return release.Pull(ctx, r, login) })
	if a == nil {
		p.blind = cmp.Or(p.blind, new(progressing("fetching release "+r.Version)))
		return "", nil
	}
	content, err := manifest.Content{}, a.err
	if err == nil {
		content, err = p.notes.own.WithRelease(r.Version, a.value)
	}
	if err != nil {
		p.blind = &state{retrying, v1alpha1.ReasonReleaseUnavailable, err.Error()}
		return "", nil //nolint:nilerr // It is reported.
	}
	return p.nameContent(content), nil
}
