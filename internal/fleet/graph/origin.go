package graph

import (
	"context"
	"errors"
	"maps"
	"time"
)

// An Origin gives a Server its releases and edges, before the graph data is
// applied. It returns what it could learn by channel, and an error for the rest.
// A Server never calls it twice at once.
type Origin func(ctx context.Context, channels []string) (map[string]*Graph, error)

// A Published release names the versions that may update to it, and that it may update to.
type Published struct {
	Release
	Previous, Next []string
	Metadata       map[string]string
}

// FromReleases is the Origin whose edges are those that the releases declare.
// An edge waits until both of its ends are published.
func FromReleases(list func(context.Context) ([]Published, error)) Origin {
	return func(ctx context.Context, channels []string) (map[string]*Graph, error) {
		releases, err := list(ctx)
		if err != nil {
			return nil, err
		}
		b := newBuilder()
		for _, r := range releases {
			metadata := map[string]string{}
			maps.Copy(metadata, r.Metadata)
			metadata[installableKey] = "true"
			if err := b.addNode(r.Release, metadata); err != nil {
				return nil, err
			}
		}
		join := func(from, to string) {
			if b.nodes[from] != nil && b.nodes[to] != nil {
				b.edges[[2]string{from, to}] = nil
			}
		}
		for _, r := range releases {
			for _, from := range r.Previous {
				join(from, r.Version)
			}
			for _, to := range r.Next {
				join(r.Version, to)
			}
		}
		// A cycle is no fault yet: the graph data may block one of its edges.
		all, graphs := b.graph(""), map[string]*Graph{}
		for _, channel := range channels {
			graphs[channel] = all
		}
		return graphs, nil
	}
}

// FromUpstream is the Origin that asks another graph service for the channels
// of the same names. The URL and the key are as in a Source.
func FromUpstream(url string, publicKey []byte) (Origin, error) {
	if _, _, err := (Source{URL: url, Channel: "any", PublicKey: publicKey}).check(); err != nil {
		return nil, err
	}
	seen := map[string]time.Time{}
	return func(ctx context.Context, channels []string) (map[string]*Graph, error) {
		var errs []error
		graphs := map[string]*Graph{}
		for _, channel := range channels {
			g, err := Fetch(ctx, Source{URL: url, Channel: channel, PublicKey: publicKey, NotBefore: seen[channel]})
			if err != nil {
				errs = append(errs, err)
				continue
			}
			graphs[channel], seen[channel] = g, g.Issued
		}
		return graphs, errors.Join(errs...)
	}, nil
}
