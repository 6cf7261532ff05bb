//go:build interop

// Package cluster runs the end-to-end scripts with real kubectl: on a real
// kube-apiserver with the real garbage collector, where the operator holds only
// the rights that config/ renders, and on the lab.
package cluster

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/plumb-net/plumb/internal/schemastore"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/test/e2e"
	"github.com/plumb-net/plumb/test/interop/kubeenv"
	"github.com/plumb-net/plumb/test/interop/ygotdevice"
)

const (
	scripts = "test/interop/cluster/testdata/"

	// clusters is how many scripts run at once. An operator serves all
	// namespaces, so a script needs a cluster to itself while it runs.
	clusters = 2
)

func TestMain(m *testing.M) { e2e.Main(m) }

func TestKubectlOnTheLab(t *testing.T) {
	kubectl := kubeenv.Tool(t, "kubectl")
	e2e.Run(t, scripts+"lab/*.txtar", func(t testing.TB, work string) e2e.Site {
		site := e2e.Lab(t, work)
		site.Kubectl = kubectl
		return site
	})
}

func TestOnACluster(t *testing.T) {
	p := make(pool, clusters)
	for range clusters {
		p <- startCluster(t)
	}
	t.Run("shared", func(t *testing.T) { e2e.Run(t, "test/e2e/testdata/*.txtar", p.site) })
	t.Run("openconfig", func(t *testing.T) {
		t.Run("ygot", func(t *testing.T) { p.openConfig(t, "Stream", "5m", ygot()) })
		t.Run("ygot-polled", func(t *testing.T) { p.openConfig(t, "Poll", "1s", ygot(ygotdevice.RefuseSubscribe())) })
		t.Run("simulator", func(t *testing.T) { p.openConfig(t, "Stream", "5m", simulator) })
	})
	t.Run("access", p.access)
	t.Run("dashboard", func(t *testing.T) { e2e.Run(t, scripts+"dashboard/rights.txtar", withChromium(p.site)) })
	t.Run("deletions", func(t *testing.T) { e2e.Run(t, scripts+"deletions/*.txtar", p.site) })
	t.Run("install", p.testInstall)

	// These come last, since the garbage collector is slow to take up a CRD again.
	t.Run("crds", func(t *testing.T) { e2e.Run(t, scripts+"crds/*.txtar", p.site) })
}

func simulator(t testing.TB) e2e.Remote {
	files, err := schemastore.ReadDir(ygotdevice.Models(t), ".", []string{"models/**", "third_party/**"}, nil)
	must(t, err)
	models, err := schema.Compile(files)
	must(t, err)
	return e2e.Simulate(t, models)
}

func ygot(options ...ygotdevice.Option) func(testing.TB) e2e.Remote {
	return func(t testing.TB) e2e.Remote {
		d := ygotdevice.Start(t, options...)
		return e2e.Remote{Device: d, Address: d.Address, CA: d.CA, Username: d.Username, Password: d.Password}
	}
}

// A pool holds the clusters that no script is using.
type pool chan *cluster

// openConfig runs the story on a device that must come to be followed in the given mode.
func (p pool) openConfig(t *testing.T, mode, interval string, start func(testing.TB) e2e.Remote) {
	t.Parallel()
	root := filepath.Dir(ygotdevice.Models(t))
	e2e.Run(t, scripts+"openconfig.txtar", func(t testing.TB, work string) e2e.Site {
		site := p.site(t, work)
		site.Operator = append(site.Operator, "--schema-root", root)
		site.NewDevice = func() e2e.Remote { return start(t) }
		site.Env["SYNC"], site.Env["INTERVAL"] = mode, interval
		return site
	})
}

// site gives a script a cluster, and a new namespace in it.
func (p pool) site(t testing.TB, work string) e2e.Site {
	site, _ := p.siteOn(t, work)
	return site
}

func (p pool) siteOn(t testing.TB, work string) (e2e.Site, *cluster) {
	c := <-p
	t.Cleanup(func() { p <- c })
	namespace := strings.TrimPrefix(c.run(t, "create", "-f", "testdata/namespace.yaml", "-o", "name"), "namespace/")
	return c.site(t, work, namespace), c
}

func (c *cluster) site(t testing.TB, work, namespace string) e2e.Site {
	t.Cleanup(func() { c.empty(t, namespace) })

	config, err := clientcmd.LoadFromFile(c.admin)
	must(t, err)
	config.Contexts[config.CurrentContext].Namespace = namespace
	// The API server goes by the administrator's certificate, and the data server by this.
	config.AuthInfos[config.Contexts[config.CurrentContext].AuthInfo].Token = c.viewer
	kubeconfig := filepath.Join(work, "kubeconfig")
	must(t, clientcmd.WriteToFile(*config, kubeconfig))
	return e2e.Site{
		Operator: []string{"serve", "--kubeconfig", c.operator, "--leader-elect=false"}, Started: "msg=serving",
		Kubeconfig: kubeconfig, Kubectl: c.kubectl,
		Audit: filepath.Join(work, "audit.log"), PrintsAudit: true,
		Env: map[string]string{"NAMESPACE": namespace, "CRDS": c.crds, "KUBECACHEDIR": c.cache},
	}
}

type cluster struct {
	admin, operator      string // kubeconfigs
	viewer               string // a token that may list plumb's kinds
	kubectl, cache, crds string
}

func startCluster(t *testing.T) *cluster {
	config := filepath.Join(e2e.Root(t), "config")
	c := &cluster{kubectl: kubeenv.Tool(t, "kubectl"), admin: kubeenv.Start(t), cache: t.TempDir(), crds: filepath.Join(config, "crd")}
	c.run(t, "apply", "--server-side", "-k", config)
	c.run(t, "wait", "--for=condition=Established", "--timeout=2m", "crd", "--all")
	c.run(t, "create", "serviceaccount", "viewer")
	c.run(t, "create", "clusterrolebinding", "viewer", "--clusterrole", "plumb-viewer", "--serviceaccount", "default:viewer")
	c.viewer = c.run(t, "create", "token", "viewer")
	c.operator = kubeenv.KubeconfigAs(t, c.admin, home, "plumb")
	return c
}

func (c *cluster) run(t testing.TB, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(c.kubectl, append([]string{"--kubeconfig", c.admin, "--cache-dir", c.cache}, args...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("kubectl %q: %v\n%s", args, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// empty removes what the next script's operator would otherwise serve, and so
// keeps it from dialling ports that are no longer a script's.
func (c *cluster) empty(t testing.TB, namespace string) {
	const kinds = "targets,configs,deviations,schemas"
	c.run(t, "delete", kinds, "--all", "--wait=false", "-n", namespace)
	if held := strings.Fields(c.run(t, "get", kinds, "-o", "name", "-n", namespace)); len(held) > 0 {
		c.run(t, append([]string{"patch", "-n", namespace, "--type=merge", "-p", `{"metadata": {"finalizers": null}}`}, held...)...)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
