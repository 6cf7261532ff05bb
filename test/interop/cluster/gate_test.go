//go:build interop

package cluster

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/plumb-net/plumb/test/e2e"
	"github.com/plumb-net/plumb/test/interop/promenv"
)

const gateRules = `groups:
- name: network
  rules:
  - {alert: CoreDown, expr: core_up == 0, labels: {severity: critical}}
  - {alert: FanSlow, expr: vector(1), labels: {severity: warning}}
`

// Prometheus scrapes the script's file core.prom.
func TestARealPrometheusHoldsARollout(t *testing.T) {
	e2e.Run(t, scripts+"gate.txtar", func(t testing.TB, work string) e2e.Site {
		exporter := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/plain; version=0.0.4")
			w.Header().Set("Cache-Control", "no-store")
			http.ServeFile(w, r, filepath.Join(work, "core.prom"))
		}))
		t.Cleanup(exporter.Close)
		site := e2e.Lab(t, work)
		scrape := fmt.Sprintf("scrape_configs: [{job_name: core, static_configs: [{targets: [%q]}]}]\n", exporter.Listener.Addr())
		site.Env = map[string]string{"PROMETHEUS": promenv.Start(t, scrape, gateRules)}
		return site
	})
}
