//go:build interop

// Package ygotdevice runs a gNMI device that shares no code with plumb, so that
// a fault in plumb's YANG engine cannot hide by being on both ends.
//
// The device is made of structs that ygot generates from the OpenConfig models
// of interfaces, Ethernet, IP, VLANs and network instances with BGP. They are
// generated when a test runs, and compiled into a child process. It holds a
// test's worth of config. A Device is safe for concurrent use.
package ygotdevice

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	pb "github.com/openconfig/gnmi/proto/gnmi"
)

// A Device is a running device. It starts with no config.
type Device struct {
	Address            string // on loopback
	CA                 string // PEM
	Username, Password string

	client pb.GNMIClient // logged in as another user
}

// settings are what the child process reads from its standard input.
type settings struct {
	Cert, Key       string
	Users           map[string]string
	Counted         string // the user whose Sets are counted
	RefuseSubscribe bool
}

// An Option changes how a device behaves.
type Option func(*settings)

// RefuseSubscribe makes the device answer Subscribe with UNIMPLEMENTED.
func RefuseSubscribe() Option { return func(s *settings) { s.RefuseSubscribe = true } }

// Start runs a device until the test ends. It skips the test if the models are absent.
func Start(t testing.TB, options ...Option) *Device {
	t.Helper()
	program := build(t, "server")
	cert, key := selfSigned(t)
	d := &Device{CA: cert, Username: "plumb", Password: "a-password-for-plumb"}
	s := settings{
		Cert: cert, Key: key, Counted: d.Username,
		Users: map[string]string{d.Username: d.Password, otherUser: otherPassword},
	}
	for _, option := range options {
		option(&s)
	}
	d.Address = run(t, program, s)
	d.client = connect(t, d)
	return d
}

// run returns the address of the child. It exits when its input ends, and so
// does not outlive a test that crashes.
func run(t testing.TB, program string, s settings) string {
	t.Helper()
	cmd := exec.Command(program)
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		in.Close()
		if err := cmd.Wait(); err != nil {
			t.Errorf("the ygot device: %v", err)
		}
	})
	must(t, json.NewEncoder(in).Encode(s))
	address, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	return strings.TrimSpace(address)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("starting the ygot device: %v", err)
	}
}
