package netconf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/plumb-net/plumb/internal/yang/codec/xmlcodec"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/targets"
	"github.com/plumb-net/plumb/targets/internal/wire"
)

const (
	// subscribeTimeout is how long a device has to confirm a subscription.
	subscribeTimeout = 30 * time.Second

	// mostWaiting bounds the updates that wait for Next. Past it they become one for the root.
	mostWaiting = 10_000
)

// A stream queues what its link receives, so that no reply waits behind a notification.
type stream struct {
	ctx    context.Context
	root   *schema.Node
	main   *link // the session's own
	link   *link // the same, or a second one
	signal chan struct{}

	mu      sync.Mutex
	updates []targets.Update
	over    bool
}

func (s *session) Watch(ctx context.Context) (targets.Stream, error) {
	for again := false; ; again = true {
		st, err := s.watchOnce(ctx)
		if err == nil {
			return st, nil
		}
		lost := s.failure()
		if ctx.Err() != nil || errors.Is(lost, errClosed) {
			return nil, fmt.Errorf("cannot subscribe: %w", cmp.Or(lost, err))
		}
		if lost != nil {
			// The device can only be polled over a new link.
			if err := s.reconnect(ctx); err != nil {
				return nil, fmt.Errorf("cannot subscribe: %w", err)
			}
		}
		switch {
		case errors.Is(lost, context.DeadlineExceeded):
			err = fmt.Errorf("it did not confirm the subscription within %v", s.subscribeTimeout)
		case lost != nil && !again:
			continue // Once may be chance.
		case lost != nil:
			err = fmt.Errorf("the session ended twice at the subscription: %w", lost)
		}
		return nil, fmt.Errorf("%w: %s", targets.ErrNoStream, err.Error())
	}
}

func (s *session) watchOnce(ctx context.Context) (*stream, error) {
	st := &stream{ctx: ctx, root: s.root, main: s.link, link: s.subscribed.Load(), signal: make(chan struct{}, 1)}
	if st.link == s.link { // A subscription lasts as long as its session.
		s.listener.Store(st)
		return st, nil
	}
	ctx, cancel := context.WithTimeout(ctx, s.subscribeTimeout)
	defer cancel()
	if err := s.tellsOfChanges(ctx); err != nil {
		return nil, err
	}
	if err := s.subscribe(ctx, st); err != nil {
		return nil, err
	}
	s.subscribed.Store(st.link)
	return st, nil
}

// tellsOfChanges looks for the module too: many devices have notifications, but none about config.
func (s *session) tellsOfChanges(ctx context.Context) error {
	if s.profile.NETCONF.Silent || !s.offers("notification:1.0") {
		return errors.New("it has no NETCONF notifications")
	}
	tells := func(m module) bool { return m.Name == "ietf-netconf-notifications" && m.implemented }
	if slices.ContainsFunc(s.modules(), tells) {
		return nil
	}
	listed, err := s.catalog(ctx)
	if err == nil && !slices.ContainsFunc(listed, tells) {
		return errors.New("it does not announce the module ietf-netconf-notifications")
	}
	return err
}

func (s *session) subscribe(ctx context.Context, st *stream) (err error) {
	if st.link = s.link; !s.offers("interleave:1.0") {
		if st.link, err = s.anotherLink(ctx); err != nil {
			return fmt.Errorf("it needs a second session for that: %w", err)
		}
	}
	st.link.listener.Store(st)
	a, err := st.link.call(ctx, `<create-subscription xmlns="urn:ietf:params:xml:ns:netconf:notification:1.0"/>`)
	if err == nil {
		err = a.refusal()
	}
	switch {
	case st.link == s.link:
	case err != nil:
		st.link.Close()
	default:
		go st.closeAtEnd()
	}
	return err
}

func (st *stream) closeAtEnd() {
	select {
	case <-st.ctx.Done():
	case <-st.main.done:
	case <-st.link.done:
	}
	st.link.Close()
}

// take reads one notification. One that makes no sense may have been about anything.
func (st *stream) take(notification io.Reader) {
	notice, err := xmlcodec.DecodeNotice(st.root, notification)
	if notice.Session != "" && notice.Session == st.main.sessionID {
		return
	}
	st.mu.Lock()
	defer st.mu.Unlock()
	for _, p := range notice.Places {
		st.updates = append(st.updates, targets.Update{Path: p, Unclear: true, By: wire.Tidy(notice.User)})
	}
	if err != nil {
		st.updates = append(st.updates, targets.Update{Unclear: true})
	}
	if len(st.updates) > mostWaiting {
		by := st.updates[0].By
		if slices.ContainsFunc(st.updates, func(u targets.Update) bool { return u.By != by }) {
			by = ""
		}
		st.updates = []targets.Update{{Unclear: true, By: by}}
	}
	st.over = st.over || notice.Last
	select {
	case st.signal <- struct{}{}:
	default:
	}
}

func (st *stream) Next() ([]targets.Update, error) {
	for {
		if err := st.ctx.Err(); err != nil {
			return nil, wire.Worded(wire.Cause(err), err)
		}
		lost := cmp.Or(st.main.failure(), st.link.failure())
		st.mu.Lock()
		updates, over := st.updates, st.over
		st.updates = nil
		st.mu.Unlock()
		switch {
		case len(updates) > 0:
			return updates, nil
		case over:
			return nil, errors.New("the device ended the stream")
		case lost != nil:
			return nil, lost
		}
		select {
		case <-st.signal:
		case <-st.ctx.Done():
		case <-st.link.done:
		}
	}
}
