package gnmi

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	pb "github.com/openconfig/gnmi/proto/gnmi"
	"golang.org/x/text/encoding/unicode"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"github.com/plumb-net/plumb/internal/sim/certs"
	"github.com/plumb-net/plumb/internal/sim/simtest"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
	"github.com/plumb-net/plumb/targets"
	"github.com/plumb-net/plumb/targets/internal/wire"
)

// serveTLS serves a script under a self-signed certificate, which the endpoint trusts.
func serveTLS(t *testing.T, template x509.Certificate, auth tls.ClientAuthType) targets.Endpoint {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	der, err := x509.CreateCertificate(rand.Reader, &template, &template, key.Public(), key)
	must(t, err)
	config := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}, ClientAuth: auth}
	return targets.Endpoint{
		Address: new(script).serve(t, grpc.Creds(credentials.NewTLS(config))),
		CA:      string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})),
	}
}

func TestDialSaysWhyItFailedInTheSameWordsEachTime(t *testing.T) {
	good := endpoint(simtest.Start(t, yangtest.Probe(t)))
	with := func(change func(*targets.Endpoint)) targets.Endpoint {
		e := good
		change(&e)
		return e
	}
	plain := func(address string) targets.Endpoint {
		return targets.Endpoint{Address: address, Security: targets.Plaintext, Login: good.Login}
	}
	refusing := func(code codes.Code, format string) targets.Endpoint {
		return plain((&script{capabilities: func(ctx context.Context) (*pb.CapabilityResponse, error) {
			client, _ := peer.FromContext(ctx)
			return nil, status.Errorf(code, format, client.Addr)
		}}).serve(t))
	}
	loopback, tomorrow := []net.IP{net.IPv4(127, 0, 0, 1)}, time.Now().Add(24*time.Hour)
	year := func(y int) time.Time { return time.Date(y, 1, 1, 0, 0, 0, 0, time.UTC) }
	misnamed := serveTLS(t, x509.Certificate{DNSNames: []string{"leaf1.example"}, NotAfter: tomorrow}, tls.NoClientCert)

	type dialCase struct {
		endpoint targets.Endpoint
		is       error
		want     string
	}
	cases := map[string]dialCase{
		"system roots": {with(func(e *targets.Endpoint) { e.CA = "" }), targets.ErrTrust, "its certificate is signed by an unknown authority"},
		"another CA":   {with(func(e *targets.Endpoint) { e.CA = misnamed.CA }), targets.ErrTrust, "its certificate is signed by an unknown authority"},
		"no CA":        {with(func(e *targets.Endpoint) { e.CA = "junk" }), targets.ErrTrust, "the CA holds no PEM certificate"},
		"another name": {misnamed, targets.ErrTrust, "its certificate is for leaf1.example, not for 127.0.0.1"},
		"expired": {
			serveTLS(t, x509.Certificate{IPAddresses: loopback, NotBefore: year(2001), NotAfter: year(2002)}, tls.NoClientCert),
			targets.ErrTrust, "its certificate has expired or is not yet valid: it runs from 2001-01-01T00:00:00Z to 2002-01-01T00:00:00Z",
		},
		"client certificate": {
			serveTLS(t, x509.Certificate{IPAddresses: loopback, NotAfter: tomorrow}, tls.RequireAnyClientCert),
			targets.ErrLogin, "it asks for a client certificate, and the login has none",
		},
		"old TLS": {
			targets.Endpoint{Address: new(script).serve(t, grpc.Creds(credentials.NewTLS(&tls.Config{MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS11})))},
			nil, "it refused the TLS handshake: protocol version not supported",
		},
		"TLS to plaintext": {targets.Endpoint{Address: new(script).serve(t)}, nil, "it does not answer in TLS; it may expect plaintext"},
		"plaintext to TLS": {plain(good.Address), nil, "it does not speak gRPC in plaintext; it may expect TLS"},
		"not gNMI":         {refusing(codes.Unimplemented, "%v"), nil, "it speaks gRPC, but not gNMI"},
		"starting":         {refusing(codes.Unavailable, "rpc error: code = Unavailable desc = not\r\nready for %v"), nil, "not ready for this client"},
		"denied":           {refusing(codes.PermissionDenied, "%v sent "+good.Login.Password), targets.ErrLogin, "this client sent ***"},
		"line break":       {with(func(e *targets.Endpoint) { e.Login.Password += "\n" }), targets.ErrLogin, "which gNMI cannot carry"},
		"wrong password":   {with(func(e *targets.Endpoint) { e.Login.Password = "a-guess" }), targets.ErrLogin, ""},
		"not ASCII":        {with(func(e *targets.Endpoint) { e.Login.Password = "pässword" }), targets.ErrLogin, "which gNMI cannot carry"},
	}
	mutual := simtest.StartWith(t, yangtest.Probe(t), simtest.Options{MutualTLS: true})
	stranger, err := certs.NewClient(mutual.Username)
	must(t, err)
	for name, c := range map[string]struct{ cert, key, want string }{
		"a stranger's certificate": {stranger.Cert, stranger.Key, "it may not trust its authority"},
		"another key":              {mutual.TLSCert, stranger.Key, "private key does not match public key"},
		"no key":                   {mutual.TLSCert, "", "the login has only one of them"},
		"no PEM":                   {"junk", mutual.TLSKey, "failed to find any PEM data in certificate input"},
	} {
		e := endpoint(mutual)
		e.Login.TLSCert, e.Login.TLSKey = c.cert, c.key
		cases[name] = dialCase{e, targets.ErrLogin, c.want}
	}
	cases["a certificate in plaintext"] = dialCase{
		with(func(e *targets.Endpoint) { e.Security, e.Login.TLSCert = targets.Plaintext, mutual.TLSCert }), targets.ErrLogin, "or leave the certificate out",
	}
	cases["no such profile"] = dialCase{with(func(e *targets.Endpoint) { e.Profile = "nxos" }), nil, "iosxr, iosxe"}
	closed := listen(t)
	closed.Close()
	cases["closed port"] = dialCase{plain(closed.Addr().String()), nil, "connection refused"}

	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			_, first := Dial(t.Context(), c.endpoint, yangtest.Probe(t))
			if first == nil || !strings.HasSuffix(first.Error(), c.want) {
				t.Fatalf("got %v, want it to end in %q", first, c.want)
			}
			isOnly(t, first, c.is)
			for range 10 {
				_, again := Dial(t.Context(), c.endpoint, yangtest.Probe(t))
				same(t, fmt.Sprint(again), first.Error())
			}
		})
	}
}

// isOnly checks that err is want, and none of the other errors of package targets.
func isOnly(t *testing.T, err, want error) {
	t.Helper()
	if err == nil {
		t.Fatal("no error")
	}
	for _, e := range []error{targets.ErrLogin, targets.ErrTrust, targets.ErrRefused, targets.ErrNoStream, targets.ErrBusy, targets.ErrNoTrial} {
		if errors.Is(err, e) != errors.Is(want, e) {
			t.Errorf("got %q, want an error that is %v", err, want)
		}
	}
}

func TestASilentPeerIsATimeout(t *testing.T) {
	for _, security := range []targets.Security{targets.Verify, targets.Plaintext} {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		address := listen(t).Addr().String()
		_, err := Dial(ctx, targets.Endpoint{Address: address, Security: security}, yangtest.Probe(t))
		cancel()
		same(t, fmt.Sprint(err), "cannot connect to "+address+": timeout")
	}
}

func TestAnAddressIsOnlyHostAndPort(t *testing.T) {
	for _, address := range []string{"", "leaf1", ":57400", "leaf1:", "leaf1:0", "leaf1:65536", "leaf1:gnmi", "::1:57400",
		"dns:///leaf1:57400", "unix:device.sock", "https://leaf1:57400", "admin@leaf1:57400", " leaf1:57400"} {
		if _, _, err := wire.SplitAddress(address, 57400); err == nil {
			t.Errorf("%q is taken for an address", address)
		}
	}
	for _, address := range []string{"leaf-1.example:57400", "192.0.2.1:9339", "[2001:db8::1]:9339", "[fe80::1%eth0]:9339"} {
		_, _, err := wire.SplitAddress(address, 57400)
		must(t, err)
	}
}

func TestDialTakesACAAsPeopleSaveIt(t *testing.T) {
	e := endpoint(simtest.Start(t, yangtest.Probe(t)))
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(e.CA)
	must(t, err)
	for _, ca := range []string{"\ufeff" + strings.ReplaceAll(e.CA, "\n", "\r\n"), "# another file\n\ufeff" + e.CA, utf16} {
		e.CA = ca
		dial(t, e, yangtest.Probe(t))
	}
}

func TestAClientCertificateLogsInWithOrWithoutAUsername(t *testing.T) {
	d := simtest.StartWith(t, yangtest.Probe(t), simtest.Options{MutualTLS: true})
	for i, login := range []targets.Login{{}, {Username: d.Username}, {Username: d.Username, Password: d.Password}} {
		e := endpoint(d)
		login.TLSCert, login.TLSKey = "\ufeff"+d.TLSCert, d.TLSKey
		e.Login = login
		must(t, dial(t, e, yangtest.Probe(t)).Write(t.Context(), hostname(t)))
		same(t, fmt.Sprint(d.Writes()), fmt.Sprint(i+1))
	}
}

func TestSkipVerifyNeedsNoCA(t *testing.T) {
	e := endpoint(simtest.Start(t, yangtest.Probe(t)))
	e.CA, e.Security = "", targets.SkipVerify
	if models := dial(t, e, yangtest.Probe(t)).Models(); !strings.Contains(fmt.Sprint(models), "{probe 2026-12-25}") {
		t.Errorf("models: %v", models)
	}
}

func TestASessionOutlivesTheContextOfItsDial(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s, err := Dial(ctx, endpoint(simtest.Start(t, yangtest.Probe(t))), yangtest.Probe(t))
	cancel()
	must(t, err)
	_, err = s.Read(t.Context())
	must(t, err)
	must(t, s.Close())
	_, err = s.Read(t.Context())
	same(t, fmt.Sprint(err), "cannot read /: the connection was lost")
}

func TestASessionDoesNotSurviveItsConnection(t *testing.T) {
	d := simtest.Start(t, yangtest.Probe(t))
	s := dial(t, endpoint(d), yangtest.Probe(t))
	stream, err := s.Watch(t.Context())
	must(t, err)
	d.Restart()
	_, err = stream.Next()
	isOnly(t, err, nil)
	for range 3 {
		_, err = s.Read(t.Context())
		same(t, fmt.Sprint(err), "cannot read /: the connection was lost")
		_, err = s.Watch(t.Context())
		isOnly(t, err, nil)
		isOnly(t, s.Write(t.Context(), tree.Diff(tree.Node{}, config(t, `{"system":{"hostname":"a"}}`))), nil)
	}
	_, err = dial(t, endpoint(d), yangtest.Probe(t)).Read(t.Context())
	must(t, err)
}
