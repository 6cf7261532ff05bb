package controllers

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"syscall"
	"time"

	"k8s.io/client-go/rest"
)

// Run runs the operator until the context ends. A replica that loses its Lease
// forgets all that it knew, and stands by again as soon as the API server answers.
func Run(ctx context.Context, cfg *rest.Config, o Options) error {
	err := runTerms(ctx, cfg, o)
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("%w; stop the program that listens there, or choose another address", err)
	}
	return err
}

func runTerms(ctx context.Context, cfg *rest.Config, o Options) (err error) {
	o.ready = &readiness{}
	if o.own == nil {
		o.own = &ownServer{}
	}
	if o.HealthAddress != "" {
		stop, err := serveProbes(o)
		if err != nil {
			return err
		}
		defer stop()
	}
	// With the same name, it need not wait for its own Lease to run out.
	identity, logged := newIdentity(), ""
	for again := false; ; again = true {
		if o.lock, err = newLock(cfg, o, identity); err != nil {
			return err
		}
		if err = operate(ctx, cfg, o); o.lock == nil || ctx.Err() != nil {
			return err
		}
		if lost := o.lock.Err(); lost != nil {
			err, logged = lost, ""
		} else if !again {
			return err
		}
		if o.lock.End("it starts over"); fmt.Sprint(err) != logged {
			logged = fmt.Sprint(err)
			o.Log.Warn("serving no device; starting over as a standby", "lease", o.lock.Describe(), "cause", err)
		}
		select {
		case <-time.After(o.Election.duration().Retry()):
		case <-ctx.Done():
			return nil
		}
	}
}

// readiness is a Runnable, which a manager starts once its caches are filled.
type readiness struct{ is atomic.Bool }

// NeedLeaderElection is false, since a standby is ready: a rolling update waits for that.
func (*readiness) NeedLeaderElection() bool { return false }

func (r *readiness) Start(ctx context.Context) error {
	r.is.Store(true)
	<-ctx.Done()
	r.is.Store(false)
	return nil
}

// serveProbes outlasts the managers, since a restart is no cure for an API server that is away.
func serveProbes(o Options) (stop func(), err error) {
	l, err := net.Listen("tcp", o.HealthAddress)
	if err != nil {
		return nil, fmt.Errorf("--health-address: %w", err)
	}
	o.Log.Info("answering probes", "address", l.Addr().String())
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !o.ready.is.Load() {
			http.Error(w, "the objects are not loaded", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	server := &http.Server{Handler: mux, ReadTimeout: 10 * time.Second, WriteTimeout: 10 * time.Second, MaxHeaderBytes: 8 << 10}
	go func() { _ = server.Serve(l) }() // If it fails, so do the probes.
	return func() { server.Close() }, nil
}
