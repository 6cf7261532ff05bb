package live

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"path/filepath"
	"sync"
	"time"
)

// processSecret keeps the key the same when a replica leads once more.
var processSecret = sync.OnceValue(rand.Text)

// certificate returns the user's certificate, or else makes one. With a token
// of its own the server derives the key from that, so it outlasts a restart
// with nothing more to store.
func certificate(o Options) (tls.Certificate, error) {
	if o.CertDir != "" {
		cert, err := tls.LoadX509KeyPair(filepath.Join(o.CertDir, "tls.crt"), filepath.Join(o.CertDir, "tls.key"))
		if err != nil {
			err = fmt.Errorf("--api-cert-dir: %w", err)
		}
		return cert, err
	}
	key, err := deriveKey(cmp.Or(o.Token, processSecret()))
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "plumb data server"},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(10, 0, 0),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return tls.Certificate{}, err
	}
	leaf, err := x509.ParseCertificate(der)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, err
}

func deriveKey(secret string) (*ecdsa.PrivateKey, error) {
	scalar, err := hkdf.Key(sha256.New, []byte(secret), nil, "plumb data server key", 32)
	if err != nil {
		return nil, err
	}
	scalar[0] &= 0x7f // This keeps it below the order of the curve.
	return ecdsa.ParseRawPrivateKey(elliptic.P256(), scalar)
}
