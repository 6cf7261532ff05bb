//go:build interop

package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	promapi "github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	"github.com/plumb-net/plumb/test/e2e"
	"github.com/plumb-net/plumb/test/interop/kubeenv"
	"github.com/plumb-net/plumb/test/interop/promenv"
)

var metricName = regexp.MustCompile(`plumb_\w+`)

func repositoryFile(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join(e2e.Root(t), name))
	must(t, err)
	return string(text)
}

func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = e2e.Root(t)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, args, err, out)
	}
	return string(out)
}

func TestTheAlertRules(t *testing.T) {
	output(t, "promtool", "check", "rules", "--lint=all", "--lint-fatal", "config/monitoring/rules.yaml")
	output(t, "promtool", "test", "rules", "config/monitoring/rules_test.yaml")

	var file struct {
		Groups []struct {
			Rules []struct {
				Alert  string
				Labels struct{ Severity string }
			}
		}
	}
	must(t, yaml.Unmarshal([]byte(repositoryFile(t, "config/monitoring/rules.yaml")), &file))
	built := output(t, kubeenv.Tool(t, "kubectl"), "kustomize", "config/monitoring")
	for _, rule := range file.Groups[0].Rules {
		if s := rule.Labels.Severity; s != "warning" && s != "info" {
			t.Errorf("%s is %q, and no alert of plumb's may stop a rollout", rule.Alert, s)
		}
		for place, has := range map[string]bool{
			"the kustomization": strings.Contains(built, "alert: "+rule.Alert+"\n"),
			"the rules' tests":  strings.Contains(repositoryFile(t, "config/monitoring/rules_test.yaml"), rule.Alert),
			"the docs":          strings.Contains(repositoryFile(t, "docs/monitoring.md"), "`"+rule.Alert+"` | "+rule.Labels.Severity),
		} {
			if !has {
				t.Errorf("%s is not in %s", rule.Alert, place)
			}
		}
	}
}

const monitored = `apiVersion: plumb.dev/v1alpha1
kind: ConfigSet
metadata: {name: base}
spec:
  targetSelector: {}
  template: {spec: {config: [{path: /lldp/enabled, value: true}]}}
---
apiVersion: plumb.dev/v1alpha1
kind: Config
metadata: {name: bad}
spec: {targetName: leaf2, config: [{path: /lldp/enabled, value: 7}]}
`

func TestPrometheusScrapesALab(t *testing.T) {
	// Other tests take no port on this address, so it stays free until the lab starts.
	listener, err := net.Listen("tcp", "127.0.0.2:0")
	must(t, err)
	address, dir := listener.Addr().String(), t.TempDir()
	must(t, listener.Close())
	lab := exec.CommandContext(t.Context(), "plumb", "lab", "--dir", dir, "--devices", "2", "--metrics-address", address)
	lab.Stdout, lab.Stderr = t.Output(), t.Output()
	must(t, lab.Start())
	t.Cleanup(func() { _ = lab.Wait() }) // It ends by being killed.

	rules := repositoryFile(t, "config/monitoring/rules.yaml")
	url := promenv.Start(t, fmt.Sprintf("scrape_configs: [{job_name: plumb, static_configs: [{targets: [%q]}]}]", address), rules)
	client, err := promapi.NewClient(promapi.Config{Address: url})
	must(t, err)
	prometheus := promv1.NewAPI(client)
	finds := func(query string) {
		t.Helper()
		err := wait.PollUntilContextTimeout(t.Context(), 100*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
			found, _, err := prometheus.Query(ctx, query, time.Now())
			return err == nil && found.String() != "" && !strings.Contains(found.String(), "NaN"), err
		})
		if err != nil {
			scraped, _ := prometheus.Targets(t.Context())
			t.Fatalf("%s finds nothing: %v; the scrapes are %+v", query, err, scraped.Active)
		}
	}

	finds(`plumb_targets{state="InSync"} == 2`)
	must(t, os.WriteFile(filepath.Join(dir, "monitored.yaml"), []byte(monitored), 0o600))
	output(t, "plumb", "apply", "-f", filepath.Join(dir, "monitored.yaml"), "--kubeconfig", filepath.Join(dir, "kubeconfig"))
	finds(`plumb_rollout_phase{set_namespace="default", set="base", phase="Complete", reason="RolledOut"}`)
	finds(`plumb_rollout_targets{set="base", state="done"} == 2`)
	finds(`plumb_failing_objects{kind="Config", reason="Invalid"} == 1`)
	finds(`ALERTS{alertname="PlumbObjectsFailing", alertstate="pending"}`)
	output(t, "plumb", "sim", "set", "leaf1", "/lldp/enabled", "false", "--dir", dir)
	finds(`plumb_reverts_total{cause="revert"} == 1`)

	grafana, docs := repositoryFile(t, "config/monitoring/grafana.json"), repositoryFile(t, "docs/monitoring.md")
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	if must(t, json.Unmarshal([]byte(grafana), &dashboard)); len(dashboard.Panels) == 0 {
		t.Fatal("the dashboard has no panels")
	}
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			finds(strings.ReplaceAll(target.Expr, "$__rate_interval", "10m"))
		}
	}
	for _, name := range metricName.FindAllString(rules+grafana+docs, -1) {
		finds(fmt.Sprintf(`{__name__=~"%s(_count)?"}`, name))
	}

	metadata, err := prometheus.Metadata(t.Context(), "", "")
	must(t, err)
	for name := range metadata {
		if strings.HasPrefix(name, "plumb_") && !strings.Contains(docs, "`"+name+"`") {
			t.Errorf("%s is not in the docs", name)
		}
	}
	// A label that names a Target, a Config or a path would grow with the fleet.
	series, _, err := prometheus.Query(t.Context(), `{__name__=~"plumb_.*"}`, time.Now())
	must(t, err)
	if named := regexp.MustCompile(`.*(leaf\d|bad|lldp).*`).FindString(series.String()); named != "" {
		t.Errorf("a series is not bounded: %s", named)
	}
}
