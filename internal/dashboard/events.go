package dashboard

import (
	"io"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/plumb-net/plumb/dataserver/api"
)

const (
	maxStreams     = 256
	maxStreamsEach = 16 // of one session

	// eventGap is the least time between two events, and so bounds what an open page costs.
	eventGap = time.Second

	// eventTick is the most, which keeps ages on a page true and proxies from hanging up.
	eventTick = 15 * time.Second
)

// events tells a page each time that it may have changed. An event has no
// content, so a browser that is slow gets fewer of them and delays nothing.
func (v *visit) events() error {
	about := types.NamespacedName{Namespace: v.namespace, Name: v.query.Get("target")}
	defer v.session.streams.Add(-1)
	if v.session.streams.Add(1) > maxStreamsEach {
		return refuse(http.StatusTooManyRequests, "One session may have %d pages open.", maxStreamsEach)
	}
	select {
	case v.server.streams <- struct{}{}:
		defer func() { <-v.server.streams }()
	default:
		return refuse(http.StatusServiceUnavailable, "This dashboard keeps %d pages live, and is full.", maxStreams)
	}
	m, err := v.mirror()
	if err != nil {
		return err
	}
	wake := make(chan struct{}, 1)
	defer m.listen(wake, about)()
	if _, err := m.targets.list(v.ctx, v.namespace); err != nil {
		return err
	}

	v.w.Header().Set("Content-Type", "text/event-stream")
	v.w.Header().Set("X-Accel-Buffering", "no")
	watching := make(chan struct{}, 1) // full while the device is watched
	for v.sendEvent() && !isDenial(m.problem()) {
		if t := m.targets.get(about); t != nil && len(watching) == 0 {
			watching <- struct{}{}
			go func() {
				v.watchDevice(v.serverOf(t), about, wake)
				<-watching
			}()
		}
		if !v.wait(nil, eventGap) || !v.wait(wake, eventTick-eventGap) {
			break
		}
	}
	return nil
}

func (v *visit) sendEvent() bool {
	c := http.NewResponseController(v.w)
	if c.SetWriteDeadline(time.Now().Add(requestTimeout+eventTick)) != nil {
		return false
	}
	_, err := io.WriteString(v.w, "data: changed\n\n")
	return err == nil && c.Flush() == nil
}

// wait reports whether the stream goes on.
func (v *visit) wait(wake <-chan struct{}, limit time.Duration) bool {
	select {
	case <-wake:
	case <-time.After(limit):
	case <-v.ctx.Done():
		return false
	case <-v.session.ended:
		return false
	}
	return true
}

// watchDevice passes on the changes that no object shows, such as to unmanaged
// config. A failure is for the page's own request to report.
func (v *visit) watchDevice(server dataServer, target types.NamespacedName, wake chan<- struct{}) {
	_ = server.call(v.session.token, func(c *api.Client) error {
		changes, err := c.Watch(v.ctx, &api.WatchRequest{Namespace: target.Namespace, Target: target.Name})
		for err == nil {
			if _, err = changes.Recv(); err == nil {
				nudge(wake)
			}
		}
		return err
	})
}
