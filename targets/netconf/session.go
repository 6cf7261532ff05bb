// Package netconf drives a device over NETCONF on SSH: get-config to read it,
// the notifications of RFC 6470 to watch it, and one locked edit-config for
// each transaction. A Library downloads the device's models.
//
// Juniper/go-netconf makes the session and its RPCs. Framing, deadlines and
// matching replies to requests are done here, and config is streamed past the
// library into the tree. One goroutine uses a session while another receives
// from its stream; any may close it. The workload is a large read now and
// then, and small writes.
//
// Errors end up in a status, so the same fault always gives the same text.
package netconf

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	rpc "github.com/Juniper/go-netconf/netconf"

	"github.com/plumb-net/plumb/internal/profile"
	"github.com/plumb-net/plumb/internal/yang/codec/xmlcodec"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/targets"
	"github.com/plumb-net/plumb/targets/internal/wire"
)

type session struct {
	*link
	endpoint targets.Endpoint // for another link
	permit   targets.Permit   // likewise
	root     *schema.Node
	profile  profile.Profile
	dialect  xmlcodec.Dialect

	subscribed       atomic.Pointer[link] // the one that notifications come on
	subscribeTimeout time.Duration
	bound            boundTrial

	mu     sync.Mutex // keeps Close apart from a change of link
	closed bool
}

// Dial connects to a device and exchanges hellos. It is a targets.Dialer.
func Dial(ctx context.Context, e targets.Endpoint, models *schema.Schema) (targets.Session, error) {
	s := &session{endpoint: e, permit: targets.PermitOf(ctx), root: models.Root(), subscribeTimeout: subscribeTimeout}
	var err error
	if e.Profile != "" {
		if s.profile, err = profile.Named(e.Profile); err != nil {
			return nil, err
		}
	}
	if s.link, err = connect(ctx, e); err != nil {
		return nil, err
	}
	if e.Profile == "" {
		s.profile = profile.DetectNETCONF(s.capabilities)
	}
	s.dialect = xmlcodec.Dialect{
		Deactivates: s.profile.NETCONF.Deactivates, EmptyKeys: s.profile.NETCONF.EmptyKeys,
		IgnoresInsert: profile.DetectStack(s.capabilities).IgnoresInsert,
	}
	return s, nil
}

func (s *session) anotherLink(ctx context.Context) (*link, error) {
	return connect(targets.WithPermit(ctx, s.permit), s.endpoint)
}

// reconnect replaces a link that has failed. A commit that was bound to that one has ended with it.
func (s *session) reconnect(ctx context.Context) error {
	l, err := s.anotherLink(ctx)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return l.fail(errClosed)
	}
	s.link, s.bound = l, boundTrial{}
	return nil
}

func (s *session) Models() []targets.Model {
	var models []targets.Model
	for _, m := range s.modules() {
		models = append(models, targets.Model{Name: wire.Tidy(m.Name), Version: wire.Tidy(m.Revision)})
	}
	return models
}

func (s *session) Traits() targets.Traits {
	return targets.Traits{Profile: s.profile.Name, Saves: s.saveOperation() != "" || s.profile.NETCONF.SavesCommits, NamesUsers: true}
}

func (s *session) saveOperation() rpc.RawMethod {
	if s.offers("startup:1.0") {
		return "<copy-config><target><startup/></target><source><running/></source></copy-config>"
	}
	return rpc.RawMethod(s.profile.NETCONF.SaveRPC)
}

func (s *session) Save(ctx context.Context) error {
	switch {
	case !s.Traits().Saves:
		return wire.Worded("the device has no startup datastore to save to", targets.ErrRefused)
	case s.saveOperation() == "":
		return nil
	}
	a, err := s.call(ctx, s.saveOperation())
	switch {
	case err != nil:
		return fmt.Errorf("cannot save the config: %w", err)
	case a.has("in-use", "lock-denied"):
		return fmt.Errorf("%w: %w", targets.ErrBusy, a.refusal())
	case a.refusal() != nil:
		return wire.Worded("the device refused to save its config: "+a.refusal().Error(), targets.ErrRefused)
	}
	return nil
}

func (s *session) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	if second := s.subscribed.Load(); second != nil && second != s.link {
		second.Close()
	}
	s.hangUp()
	return nil
}
