// Package gnmi drives a device over gNMI: Get to read it, Subscribe to watch
// it, and one Set for each transaction.
//
// A session is exactly one TCP connection. gRPC would quietly open another,
// and changes made in between would be missed, so here it may not. Its methods
// may be called from any goroutine; a stream has one receiver. The workload is
// a rare large read, small writes, and a stream that is mostly state.
//
// What differs between families of devices comes from package profile.
// Errors end up in a status, so the same fault always gives the same text.
package gnmi

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	pb "github.com/openconfig/gnmi/proto/gnmi"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/keepalive"

	"github.com/plumb-net/plumb/internal/profile"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/targets"
	"github.com/plumb-net/plumb/targets/internal/wire"
)

const (
	// maxReply is the size in bytes of the largest message that is received.
	maxReply = 256 << 20

	// readBuffer is held for as long as a session lasts. Large frames go past it.
	readBuffer = 4 << 10

	// A gRPC server hangs up on a client that pings more often than every five
	// minutes, or with no call open. TCP's keepalives find a dead peer sooner.
	pingInterval = 6 * time.Minute
	pingTimeout  = 20 * time.Second

	// syncTimeout is how long a device has to confirm a subscription.
	syncTimeout = 30 * time.Second

	// longestHold is how long updates wait for the end of their commit.
	longestHold = 2 * time.Second
)

type session struct {
	*dialect
	link     *link
	conn     *grpc.ClientConn
	client   pb.GNMIClient
	password string // only to keep it out of errors

	profile     string
	models      []targets.Model
	unannounced map[string]bool // modules of the schema

	// confirms is set once the device has shown that it knows confirmed commits.
	confirms atomic.Bool

	syncTimeout, longestHold time.Duration
}

// Dial connects to a device and asks for its capabilities. It is a targets.Dialer.
func Dial(ctx context.Context, e targets.Endpoint, models *schema.Schema) (targets.Session, error) {
	if strings.ContainsFunc(e.Login.Username+e.Login.Password, func(r rune) bool { return r < ' ' || r > '~' }) {
		return nil, wire.Worded("the username or password holds a line break or another character outside printable ASCII, which gNMI cannot carry", targets.ErrLogin)
	}
	named, err := profile.Named(cmp.Or(e.Profile, "generic"))
	if err != nil {
		return nil, err
	}
	link, err := connect(ctx, e)
	if err != nil {
		return nil, err
	}
	conn, err := grpc.NewClient("passthrough:///device",
		grpc.WithAuthority(link.authority),
		grpc.WithContextDialer(link.take),
		grpc.WithTransportCredentials(link.credentials()),
		grpc.WithPerRPCCredentials(login{e.Login.Username, e.Login.Password}),
		grpc.WithStatsHandler(callWatch{}),
		grpc.WithNoProxy(),
		grpc.WithDisableRetry(),
		grpc.WithDisableServiceConfig(),
		grpc.WithIdleTimeout(0),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingInterval, Timeout: pingTimeout}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxReply)),
		grpc.WithReadBufferSize(readBuffer),
		grpc.WithUserAgent("plumb"),
	)
	if err != nil {
		link.Close()
		return nil, fmt.Errorf("cannot connect to %s: %w", e.Address, err)
	}
	s := &session{
		dialect: &dialect{quirks: named.GNMI}, link: link, conn: conn, client: pb.NewGNMIClient(conn),
		password: e.Login.Password, syncTimeout: syncTimeout, longestHold: longestHold,
	}
	c := s.newCall(ctx)
	reply, err := s.client.Capabilities(c.ctx, &pb.CapabilityRequest{})
	if err != nil {
		defer s.Close()
		return nil, s.greetingError(c, err, e)
	}
	var announced []profile.Model
	for _, m := range reply.GetSupportedModels() {
		announced = append(announced, profile.Model{Name: m.GetName(), Organization: m.GetOrganization()})
		// Some put the namespace before the name, which has no colon of its own.
		name := m.GetName()[strings.LastIndexByte(m.GetName(), ':')+1:]
		s.models = append(s.models, targets.Model{Name: wire.Tidy(name), Version: wire.Tidy(m.GetVersion())})
	}
	if e.Profile == "" {
		named = profile.DetectGNMI(announced)
	}
	s.unannounced = unannounced(models, s.models)
	s.profile, s.dialect = named.Name, newDialect(named.GNMI, models.Root(), reply.GetSupportedEncodings())
	return s, nil
}

// greetingError explains the failure of the first call, which is where a
// server that is not what the Endpoint says comes to light.
func (s *session) greetingError(c *call, err error, e targets.Endpoint) error {
	f := c.failure(err)
	cause := f.Error()
	switch {
	case f.deniesLogin(), f.busy:
		return f.readError()
	case f.is(codes.Unimplemented):
		cause = "it speaks gRPC, but not gNMI"
	case c.sent.Load(), f.cause != nil:
	case s.link.askedForCert:
		return s.link.certRefused()
	case e.Security == targets.Plaintext:
		cause = "it does not speak gRPC in plaintext; it may expect TLS"
	default:
		cause = "it speaks TLS, but not gRPC"
	}
	return wire.CannotConnect(e.Address, cause, f.cause)
}

func (s *session) Models() []targets.Model { return s.models }

func (s *session) Traits() targets.Traits {
	return targets.Traits{Profile: s.profile, Saves: s.quirks.SavesEverySet || s.quirks.SaveCommand != nil}
}

// Close cannot fail: all that the two report is that they were closed before.
func (s *session) Close() error {
	s.conn.Close()
	s.link.Close() // in case gRPC never took it
	return nil
}

// login puts credentials in the metadata of each call.
type login struct{ username, password string }

func (l login) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	if l == (login{}) {
		return nil, nil
	}
	if l.password == "" { // the client certificate vouches for the name
		return map[string]string{"username": l.username}, nil
	}
	return map[string]string{"username": l.username, "password": l.password}, nil
}

// RequireTransportSecurity is false because Plaintext is the user's own choice.
func (login) RequireTransportSecurity() bool { return false }
