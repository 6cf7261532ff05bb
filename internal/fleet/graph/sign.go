package graph

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The signature travels in headers, which a plain Cincinnati client ignores.
const (
	issuedHeader    = "Plumb-Graph-Issued"
	expiresHeader   = "Plumb-Graph-Expires"
	signatureHeader = "Plumb-Graph-Signature"
	signatureFormat = "v1="

	// maxSkew is how far the signer's clock may be ahead. Were a graph from
	// the future accepted, every later one would look like a replay.
	maxSkew = 5 * time.Minute
)

// signedText binds a body to its channel and times, none of which holds a line end.
func signedText(channel string, h http.Header, body []byte) []byte {
	return append(fmt.Appendf(nil, "plumb-graph-v1\n%s\n%s\n%s\n", channel, h.Get(issuedHeader), h.Get(expiresHeader)), body...)
}

func sign(key ed25519.PrivateKey, channel string, body []byte, issued, expires time.Time) http.Header {
	h := http.Header{}
	h.Set(issuedHeader, stamp(issued))
	h.Set(expiresHeader, stamp(expires))
	h.Set(signatureHeader, signatureFormat+base64.StdEncoding.EncodeToString(ed25519.Sign(key, signedText(channel, h, body))))
	return h
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// verify returns the times of a reply that one of the keys signed for the source's channel, and that is fresh.
func (s Source) verify(keys []ed25519.PublicKey, h http.Header, body []byte, now time.Time) (issued, expires time.Time, err error) {
	if h.Get(signatureHeader) == "" {
		return issued, expires, errors.New("it is not signed; serve it with --key")
	}
	encoded, known := strings.CutPrefix(h.Get(signatureHeader), signatureFormat)
	signature, errSignature := base64.StdEncoding.DecodeString(encoded)
	issued, errIssued := time.Parse(time.RFC3339, h.Get(issuedHeader))
	expires, errExpires := time.Parse(time.RFC3339, h.Get(expiresHeader))
	if !known || errors.Join(errSignature, errIssued, errExpires) != nil {
		return issued, expires, errors.New("its signature headers are garbled")
	}
	text, valid := signedText(s.Channel, h, body), false
	for _, key := range keys {
		valid = valid || ed25519.Verify(key, text, signature)
	}
	switch {
	case !valid:
		err = errors.New("its signature does not match: it was altered, or signed with another key or for another channel")
	case !now.Before(expires):
		err = fmt.Errorf("it expired at %s", stamp(expires))
	case issued.After(now.Add(maxSkew)):
		err = fmt.Errorf("it was issued at %s, which is in the future; check both clocks", stamp(issued))
	case issued.Before(s.NotBefore):
		err = fmt.Errorf("it was issued at %s, and is older than the last one seen, of %s; it may be a replay", stamp(issued), stamp(s.NotBefore))
	}
	return issued, expires, err
}

// NewKey returns a new Ed25519 key pair in PEM, as OpenSSL writes them.
func NewKey() (private, public []byte, err error) {
	pub, priv, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, nil, err
	}
	private, errPrivate := x509.MarshalPKCS8PrivateKey(priv)
	public, errPublic := x509.MarshalPKIXPublicKey(pub)
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}),
		pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public}), errors.Join(errPrivate, errPublic)
}

// ParsePrivateKey reads an Ed25519 private key in PEM.
func ParsePrivateKey(text []byte) (ed25519.PrivateKey, error) {
	keys := keysIn[ed25519.PrivateKey](text, x509.ParsePKCS8PrivateKey)
	if len(keys) != 1 {
		return nil, errors.New("it is not one unencrypted Ed25519 private key in PEM, such as 'plumb graph keygen' makes")
	}
	return keys[0], nil
}

// parsePublicKeys takes several, so that a key can be replaced with no gap.
func parsePublicKeys(text []byte) ([]ed25519.PublicKey, error) {
	keys := keysIn[ed25519.PublicKey](text, x509.ParsePKIXPublicKey)
	if len(keys) == 0 {
		return nil, errors.New("the public key is not an Ed25519 public key in PEM, such as the .pub file of 'plumb graph keygen'")
	}
	return keys, nil
}

// keysIn returns the keys in a PEM file, or none if it holds any other block.
func keysIn[K any](text []byte, parse func([]byte) (any, error)) (keys []K) {
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	for block, rest := pem.Decode(bytes.TrimSpace(text)); block != nil; block, rest = pem.Decode(rest) {
		parsed, _ := parse(block.Bytes)
		key, ok := parsed.(K)
		if !ok {
			return nil
		}
		keys = append(keys, key)
	}
	return keys
}
