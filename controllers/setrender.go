package controllers

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"reflect"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/manifest"
)

// A rendering is what one content comes to for one Target. It leaves out the
// Config itself, which is large, and is rendered again to be written.
type rendering struct {
	recipe
	digest   string
	plain    string // the digest without the Secrets' values
	refs     []v1alpha1.SecretKeyReference
	warnings []string

	// fault is set if there is no Config to be had.
	fault string

	// inputs is all that the Target offered. Its status changes far more often.
	inputs       manifest.Inputs
	inputsDigest string
}

type renderKey struct{ target, content string }

func digestOf(values ...any) string {
	h := sha256.New()
	_ = json.NewEncoder(h).Encode(values) // They all came from JSON.
	return hex.EncodeToString(h.Sum(nil)[:8])
}

// render returns what a content asks of a member now, with the Secrets' present values.
func (p *setPass) render(ctx context.Context, m *member, name string) (*rendering, error) {
	key := renderKey{m.name, name}
	r, done := p.renders[key]
	if !done {
		r, done = p.notes.renders[key]
	}
	if inputs := manifest.TargetInputs(p.key.Name, m.target); !done || !reflect.DeepEqual(r.inputs, inputs) {
		content, err := p.loadContent(ctx, name)
		if errors.Is(err, errNoRevision) {
			return &rendering{fault: err.Error()}, nil
		} else if err != nil {
			return nil, err
		}
		r = renderFor(p.key.Name, key, content, inputs)
	}
	if p.renders[key] = r; r.fault != "" || len(r.refs) == 0 {
		return &r, nil
	}
	var err error
	r.Secrets, r.fault, err = p.digestSecrets(ctx, m.name, r.refs)
	r.digest = withSecrets(r.digest, r.Secrets)
	return &r, err
}

func renderFor(set string, key renderKey, content manifest.Content, inputs manifest.Inputs) rendering {
	out, err := manifest.Render(set, key.target, content, inputs)
	if err != nil {
		return rendering{fault: err.Error(), inputs: inputs}
	}
	digest := configDigest(out.Config, content.Version)
	return rendering{
		recipe: recipe{Content: key.content, Version: content.Version, Inputs: out.Used},
		digest: digest, plain: digest, refs: secretRefs(out.Config), warnings: out.Warnings, inputs: inputs, inputsDigest: digestOf(inputs),
	}
}

func configDigest(c *v1alpha1.Config, version string) string {
	return digestOf(c.Spec, c.Labels, c.Annotations, version)
}

func withSecrets(digest, secrets string) string {
	if secrets == "" {
		return digest
	}
	return digestOf(digest, secrets)
}

// build returns the Config of a recipe, and the digest of that rendering.
func (p *setPass) build(ctx context.Context, target string, r recipe) (*v1alpha1.Config, string, error) {
	content, err := p.loadContent(ctx, r.Content)
	if err != nil {
		return nil, "", err
	}
	out, err := manifest.Render(p.key.Name, target, content, r.Inputs)
	if err != nil {
		return nil, "", err
	}
	digest := withSecrets(configDigest(out.Config, content.Version), r.Secrets)
	out.Config.Namespace, out.Config.Spec.SecretsDigest = p.key.Namespace, r.Secrets
	return out.Config, digest, nil
}
