package dashboard

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

const (
	maxMirrors = 64

	// mirrorLinger is how long a mirror outlasts its last use, so that the next page finds it.
	mirrorLinger = time.Minute
)

// A mirror follows the objects that one token sees, in one namespace or all,
// so that a page costs the API server nothing however often it is fetched.
type mirror struct {
	key  mirrorKey
	stop context.CancelFunc

	targets    *kind[v1alpha1.Target]
	configs    *kind[v1alpha1.Config]
	deviations *kind[v1alpha1.Deviation]
	sets       *kind[v1alpha1.ConfigSet]

	mu        sync.Mutex
	listeners map[chan<- struct{}]types.NamespacedName

	// These are guarded by the lock of mirrors.
	users int
	idle  *time.Timer
}

type mirrorKey struct {
	token     digest
	namespace string
}

func newMirror(ctx context.Context, v viewer, key mirrorKey) *mirror {
	m := &mirror{key: key, listeners: map[chan<- struct{}]types.NamespacedName{}}
	ctx, m.stop = context.WithCancel(ctx)
	m.targets = follow(ctx, v.objects("targets", key.namespace), m.changed, func(t *v1alpha1.Target) string {
		t.Spec = v1alpha1.TargetSpec{Address: t.Spec.Address, Suspend: t.Spec.Suspend}
		return t.Name
	})
	m.configs = follow(ctx, v.objects("configs", key.namespace), m.changed, func(c *v1alpha1.Config) string {
		c.Spec.Config, c.Status.Secrets, c.Status.Plan = nil, nil, nil
		return c.Spec.TargetName
	})
	m.deviations = follow(ctx, v.objects("deviations", key.namespace), m.changed, slimDeviation)
	m.sets = follow(ctx, v.objects("configsets", key.namespace), m.changed, func(s *v1alpha1.ConfigSet) string {
		s.Spec = v1alpha1.ConfigSetSpec{Updates: s.Spec.Updates, Rollout: s.Spec.Rollout}
		return ""
	})
	return m
}

// slimDeviation keeps what the fleet is searched by. A device's own page reads its Deviations whole.
func slimDeviation(d *v1alpha1.Deviation) string {
	entries := map[string]v1alpha1.DeviationEntry{}
	if d.Spec.ConfigName != "" {
		for _, e := range entriesOf(d) {
			entries[e.Path] = v1alpha1.DeviationEntry{Since: e.Since, ChangedBy: e.ChangedBy}
		}
	}
	d.Spec.Deviations, d.Status.Pending = entries, nil
	return d.Spec.TargetName
}

// problem returns why the mirror cannot be trusted now. Only one page needs the ConfigSets.
func (m *mirror) problem() error {
	return errors.Join(m.targets.problem(), m.configs.problem(), m.deviations.problem())
}

func isDenial(err error) bool { return apierrors.IsUnauthorized(err) || apierrors.IsForbidden(err) }

// listen has wake told of changes about a Target. An empty name or namespace stands for all.
func (m *mirror) listen(wake chan<- struct{}, about types.NamespacedName) (stop func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.listeners[wake] = about
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.listeners, wake)
	}
}

// changed never waits for a listener. The zero name wakes them all.
func (m *mirror) changed(target types.NamespacedName) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for wake, about := range m.listeners {
		if target.Namespace == "" || about.Namespace == "" || about == target || about.Name == "" && about.Namespace == target.Namespace {
			nudge(wake)
		}
	}
}

func nudge(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// mirrors shares a mirror between the requests that have the same token and namespace.
type mirrors struct {
	lifetime context.Context

	mu  sync.Mutex
	all map[mirrorKey]*mirror
}

func (p *mirrors) borrow(v viewer, namespace string) (*mirror, error) {
	key := mirrorKey{digestOf(v.token), namespace}
	p.mu.Lock()
	defer p.mu.Unlock()
	m := p.all[key]
	if m == nil {
		for _, other := range p.all {
			if len(p.all) >= maxMirrors {
				p.dropIfIdle(other)
			}
		}
		if len(p.all) >= maxMirrors {
			return nil, refuse(http.StatusServiceUnavailable, "This dashboard serves %d viewers at once, and is full. Try again, or use another replica.", maxMirrors)
		}
		if p.all == nil {
			p.all = map[mirrorKey]*mirror{}
		}
		m = newMirror(p.lifetime, v, key)
		p.all[key] = m
	}
	m.users++
	return m, nil
}

func (p *mirrors) giveBack(m *mirror) {
	p.mu.Lock()
	defer p.mu.Unlock()
	m.users--
	if m.problem() != nil {
		p.dropIfIdle(m) // The next request then asks at once, and not after a back-off.
		return
	}
	if m.idle == nil {
		m.idle = time.AfterFunc(mirrorLinger, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.dropIfIdle(m)
		})
	}
	m.idle.Reset(mirrorLinger)
}

func (p *mirrors) dropIfIdle(m *mirror) {
	if m.users == 0 && p.all[m.key] == m {
		delete(p.all, m.key)
		m.stop()
	}
}
