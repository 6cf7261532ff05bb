package live

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/status"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/plumb-net/plumb/dataserver/api"
	"github.com/plumb-net/plumb/internal/live/livetest"
)

// In a fakeCluster, the token "of-NAME" may see the namespace NAME.
type fakeCluster struct {
	clock         *clocktesting.FakeClock
	reviews       atomic.Int32
	revoked, down atomic.Bool
}

type (
	tokenReviews  struct{ *fakeCluster }
	accessReviews struct{ *fakeCluster }
)

func (c tokenReviews) Create(_ context.Context, r *authenticationv1.TokenReview, _ metav1.CreateOptions) (*authenticationv1.TokenReview, error) {
	if c.reviews.Add(1); c.down.Load() {
		return nil, errors.New("down")
	}
	r.Status.User.Username, r.Status.Authenticated = strings.CutPrefix(r.Spec.Token, "of-")
	return r, nil
}

func (c accessReviews) Create(_ context.Context, r *authorizationv1.SubjectAccessReview, _ metav1.CreateOptions) (*authorizationv1.SubjectAccessReview, error) {
	c.reviews.Add(1)
	r.Status.Allowed = r.Spec.User == r.Spec.ResourceAttributes.Namespace && (!c.revoked.Load() || r.Spec.ResourceAttributes.Resource != "configs")
	return r, nil
}

func onFakeCluster(t *testing.T) (*rig, *fakeCluster) {
	c := &fakeCluster{clock: clocktesting.NewFakeClock(time.Now())}
	return newRig(t, &reviewer{tokenReviews{c}, accessReviews{c}, cache.NewLRUExpireCacheWithClock(mostReviews, c.clock)}), c
}

func wantFromAll(t *testing.T, who string, conn grpc.ClientConnInterface, want codes.Code) {
	t.Helper()
	for method, err := range livetest.CallAll(t.Context(), conn, leaf1.Namespace, leaf1.Name) {
		// Promote wants a Config too, once it knows who asks.
		answered := want == codes.OK && strings.Contains(status.Convert(err).Message(), "has no Config")
		if status.Code(err) != want && !answered {
			t.Errorf("%s gives %s %v, want %v", method, who, err, want)
		}
	}
}

func TestOnlyTheRightTokenGetsAnything(t *testing.T) {
	t.Parallel()
	alone := newRig(t, nil)
	if served := alone.server.grpc.GetServiceInfo(); len(served) != len(livetest.Services) {
		t.Fatalf("not all of these are tried: %v", served)
	}
	wantFromAll(t, "its own token", alone.client.Conn(), codes.OK)
	wantFromAll(t, "a wrong token", alone.dial(token+"x").Conn(), codes.Unauthenticated)
	wantFromAll(t, "an empty token", alone.dial("").Conn(), codes.Unauthenticated)
	bare, err := grpc.NewClient("passthrough:///"+alone.server.Address, grpc.WithTransportCredentials(credentials.NewTLS(&tls.Config{InsecureSkipVerify: true})))
	must(t, err)
	defer bare.Close()
	wantFromAll(t, "no token", bare, codes.Unauthenticated)

	r, _ := onFakeCluster(t)
	wantFromAll(t, "the namespace's token", r.dial("of-red").Conn(), codes.OK)
	wantFromAll(t, "a wrong token", r.dial("red").Conn(), codes.Unauthenticated)
	wantFromAll(t, "another namespace's token", r.dial("of-blue").Conn(), codes.PermissionDenied)
	if _, err := r.dial("of-").History(t.Context(), &api.HistoryRequest{}); status.Code(err) != codes.InvalidArgument {
		t.Errorf("a request with no namespace gives %v", err)
	}
}

func TestAnAnswerOfTheClusterIsKeptBriefly(t *testing.T) {
	t.Parallel()
	r, cluster := onFakeCluster(t)
	c := r.dial("of-red")
	want := func(when string, code codes.Code, reviews int32) {
		t.Helper()
		cluster.reviews.Store(0)
		_, err := c.History(t.Context(), &api.HistoryRequest{Namespace: "red"})
		if status.Code(err) != code || cluster.reviews.Load() != reviews {
			t.Errorf("%s: %v after %d reviews, want %v after %d", when, err, cluster.reviews.Load(), code, reviews)
		}
	}
	want("at first", codes.OK, 4)
	want("again", codes.OK, 0)
	cluster.clock.Step(reviewLife + 1)
	cluster.down.Store(true)
	want("with the cluster down", codes.Unavailable, 1)
	cluster.down.Store(false)
	want("with the cluster back", codes.OK, 4)

	watch, err := c.Watch(t.Context(), &api.WatchRequest{Namespace: "red"})
	must(t, err)
	_, err = watch.Recv()
	must(t, err)
	cluster.revoked.Store(true)
	cluster.clock.Step(reviewLife + 1)
	r.journal.Add(leaf1, &api.Record{Action: "revert"})
	for err == nil {
		var news *api.WatchResponse
		if news, err = watch.Recv(); len(news.GetRecords()) > 0 {
			t.Fatalf("a watcher that has lost a right gets %v", news)
		}
	}
	if status.Code(err) != codes.PermissionDenied {
		t.Errorf("its stream ends with %v", err)
	}
}

func TestNoTokenGoesToAServerWithAnotherKey(t *testing.T) {
	t.Parallel()
	r, cluster := onFakeCluster(t)
	other, err := certificate(Options{Token: "another"})
	must(t, err)
	c, err := api.Dial(r.server.Address, api.Key(other.Leaf), "of-red")
	must(t, err)
	defer c.Close()
	_, err = c.History(t.Context(), &api.HistoryRequest{Namespace: "red"})
	if err == nil || !strings.Contains(err.Error(), "has the key "+r.server.Key) || cluster.reviews.Load() > 0 {
		t.Errorf("the call gives %v, and the server has reviewed %d tokens", err, cluster.reviews.Load())
	}
}

// Clients may have noted the key, so no release may derive another from the same token.
func TestAStandaloneKeyOutlastsARestart(t *testing.T) {
	cert, err := certificate(Options{Token: token})
	must(t, err)
	if got := api.Key(cert.Leaf); got != "sha256:922246d673d2175f16466400804a62c4969b74e4a7b770ad1f7076475c000475" {
		t.Errorf("the key is %s", got)
	}
}

func TestAUsersCertificateIsServed(t *testing.T) {
	own, err := certificate(Options{Token: "a user's"})
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(own.PrivateKey)
	must(t, err)
	o := Options{CertDir: t.TempDir(), Token: token}
	if _, err := Start(o, nil, Sources{}); err == nil || !strings.Contains(err.Error(), "--api-cert-dir") {
		t.Errorf("an empty folder gives %v", err)
	}
	must(t, os.WriteFile(filepath.Join(o.CertDir, "tls.crt"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: own.Leaf.Raw}), 0o600))
	must(t, os.WriteFile(filepath.Join(o.CertDir, "tls.key"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	s, err := Start(o, nil, Sources{Journal: &Journal{}})
	must(t, err)
	defer s.Close()
	c, err := api.Dial(s.Address, api.Key(own.Leaf), token)
	must(t, err)
	defer c.Close()
	if _, err := c.History(t.Context(), &api.HistoryRequest{Namespace: "red"}); err != nil || s.Key != api.Key(own.Leaf) {
		t.Errorf("the server publishes %s, and a call gives %v", s.Key, err)
	}
}

func TestAdvertisedAddress(t *testing.T) {
	everywhere := &net.TCPAddr{IP: net.IPv6unspecified, Port: 9443}
	for given, want := range map[string]string{
		"192.0.2.1": "192.0.2.1:9443", "2001:db8::1": "[2001:db8::1]:9443", "plumb.example": "plumb.example:9443",
		"plumb.example:443": "plumb.example:443", "[2001:db8::1]:443": "[2001:db8::1]:443",
		"": "", ":443": "", "https://plumb.example": "", "plumb.example:": "", "plumb.example:http": "", "$(POD_IP)": "",
	} {
		if got, err := advertised(given, everywhere); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gives %q, %v; want %q", given, got, err, want)
		}
	}
}
