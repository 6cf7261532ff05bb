package netconf

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/plumb-net/plumb/internal/yang/yangtest"
	"github.com/plumb-net/plumb/targets"
)

func tryDial(ctx context.Context, t *testing.T, e targets.Endpoint) error {
	s, err := Dial(ctx, e, yangtest.Probe(t))
	if err == nil {
		s.Close()
	}
	return err
}

func shortly(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	t.Cleanup(cancel)
	return ctx
}

func newECDSA(t *testing.T) (*ecdsa.PrivateKey, ssh.Signer) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	signer, err := ssh.NewSignerFromKey(key)
	must(t, err)
	return key, signer
}

func TestHostKeys(t *testing.T) {
	_, preferred := newECDSA(t)
	key, certified, authority, stranger := newSigner(t), newSigner(t), newSigner(t), newSigner(t)
	cert := &ssh.Certificate{Key: certified.PublicKey(), CertType: ssh.HostCert, ValidPrincipals: []string{"127.0.0.1"}, ValidBefore: ssh.CertTimeInfinity}
	must(t, cert.SignCert(rand.Reader, authority))
	withCert, err := ssh.NewCertSigner(cert, certified)
	must(t, err)
	private, err := rsa.GenerateKey(rand.Reader, 1024)
	must(t, err)
	old, err := ssh.NewSignerFromKey(private)
	must(t, err)
	old, err = ssh.NewSignerWithAlgorithms(old.(ssh.AlgorithmSigner), []string{ssh.KeyAlgoRSA})
	must(t, err)

	sc := &script{ssh: &ssh.ServerConfig{NoClientAuth: true}}
	for _, k := range []ssh.Signer{preferred, key, withCert, old} {
		sc.ssh.AddHostKey(k)
	}
	e := sc.start(t)
	host := knownhosts.Normalize(e.Address)
	line := func(hosts string, k ssh.Signer) string {
		return hosts + " " + string(ssh.MarshalAuthorizedKey(k.PublicKey()))
	}
	offers := func(k ssh.Signer) string {
		return host + " offers " + k.PublicKey().Type() + " " + ssh.FingerprintSHA256(k.PublicKey())
	}
	for name, c := range map[string]struct{ knownHosts, want string }{
		"a key that is not the first choice": {line(host, key), ""},
		"a key that signs with SHA-1":        {line(host, old), ""},
		"hashed":                             {line(knownhosts.HashHostname(host), key), ""},
		"without the port":                   {line("other,127.0.0.1", key), ""},
		"from Windows":                       {"\ufeff# ours\r\n\r\n" + strings.ReplaceAll(line(host, key), "\n", "\r\n"), ""},
		"an authority":                       {"# ours\n" + line("@cert-authority 127.0.0.*", authority), ""},
		"a known key in a strange cert":      {line("@cert-authority "+host, stranger) + line(host, certified), ""},

		"none":                {"", "the host key is not in known_hosts; " + offers(preferred)},
		"another key":         {line(host, stranger), "the host key is not in known_hosts; " + offers(key)},
		"another port":        {line("[127.0.0.1]:1", preferred), offers(preferred)},
		"the port has a line": {line(host, stranger) + line("127.0.0.1", key), offers(key)},
		"revoked":             {line(host, key) + line("@revoked *", key), "the host key is revoked in known_hosts; " + offers(key)},
		"another authority":   {line("@cert-authority "+host, stranger), "unknown authority; " + offers(certified)},
		"a revoked authority": {line("@cert-authority "+host, authority) + line("@revoked *", authority), offers(certified)},
		"not known_hosts":     {"\n-----BEGIN CERTIFICATE-----\n", "known_hosts, line 2"},
	} {
		t.Run(name, func(t *testing.T) {
			e.Security, e.KnownHosts = targets.Verify, c.knownHosts
			fails(t, tryDial(t.Context(), t, e), targets.ErrTrust, c.want)
		})
	}
}

func TestLogins(t *testing.T) {
	private, signer := newECDSA(t)
	other, _ := newECDSA(t)
	asPEM := func(block *pem.Block, err error) string { must(t, err); return string(pem.EncodeToMemory(block)) }
	key, wrongKey := asPEM(ssh.MarshalPrivateKey(private, "")), asPEM(ssh.MarshalPrivateKey(other, ""))
	for _, c := range []struct {
		methods, password, key string
		want                   string
		guesses                int32 // passwords that the device saw
	}{
		{"password", "right", "", "", 1},
		{"interactive", "right", "", "", 1},
		{"key password", "right", key, "", 0},
		{"key password", "right", wrongKey, "", 1},
		{"key then password", "right", key, "", 1},
		{"password interactive", "wrong", "", "tried password as plumb", 1},
		{"interactive", "wrong", "", "tried keyboard-interactive as plumb", 1},
		{"interactive again", "right", "", `it goes on to ask "New password:"`, 1},
		{"key password", "", wrongKey, "tried publickey as plumb", 0},
		{"key", "right", "", "it asks for publickey", 0},
		{"key then password", "", key, "it asks for password", 0},
		{"key password", "right", "ssh-ed25519 AAAA", "not a private key", 0},
		{"key", "", asPEM(ssh.MarshalPrivateKeyWithPassphrase(private, "", []byte("x"))), "has a passphrase", 0},
	} {
		t.Run(c.methods+"/"+c.want, func(t *testing.T) {
			var guesses atomic.Int32
			has := func(word string) bool { return slices.Contains(strings.Fields(c.methods), word) }
			check := func(_ ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
				if guesses.Add(1); string(password) != "right" {
					return nil, errors.New("wrong")
				}
				return &ssh.Permissions{}, nil
			}
			sc := &script{ssh: &ssh.ServerConfig{}}
			sc.ssh.AddHostKey(newSigner(t))
			if has("password") && !has("then") {
				sc.ssh.PasswordCallback = check
			}
			if has("interactive") {
				sc.ssh.KeyboardInteractiveCallback = func(_ ssh.ConnMetadata, ask ssh.KeyboardInteractiveChallenge) (*ssh.Permissions, error) {
					_, _ = ask("", "Welcome", nil, nil)
					answers, _ := ask("", "", []string{"Password:"}, []bool{false})
					_, err := check(nil, []byte(strings.Join(answers, "")))
					if has("again") {
						_, err = ask("", "", []string{"New password:"}, []bool{false})
					}
					return nil, err
				}
			}
			if has("key") {
				sc.ssh.PublicKeyCallback = func(_ ssh.ConnMetadata, k ssh.PublicKey) (*ssh.Permissions, error) {
					switch {
					case !slices.Equal(k.Marshal(), signer.PublicKey().Marshal()):
						return nil, errors.New("wrong")
					case has("then"):
						return nil, &ssh.PartialSuccessError{Next: ssh.ServerAuthCallbacks{PasswordCallback: check}}
					}
					return nil, nil
				}
			}
			e := sc.start(t)
			e.Login.Password, e.Login.SSHKey = c.password, c.key
			fails(t, tryDial(t.Context(), t, e), targets.ErrLogin, c.want)
			if guesses.Load() != c.guesses {
				t.Errorf("the device saw %d passwords, want %d", guesses.Load(), c.guesses)
			}
		})
	}
}

func TestWhatIsNotANETCONFServer(t *testing.T) {
	greets := func(hello string) targets.Endpoint { return (&script{hello: hello}).start(t) }
	changed := func(change func(*targets.Endpoint)) targets.Endpoint {
		e := greets("")
		change(&e)
		return e
	}
	raw := func(serve func(net.Conn)) targets.Endpoint {
		return changed(func(e *targets.Endpoint) { e.Address = listen(t, serve) })
	}
	ancient := &script{ssh: &ssh.ServerConfig{NoClientAuth: true, Config: ssh.Config{Ciphers: []string{ssh.InsecureCipherAES128CBC}}}}
	ancient.ssh.AddHostKey(newSigner(t))
	for want, e := range map[string]targets.Endpoint{
		"is not host:port, as in leaf1:830":                changed(func(e *targets.Endpoint) { e.Address = "leaf1" }),
		"has no plaintext":                                 changed(func(e *targets.Endpoint) { e.Security = targets.Plaintext }),
		`there is no profile "nxos"`:                       changed(func(e *targets.Endpoint) { e.Profile = "nxos" }),
		"it may not speak SSH on this port":                raw(func(c net.Conn) { fmt.Fprint(c, "HTTP/1.1 400 Bad Request\r\n\r\n") }),
		"cipher algorithm in common; it offers aes128-cbc": ancient.start(t),
		"has no netconf subsystem":                         greets("no subsystem"),
		"sent no NETCONF hello: the connection was lost":   greets(hangUp),
		"its first message is not a NETCONF hello":         greets("<hello><capabilities>"),
		"offers neither NETCONF 1.0 nor 1.1":               greets("<hello/>"),
		"it refused the NETCONF session: too many":         greets("<rpc-reply>" + rpcErr("resource-denied", "too many") + "</rpc-reply>"),
	} {
		fails(t, tryDial(t.Context(), t, e), nil, want)
	}
	for _, e := range []targets.Endpoint{raw(func(c net.Conn) { _, _ = io.Copy(io.Discard, c) }), greets(silence)} {
		fails(t, tryDial(shortly(t), t, e), context.DeadlineExceeded, "timeout")
	}
}

func TestAHelloAsJunosSendsIt(t *testing.T) {
	sc := &script{hello: `warning: a remark
<!-- user plumb, class j-super-user -->
<nc:hello xmlns:nc="urn:ietf:params:xml:ns:netconf:base:1.0"><nc:capabilities>
  <nc:capability>
     urn:ietf:params:xml:ns:netconf:base:1.0
  </nc:capability>
  <nc:capability>urn:ietf:params:xml:ns:netconf:capability:candidate:1.0</nc:capability>
  <nc:capability>http://xml.juniper.net/netconf/junos/1.0</nc:capability>
  <nc:capability>urn:a?module=a&revision=2020-01-01</nc:capability>
  <nc:capability>urn:b?module=b&amp;amp;revision=2021-01-01</nc:capability>
</nc:capabilities><nc:session-id>9</nc:session-id></nc:hello>
`, says: map[string]string{"get-config": "<data/>"}}
	s := sc.dial(t)
	if got := fmt.Sprint(s.Traits(), s.Models()); got != "{junos true true} [{a 2020-01-01} {b 2021-01-01}]" {
		t.Error(got)
	}
	must(t, s.Write(t.Context(), hostname(t, "a")))
	if got, _ := sc.took(); got != "lock candidate, get-config, edit-config, commit, unlock candidate" {
		t.Error(got)
	}
}
