package sim

import (
	"bufio"
	"context"
	"errors"
	"io"
	"sync"

	"golang.org/x/crypto/ssh"

	"github.com/plumb-net/plumb/internal/sim/element"
	"github.com/plumb-net/plumb/internal/sim/framing"
)

// A netconfSession answers requests in turn, while a subscription may send beside it.
type netconfSession struct {
	author
	device *Device
	offers NETCONFQuirks // as they were at the hello

	ctx        context.Context
	hangUp     context.CancelCauseFunc // ends the session
	disconnect func()                  // breaks the SSH connection under it
	tasks      sync.WaitGroup

	channel ssh.Channel
	framing framing.Version
	sending sync.Mutex

	subscribed, closed bool
}

// A call is one request, and what its handler has to say besides an error.
type call struct {
	*element.Element // the operation

	data    []byte // the content of the reply, if that is more than ok
	isWrite bool   // so the faults of writes apply
	echo    string // the config that was sent, for EchoRequests
	then    func() // runs once the reply is out
}

// An operation is a handler, with the names of the parameters that it takes.
type operation struct {
	handle     func(*netconfSession, *call) error
	parameters []string
}

func (s *netconfSession) run() error {
	s.begin()
	defer s.end()
	in := bufio.NewReaderSize(s.channel, 32<<10)
	if err := s.greet(in); err != nil {
		return err
	}
	for !s.closed {
		message, err := s.framing.Read(in, maxRequest)
		if errors.Is(err, io.EOF) && s.subscribed {
			<-s.ctx.Done() // A client may close its side and go on listening.
		}
		if err == nil {
			err = s.answer(message)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *netconfSession) begin() {
	d := s.device
	d.mu.Lock()
	defer d.mu.Unlock()
	d.shared.lastSession++
	s.session, s.offers = d.shared.lastSession, d.switches.netconf
	d.shared.sessions[s.session] = func() { s.hangUp(errDropped) }
}

func (s *netconfSession) end() {
	s.device.mu.Lock()
	defer s.device.mu.Unlock()
	s.device.release(s.session)
}

// exclusively runs f under d.mu, unless the session has been killed meanwhile.
func (s *netconfSession) exclusively(f func(d *Device) error) error {
	s.device.mu.Lock()
	defer s.device.mu.Unlock()
	if err := s.ctx.Err(); err != nil {
		return err
	}
	return f(s.device)
}

func (s *netconfSession) answer(message []byte) error {
	if s.device.flags().netconf.NoReplies {
		return nil
	}
	c := &call{}
	rpc, err := element.Parse(message)
	if err == nil {
		err = s.dispatch(rpc, c)
	} else {
		err = s.malformed(err.Error())
	}
	if c.then != nil {
		defer c.then()
	}
	if c.isWrite {
		if err := s.afterWrite(err == nil); err != nil {
			return err
		}
	}
	return s.reply(rpc, c, err)
}

func (s *netconfSession) malformed(message string) error {
	if s.framing == framing.Delimited {
		return failure("operation-failed", "%s", message) // NETCONF 1.0 has no better tag.
	}
	return rpcError{layer: "rpc", tag: "malformed-message", message: message}
}

func (s *netconfSession) dispatch(rpc *element.Element, c *call) error {
	if !rpc.Is(baseNamespace, "rpc") || len(rpc.Children) != 1 {
		return s.malformed("a request is an rpc in the NETCONF namespace, with one operation in it")
	}
	if _, found := rpc.Attribute("", "message-id"); !found {
		return rpcError{
			layer: "rpc", tag: "missing-attribute", message: "the rpc has no message-id",
			info: tagged("bad-attribute", "message-id") + tagged("bad-element", "rpc"),
		}
	}
	c.Element = rpc.Children[0]
	op := s.operation(c.Name)
	switch {
	case op.handle == nil:
		return unsupported("the operation " + c.Local)
	case s.subscribed && s.offers.NoInterleave && c.Local != "close-session":
		return failure("resource-denied", "a session with a subscription takes no requests")
	}
	if err := checkParameters(c.Element, op.parameters); err != nil {
		return err
	}
	return op.handle(s, c)
}

// operation returns the zero operation for one that the session does not offer.
func (s *netconfSession) operation(name element.Name) operation {
	type session = netconfSession
	q, base := s.offers, func(local string) bool { return name.Is(baseNamespace, local) }
	switch {
	case base("get"):
		return operation{(*session).get, []string{"filter", "with-defaults"}}
	case base("get-config"):
		return operation{(*session).getConfig, []string{"source", "filter", "with-defaults"}}
	case base("edit-config"):
		return operation{(*session).editConfig, []string{"target", "default-operation", "test-option", "error-option", "config"}}
	case base("copy-config"):
		return operation{(*session).copyConfig, []string{"target", "source"}}
	case base("delete-config"):
		return operation{(*session).deleteConfig, []string{"target"}}
	case base("validate"):
		return operation{(*session).validate, []string{"source"}}
	case base("lock"):
		return operation{(*session).lock, []string{"target"}}
	case base("unlock"):
		return operation{(*session).unlock, []string{"target"}}
	case base("commit") && !q.NoCandidate:
		return operation{(*session).commit, q.commitParameters()}
	case base("discard-changes") && !q.NoCandidate:
		return operation{(*session).discardChanges, nil}
	case base("cancel-commit") && q.persists():
		return operation{(*session).cancelCommit, []string{"persist-id"}}
	case base("close-session"):
		return operation{(*session).closeSession, nil}
	case base("kill-session"):
		return operation{(*session).killSession, []string{"session-id"}}
	case name.Is(ciscoNamespace, "save-config") && q.SaveConfig:
		return operation{(*session).saveConfig, nil}
	case name.Is(monitoringNamespace, "get-schema") && !q.NoMonitoring:
		return operation{(*session).getSchema, []string{"identifier", "version", "format"}}
	case name.Is(subscriptionNamespace, "create-subscription") && !q.NoNotifications:
		return operation{(*session).subscribe, []string{"stream", "filter"}}
	}
	return operation{}
}
