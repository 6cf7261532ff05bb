package wire

import (
	"errors"
	"io"
	"net"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/plumb-net/plumb/targets"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestOnlyAPermittedConnectionDropsWhatIsUnsent(t *testing.T) {
	for name, test := range map[string]struct {
		permit targets.Permit
		limit  int // in milliseconds
		end    error
	}{
		"without a permit": {nil, 0, io.EOF},
		"with one":         {func() error { return nil }, 30_000, unix.ECONNRESET},
	} {
		t.Run(name, func(t *testing.T) {
			l := must(net.Listen("tcp", "127.0.0.1:0"))
			defer l.Close()
			conn := must(Dial(targets.WithPermit(t.Context(), test.permit), l.Addr().String()))
			device := must(l.Accept())
			defer device.Close()

			socket, limit := conn, -1
			if p, ok := conn.(permitted); ok {
				socket = p.Conn
			}
			err := must(socket.(*net.TCPConn).SyscallConn()).Control(func(fd uintptr) {
				limit = must(unix.GetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT))
			})
			if err != nil || limit != test.limit {
				t.Errorf("data is resent for %d ms (%v), want %d", limit, err, test.limit)
			}
			conn.Close()
			if _, err := device.Read(make([]byte, 1)); !errors.Is(err, test.end) {
				t.Errorf("the device sees %v, want %v", err, test.end)
			}
		})
	}
}
