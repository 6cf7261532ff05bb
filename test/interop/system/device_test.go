//go:build interop && linux

package system

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"time"

	pb "github.com/openconfig/gnmi/proto/gnmi"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/sim"
	"github.com/plumb-net/plumb/internal/sim/certs"
	"github.com/plumb-net/plumb/test/workload"
)

const (
	// A device has 10,000 leaves, and 2,000 of them are managed.
	interfaces, managed = 200, 40
)

var intendedMTU, driftMTU = strconv.Itoa(workload.MTU), strconv.Itoa(workload.DriftMTU)

// firstPorts sets all the leaves of so many interfaces.
func firstPorts(n int) v1alpha1.ConfigItem { return item("/", string(workload.JSON(n))) }

type device struct {
	*sim.Device
	name, address string

	// sets has the time at which the first Set came since it was last read.
	sets chan time.Time
}

func (s *site) newDevice(interfaces int) *device {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	d := &device{address: l.Addr().String(), sets: make(chan time.Time, 1)}
	d.Device, err = sim.New(sim.Options{Schema: s.schema, Initial: string(workload.JSON(interfaces)), Users: map[string]string{sim.CountedUser: password}})
	s.must(err)
	d.OnSet(func(net.Addr) {
		select {
		case d.sets <- time.Now():
		default:
		}
	})
	secure, err := s.certs.Server()
	s.must(err)
	s.Cleanup(d.ServeGNMI(l, secure))
	return d
}

// newTarget returns a device that plumb is to serve.
func (s *site) newTarget(name string, interfaces int) *device {
	d := s.newDevice(interfaces)
	d.name = name
	meta := named(name)
	meta.Labels = map[string]string{"role": "leaf"}
	s.create(&v1alpha1.Target{ObjectMeta: meta, Spec: v1alpha1.TargetSpec{
		Address: d.address, SchemaName: "openconfig",
		CredentialsRefs: []v1alpha1.Reference{{Name: "login"}}, TrustRef: &v1alpha1.Reference{Name: "ca"},
	}})
	return d
}

// newFleet returns devices that each have a revertive Config of their own name, for so many ports.
func (s *site) newFleet(n, ports int) (fleet []*device) {
	for i := range n {
		d := s.newTarget(fmt.Sprint("leaf", i), interfaces)
		s.configure(d.name, d, true, firstPorts(ports))
		fleet = append(fleet, d)
	}
	return fleet
}

func mtu(port int) string { return fmt.Sprintf("/interfaces/interface[name=eth%d]/config/mtu", port) }

// drift changes the MTU of a port on each device.
func (s *site) drift(port int, devices ...*device) {
	for _, d := range devices {
		select {
		case <-d.sets:
		default:
		}
		s.must(d.Merge(mtu(port), driftMTU))
	}
}

// reverted waits until a drift is undone on each device, and returns when the last of them got its Set.
func (s *site) reverted(port int, devices ...*device) (last time.Time) {
	s.Helper()
	for _, d := range devices {
		select {
		case at := <-d.sets:
			if at.After(last) {
				last = at
			}
		case <-time.After(patience):
			s.Fatalf("%s got no Set", d.address)
		}
	}
	for _, d := range devices {
		s.awaitValue(d, mtu(port), intendedMTU)
	}
	return last
}

func (s *site) awaitValue(d *device, at, want string) {
	s.Helper()
	s.await(at+" to be "+want, time.Millisecond, func() bool {
		got, _, err := d.Get(at)
		s.must(err)
		return got == want
	})
}

// startBare has a bare client, in a process of its own, keep the MTU of port 0 on some devices.
func (s *site) startBare(devices ...*device) {
	cmd := exec.Command("bare", s.certs.CA)
	for _, d := range devices {
		cmd.Args = append(cmd.Args, d.address)
	}
	out, err := cmd.StdoutPipe()
	s.must(err)
	s.launch(cmd)
	for range devices {
		_, err := fmt.Fscanln(out, new(string))
		s.must(err)
	}
}

// runBare is the least that could revert drift. It reads no config, and knows no model.
func runBare() {
	secure := credentials.NewTLS(certs.Bundle{CA: os.Args[1]}.Client())
	for _, address := range os.Args[2:] {
		go func() { panic(keepMTU(address, secure)) }()
	}
	select {}
}

// keepMTU prints a line once it is subscribed, and then answers each notification of drift with the same Set.
func keepMTU(address string, secure credentials.TransportCredentials) error {
	conn, err := grpc.NewClient("passthrough:///"+address, grpc.WithTransportCredentials(secure), grpc.WithNoProxy())
	if err != nil {
		return err
	}
	ctx, c := metadata.AppendToOutgoingContext(context.Background(), "username", sim.CountedUser, "password", password), pb.NewGNMIClient(conn)
	stream, err := c.Subscribe(ctx, grpc.WaitForReady(true))
	if err != nil {
		return err
	}
	at := &pb.Path{Elem: []*pb.PathElem{{Name: "interfaces"}, {Name: "interface", Key: map[string]string{"name": "eth0"}}, {Name: "config"}, {Name: "mtu"}}}
	set := &pb.SetRequest{Update: []*pb.Update{{Path: at, Val: &pb.TypedValue{Value: &pb.TypedValue_JsonIetfVal{JsonIetfVal: []byte(intendedMTU)}}}}}
	err = stream.Send(&pb.SubscribeRequest{Request: &pb.SubscribeRequest_Subscribe{Subscribe: &pb.SubscriptionList{
		Encoding: pb.Encoding_JSON_IETF, UpdatesOnly: true, Subscription: []*pb.Subscription{{Path: at, Mode: pb.SubscriptionMode_ON_CHANGE}},
	}}})
	for err == nil {
		var reply *pb.SubscribeResponse
		if reply, err = stream.Recv(); reply.GetSyncResponse() {
			fmt.Println("subscribed")
		}
		if updates := reply.GetUpdate().GetUpdate(); len(updates) > 0 && string(updates[0].GetVal().GetJsonIetfVal()) != intendedMTU {
			_, err = c.Set(ctx, set)
		}
	}
	return err
}
