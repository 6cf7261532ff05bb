package controllers

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"strings"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/targets"
)

var (
	protocols  = map[v1alpha1.Protocol]targets.Protocol{v1alpha1.ProtocolNETCONF: targets.NETCONF}
	securities = map[v1alpha1.Security]targets.Security{
		v1alpha1.SecuritySkipVerify: targets.SkipVerify,
		v1alpha1.SecurityPlaintext:  targets.Plaintext,
	}
	syncModes = map[v1alpha1.SyncMode]dataserver.SyncMode{
		v1alpha1.SyncStream: dataserver.Stream,
		v1alpha1.SyncPoll:   dataserver.Poll,
	}
)

// link returns how to reach the device, but for the schema, or else what is wrong.
func (p *pass) link() (dataserver.Link, *state) {
	spec := p.target.Spec
	link := dataserver.Link{
		Endpoint: targets.Endpoint{Protocol: protocols[spec.Protocol], Address: spec.Address, Profile: string(spec.Profile), Security: securities[spec.Security]},
		Sync:     syncModes[spec.Sync.Mode],
	}
	if spec.Sync.Interval != nil {
		link.Interval = spec.Sync.Interval.Duration
	}
	// While a login is rotated, one of the Secrets may be away.
	var fault error
	for _, ref := range spec.CredentialsRefs {
		if login, err := p.login(ref.Name, link.Endpoint.Protocol); err == nil {
			link.Logins = append(link.Logins, login)
		} else if fault == nil {
			fault = err
		}
	}
	if len(link.Logins) > 0 {
		fault = nil
	}
	if fault == nil && spec.TrustRef != nil && link.Endpoint.Security == targets.Verify {
		fault = p.trust(spec.TrustRef.Name, &link.Endpoint)
	}
	if fault != nil {
		return link, new(secretState(fault))
	}
	return link, nil
}

func (p *pass) login(name string, protocol targets.Protocol) (login targets.Login, err error) {
	s := secretReader{pass: p, name: name}
	hasKey := protocol == targets.NETCONF && s.has("ssh-privatekey")
	hasCert := protocol == targets.GNMI && (s.has("tls.crt") || s.has("tls.key"))
	if !hasCert || s.has("username") || s.has("password") {
		login.Username = s.text("username")
	}
	if !hasKey && !hasCert || s.has("password") {
		login.Password = s.text("password")
	}
	if hasKey {
		login.SSHKey = s.text("ssh-privatekey") + "\n"
	}
	if hasCert {
		login.TLSCert, login.TLSKey = s.text("tls.crt"), s.text("tls.key")
		if _, err := tls.X509KeyPair([]byte(login.TLSCert), []byte(login.TLSKey)); err != nil && s.err == nil {
			return login, fmt.Errorf("tls.crt and tls.key of Secret %s: %w", name, err)
		}
	}
	return login, s.err
}

func (p *pass) trust(name string, e *targets.Endpoint) error {
	s := secretReader{pass: p, name: name}
	if e.Protocol == targets.NETCONF {
		e.KnownHosts = s.text("known_hosts")
	} else if e.CA = s.text("ca.crt"); s.err == nil && !x509.NewCertPool().AppendCertsFromPEM([]byte(e.CA)) {
		return errors.New("ca.crt of Secret " + name + " holds no PEM certificate")
	}
	return s.err
}

// A secretReader reads the keys of one Secret, and keeps the first error.
type secretReader struct {
	*pass
	name string
	err  error
}

func (s *secretReader) has(key string) bool {
	_, err := s.secretValue(s.name, key)
	return err == nil
}

func (s *secretReader) text(key string) string {
	value, err := s.secretValue(s.name, key)
	if s.err == nil {
		s.err = err
	}
	return secretText(value)
}

// secretText returns a value without the byte order mark or the line end that a file gives it.
func secretText(value string) string {
	return strings.TrimRight(strings.TrimPrefix(value, "\uFEFF"), "\r\n")
}
