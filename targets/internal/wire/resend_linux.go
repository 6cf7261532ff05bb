package wire

import (
	"cmp"
	"net"

	"golang.org/x/sys/unix"
)

func limitResending(conn *net.TCPConn) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var refused error
	err = raw.Control(func(fd uintptr) {
		refused = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(resendLimit.Milliseconds()))
	})
	return cmp.Or(err, refused)
}
