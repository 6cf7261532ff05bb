package graph

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// ServerOptions describe a graph service.
type ServerOptions struct {
	Origin  Origin
	DataDir string // holds channels/*.yaml and blocked-edges/*.yaml

	// Key signs each reply, unless it is nil. A signature expires ValidFor
	// after the Origin and the graph data were last both good.
	Key      ed25519.PrivateKey
	ValidFor time.Duration
}

// A Server is a graph service. Its replies are made by Scan, and a request
// never waits for one.
type Server struct {
	options ServerOptions
	replies atomic.Pointer[replies]

	// The last good inputs are kept apart, so that an edge can be blocked
	// while the registry is away.
	mu      sync.Mutex
	data    dated[*data]
	origins map[string]dated[*Graph]
	issued  time.Time
}

type dated[T any] struct {
	value   T
	expires time.Time
}

type replies struct {
	byChannel       map[string]*reply // nil for one that has had no good scan
	issued, expires time.Time         // for any other channel
}

type reply struct {
	body   []byte
	header http.Header
}

// NewServer reads the graph data. Until a Scan succeeds, its channels are unavailable.
func NewServer(o ServerOptions) (*Server, error) {
	d, err := readData(o.DataDir)
	if err != nil {
		return nil, err
	}
	s := &Server{options: o, origins: map[string]dated[*Graph]{}}
	s.data = dated[*data]{d, time.Now().Add(o.ValidFor)}
	s.replies.Store(&replies{})
	return s, s.publish()
}

// Scan reads the graph data and the Origin again. For what fails, the last good
// one stays in use, and the error says why.
func (s *Server) Scan(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	expires := time.Now().Add(s.options.ValidFor)
	d, errData := readData(s.options.DataDir)
	if errData == nil {
		s.data = dated[*data]{d, expires}
	}
	graphs, errOrigin := s.options.Origin(ctx, slices.Sorted(maps.Keys(s.data.value.channels)))
	for channel, g := range graphs {
		s.origins[channel] = dated[*Graph]{g, expires}
		if g.Signed {
			s.origins[channel] = dated[*Graph]{g, earlier(expires, g.Expires)}
		}
	}
	return errors.Join(errData, errOrigin, s.publish())
}

func (s *Server) publish() error {
	// If the clock is set back, clients must not take the graph for a replay.
	if now := time.Now().Round(0); now.After(s.issued) {
		s.issued = now
	}
	var errs []error
	last := s.replies.Load()
	next := &replies{byChannel: map[string]*reply{}, issued: s.issued, expires: s.data.expires}
	for _, channel := range slices.Sorted(maps.Keys(s.data.value.channels)) {
		next.byChannel[channel] = last.byChannel[channel]
		origin, known := s.origins[channel]
		if !known {
			continue
		}
		body, err := s.body(origin.value, channel)
		if err != nil {
			errs = append(errs, fmt.Errorf("channel %s: %w", channel, err))
			continue
		}
		next.byChannel[channel] = s.reply(channel, body, s.issued, earlier(origin.expires, s.data.expires))
	}
	s.replies.Store(next)
	return errors.Join(errs...)
}

func (s *Server) body(all *Graph, channel string) ([]byte, error) {
	g, err := s.data.value.filter(all, channel)
	if err != nil {
		return nil, err
	}
	return g.encode()
}

func (s *Server) reply(channel string, body []byte, issued, expires time.Time) *reply {
	if s.options.Key == nil {
		return &reply{body: body}
	}
	return &reply{body: body, header: sign(s.options.Key, channel, body, issued, expires)}
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
