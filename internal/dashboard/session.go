package dashboard

import (
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

const (
	sessionLife = 12 * time.Hour

	// Past either bound, the oldest session ends. The second keeps one token from pushing out all others.
	maxSessions     = 1000
	maxSessionsEach = 20
)

// A digest stands for a secret in a look-up, whose timing then tells nothing of it.
type digest [sha256.Size]byte

func digestOf(secret string) digest { return sha256.Sum256([]byte(secret)) }

// A viewer is someone whose token the API server has taken.
type viewer struct {
	token  string
	client dynamic.Interface
	user   string // empty if the API server does not tell

	// namespace is where a viewer starts who does not see all of them.
	namespace string
}

func (v viewer) objects(resource, namespace string) dynamic.ResourceInterface {
	return v.client.Resource(schema.GroupVersionResource{
		Group: v1alpha1.GroupVersion.Group, Version: v1alpha1.GroupVersion.Version, Resource: resource,
	}).Namespace(namespace)
}

// A session is one browser's sign-in.
type session struct {
	viewer
	id     digest
	expiry *time.Timer
	ended  chan struct{}

	notice  atomic.Pointer[string] // for the next page
	streams atomic.Int32
}

// sessions live in memory only, so no token is ever stored.
type sessions struct {
	mu   sync.Mutex
	open []*session // oldest first
}

// start returns the secret that names a new session.
func (all *sessions) start(v viewer) string {
	secret := rand.Text()
	s := &session{viewer: v, id: digestOf(secret), ended: make(chan struct{})}
	all.mu.Lock()
	defer all.mu.Unlock()
	own := slices.DeleteFunc(slices.Clone(all.open), func(other *session) bool { return other.token != v.token })
	switch {
	case len(own) >= maxSessionsEach:
		all.remove(own[0])
	case len(all.open) >= maxSessions:
		all.remove(all.open[0])
	}
	s.expiry = time.AfterFunc(sessionLife, func() { all.end(s) })
	all.open = append(all.open, s)
	return secret
}

// find returns nil if there is no such session.
func (all *sessions) find(secret string) *session {
	id := digestOf(secret)
	all.mu.Lock()
	defer all.mu.Unlock()
	if i := slices.IndexFunc(all.open, func(s *session) bool { return s.id == id }); i >= 0 {
		return all.open[i]
	}
	return nil
}

func (all *sessions) end(s *session) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.remove(s)
}

func (all *sessions) remove(s *session) {
	if i := slices.Index(all.open, s); i >= 0 {
		all.open = slices.Delete(all.open, i, i+1)
		s.expiry.Stop()
		close(s.ended)
	}
}
