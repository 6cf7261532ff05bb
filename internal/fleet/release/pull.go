package release

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/plumb-net/plumb/internal/fleet/graph"
)

// Pull returns the content of a release, once each of its parts has matched its
// digest and the release has said that it is r.Version. It logs in with
// dockerConfigJSON, if that is not nil, and never with the logins of the process:
// those are not for whoever can name a release.
func Pull(ctx context.Context, r graph.Release, dockerConfigJSON []byte) ([]byte, error) {
	ref, err := name.NewDigest(r.Payload, name.WithDefaultRegistry(""))
	if err != nil || ref.RegistryStr() == "" {
		return nil, fmt.Errorf("release %s: its payload is not of the form HOST/NAME@sha256:DIGEST", r.Version)
	}
	content, err := pull(ctx, ref, r.Version, dockerConfigJSON)
	if err != nil {
		return nil, fmt.Errorf("release %s in %s: %w", r.Version, ref.Context(), err)
	}
	return content, nil
}

func pull(ctx context.Context, ref name.Digest, version string, dockerConfigJSON []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	logins, err := parseLogins(dockerConfigJSON)
	if err != nil {
		return nil, err
	}
	puller, err := remote.NewPuller(options(logins)...)
	if err != nil {
		return nil, err
	}
	_, layer, err := describe(ctx, puller, ref, version)
	if err != nil {
		return nil, err
	}
	content, err := readBlob(ctx, puller, ref.Context(), layer)
	if err != nil {
		return nil, err
	}
	return content, checkContent(content)
}

// describe returns the metadata of a release, and where its content is.
func describe(ctx context.Context, puller *remote.Puller, ref name.Digest, version string) (m Metadata, content v1.Descriptor, err error) {
	manifest, err := puller.Get(ctx, ref)
	if err != nil {
		return m, content, registryError{err}
	}
	// For one old media type, the library takes the registry's word for the digest.
	if digestOf(manifest.Manifest).String() != ref.DigestStr() {
		return m, content, registryError{errors.New("the manifest does not match its digest")}
	}
	config, content, err := parseManifest(manifest.Manifest)
	if err != nil {
		return m, content, err
	}
	data, err := readBlob(ctx, puller, ref.Context(), config)
	if err != nil {
		return m, content, err
	}
	if m, err = parseMetadata(data); err == nil && m.Version != version {
		err = fmt.Errorf("it says that it is version %s", m.Version)
	}
	return m, content, err
}

func readBlob(ctx context.Context, puller *remote.Puller, repo name.Repository, d v1.Descriptor) ([]byte, error) {
	layer, err := puller.Layer(ctx, repo.Digest(d.Digest.String()))
	if err != nil {
		return nil, registryError{err}
	}
	blob, err := layer.Compressed() // which is to say, as it is stored
	if err != nil {
		return nil, registryError{err}
	}
	defer blob.Close()
	data, err := io.ReadAll(io.LimitReader(blob, d.Size+1))
	switch {
	case digestOf(data) == d.Digest && int64(len(data)) == d.Size:
		return data, nil
	case err != nil && int64(len(data)) < d.Size:
		return nil, registryError{fmt.Errorf("what the registry sent is short of the digest %s: %w", d.Digest, err)}
	}
	return nil, registryError{fmt.Errorf("what the registry sent does not match the digest %s", d.Digest)}
}

func digestOf(data []byte) v1.Hash {
	digest, _, _ := v1.SHA256(bytes.NewReader(data)) // Reading memory cannot fail.
	return digest
}
