package wire

import (
	"net"

	"github.com/plumb-net/plumb/targets"
)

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
