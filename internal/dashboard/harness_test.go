package dashboard

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"
	"k8s.io/client-go/rest"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/dataserver/api"
)

const goodToken = "the-viewers-token"

// A world is a dashboard, before an API server and a data server that serve
// fixed objects of namespace net, and only to goodToken.
type world struct {
	api.UnimplementedDataServerServer
	t      testing.TB
	server *Server
	client *http.Client
	expire chan struct{} // once closed, a watch that has a time limit ends
	served string        // the part of a Target's status that names the data server
	calls  atomic.Int32  // to the data server

	mu      sync.Mutex
	objects map[string][]string // JSON, by resource
	writes  []string
	revoked bool // the token
	denied  bool // its rights
	leaves  []*api.Leaf
	records []*api.Record
}

const foreignShard = "foreign"

func vouch(_ context.Context, t *v1alpha1.Target) error {
	if t.Labels[v1alpha1.LabelShard] == foreignShard {
		return errors.New("it is a stranger")
	}
	return nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newWorld(t testing.TB, o Options) *world {
	w := &world{t: t, objects: map[string][]string{}, expire: make(chan struct{})}
	cluster := httptest.NewUnstartedServer(http.HandlerFunc(w.serveAPI))
	cluster.EnableHTTP2 = true
	cluster.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelInfo) // Mirrors hang up as a test ends.
	cluster.StartTLS()
	t.Cleanup(cluster.Close)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	data := grpc.NewServer(grpc.InTapHandle(func(ctx context.Context, _ *tap.Info) (context.Context, error) {
		w.calls.Add(1)
		return ctx, nil
	}), grpc.Creds(credentials.NewTLS(&tls.Config{Certificates: cluster.TLS.Certificates})))
	api.RegisterDataServerServer(data, w)
	go func() { _ = data.Serve(listener) }()
	t.Cleanup(data.Stop)
	w.served = fmt.Sprintf(`"dataServer": %q, "dataServerKey": %q`, listener.Addr(), api.Key(cluster.Certificate()))

	o.Address, o.Log = "127.0.0.1:0", slog.New(slog.NewTextHandler(t.Output(), nil))
	w.server, err = Listen(o)
	must(t, err)
	ended := make(chan error)
	go func() {
		// The operator's own token would get everything, if the dashboard ever used it.
		ended <- w.server.Serve(t.Context(), &rest.Config{Host: cluster.URL, BearerToken: goodToken, TLSClientConfig: rest.TLSClientConfig{Insecure: true}}, vouch)
	}()
	t.Cleanup(func() { must(t, <-ended) })
	jar, err := cookiejar.New(nil)
	must(t, err)
	w.client = &http.Client{Jar: jar, Transport: cluster.Client().Transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return w
}

// add takes an object's name, and its other members as JSON.
func (w *world) add(kind, name, metadata, members string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	resource := strings.ToLower(kind) + "s"
	w.objects[resource] = append(w.objects[resource], fmt.Sprintf(
		`{"apiVersion": "plumb.dev/v1alpha1", "kind": %q, "metadata": {"name": %q, "namespace": "net", "resourceVersion": "1" %s}, %s}`, kind, name, metadata, members))
}

func (w *world) addTarget(name, metadata, ready, reason string) {
	w.add("Target", name, metadata, fmt.Sprintf(`"spec": {"address": "192.0.2.1:830"},
		"status": {%s, "conditions": [{"type": "Ready", "status": %q, "reason": %q}]}`, w.served, ready, reason))
}

func (w *world) serveAPI(out http.ResponseWriter, r *http.Request) {
	out.Header().Set("Content-Type", "application/json")
	code, body := w.answer(r)
	out.WriteHeader(code)
	if code != http.StatusOK {
		body = fmt.Sprintf(`{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": %d, "reason": %q}`, code, strings.ReplaceAll(http.StatusText(code), " ", ""))
	}
	fmt.Fprint(out, body)
	if body == "" { // A watch, in which nothing happens.
		out.(http.Flusher).Flush()
		expire := w.expire
		if r.URL.Query().Get("timeoutSeconds") != "60" {
			expire = nil
		}
		select {
		case <-r.Context().Done():
		case <-expire:
		}
	}
}

func (w *world) answer(r *http.Request) (int, string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	rest, inNamespace := strings.CutPrefix(r.URL.Path, "/apis/plumb.dev/v1alpha1/namespaces/net/")
	resource, name, _ := strings.Cut(rest, "/")
	switch {
	case r.Header.Get("Authorization") != "Bearer "+goodToken || w.revoked:
		return http.StatusUnauthorized, ""
	case !inNamespace || w.denied:
		return http.StatusForbidden, ""
	case r.URL.Query().Has("sendInitialEvents"):
		return http.StatusBadRequest, ""
	case r.URL.Query().Has("watch"):
		return http.StatusOK, ""
	case name == "":
		return http.StatusOK, `{"apiVersion": "v1", "kind": "List", "metadata": {"resourceVersion": "1"}, "items": [` + strings.Join(w.objects[resource], ",") + "]}"
	case r.Method != http.MethodGet:
		body, _ := io.ReadAll(r.Body)
		w.writes = append(w.writes, rest+" "+string(body))
	}
	for _, object := range w.objects[resource] {
		if strings.Contains(object, `"metadata": {"name": "`+name+`"`) {
			return http.StatusOK, object
		}
	}
	return http.StatusNotFound, ""
}

func authorize(ctx context.Context) error {
	if tokens := metadata.ValueFromIncomingContext(ctx, "authorization"); len(tokens) != 1 || tokens[0] != "Bearer "+goodToken {
		return status.Error(codes.Unauthenticated, "a wrong token")
	}
	return nil
}

func (w *world) Blame(ctx context.Context, _ *api.BlameRequest) (*api.BlameResponse, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return &api.BlameResponse{Leaves: w.leaves}, authorize(ctx)
}

func (w *world) History(ctx context.Context, _ *api.HistoryRequest) (*api.HistoryResponse, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return &api.HistoryResponse{Records: w.records}, authorize(ctx)
}

func (w *world) change(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

// written returns the writes to the API server since the last call.
func (w *world) written() (all string) {
	w.change(func() { all, w.writes = strings.Join(w.writes, "\n"), nil })
	return all
}

type reply struct {
	header http.Header
	body   string
}

// ask sends a request such as "GET /", with headers in pairs, and checks its status.
func (w *world) ask(want int, line string, form url.Values, headers ...string) reply {
	w.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	r, err := http.NewRequestWithContext(w.t.Context(), method, w.server.URL()+path, strings.NewReader(form.Encode()))
	must(w.t, err)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	response, err := w.client.Do(r)
	must(w.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(w.t, err)
	if response.StatusCode != want {
		w.t.Fatalf("%s: got status %d, want %d:\n%.3000s", line, response.StatusCode, want, body)
	}
	return reply{response.Header, string(body)}
}

func (w *world) signIn() reply {
	w.t.Helper()
	return w.ask(http.StatusSeeOther, "POST /signin", url.Values{"token": {" Bearer " + goodToken + "\r\n"}, "namespace": {"net"}})
}

// shows checks that a page holds some texts in order, and none of those that start with "!".
func (w *world) shows(path string, texts ...string) string {
	w.t.Helper()
	page := w.ask(http.StatusOK, "GET "+path, nil).body
	rest := page
	for _, text := range texts {
		var ok bool
		if absent, negated := strings.CutPrefix(text, "!"); negated {
			ok = !strings.Contains(page, absent)
		} else {
			_, rest, ok = strings.Cut(rest, text)
		}
		if !ok {
			w.t.Fatalf("%s: %q does not hold in\n%.6000s", path, text, page)
		}
	}
	return page
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}
