// Package wire is what the drivers share below their protocols: a TCP
// connection to a device, and error texts that are fit for a status, where the
// same fault must always read the same. It holds no state.
package wire

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unicode"

	"github.com/plumb-net/plumb/internal/printable"
	"github.com/plumb-net/plumb/targets"
)

// keepAlive finds a peer that vanished within 45 seconds.
var keepAlive = net.KeepAliveConfig{Enable: true, Idle: 15 * time.Second, Interval: 10 * time.Second, Count: 3}

// Dial opens a TCP connection, directly and with keepalives. It heeds the context's Permit.
func Dial(ctx context.Context, address string) (net.Conn, error) {
	dialer := net.Dialer{KeepAliveConfig: keepAlive}
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, CannotConnect(address, Cause(err), ctx.Err())
	}
	permit := targets.PermitOf(ctx)
	if permit == nil {
		return conn, nil
	}
	if err := leaveNothingBehind(conn.(*net.TCPConn)); err != nil {
		conn.Close()
		return nil, CannotConnect(address, Cause(err), nil)
	}
	return permitted{conn, permit}, nil
}

// SplitAddress checks host:port. The usual port of the protocol is for the error's examples.
func SplitAddress(address string, usual int) (host, port string, err error) {
	host, port, err = net.SplitHostPort(address)
	number, portErr := strconv.ParseUint(port, 10, 16)
	if err != nil || portErr != nil || number == 0 || !isHost(host) {
		return "", "", fmt.Errorf("the address %q is not host:port, as in leaf1:%d or [2001:db8::1]:%[2]d", Tidy(address), usual)
	}
	return host, port, nil
}

func isHost(host string) bool {
	if _, err := netip.ParseAddr(host); err == nil {
		return true
	}
	return host != "" && !strings.ContainsFunc(host, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(".-_", r)
	})
}

// CannotConnect returns a failure to get as far as speaking the protocol.
// It wraps ended, which is the context's error if that had ended.
func CannotConnect(address, cause string, ended error) error {
	return Worded("cannot connect to "+address+": "+cause, ended)
}

// Worded returns an error that wraps kind, which may be nil, and has only this text.
func Worded(text string, kind error) error { return &worded{text, kind} }

type worded struct {
	text string
	kind error
}

func (e *worded) Error() string { return e.text }
func (e *worded) Unwrap() error { return e.kind }

// Cause leaves out the local ports and name servers that package net puts in its errors.
func Cause(err error) string {
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		if dns.IsNotFound {
			return "no such host"
		}
		return "the name could not be looked up"
	}
	if e, ok := errors.AsType[net.Error](err); ok && e.Timeout() {
		return "timeout"
	}
	if errors.Is(err, context.Canceled) {
		return "cancelled"
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err
	}
	return Tidy(err.Error())
}

// MaxText is the most bytes of a device's text that are passed on.
const MaxText = 1000

// Tidy makes a device's text one printable line of bounded length.
func Tidy(text string) string { return printable.Line(text, MaxText) }
