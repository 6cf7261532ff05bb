// Package controlplane runs a small Kubernetes control plane inside the
// process, so that plumb, its controllers and kubectl work the same with no
// cluster as with one.
//
// It is the real etcd and the real apiextensions-apiserver, plus the built-in
// kinds that an operator needs: Secrets, ConfigMaps, ControllerRevisions,
// Events, Namespaces and Leases. It listens on loopback only and has one user,
// who may do anything. It runs no controllers: owner references collect no
// garbage, and a Namespace cannot be deleted.
//
// One Server owns its directory, and its methods are safe for concurrent use.
// It is sized for one operator and a few people at a terminal. A write is on
// disk before it is acknowledged, and one that the disk refuses ends the process.
package controlplane

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"strconv"
	"sync"
	"time"

	"k8s.io/client-go/rest"
)

// startTimeout bounds a start that makes no progress. A healthy one takes
// about a second.
const startTimeout = 2 * time.Minute

// Options say where a Server keeps its state and what it serves.
type Options struct {
	// Dir is created if need be. The Server writes the file "kubeconfig" and
	// the folder "controlplane" in it, and leaves the rest alone.
	Dir string

	// CRDs holds CustomResourceDefinitions, in *.yaml files at any depth. They
	// are installed or updated, and served, before Start returns.
	CRDs fs.FS

	upkeep upkeep // set by tests
}

// Server is a running control plane.
type Server struct {
	config *rest.Config

	stops     []func() error // in order of starting
	closeOnce sync.Once
	closeErr  error
}

// Start returns once the control plane serves requests and its kubeconfig is
// written. The context bounds only the start: the Server runs until Close, so
// that its clients can be stopped first. It logs through klog.
func Start(ctx context.Context, o Options) (*Server, error) {
	if o.Dir == "" {
		return nil, errors.New("control plane: no directory given")
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()

	s := &Server{}
	if err := s.start(ctx, o); err != nil {
		return nil, fmt.Errorf("control plane in %s: %w", o.Dir, errors.Join(advise(err), s.Close()))
	}
	return s, nil
}

func (s *Server) start(ctx context.Context, o Options) error {
	crds, err := readCRDs(o.CRDs)
	if err != nil {
		return err
	}
	dir, err := openDir(o.Dir)
	if err != nil {
		return err
	}
	s.stops = append(s.stops, dir.close)

	db, err := startEtcd(ctx, dir.etcdPath())
	if err != nil {
		return err
	}
	s.stops = append(s.stops, db.close)
	s.stops = append(s.stops, cmp.Or(o.upkeep, defaultUpkeep).start(ctx, db))

	listener, err := listen(dir.state.Port)
	if err != nil {
		return err
	}
	s.stops = append(s.stops, func() error {
		listener.Close() // The API server has closed it already, if it ever ran.
		return nil
	})
	if err := dir.commit(listener.Addr().(*net.TCPAddr).Port); err != nil {
		return err
	}
	s.config = dir.state.clientConfig()

	stop, err := startAPIServer(listener, db, dir.state)
	if err != nil {
		return err
	}
	s.stops = append(s.stops, stop)

	if err := populate(ctx, s.config, crds); err != nil {
		return err
	}
	return dir.writeKubeconfig()
}

// listen prefers the given port, so that copies of an earlier kubeconfig keep
// working.
func listen(port int) (net.Listener, error) {
	l, err := net.Listen("tcp", loopbackAddress(port))
	if err == nil || port == 0 {
		return l, err
	}
	slog.Warn("the control plane moves to another port; replace any copy of its kubeconfig", "cause", err)
	return net.Listen("tcp", loopbackAddress(0))
}

func loopbackAddress(port int) string {
	return net.JoinHostPort("127.0.0.1", strconv.Itoa(port))
}

// Config returns a new client configuration with the kubeconfig's access and
// no client-side rate limit.
func (s *Server) Config() *rest.Config {
	return rest.CopyConfig(s.config)
}

// Close ends all watches, stops the Server and releases its directory. Later
// calls return the first one's result.
func (s *Server) Close() error {
	s.closeOnce.Do(func() {
		for i := len(s.stops) - 1; i >= 0; i-- {
			s.closeErr = errors.Join(s.closeErr, s.stops[i]())
		}
	})
	return s.closeErr
}
