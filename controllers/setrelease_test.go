package controllers

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/fleet/release"
)

// A testChannel is a registry, and a graph of its releases.
type testChannel struct {
	site      *setSite
	repo, url string
	payloads  map[string]string // by version
	graph     atomic.Pointer[[]byte]
	offers    int
}

func newTestChannel(s *setSite) *testChannel {
	s.t.Setenv("HOME", s.t.TempDir())
	s.t.Setenv("DOCKER_CONFIG", s.t.TempDir())
	c := &testChannel{site: s, payloads: map[string]string{}}
	releases := httptest.NewServer(registry.New(registry.Logger(slog.NewLogLogger(slog.DiscardHandler, slog.LevelInfo))))
	graph := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(*c.graph.Load()) }))
	s.t.Cleanup(releases.Close)
	s.t.Cleanup(graph.Close)
	c.repo, c.url = releases.Listener.Addr().String()+"/base", graph.URL
	return c
}

func (c *testChannel) push(version, content string) {
	pushed, err := release.Push(c.site.t.Context(), c.repo, release.Metadata{Version: version}, []byte(content))
	c.site.must(err)
	c.payloads[version] = pushed.Payload
}

// offer makes the channel a chain of releases. One that has not been pushed sets a leaf to its version.
func (c *testChannel) offer(withdrawn string, versions ...string) {
	nodes, edges := []any{}, [][2]int{}
	for i, version := range versions {
		if c.payloads[version] == "" {
			c.push(version, oneLeaf(version))
		}
		metadata := map[string]string{"dev.plumb.release.installable": fmt.Sprint(version != withdrawn)}
		nodes = append(nodes, map[string]any{"version": version, "payload": c.payloads[version], "metadata": metadata})
		if i > 0 && version != withdrawn {
			edges = append(edges, [2]int{i - 1, i})
		}
	}
	body, err := json.Marshal(map[string]any{"nodes": nodes, "edges": edges})
	c.site.must(err)
	c.graph.Store(&body)
	if c.offers++; c.offers > 1 {
		c.site.annotate(v1alpha1.AnnotationReconcile, fmt.Sprint(c.offers))
	}
}

// spec is that of a set which follows the channel.
func (c *testChannel) spec() string {
	return fmt.Sprintf(`{"release": {"graphURL": %q, "channel": "stable"}, "rollout": {}}`, c.url)
}

func oneLeaf(value string) string {
	return fmt.Sprintf(`{"config": [{"path": "/system/site", "operation": "Merge", "value": %q}]}`, value)
}

func (s *setSite) wantHolding(text string, want ...string) {
	s.t.Helper()
	if got := s.holding(text); !slices.Equal(got, want) {
		s.t.Fatalf("%v have %s, want %v", got, text, want)
	}
}

// followingSet returns a set whose one Target has 1.0.0, the only release of its channel.
func followingSet(t *testing.T) (*setSite, *testChannel) {
	s := newSetSite(t, 1)
	c := newTestChannel(s)
	c.offer("", "1.0.0")
	s.create(c.spec())
	return s, c
}

func TestANewTargetDoesNotJoinWithAWithdrawnRelease(t *testing.T) {
	s := newSetSite(t, 1)
	c := newTestChannel(s)
	c.offer("", "1.0.0", "1.1.0")
	s.create(c.spec())
	s.edit(func(set *v1alpha1.ConfigSet) { set.Spec.Updates.Type = v1alpha1.UpdatesManual })
	s.addTarget("early")
	s.settle()
	s.wantHolding("1.1.0", "early", "leaf1")

	c.offer("1.1.0", "1.0.0", "1.1.0")
	s.addTarget("late")
	s.settle()
	s.wantHolding("1.1.0", "early", "leaf1")
	s.wantHolding("1.0.0")
	s.wantState(v1alpha1.ReasonAwaitingApproval, "would change 1 Target")

	s.annotate(v1alpha1.AnnotationApproveRevision, s.set().Status.Rollout.Revision)
	s.settle()
	s.wantHolding("1.1.0", "early", "leaf1")
	s.wantHolding("1.0.0", "late")
}

// A Config fails long after it was applied if its models change, say.
func TestAConfigThatTurnsInvalidLeavesItsTargetAtTheReleaseThatItTook(t *testing.T) {
	s, c := followingSet(t)
	c.offer("", "1.0.0", "1.1.0")
	s.settle()
	s.wantHolding("1.1.0", "leaf1")

	s.setReady("leaf1", stalled, v1alpha1.ReasonInvalid)
	s.reconciler = newSetReconciler(s.reconciler.cluster, s.reconciler.audit, s.reconciler.wake)
	s.settle()
	if got := fmt.Sprint(s.set().Status.Versions); got != "[{1.1.0 1}]" {
		t.Errorf("the versions are %s", got)
	}

	c.offer("", "1.0.0", "1.1.0", "1.2.0")
	s.settle()
	s.wantHolding("1.2.0", "leaf1")
	s.annotate(v1alpha1.AnnotationUndo, s.set().Status.Rollout.Revision+"/a")
	s.settle()
	s.wantHolding("1.1.0", "leaf1")
}
