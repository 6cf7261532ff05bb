// Package release keeps releases in an OCI registry. A release is a version, the
// versions that may update to it, and content that is opaque JSON here.
//
// Push and Pull may be called by many goroutines, and a Scanner by one at a time.
package release

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/plumb-net/plumb/internal/fleet/graph"
)

// A release is an OCI manifest whose config is its Metadata, and whose one
// layer is its content. The media types carry the version of that format.
const (
	mediaTypePrefix                 = "application/vnd.plumb.release."
	metadataType    types.MediaType = mediaTypePrefix + "metadata.v1+json"
	contentType     types.MediaType = mediaTypePrefix + "content.v1+json"

	metadataKind = "cincinnati-metadata-v0"
)

// MaxSize is the most bytes of a release's content, and of its metadata.
const MaxSize = 1 << 20

// Metadata places a release in the update graph.
type Metadata struct {
	Version  string            `json:"version"`
	Previous []string          `json:"previous"` // may update to it
	Next     []string          `json:"next"`     // it may update to
	Labels   map[string]string `json:"metadata"`
}

type metadataDocument struct {
	Kind string `json:"kind"`
	Metadata
}

func (m Metadata) check() error {
	if err := graph.CheckVersion(m.Version); err != nil {
		return err
	}
	for _, other := range slices.Concat(m.Previous, m.Next) {
		if err := graph.CheckVersion(other); err != nil {
			return err
		}
		if other == m.Version {
			return fmt.Errorf("%s cannot update to itself", other)
		}
	}
	return nil
}

// encode gives equal bytes for equal meaning, so that a repeated push is known for one.
func (m Metadata) encode() ([]byte, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	m.Previous = slices.Compact(slices.Sorted(slices.Values(m.Previous)))
	m.Next = slices.Compact(slices.Sorted(slices.Values(m.Next)))
	for _, other := range m.Next {
		if _, both := slices.BinarySearch(m.Previous, other); both {
			return nil, fmt.Errorf("%s cannot be both before and after %s", other, m.Version)
		}
	}
	return json.Marshal(metadataDocument{Kind: metadataKind, Metadata: m}, json.Deterministic(true))
}

func parseMetadata(data []byte) (Metadata, error) {
	var doc metadataDocument
	if err := json.Unmarshal(data, &doc); err != nil || doc.Kind != metadataKind {
		return Metadata{}, errors.New("its metadata is not " + metadataKind)
	}
	return doc.Metadata, doc.check()
}

// parseManifest returns where the metadata and the content of a release are.
func parseManifest(data []byte) (metadata, content v1.Descriptor, err error) {
	var m v1.Manifest
	if json.Unmarshal(data, &m) != nil || !strings.HasPrefix(string(m.Config.MediaType), mediaTypePrefix) {
		return metadata, content, errors.New("it is not a plumb release")
	}
	if m.Config.MediaType != metadataType || len(m.Layers) != 1 || m.Layers[0].MediaType != contentType {
		return metadata, content, errors.New("it has a format that this plumb does not read; a newer one may")
	}
	if max(m.Config.Size, m.Layers[0].Size) > MaxSize {
		return metadata, content, errTooLarge
	}
	return m.Config, m.Layers[0], nil
}

var errTooLarge = fmt.Errorf("it is over the limit of %d MiB", MaxSize>>20)

func checkContent(content []byte) error {
	if len(content) > MaxSize {
		return errTooLarge
	}
	if !jsontext.Value(content).IsValid() {
		return errors.New("its content is not JSON")
	}
	return nil
}

// A tag cannot hold the "+" of a build suffix, and a version cannot hold "_".
func tagOf(version string) string { return strings.ReplaceAll(version, "+", "_") }
func versionOf(tag string) string { return strings.ReplaceAll(tag, "_", "+") }
