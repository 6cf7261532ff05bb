package release

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"golang.org/x/sync/errgroup"

	"github.com/plumb-net/plumb/internal/fleet/graph"
)

const scanJobs = 8

// A Scanner lists the releases of a repository, with the logins of the process.
// It reads each release once: a later scan asks only for the digest of each tag.
type Scanner struct {
	repo    name.Repository
	skipped func(error)

	mu    sync.Mutex
	known map[graph.Release]*graph.Published // nil for what is no release
}

// NewScanner returns a Scanner. It tells skipped, once each, of the tags that
// look like versions and are not releases.
func NewScanner(repository string, skipped func(error)) (*Scanner, error) {
	repo, err := parseRepository(repository)
	if err != nil {
		return nil, err
	}
	return &Scanner{repo: repo, skipped: skipped, known: map[graph.Release]*graph.Published{}}, nil
}

// Scan returns every release, or an error if the registry kept any from it.
func (s *Scanner) Scan(ctx context.Context) ([]graph.Published, error) {
	releases, err := s.scan(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot scan %s: %w", s.repo, err)
	}
	return releases, nil
}

func (s *Scanner) scan(ctx context.Context) (releases []graph.Published, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	// A Puller keeps its first login, and its first failure to connect.
	puller, err := remote.NewPuller(options(authn.DefaultKeychain)...)
	if err != nil {
		return nil, err
	}
	tags, err := puller.List(ctx, s.repo)
	if err != nil {
		return nil, registryError{err}
	}
	versions := versionsAmong(tags)
	if len(versions) > graph.MaxReleases {
		return nil, fmt.Errorf("it has more than %d versions", graph.MaxReleases)
	}
	found := make([]*graph.Published, len(versions))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(scanJobs)
	for i, version := range versions {
		group.Go(func() (err error) {
			if found[i], err = s.read(ctx, puller, version); err != nil {
				return fmt.Errorf("version %s: %w", version, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, r := range found {
		if r != nil {
			releases = append(releases, *r)
		}
	}
	return releases, nil
}

func (s *Scanner) read(ctx context.Context, puller *remote.Puller, version string) (*graph.Published, error) {
	head, err := puller.Head(ctx, s.repo.Tag(tagOf(version)))
	if isAbsent(err) {
		return nil, nil // Some registries go on listing the tag of a deleted manifest.
	}
	if err != nil {
		return nil, registryError{err}
	}
	ref := s.repo.Digest(head.Digest.String())
	release := graph.Release{Version: version, Payload: ref.String()}
	s.mu.Lock()
	published, known := s.known[release]
	s.mu.Unlock()
	if known {
		return published, nil
	}

	m, _, err := describe(ctx, puller, ref, version)
	if errors.As(err, &registryError{}) {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.skipped(fmt.Errorf("%s is left out: %w", s.repo.Tag(tagOf(version)), err))
	} else {
		published = &graph.Published{Release: release, Previous: m.Previous, Next: m.Next, Metadata: m.Labels}
	}
	s.known[release] = published
	return published, nil
}

func versionsAmong(tags []string) (versions []string) {
	for _, tag := range tags {
		if graph.CheckVersion(versionOf(tag)) == nil {
			versions = append(versions, versionOf(tag))
		}
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}
