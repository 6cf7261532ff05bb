package netconf

import (
	"bufio"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	rpc "github.com/Juniper/go-netconf/netconf"

	"github.com/plumb-net/plumb/internal/fault"
	"github.com/plumb-net/plumb/internal/profile"
	"github.com/plumb-net/plumb/targets"
	"github.com/plumb-net/plumb/targets/internal/wire"
)

const (
	// maxReply is the size in bytes of the largest config or notification, which are streamed.
	maxReply = 256 << 20
	// maxHeld is that of any other message.
	maxHeld = 64 << 20
	// maxHead is how far into a message its first tag must end.
	maxHead = 1 << 20

	// These hold whatever the caller's context allows.
	dialTimeout  = 30 * time.Second
	callTimeout  = 10 * time.Minute
	closeTimeout = time.Second
)

var (
	errClosed    = errors.New("the session is closed")
	errMalformed = errors.New("the reply is not well-formed XML")
)

// A link is one NETCONF session on a TCP connection of its own. One goroutine
// receives, and lends each reply to the one call that is under way.
//
// A call that is given up closes the link: nothing else makes a device let go
// of locks and edits, and its late reply would be in the way of the next.
type link struct {
	hello
	transport
	rpc *rpc.Session

	calling  sync.Mutex
	listener atomic.Pointer[stream]
}

func connect(ctx context.Context, e targets.Endpoint) (*link, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, channel, err := openSubsystem(ctx, e)
	if err != nil {
		return nil, err
	}
	l, err := greet(ctx, conn, channel)
	if err != nil {
		return nil, wire.CannotConnect(e.Address, err.Error(), ctx.Err())
	}
	return l, nil
}

// greet exchanges hellos. It closes the connection if it fails.
func greet(ctx context.Context, conn net.Conn, channel io.ReadWriter) (*link, error) {
	l := &link{transport: transport{
		conn: conn, out: channel, in: bufio.NewReaderSize(channel, 64<<10),
		replies: make(chan *arrival), done: make(chan struct{}),
	}}
	defer l.endWith(ctx)()
	// The library cannot cope with a failed hello, so it gets one that is known to be good.
	text, err := io.ReadAll(&message{in: l.in, limit: maxHeld})
	if err != nil {
		return nil, fmt.Errorf("it sent no NETCONF hello: %w", l.fail(err))
	}
	if l.hello, err = parseHello(text); err != nil {
		l.Close()
		return nil, err
	}
	l.greeting = &rpc.HelloMessage{Capabilities: l.capabilities}
	l.rpc = rpc.NewSession(&l.transport)
	go func() {
		if err := fault.Contain(slog.Default(), l.receive); err != nil {
			_ = l.fail(err)
		}
	}()
	select {
	case <-time.After(profile.DetectStack(l.capabilities).HelloPause):
	case <-l.done:
	}
	if err := l.failure(); err != nil {
		return nil, err
	}
	return l, nil
}

// endWith fails the link when the context ends, unless stop is called first.
func (l *link) endWith(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() { _ = l.fail(wire.Worded(wire.Cause(ctx.Err()), ctx.Err())) })
}

// during runs one call.
func (l *link) during(ctx context.Context, call func() error) error {
	if err := ctx.Err(); err != nil {
		return l.fail(wire.Worded(wire.Cause(err), err))
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	defer l.endWith(ctx)()
	l.calling.Lock()
	defer l.calling.Unlock()
	return call()
}

// call sends an operation and returns the device's answer. After an error the link is closed.
func (l *link) call(ctx context.Context, operation rpc.RawMethod) (a answer, err error) {
	err = l.during(ctx, func() error {
		// The library reports only the first rpc-error, so they are taken from the text.
		if _, err := l.rpc.Exec(operation); err != nil {
			if _, answered := errors.AsType[*rpc.RPCError](err); !answered {
				return l.fail(errMalformed)
			}
		}
		a, l.last = parseAnswer(l.last), nil
		return nil
	})
	return a, err
}

// fetch is call for a reply that is too large to hold, and hands it to read.
// If read fails, the error is the device's refusal if it gave one.
func (l *link) fetch(ctx context.Context, operation rpc.RawMethod, read func(io.Reader) error) error {
	return l.during(ctx, func() error {
		request, err := xml.Marshal(rpc.NewRPCMessage([]rpc.RPCMethod{operation}))
		if err == nil {
			err = l.Send(request)
		}
		if err != nil {
			return err
		}
		var unread error
		err = l.await(func(reply io.Reader) error {
			var head bytes.Buffer
			_, _ = io.CopyN(&head, reply, 64<<10) // The next read fails too.
			if unread = read(io.MultiReader(bytes.NewReader(head.Bytes()), reply)); unread != nil {
				if refused := parseAnswer(legible(head.Bytes())).refusal(); refused != nil {
					unread = refused
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		return unread
	})
}

// receive runs until the link fails.
func (l *link) receive() {
	for l.failure() == nil {
		m := &message{in: l.in, chunked: l.chunked, limit: maxReply}
		name, id, whole := head(m)
		switch awaited := l.awaited.Load(); {
		case name == "notification":
			if st := l.listener.Load(); st != nil {
				st.take(whole)
			}
			if _, err := io.Copy(io.Discard, m); err != nil {
				_ = l.fail(err)
			}
		case name == "rpc-reply" && awaited != nil && id == *awaited:
			l.awaited.Store(nil)
			l.lend(whole)
		case m.err != nil && !errors.Is(m.err, io.EOF):
			_ = l.fail(m.err)
		case name == "rpc-reply":
			_ = l.fail(strayReply(whole))
		default:
			_ = l.fail(errors.New("the device sent a message that is neither a reply nor a notification"))
		}
	}
}

// strayReply explains a reply that answers no call. A device that cannot parse a request says so in one.
func strayReply(reply io.Reader) error {
	const stray = "the device sent a reply with the wrong message-id"
	text, _ := io.ReadAll(io.LimitReader(reply, maxHead))
	if refused := parseAnswer(legible(text)).refusal(); refused != nil {
		return errors.New(stray + ": " + refused.Error())
	}
	return errors.New(stray)
}

// hangUp ends the session, politely if no call is under way. The device has then let go of its locks.
func (l *link) hangUp() {
	if l.calling.TryLock() {
		l.calling.Unlock()
		ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
		defer cancel()
		_, _ = l.call(ctx, "<close-session/>") // Closing the connection does as well.
	}
	l.Close()
}
