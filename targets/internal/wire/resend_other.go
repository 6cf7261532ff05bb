//go:build !linux

package wire

import "net"

// limitResending leaves the system's own limit, since TCP_USER_TIMEOUT is Linux's.
func limitResending(*net.TCPConn) error { return nil }
