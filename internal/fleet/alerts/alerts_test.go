package alerts

import (
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const quiet = `{"status":"success","data":{"resultType":"vector","result":[]}}`

func TestOnlyAWholeEmptyAnswerOpensTheGate(t *testing.T) {
	vector := func(result string) string { return strings.Replace(quiet, "[]", result, 1) }
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{200, quiet, "[] <nil>"},
		{200, vector(`[{"metric":{"alertname":"B"}},{"metric":{"alertname":"A"}},{"metric":{"alertname":"B"}}]`), "[A B] <nil>"},
		{200, vector(`[{"metric":{}}]`), "[the gate's query] <nil>"},
		{200, vector(`null`), "not an instant vector"},
		{200, `{"status":"success","data":{"resultType":"scalar","result":[1,"0"]}}`, `"scalar", and not an instant vector`},
		{200, `{"warnings":["a store is away"],` + quiet[1:], "may be partial: a store is away"},
		{200, quiet[:40], "is not one of Prometheus's"},
		{200, "<html>sign in</html>", "is not one of Prometheus's"},
		{200, strings.Repeat(" ", maxReply) + quiet, "over the limit"},
		{400, `{"status":"error","error":"parse error"}`, "refuses the query: parse error"},
		{503, quiet, "status 503"},
		{302, "", "status 302"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}))
		names, err := Gate{URL: server.URL}.Firing(t.Context())
		server.Close()
		if got := fmt.Sprintf("%v %v", names, err); !strings.Contains(got, c.want) {
			t.Errorf("%d %.60s gives %s, want %s", c.status, c.body, got, c.want)
		}
	}
}

func TestTheGateLogsInAndVerifies(t *testing.T) {
	asked := make(chan string, 1)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- fmt.Sprintln(r.URL.Path, r.FormValue("query"), r.Header.Get("Authorization"))
		_, _ = io.WriteString(w, quiet)
	}))
	defer server.Close()
	gate := Gate{URL: server.URL + "/prom/", Query: "a & b", Token: "t"}
	if _, err := gate.Firing(t.Context()); err == nil {
		t.Fatal("an unknown certificate is trusted")
	}
	gate.CA = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	if _, err := gate.Firing(t.Context()); err != nil {
		t.Fatal(err)
	}
	if got := <-asked; got != "/prom/api/v1/query a & b Bearer t\n" {
		t.Errorf("it asked %q", got)
	}
}
