package e2e

import (
	"bufio"
	"bytes"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/google/go-containerregistry/pkg/registry"

	"github.com/plumb-net/plumb/internal/fleet/graph"
)

// A relay stands before a server, and spoils its replies on demand. It takes these words:
//
//	up              pass the replies on
//	down            close each connection
//	edit OLD NEW    replace text in each body
//	bloat           add as many spaces as a graph may have bytes
//	record          keep the last reply
//	replay          answer with the one that was kept
type relay struct {
	mu         sync.Mutex
	server     http.Handler
	spoil      func(*httptest.ResponseRecorder)
	last, kept httptest.ResponseRecorder
}

func (s *session) startRelay(server http.Handler) (r *relay, address string) {
	r = &relay{server: server}
	front := httptest.NewServer(r)
	s.t.Cleanup(front.Close)
	return r, front.Listener.Addr().String()
}

func (r *relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	reply := httptest.NewRecorder()
	r.server.ServeHTTP(reply, request)
	if r.last = *reply; r.spoil != nil {
		r.spoil(reply)
	}
	if maps.Copy(w.Header(), reply.Header()); request.Method != http.MethodHead {
		w.Header().Del("Content-Length")
	}
	w.WriteHeader(reply.Code)
	_, _ = w.Write(reply.Body.Bytes()) // A client may hang up on a bad reply.
}

func (r *relay) obey(args []string) error {
	if r == nil {
		return errUsage
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	rewrite := func(edit func(string) string) {
		r.spoil = func(reply *httptest.ResponseRecorder) { reply.Body = bytes.NewBufferString(edit(reply.Body.String())) }
	}
	switch word := args[0]; {
	case word == "up":
		r.spoil = nil
	case word == "down":
		r.spoil = func(*httptest.ResponseRecorder) { panic(http.ErrAbortHandler) }
	case word == "edit" && len(args) == 3:
		rewrite(strings.NewReplacer(args[1], args[2]).Replace)
	case word == "bloat":
		rewrite(func(body string) string { return body + strings.Repeat(" ", graph.MaxSize) })
	case word == "record":
		r.kept = r.last
	case word == "replay":
		r.spoil = func(reply *httptest.ResponseRecorder) { *reply = r.kept }
	default:
		return errUsage
	}
	return nil
}

// releaseServers are a script's registry and graph service.
type releaseServers struct {
	registry, graph *relay
	direct          string // the URL of the graph service, behind its relay
	stopGraph       func()
}

var quietLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelInfo)

func (s *session) onRegistry(args []string) error {
	if args[0] != "start" {
		return s.releases.registry.obey(args)
	}
	var address string
	s.releases.registry, address = s.startRelay(registry.New(registry.Logger(quietLog)))
	s.ts.Setenv("REPO", address+"/base")
	return nil
}

func (s *session) onGraph(args []string) error {
	r := &s.releases
	if args[0] != "start" {
		return r.graph.obey(args)
	}
	if r.graph == nil {
		var address string
		r.graph, address = s.startRelay(http.NotFoundHandler())
		s.ts.Setenv("GRAPH", "http://"+address)
		s.ts.Defer(func() { r.stopGraph() })
		r.stopGraph = func() {}
	}
	r.graph.mu.Lock()
	defer r.graph.mu.Unlock()
	r.stopGraph()
	if err := s.launchGraph(args[1:]); err != nil {
		return err
	}
	target, err := url.Parse(r.direct)
	r.graph.server = &httputil.ReverseProxy{Rewrite: func(p *httputil.ProxyRequest) { p.SetURL(target) }, ErrorLog: quietLog}
	return err
}

func (s *session) launchGraph(flags []string) error {
	cmd := exec.Command("plumb", append([]string{
		"graph", "serve", "--registry", s.ts.Getenv("REPO"), "--graph-data", "data", "--listen", "127.0.0.1:0", "--rescan", "200ms",
	}, flags...)...)
	var log bytes.Buffer
	cmd.Dir, cmd.Stderr = s.ts.MkAbs("."), &log
	cmd.Env = append(os.Environ(), "HOME="+cmd.Dir, lifeline+"="+s.ts.MkAbs("graph-metrics.txt"))
	if _, err := cmd.StdinPipe(); err != nil {
		return err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	s.releases.stopGraph = sync.OnceFunc(func() {
		_ = cmd.Process.Kill() // It may have ended already.
		_ = cmd.Wait()
	})
	line, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		s.releases.stopGraph()
		return fmt.Errorf("plumb graph serve ended with: %s", &log)
	}
	s.releases.direct = strings.TrimSuffix(strings.TrimPrefix(line, "graph: "), graph.Path+"\n")
	return nil
}

func (s *session) shows(args []string) (bool, string, error) {
	// A refusal is among the things that it may show.
	_ = s.plumb(append([]string{"graph", "show", "--url", s.releases.direct, "--channel", "stable"}, args[1:]...))
	saw := s.ts.ReadFile("stdout") + s.ts.ReadFile("stderr")
	ok, err := matches(args[0], saw)
	return ok, saw, err
}
