// Package live serves the data server's gRPC API, and decides who may call it.
//
// It answers from the immutable reports of the devices' loops, on its callers'
// goroutines, so no call waits for a device or keeps one waiting. The loops
// call only the Journal, which never blocks. All is safe for concurrent use.
package live

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/netutil"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/dataserver/api"
)

// DefaultAddress is a free port on loopback.
const DefaultAddress = "127.0.0.1:0"

const (
	maxRequest = 16 << 20

	// maxCalls is how many calls one connection may have open.
	maxCalls = 256

	// maxConnections leaves room for the dashboards, whose every live page has one.
	maxConnections = 1024

	// unreadBytes is how much of a request may arrive before it is asked for.
	unreadBytes = 64 << 10
)

// Options say where and to whom the API is served.
type Options struct {
	// Address is where to listen, or empty for DefaultAddress.
	Address string

	// Advertise is the host, or host and port, that clients use. The default is where the server listens.
	Advertise string

	// CertDir holds tls.crt and tls.key. If it is empty, the server makes its own.
	CertDir string

	// Token, if set, is the one token that is taken, and may see everything. Otherwise the cluster decides.
	Token string
}

// Devices are the loops that the API tells about. A *dataserver.Server is one.
type Devices interface {
	IDs() []dataserver.ID
	Report(dataserver.ID) *dataserver.Report
}

// Sources are what a Server answers from.
type Sources struct {
	Devices Devices
	Journal *Journal
	Log     *slog.Logger

	// Objects reads whole Targets and Configs, and Revertive is the default mode. Plan needs them.
	Objects   client.Reader
	Revertive bool
}

// A Server serves the API until it is closed.
type Server struct {
	// Address and Key are what a client needs, as a Target's status has them.
	Address, Key string

	grpc    *grpc.Server
	service *service
}

// A service implements the API.
type service struct {
	api.UnimplementedDataServerServer
	Sources
	guard guard

	// These bound the memory and processors that callers can take. A call is admitted, and then
	// waits for the lane of questions or of plans. Of the latter, one at a time is planning.
	admitted, questions, plans, planning slots
}

// Start listens, and serves in the background. The cluster is asked who may see what.
func Start(o Options, cluster *rest.Config, from Sources) (*Server, error) {
	g, err := newGuard(o.Token, cluster)
	if err != nil {
		return nil, err
	}
	return start(o, g, from)
}

func start(o Options, g guard, from Sources) (*Server, error) {
	s := &service{
		Sources: from, guard: g,
		admitted: make(slots, mostAdmitted), questions: make(slots, laneWidth), plans: make(slots, laneWidth), planning: make(slots, 1),
	}
	cert, err := certificate(o)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", cmp.Or(o.Address, DefaultAddress))
	if err != nil {
		return nil, fmt.Errorf("--api-address: %w", err)
	}
	address, err := advertised(o.Advertise, listener.Addr().(*net.TCPAddr))
	if err != nil {
		_ = listener.Close() // It has served nobody.
		return nil, err
	}
	server := grpc.NewServer(
		grpc.Creds(credentials.NewTLS(&tls.Config{Certificates: []tls.Certificate{cert}, MinVersion: tls.VersionTLS13})),
		// These bound what a caller can send before its token is checked.
		grpc.MaxHeaderListSize(2*maxToken), grpc.StaticStreamWindowSize(unreadBytes), grpc.StaticConnWindowSize(maxRequest),
		grpc.MaxRecvMsgSize(maxRequest), grpc.MaxConcurrentStreams(maxCalls), grpc.ConnectionTimeout(20*time.Second),
		// A watcher that has vanished would otherwise keep its place for hours.
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute, MaxConnectionIdle: time.Minute}),
	)
	registrar := guarded{server, s}
	api.RegisterDataServerServer(registrar, s)
	healthy := health.NewServer()
	healthy.SetServingStatus(api.DataServer_ServiceDesc.ServiceName, grpc_health_v1.HealthCheckResponse_SERVING)
	grpc_health_v1.RegisterHealthServer(registrar, healthy)
	reflection.Register(registrar)
	go func() {
		if err := server.Serve(netutil.LimitListener(listener, maxConnections)); err != nil && !errors.Is(err, grpc.ErrServerStopped) {
			s.Log.Error("the gRPC API has stopped", "cause", err)
		}
	}()
	return &Server{Address: address, Key: api.Key(cert.Leaf), grpc: server, service: s}, nil
}

// Close ends every call.
func (s *Server) Close() { s.grpc.Stop() }

// advertised returns the address for clients.
func advertised(given string, bound *net.TCPAddr) (string, error) {
	if given == "" {
		if bound.IP.IsUnspecified() {
			return "", errors.New("--api-address listens on every address; say with --api-advertise which one clients use")
		}
		return bound.String(), nil
	}
	host, port, err := net.SplitHostPort(given)
	if err != nil {
		host, port = given, strconv.Itoa(bound.Port)
	}
	_, notIP := netip.ParseAddr(host)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || notIP != nil && len(validation.IsDNS1123Subdomain(strings.ToLower(host))) > 0 {
		return "", fmt.Errorf("--api-advertise %q is neither a host nor host:port", given)
	}
	return net.JoinHostPort(host, port), nil
}
