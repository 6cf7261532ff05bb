package release

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/plumb-net/plumb/internal/fleet/graph"
)

// Pushed is the outcome of a Push.
type Pushed struct {
	graph.Release
	Existed bool     // the very same release was there already
	Others  []string // the other versions in the repository, if it lists them
}

// Push publishes a release, with the logins of the process. Equal releases have
// equal digests. It refuses to replace a version with anything else.
func Push(ctx context.Context, repository string, m Metadata, content []byte) (Pushed, error) {
	repo, err := parseRepository(repository)
	if err != nil {
		return Pushed{}, err
	}
	metadata, err := m.encode()
	if err != nil {
		return Pushed{}, err
	}
	pushed, err := push(ctx, repo, m.Version, metadata, content)
	if err != nil {
		return Pushed{}, fmt.Errorf("release %s in %s: %w", m.Version, repo, err)
	}
	return pushed, nil
}

func push(ctx context.Context, repo name.Repository, version string, metadata, content []byte) (p Pushed, err error) {
	if len(metadata) > MaxSize {
		return p, errTooLarge
	}
	if err := checkContent(content); err != nil {
		return p, err
	}
	manifest, err := json.Marshal(v1.Manifest{
		SchemaVersion: 2,
		MediaType:     types.OCIManifestSchema1,
		Config:        v1.Descriptor{MediaType: metadataType, Size: int64(len(metadata)), Digest: digestOf(metadata)},
		Layers:        []v1.Descriptor{{MediaType: contentType, Size: int64(len(content)), Digest: digestOf(content)}},
	})
	if err != nil {
		return p, err
	}
	p.Release = graph.Release{Version: version, Payload: repo.Digest(digestOf(manifest).String()).String()}

	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	with, tag := append(options(authn.DefaultKeychain), remote.WithContext(ctx)), repo.Tag(tagOf(version))
	switch had, err := remote.Get(tag, with...); {
	case err == nil && had.Digest != digestOf(manifest):
		return p, errors.New("it exists with other content or edges, and a release never changes; push a new version")
	case err == nil:
		p.Existed = true
		return p, nil
	case !isAbsent(err):
		return p, registryError{err}
	}
	tags, _ := remote.List(repo, with...) // A new repository has no list.
	p.Others = versionsAmong(tags)

	// The tag comes last, so no one sees half a release.
	for _, blob := range []v1.Layer{static.NewLayer(metadata, metadataType), static.NewLayer(content, contentType)} {
		if err := remote.WriteLayer(repo, blob, with...); err != nil {
			return p, registryError{err}
		}
	}
	if err := remote.Put(tag, rawManifest(manifest), with...); err != nil {
		return p, registryError{err}
	}
	return p, nil
}

type rawManifest []byte

func (m rawManifest) RawManifest() ([]byte, error)      { return m, nil }
func (rawManifest) MediaType() (types.MediaType, error) { return types.OCIManifestSchema1, nil }
