package wire

import (
	"net"
	"time"

	"github.com/plumb-net/plumb/targets"
)

// resendLimit is how long the kernel keeps trying to deliver data. It counts
// too while a device's window is shut, so a short one would cut off slow devices.
const resendLimit = 30 * time.Second

// leaveNothingBehind keeps the kernel from delivering a write long after the
// permit has gone. It drops what is unsent when the socket is closed or the
// process dies, and for a process that is frozen, after resendLimit.
func leaveNothingBehind(conn *net.TCPConn) error {
	if err := conn.SetLinger(0); err != nil {
		return err
	}
	return limitResending(conn)
}

// A permitted connection ends with the first write that its permit objects to.
type permitted struct {
	net.Conn
	permit targets.Permit
}

func (c permitted) Write(data []byte) (int, error) {
	if err := c.permit(); err != nil {
		c.Close()
		return 0, err
	}
	return c.Conn.Write(data)
}
