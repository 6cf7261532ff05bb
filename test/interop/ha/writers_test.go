//go:build interop && linux

package ha

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// A caller is the far end of one connection to a device.
type caller struct {
	net.Addr
	replica *replica // nil if it had ended before it was looked for
	since   time.Time
}

// A write is a commit, a confirmation or a save.
type write struct {
	*caller
	at time.Time
}

// A witness listens for one device, and notes who connects and who writes.
// All replicas have the same login, so the kernel is asked whose a socket is.
type witness struct {
	net.Listener
	site *site

	mu      sync.Mutex
	callers []*caller
	writes  []write
}

type witnessed struct {
	net.Conn
	caller *caller
}

func (c witnessed) RemoteAddr() net.Addr { return c.caller }

func (w *witness) Accept() (net.Conn, error) {
	conn, err := w.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &caller{Addr: conn.RemoteAddr(), replica: w.site.ownerOf(conn), since: time.Now()}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.callers = append(w.callers, c)
	return witnessed{conn, c}, nil
}

func (w *witness) onSet(from net.Addr) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.writes = append(w.writes, write{from.(*caller), time.Now()})
}

func (w *witness) writesSince(t time.Time) []write {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.writes), func(x write) bool { return x.at.Before(t) })
}

// checkOrder fails if a replica wrote after another had so much as connected:
// what that one reads first must be the last word of the one before.
func (w *witness) checkOrder() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, x := range w.writes {
		if x.replica == nil {
			return fmt.Errorf("nobody knows who wrote at %v", x.at)
		}
		for _, c := range w.callers {
			if c.replica != nil && c.replica != x.replica && c.since.After(x.since) && c.since.Before(x.at) {
				return fmt.Errorf("%v wrote %v after %v had connected", x.replica, x.at.Sub(c.since), c.replica)
			}
		}
	}
	return nil
}

// sockets holds the inodes of the loopback sockets, by their two ends as /proc/net/tcp writes them.
// Connections come in bursts, so one reading serves many.
var sockets struct {
	sync.Mutex
	inodes map[string]string
	owners map[string]*replica // by inode
}

func (s *site) ownerOf(conn net.Conn) *replica {
	ends := fmt.Sprintf("0100007F:%04X 0100007F:%04X", conn.RemoteAddr().(*net.TCPAddr).Port, conn.LocalAddr().(*net.TCPAddr).Port)
	sockets.Lock()
	defer sockets.Unlock()
	// A table that changes while it is read may leave a line out.
	for try := 0; try < 5 && sockets.owners[sockets.inodes[ends]] == nil; try++ {
		s.readSockets()
	}
	defer delete(sockets.inodes, ends)
	return sockets.owners[sockets.inodes[ends]]
}

// readSockets passes over what it cannot read, since processes and sockets come and go.
func (s *site) readSockets() {
	sockets.inodes, sockets.owners = map[string]string{}, map[string]*replica{}
	table, _ := os.ReadFile("/proc/net/tcp")
	for line := range strings.Lines(string(table)) {
		if f := strings.Fields(line); len(f) > 9 {
			sockets.inodes[f[1]+" "+f[2]] = "socket:[" + f[9] + "]"
		}
	}
	for _, r := range s.all() {
		select {
		case <-r.ended:
			continue
		default:
		}
		files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", r.cmd.Process.Pid))
		for _, file := range files {
			if inode, err := os.Readlink(file); err == nil {
				sockets.owners[inode] = r
			}
		}
	}
}
