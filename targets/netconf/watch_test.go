package netconf

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/plumb-net/plumb/internal/fault"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
	"github.com/plumb-net/plumb/targets"
)

var notifies = []string{"notification:1.0", "urn:ietf:params:xml:ns:yang:ietf-netconf-notifications?module=ietf-netconf-notifications", "interleave:1.0"}

func change(session, datastore string, places ...string) string {
	text := `<netconf-config-change xmlns="urn:ietf:params:xml:ns:yang:ietf-netconf-notifications" xmlns:x="urn:plumb:probe">` +
		"<changed-by><username>on-call</username><session-id>" + session + "</session-id></changed-by><datastore>" + datastore + "</datastore>"
	for _, p := range places {
		text += `<edit><target xmlns:v="urn:plumb:probe-vendor">` + p + "</target><operation>merge</operation></edit>"
	}
	return text + "</netconf-config-change>"
}

func next(t *testing.T, stream targets.Stream) string {
	t.Helper()
	updates, err := stream.Next()
	must(t, err)
	var all []string
	for _, u := range updates {
		if all = append(all, strings.TrimSpace(fmt.Sprint(u.Path, " ", u.By))); !u.Unclear {
			t.Errorf("the update at %s is clear", u.Path)
		}
	}
	return strings.Join(all, ", ")
}

func TestANotificationEnclosesWhatMayHaveChanged(t *testing.T) {
	sc := &script{offers: notifies}
	stream, err := sc.dial(t).Watch(t.Context())
	must(t, err)
	for target, want := range map[string]string{
		"\n /x:interface[x:name='1/1]']/x:mtu\n":                "/interface[name=1/1\\]]/mtu",
		"/x:system/v:banner":                                    "/system/probe-vendor:banner",
		"/system/hostname":                                      "/system/hostname",
		`/x:route[x:prefix="10.0.0.0/8"][x:kind='v:lag']`:       "/route[kind=lag][prefix=10.0.0.0/8]",
		"/x:vlan[x:id='2']/x:id":                                "/vlan[id=2]",
		"/x:system/x:dns/x:search[.='a']":                       "/system/dns/search",
		"/x:acl[x:name='in']/x:rule[x:name='a']":                "/acl[name=in]/rule",
		"/x:interface[x:name='a']/x:dhcp":                       "/interface[name=a]",
		"/x:interface[x:name='a']/x:address[x:ip='::1']/length": "/interface[name=a]/address[ip=::1]/length",
		"/x:interface[x:name='a']/x:colour":                     "/interface[name=a]",
		"/x:route[x:prefix='10.0.0.0/8'][x:kind='?']/x:metric":  "/route",
		"/x:interface/x:mtu":                                    "/interface",
		"/other:thing":                                          "/",
		"/x:system[":                                            "/",
	} {
		sc.notify(change("12", "running", target))
		if got := next(t, stream); got != want+" on-call" {
			t.Errorf("%s: got %s, want %s", target, got, want)
		}
	}
	for event, want := range map[string]string{
		change("0", "running"): "/ on-call",
		"<netconf-config-change><changed-by><server/></changed-by></netconf-config-change>":                                     "/",
		"<netconf-confirmed-commit><session-id>7</session-id><confirm-event>timeout</confirm-event></netconf-confirmed-commit>": "/",
		"<netconf-config-change><edit>": "/",
	} {
		sc.notify(change("7", "running", "/x:bgp")) // our own
		sc.notify(change("12", "startup", "/x:bgp"))
		sc.notify("<netconf-session-start><username>on-call</username></netconf-session-start>")
		sc.notify(event)
		if got := next(t, stream); got != want {
			t.Errorf("%s: got %s, want %s", event, got, want)
		}
	}
	sc.notify("<notificationComplete/>")
	_, err = stream.Next()
	fails(t, err, nil, "the device ended the stream")
}

func TestAPanicOverANotificationEndsOnlyItsStream(t *testing.T) {
	sc := &script{offers: notifies}
	s := sc.dial(t).(*session)
	s.root = nil
	stream, err := s.Watch(t.Context())
	must(t, err)
	sc.notify(change("12", "running", "/x:system/x:hostname"))
	if _, err := stream.Next(); !errors.Is(err, fault.Err) {
		t.Errorf("got %v", err)
	}
}

func TestAReplyDoesNotWaitBehindNotifications(t *testing.T) {
	flood := strings.Repeat(notification(change("12", "running", strings.Fields(strings.Repeat("/x:bgp ", 100))...))+endOfMessage, mostWaiting/100+1)
	sc := &script{offers: notifies, says: says{"get-config": verbatim + flood + `<rpc-reply message-id="$ID"><data/></rpc-reply>` + endOfMessage}}
	s := sc.dial(t)
	stream, err := s.Watch(t.Context())
	must(t, err)
	_, err = s.Read(t.Context())
	must(t, err)
	if got := next(t, stream); got != "/ on-call" {
		t.Errorf("got %.100s", got)
	}
}

func TestAStreamEndsWithItsContextOrItsSession(t *testing.T) {
	for _, offers := range [][]string{notifies, notifies[:2]} {
		sc := &script{offers: offers}
		s := sc.dial(t)
		ctx, cancel := context.WithCancel(t.Context())
		stream, err := s.Watch(ctx)
		must(t, err)
		if second := s.(*session).subscribed.Load() != s.(*session).link; second != (len(offers) == 2) {
			t.Errorf("%v: a second session is %t", offers, second)
		}
		go cancel()
		_, err = stream.Next()
		fails(t, err, context.Canceled, "cancelled")

		stream, err = s.Watch(t.Context())
		must(t, err)
		sc.notify(change("12", "running", "/x:bgp"))
		if got := next(t, stream); got != "/bgp on-call" {
			t.Errorf("got %s", got)
		}
		go s.Close()
		_, err = stream.Next()
		fails(t, err, nil, "the session is closed")
	}
}

func TestADeviceThatDoesNotStreamIsStillGood(t *testing.T) {
	refuses := says{"create-subscription": rpcErr("access-denied", "not you")}
	for want, sc := range map[string]*script{
		"it has no NETCONF notifications":                {},
		"no NETCONF notifications":                       {offers: append([]string{"urn:nokia.com:srlinux:x"}, notifies...)},
		"announce the module ietf-netconf-notifications": {offers: notifies[:1]},
		"changes: not you":                               {offers: notifies, says: refuses},
		"not you":                                        {offers: notifies[:2], says: refuses},
		"ended twice at the subscription":                {offers: notifies, says: says{"create-subscription": hangUp}},
		"the connection was lost":                        {offers: notifies[:2], says: says{"create-subscription": hangUp}},
	} {
		sc.answer = func(string, string) string { return "<data/>" }
		s := sc.dial(t)
		_, err := s.Watch(t.Context())
		fails(t, err, targets.ErrNoStream, want)
		_, err = s.Read(t.Context())
		must(t, err)
	}
}

func TestOneLostSubscriptionIsTriedAgain(t *testing.T) {
	var lost atomic.Bool
	s := (&script{offers: notifies, answer: func(operation, _ string) string {
		if operation == "create-subscription" && !lost.Swap(true) {
			return hangUp
		}
		return ok
	}}).dial(t)
	_, err := s.Watch(t.Context())
	if must(t, err); !lost.Load() {
		t.Error("no subscription was lost")
	}
}

func TestADeviceThatNeverAnswersASubscriptionCanBePolled(t *testing.T) {
	for name, sc := range map[string]*script{
		"with interleave":     {offers: notifies, says: says{"create-subscription": silence}},
		"in a second session": {offers: notifies[:2], says: says{"create-subscription": silence}},
		"asked for modules":   {offers: []string{notifies[0], monitoringNamespace}, says: says{"get": silence}},
	} {
		t.Run(name, func(t *testing.T) {
			sc.answer = func(string, string) string { return "<data/>" }
			var deposed atomic.Bool
			s, err := Dial(targets.WithPermit(t.Context(), func() error {
				if deposed.Load() {
					return errors.New("deposed")
				}
				return nil
			}), sc.start(t), yangtest.Probe(t))
			must(t, err)
			defer s.Close()
			s.(*session).subscribeTimeout = 100 * time.Millisecond
			_, err = s.Watch(t.Context())
			fails(t, err, targets.ErrNoStream, "does not stream")
			_, err = s.Read(t.Context())
			must(t, err)

			deposed.Store(true)
			if _, err := s.Read(t.Context()); err == nil {
				t.Error("the session no longer heeds its permit")
			}
		})
	}
}

func TestAClosedSessionDoesNotConnectAgain(t *testing.T) {
	s := (&script{}).dial(t)
	must(t, s.Close())
	fails(t, s.(*session).reconnect(t.Context()), nil, "the session is closed")
}
