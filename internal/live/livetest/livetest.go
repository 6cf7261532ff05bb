// Package livetest calls every method of a data server, for tests of who may.
// It holds no state.
package livetest

import (
	"context"
	"errors"
	"fmt"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1alpha"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/plumb-net/plumb/dataserver/api"
)

// Services are all that a data server serves.
var Services = []protoreflect.ServiceDescriptor{
	api.File_dataserver_api_dataserver_proto.Services().Get(0),
	grpc_health_v1.File_grpc_health_v1_health_proto.Services().Get(0),
	grpc_reflection_v1.File_grpc_reflection_v1_reflection_proto.Services().Get(0),
	grpc_reflection_v1alpha.File_grpc_reflection_v1alpha_reflection_proto.Services().Get(0),
}

// CallAll asks each method about a Target, and returns the errors by method: nil for one that sent a reply.
func CallAll(ctx context.Context, conn grpc.ClientConnInterface, namespace, target string) map[string]error {
	errs := map[string]error{}
	for _, service := range Services {
		for i := range service.Methods().Len() {
			method := service.Methods().Get(i)
			request := dynamicpb.NewMessage(method.Input())
			for name, value := range map[protoreflect.Name]string{"namespace": namespace, "target": target, "list_services": "*"} {
				if field := method.Input().Fields().ByName(name); field != nil {
					request.Set(field, protoreflect.ValueOfString(value))
				}
			}
			name := fmt.Sprintf("/%s/%s", service.FullName(), method.Name())
			errs[name] = call(ctx, conn, name, request, dynamicpb.NewMessage(method.Output()))
		}
	}
	return errs
}

func call(ctx context.Context, conn grpc.ClientConnInterface, method string, request, reply any) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, method)
	if err != nil {
		return err
	}
	if err := stream.SendMsg(request); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	return stream.RecvMsg(reply)
}
