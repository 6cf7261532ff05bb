package lab

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/registry"

	"github.com/plumb-net/plumb/internal/atomicfile"
)

const maxRegistryRequest = 4 << 20

// A labRegistry is an OCI registry for trying releases. The library keeps blobs
// on disk but manifests in memory, so each change to those is kept in a journal.
type labRegistry struct {
	inner http.Handler

	mu      sync.Mutex
	journal *os.File
}

// A manifestChange is one line of the journal.
type manifestChange struct {
	Method      string `json:"method"`
	Path        string `json:"path"`
	ContentType string `json:"contentType"`
	Body        []byte `json:"body"`
}

// startRegistry serves the registry of a folder, on the port that it last had if that is free.
func (l *lab) startRegistry() (address string, stop func(), err error) {
	dir := filepath.Join(l.Dir, "registry")
	r, err := openRegistry(dir)
	if err != nil {
		return "", nil, err
	}
	file := filepath.Join(dir, "address")
	text, _ := os.ReadFile(file) // A new lab has none.
	var listener net.Listener
	if old, err := netip.ParseAddrPort(strings.TrimSpace(string(text))); err == nil && old.Addr().IsLoopback() {
		if listener, err = net.Listen("tcp", old.String()); err != nil {
			l.note("The registry's port %d is taken, so it has a new one.", old.Port())
		}
	}
	if listener == nil {
		if listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
			return "", nil, errors.Join(err, r.journal.Close())
		}
	}
	address = listener.Addr().String()
	if err := atomicfile.Write(file, []byte(address+"\n")); err != nil {
		return "", nil, errors.Join(err, listener.Close(), r.journal.Close())
	}
	server := &http.Server{Handler: r, ReadTimeout: time.Minute}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) }) // If the listener fails, its clients say so.
	return address, func() {
		server.Close()
		serving.Wait()
		r.journal.Close()
	}, nil
}

func openRegistry(dir string) (*labRegistry, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	journal, err := os.OpenFile(filepath.Join(dir, "manifests-v1.jsonl"), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	lines, err := io.ReadAll(journal)
	if err != nil {
		return nil, errors.Join(err, journal.Close())
	}
	r := &labRegistry{journal: journal, inner: registry.New(
		registry.WithBlobHandler(registry.NewDiskBlobHandler(dir)),
		registry.Logger(slog.NewLogLogger(slog.DiscardHandler, slog.LevelInfo)),
	)}
	for line := range bytes.Lines(lines) {
		// A line that a crash cut short was never acknowledged.
		if change := (manifestChange{}); json.Unmarshal(line, &change) == nil {
			r.apply(change)
		}
	}
	return r, nil
}

func (r *labRegistry) apply(c manifestChange) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodPut, "/", bytes.NewReader(c.Body))
	request.Method, request.URL.Path = c.Method, c.Path
	request.Header.Set("Content-Type", c.ContentType)
	reply := httptest.NewRecorder()
	r.inner.ServeHTTP(reply, request)
	return reply
}

func (r *labRegistry) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	// It has no login, so a web page must not reach it under a name of its own.
	if host, _, _ := net.SplitHostPort(req.Host); host != "localhost" && !net.ParseIP(host).IsLoopback() {
		http.Error(w, "the lab's registry answers only to a loopback address", http.StatusForbidden)
		return
	}
	// The library would take the start of a body that is cut off for all of it.
	body, err := io.ReadAll(http.MaxBytesReader(w, req.Body, maxRegistryRequest))
	if err != nil {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	if path.Base(path.Dir(req.URL.Path)) != "manifests" || req.Method != http.MethodPut && req.Method != http.MethodDelete {
		req.Body = io.NopCloser(bytes.NewReader(body))
		r.inner.ServeHTTP(w, req)
		return
	}
	reply, err := r.change(manifestChange{req.Method, req.URL.Path, req.Header.Get("Content-Type"), body})
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w) // The client knows what it missed.
}

// change writes ahead. A change that is refused now is refused again at each start.
func (r *labRegistry) change(c manifestChange) (*httptest.ResponseRecorder, error) {
	line, err := json.Marshal(c)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	// The line end goes first, to close a line that was cut short.
	if _, err := r.journal.Write(append([]byte("\n"), line...)); err != nil {
		return nil, err
	}
	return r.apply(c), nil
}
