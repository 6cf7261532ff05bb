// Package dashboard serves plumb's web pages.
//
// It has no rights of its own. Every request to the API server or a data server
// carries the token of the viewer who caused it, so RBAC decides what each
// viewer sees and does, and any replica can serve any viewer.
//
// Pages are rendered whole on the server, and work without JavaScript. A stream
// of events tells an open page when to fetch itself again. A Server is safe for
// concurrent use, and is sized for some dozens of people.
package dashboard

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
)

const (
	// requestTimeout bounds all that one page or action asks of other servers.
	requestTimeout = 30 * time.Second

	maxRequestBytes = 64 << 10 // of the headers, and of the body

	policy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

// Options say where and how to listen.
type Options struct {
	Address string

	// CertDir holds tls.crt and tls.key, which are read again when they change. Without it, there is no TLS.
	CertDir string

	Log *slog.Logger
}

// A Server is a dashboard that has its port.
type Server struct {
	listener net.Listener
	certs    *certwatcher.CertWatcher // nil without TLS
	log      *slog.Logger

	api         *rest.Config // without credentials
	vouch       Voucher
	sessions    sessions
	mirrors     mirrors
	invitations sync.Map // tokens, by the digest of a link's key
	streams     chan struct{}
}

// Listen takes the port, so that a mistake shows before anything else starts.
func Listen(o Options) (s *Server, err error) {
	s = &Server{log: o.Log, streams: make(chan struct{}, maxStreams)}
	if o.CertDir != "" {
		if s.certs, err = certwatcher.New(filepath.Join(o.CertDir, "tls.crt"), filepath.Join(o.CertDir, "tls.key")); err != nil {
			return nil, fmt.Errorf("the dashboard's certificate in %s: %w", o.CertDir, err)
		}
	}
	if s.listener, err = net.Listen("tcp", o.Address); err != nil {
		return nil, fmt.Errorf("the dashboard: %w", err)
	}
	if s.certs == nil && !s.address().IP.IsLoopback() {
		s.log.Warn("the dashboard has no TLS, so viewers' tokens cross the network in clear unless a proxy adds it", "address", o.Address)
	}
	return s, nil
}

func (s *Server) address() *net.TCPAddr { return s.listener.Addr().(*net.TCPAddr) }

// URL returns the address of the first page.
func (s *Server) URL() string {
	if s.certs != nil {
		return "https://" + s.address().String()
	}
	return "http://" + s.address().String()
}

// Close frees the port of a Server that may not have served.
func (s *Server) Close() { s.listener.Close() }

// Serve serves until the context ends. Of api it keeps the address and whom to trust, and no credentials.
func (s *Server) Serve(ctx context.Context, api *rest.Config, vouch Voucher) error {
	s.vouch, s.api = vouch, rest.AnonymousClientConfig(api)
	s.api.QPS, s.api.Timeout, s.api.WarningHandler = -1, 0, rest.NoWarnings{}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s.mirrors.lifetime = ctx
	server := &http.Server{
		Handler:           s.handler(),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    maxRequestBytes,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelDebug),
	}
	context.AfterFunc(ctx, func() { server.Close() })
	var err error
	if s.certs == nil {
		err = server.Serve(s.listener)
	} else {
		go func() {
			if err := s.certs.Start(ctx); err != nil {
				s.log.Error("the dashboard will not notice a new certificate", "error", err)
			}
		}()
		server.TLSConfig = &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: s.certs.GetCertificate}
		err = server.ServeTLS(s.listener, "", "")
	}
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return fmt.Errorf("the dashboard: %w", err)
}

const devicePattern = "/targets/{namespace}/{name}"

// routes holds all that needs a session, but for the stream of events.
var routes = map[string]func(*visit) error{
	"GET /{$}":                            (*visit).fleet,
	"GET /timeline":                       (*visit).fleetTimeline,
	"GET /rollouts":                       (*visit).rollouts,
	"GET " + devicePattern:                (*visit).device,
	"GET " + devicePattern + "/blame":     (*visit).blame,
	"GET " + devicePattern + "/timeline":  (*visit).deviceTimeline,
	"GET " + devicePattern + "/reject":    (*visit).askReject,
	"POST " + devicePattern + "/reject":   (*visit).reject,
	"POST " + devicePattern + "/hold":     (*visit).hold,
	"GET " + devicePattern + "/end-hold":  (*visit).askEndHold,
	"POST " + devicePattern + "/end-hold": (*visit).endHold,
	"POST /signout":                       (*visit).signOut,
	"/":                                   func(*visit) error { return refuse(http.StatusNotFound, "There is no such page.") },
}

func (s *Server) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /static/{file}", http.FileServerFS(files))
	mux.HandleFunc("GET /signin", s.followLink)
	mux.HandleFunc("POST /signin", s.signIn)
	mux.Handle("GET /events", s.signedIn(sessionLife, (*visit).events))
	for pattern, serve := range routes {
		mux.Handle(pattern, s.signedIn(requestTimeout, serve))
	}
	guarded := http.NewCrossOriginProtection().Handler(mux)
	return http.MaxBytesHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		// These are not the server's own timeouts, which would end a stream. They fail only on a closed connection.
		limits := http.NewResponseController(w)
		_ = limits.SetWriteDeadline(time.Now().Add(2 * requestTimeout))
		if r.ContentLength != 0 {
			_ = limits.SetReadDeadline(time.Now().Add(2 * requestTimeout))
		}
		guarded.ServeHTTP(w, r)
	}), maxRequestBytes)
}

// signedIn serves a route to those who have a session, and asks the others to sign in.
func (s *Server) signedIn(timeout time.Duration, serve func(*visit) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		session := s.sessionOf(r)
		if session == nil {
			s.askToken(w, http.StatusUnauthorized, signInPage{Next: returnTo(r)})
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), timeout)
		defer cancel()
		v := &visit{server: s, session: session, w: w, r: r, ctx: ctx, query: r.URL.Query(), name: r.PathValue("name")}
		v.namespace = cmp.Or(r.PathValue("namespace"), v.query.Get("namespace"), session.namespace)
		defer v.close()
		err := checkNames(v.namespace, v.name)
		if err == nil {
			err = serve(v)
		}
		if err != nil {
			v.fail(err)
		}
	}
}
