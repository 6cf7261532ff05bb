// Package api is the data server's read-only gRPC API, and a way to call it.
// A Client is safe for concurrent use.
package api

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"math"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
)

// A Client calls one data server with one token.
type Client struct {
	DataServerClient
	conn *grpc.ClientConn
}

// Dial returns a Client for the data server at address, which must prove that
// it holds the key before the token is sent. A Target's status has both, as
// dataServer and dataServerKey. The first call makes the connection.
func Dial(address, key, token string) (*Client, error) {
	if address == "" || key == "" {
		return nil, errors.New("no data server serves the Target yet; is plumb running?")
	}
	config := &tls.Config{
		MinVersion: tls.VersionTLS13,
		// No authority vouches for the server, and a port-forward changes its name. Its key is checked instead.
		InsecureSkipVerify: true,
		VerifyConnection: func(s tls.ConnectionState) error {
			if got := Key(s.PeerCertificates[0]); got != key {
				return fmt.Errorf("the server has the key %s, and not %s as the Target's status says", got, key)
			}
			return nil
		},
	}
	conn, err := grpc.NewClient("passthrough:///"+address,
		grpc.WithTransportCredentials(credentials.NewTLS(config)),
		grpc.WithPerRPCCredentials(bearer(token)),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	if err != nil {
		return nil, err
	}
	return &Client{NewDataServerClient(conn), conn}, nil
}

// Conn returns the connection, for the health and reflection services.
func (c *Client) Conn() grpc.ClientConnInterface { return c.conn }

// Close ends the connection and its calls.
func (c *Client) Close() error { return c.conn.Close() }

// Key returns the digest of a certificate's public key, as a Target's status shows it.
func Key(cert *x509.Certificate) string {
	sum := sha256.Sum256(cert.RawSubjectPublicKeyInfo)
	return "sha256:" + hex.EncodeToString(sum[:])
}

type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

func (bearer) RequireTransportSecurity() bool { return true }
