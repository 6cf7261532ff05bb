package sim

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"slices"
	"time"

	"github.com/openconfig/gnmi/proto/gnmi"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
)

const (
	gnmiVersion = "0.10.0"

	// maxElems is the number of elements in the longest path.
	maxElems = 256

	// handshakeTimeout bounds how long a client that connects and says nothing
	// can hold up a stop.
	handshakeTimeout = 5 * time.Second
)

// ServeGNMI serves the device on l, over TLS unless config is nil. The stop
// function closes l and every connection, and waits for writes under way.
// If config verifies client certificates, their common name is a login too.
func (d *Device) ServeGNMI(l net.Listener, config *tls.Config) (stop func()) {
	s := &gnmiServer{device: d}
	options := []grpc.ServerOption{
		grpc.StatsHandler(&s.limits),
		grpc.MaxRecvMsgSize(maxRequest),
		grpc.ConnectionTimeout(handshakeTimeout),
		grpc.WaitForHandlers(true),
	}
	if config != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(config)))
	}
	server := grpc.NewServer(options...)
	gnmi.RegisterGNMIServer(server, s)
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = server.Serve(d.gate(l)) // If l fails, the device is unreachable, and clients say so.
	}()
	return func() {
		server.Stop()
		<-done
	}
}

type gnmiServer struct {
	gnmi.UnimplementedGNMIServer
	device *Device
	limits limits
}

func (s *gnmiServer) quirks() GNMIQuirks { return s.device.flags().gnmi }

// login admits a call, and returns the user that made it.
func (s *gnmiServer) login(ctx context.Context) (string, error) {
	if err := s.limits.admit(ctx, s.quirks()); err != nil {
		return "", err
	}
	value := func(key string) string { return cmp.Or(metadata.ValueFromIncomingContext(ctx, key)...) }
	user, password := value("username"), value("password")
	if name := certified(ctx); name != "" && password == "" && cmp.Or(user, name) == name {
		user, password = name, s.device.users[name]
	}
	if !s.device.admits(user, password) {
		return "", status.Error(codes.Unauthenticated, "wrong username or password")
	}
	return user, nil
}

// certified returns the common name of the client's certificate, if that was verified.
func certified(ctx context.Context) string {
	if client, ok := peer.FromContext(ctx); ok {
		if info, ok := client.AuthInfo.(credentials.TLSInfo); ok && len(info.State.VerifiedChains) > 0 {
			return info.State.VerifiedChains[0][0].Subject.CommonName
		}
	}
	return ""
}

func (s *gnmiServer) Capabilities(ctx context.Context, _ *gnmi.CapabilityRequest) (*gnmi.CapabilityResponse, error) {
	if _, err := s.login(ctx); err != nil {
		return nil, err
	}
	reply := &gnmi.CapabilityResponse{GNMIVersion: gnmiVersion, SupportedEncodings: s.quirks().encodings()}
	for _, m := range s.device.schema.Modules() {
		if m.Implemented {
			reply.SupportedModels = append(reply.SupportedModels,
				&gnmi.ModelData{Name: m.Name, Organization: m.Organization, Version: cmp.Or(m.Version, m.Revision)})
		}
	}
	if own := gnmiPresets[s.device.vendor]; own.model != "" {
		reply.SupportedModels = append(reply.SupportedModels, &gnmi.ModelData{Name: own.model, Organization: own.organization})
	}
	return reply, nil
}

// checkRead refuses the options of a Get or Subscribe that the device lacks.
func checkRead(encoding gnmi.Encoding, supported []gnmi.Encoding, models, extensions int) error {
	switch {
	case !slices.Contains(supported, encoding):
		return status.Errorf(codes.Unimplemented, "the encoding %v is unsupported; use one of %v", encoding, supported)
	case models > 0:
		return status.Error(codes.Unimplemented, "use_models is unsupported")
	case extensions > 0:
		return errExtension
	}
	return nil
}

var errExtension = status.Error(codes.Unimplemented, "the request has extensions that are unsupported")
