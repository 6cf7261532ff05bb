package live

import (
	"context"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/plumb-net/plumb/dataserver/api"
)

const (
	// mostAdmitted bounds the calls that wait or are worked on. An open stream is neither.
	mostAdmitted = 512

	// laneWidth is how many calls of one lane may have their request in memory.
	laneWidth = 4

	// maxQuestion is the size of a request that holds no manifests.
	maxQuestion = 1 << 20

	// mostFields bounds the files or paths in a request. An empty one takes two bytes to send, and a hundred to hold.
	mostFields = 100_000

	// callTimeout bounds a call's wait for a turn, and then its work. receiveTimeout bounds the arrival of its request.
	callTimeout    = 5 * time.Minute
	receiveTimeout = 30 * time.Second
)

// slots has an element for each one that is taken.
type slots chan struct{}

// take waits for a slot. The function gives it back, and may be called again.
func (s slots) take(ctx context.Context) (func(), error) {
	select {
	case s <- struct{}{}:
		return sync.OnceFunc(func() { <-s }), nil
	case <-ctx.Done():
		return nil, status.FromContextError(ctx.Err()).Err()
	}
}

// A guarded server puts admit before every method that is registered with it. It registers unary
// methods as streams, which are the same on the wire: an interceptor would run after the request is decoded.
type guarded struct {
	*grpc.Server
	service *service
}

func (g guarded) RegisterService(desc *grpc.ServiceDesc, impl any) {
	all := *desc
	all.Methods, all.Streams = nil, slices.Clone(desc.Streams)
	for _, m := range desc.Methods {
		all.Streams = append(all.Streams, grpc.StreamDesc{StreamName: m.MethodName, Handler: asStream(m.Handler)})
	}
	for i, method := range all.Streams {
		info := &grpc.StreamServerInfo{FullMethod: "/" + desc.ServiceName + "/" + method.StreamName, IsServerStream: method.ServerStreams}
		all.Streams[i].Handler = func(srv any, stream grpc.ServerStream) error {
			return g.service.admit(srv, stream, info, method.Handler)
		}
	}
	g.Server.RegisterService(&all, impl)
}

func asStream(unary grpc.MethodHandler) grpc.StreamHandler {
	return func(srv any, stream grpc.ServerStream) error {
		ctx, cancel := context.WithTimeout(stream.Context(), callTimeout)
		defer cancel()
		reply, err := unary(srv, ctx, stream.RecvMsg, nil)
		if err != nil {
			return err
		}
		return stream.SendMsg(reply)
	}
}

// admit runs the handler of any method, once the token is known to be good.
// Those of the API go on to check the namespace that they are asked about.
func (s *service) admit(srv any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) (err error) {
	// A question must not take the devices' loops down with it.
	defer func() {
		if cause := recover(); cause != nil {
			s.Log.Error("a call has failed", "method", info.FullMethod, "stack", string(debug.Stack()))
			err = status.Error(codes.Internal, "the data server has failed; see its log")
		}
	}()
	select {
	case s.admitted <- struct{}{}:
	default:
		return status.Error(codes.Unavailable, "it has too many calls; try again")
	}
	leave := sync.OnceFunc(func() { <-s.admitted })
	defer leave()
	ctx, cancel := context.WithTimeout(stream.Context(), callTimeout)
	defer cancel()
	if !strings.HasPrefix(info.FullMethod, "/"+api.DataServer_ServiceDesc.ServiceName+"/") {
		if err := s.authorizeAny(ctx); err != nil {
			return err
		}
		leave()
		return handler(srv, stream)
	}
	if err := s.authenticate(ctx); err != nil {
		return err
	}
	// Plans take long, so they have a lane of their own.
	lane, call := s.questions, boundedStream{ServerStream: stream, limit: maxQuestion, received: func() {}}
	if info.FullMethod == api.DataServer_Plan_FullMethodName || info.FullMethod == api.DataServer_Promote_FullMethodName {
		lane, call.limit = s.plans, maxRequest
	}
	release, err := lane.take(ctx)
	if err != nil {
		return err
	}
	defer release()
	if info.IsServerStream {
		call.received = func() { release(); leave() }
	}
	return handler(srv, call)
}

// A boundedStream limits what it costs to receive a request.
type boundedStream struct {
	grpc.ServerStream
	limit    int // bytes
	received func()
}

func (s boundedStream) RecvMsg(request any) error {
	defer s.received()
	var raw emptypb.Empty
	done := make(chan error, 1)
	// This ends, at the latest, when the handler has returned.
	go func() { done <- s.ServerStream.RecvMsg(&raw) }()
	select {
	case err := <-done:
		if err != nil {
			return err
		}
	case <-time.After(receiveTimeout):
		return status.Errorf(codes.DeadlineExceeded, "the request has not arrived in %v", receiveTimeout)
	}
	data := raw.ProtoReflect().GetUnknown()
	if len(data) > s.limit {
		return status.Errorf(codes.ResourceExhausted, "the request is over the limit of %d MiB", s.limit>>20)
	}
	for rest, fields := data, 0; len(rest) > 0; fields++ {
		_, _, size := protowire.ConsumeField(rest)
		if size < 0 || fields == mostFields {
			return status.Errorf(codes.ResourceExhausted, "the request has more than %d files or paths", mostFields)
		}
		rest = rest[size:]
	}
	if err := proto.Unmarshal(data, request.(proto.Message)); err != nil {
		return status.Errorf(codes.InvalidArgument, "the request cannot be decoded: %v", err)
	}
	return nil
}
