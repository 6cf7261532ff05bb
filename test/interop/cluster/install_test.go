//go:build interop

package cluster

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/plumb-net/plumb/test/e2e"
)

// home is the namespace that config/ installs plumb in.
const home = "plumb-system"

// No kubelet runs here, so a Deployment is checked in two halves: the API server
// admits its Pod, and its arguments run as a process with its ServiceAccount's rights.
func (p pool) testInstall(t *testing.T) {
	config := filepath.Join(e2e.Root(t), "config")
	t.Run("roles", func(t *testing.T) { e2e.Run(t, scripts+"roles.txtar", p.site) })

	c := <-p
	defer func() { p <- c }()
	t.Run("crds", func(t *testing.T) {
		if got, want := c.run(t, "get", "crd", "-o", "name"), c.run(t, "create", "--dry-run=client", "-f", c.crds, "-o", "name"); len(got) != len(want) {
			t.Errorf("config/kustomization.yaml installs\n%s\nbut config/crd holds\n%s", got, want)
		}
	})
	t.Run("whole", func(t *testing.T) { c.testDeployment(t, config, "plumb") })
	t.Run("shard", func(t *testing.T) { c.testDeployment(t, filepath.Join(config, "shard"), "plumb-east") })

	overlay := filepath.Join(config, "single-namespace")
	c.run(t, "create", "namespace", "network")
	c.run(t, "delete", "clusterrolebinding", "plumb")
	c.run(t, "apply", "--server-side", "-k", overlay)
	defer func() {
		c.run(t, "delete", "-n", "network", "rolebinding/plumb", "clusterrolebinding/plumb-cluster")
		c.run(t, "apply", "--server-side", "-k", config)
	}()
	t.Run("single-namespace", func(t *testing.T) {
		c.testDeployment(t, overlay, "plumb.network")
		if out, _ := c.try(nil, "auth", "can-i", "get", "secrets", "-n", "default", "--as", "system:serviceaccount:"+home+":plumb"); !strings.HasPrefix(out, "no") {
			t.Errorf("may the operator read the Secrets of another namespace? %s", out)
		}
		e2e.Run(t, "test/e2e/testdata/story.txtar", func(t testing.TB, work string) e2e.Site {
			site := c.site(t, work, "network")
			site.Operator = append(site.Operator, "--namespace=network")
			return site
		})
	})
}

func (c *cluster) try(input []byte, args ...string) (string, error) {
	cmd := exec.Command(c.kubectl, append([]string{"--kubeconfig", c.admin, "--cache-dir", c.cache}, args...)...)
	cmd.Stdin = bytes.NewReader(input)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (c *cluster) testDeployment(t *testing.T, folder, lease string) {
	rendered := c.run(t, "kustomize", folder)
	if out, err := c.try([]byte(rendered), "apply", "--server-side", "--dry-run=server", "--warnings-as-errors", "-f", "-"); err != nil {
		t.Fatalf("a dry run: %v\n%s", err, out)
	}
	var d appsv1.Deployment
	for document := range strings.SplitSeq(rendered, "\n---\n") {
		if strings.Contains(document, "\nkind: Deployment\n") {
			must(t, yaml.UnmarshalStrict([]byte(document), &d))
		}
	}

	pod := corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: d.Spec.Template.ObjectMeta, Spec: d.Spec.Template.Spec}
	pod.Name, pod.Namespace = d.Name, d.Namespace
	admit := func() (string, error) {
		manifest, err := json.Marshal(pod)
		must(t, err)
		return c.try(manifest, "create", "--dry-run=server", "--warnings-as-errors", "-f", "-")
	}
	if out, err := admit(); err != nil {
		t.Errorf("the Pod is refused: %v\n%s", err, out)
	}
	pod.Spec.SecurityContext = nil
	if out, err := admit(); err == nil || !strings.Contains(out, `forbidden: violates PodSecurity "restricted`) {
		t.Errorf("the namespace does not enforce the restricted level: %s", out)
	}
	c.testContainer(t, pod.Spec.Containers[0], lease)
}

// testContainer runs the arguments, with each port moved to a free one on loopback.
func (c *cluster) testContainer(t *testing.T, container corev1.Container, lease string) {
	args, addresses := slices.Clone(container.Args), map[string]string{}
	for _, port := range container.Ports {
		flag := "--" + port.Name + "-address="
		i := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, flag) })
		if i < 0 || !strings.HasSuffix(args[i], fmt.Sprint(":", port.ContainerPort)) {
			t.Fatalf("no argument in %q listens on the port %s, %d", args, port.Name, port.ContainerPort)
		}
		free, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		must(t, free.Close())
		addresses[port.Name] = free.Addr().String()
		args[i] = flag + addresses[port.Name]
	}
	for i := range args {
		if args[i] = strings.ReplaceAll(args[i], "$(POD_IP)", "127.0.0.1"); strings.Contains(args[i], "=:") {
			t.Fatalf("%s listens on a port that the container does not name", args[i])
		}
	}
	plumb := exec.Command("plumb", args...)
	plumb.Env, plumb.Stderr = append(os.Environ(), "KUBECONFIG="+c.operator), t.Output()
	must(t, plumb.Start())
	ended := make(chan error, 1)
	go func() { ended <- plumb.Wait() }()
	defer plumb.Process.Kill() //nolint:errcheck // It has ended, unless the test has failed.

	await := func(what string, done func() bool) {
		for deadline := time.After(2 * time.Minute); !done(); {
			select {
			case err := <-ended:
				t.Fatalf("plumb %q ended: %v", args, err)
			case <-deadline:
				t.Fatalf("waited in vain for %s", what)
			case <-time.After(100 * time.Millisecond):
			}
		}
	}
	live, ready := container.LivenessProbe.HTTPGet, container.ReadinessProbe.HTTPGet
	for _, page := range []string{addresses[live.Port.StrVal] + live.Path, addresses[ready.Port.StrVal] + ready.Path, addresses["metrics"] + "/metrics"} {
		await(page, func() bool {
			response, err := http.Get("http://" + page)
			return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
		})
	}
	await("the Lease "+lease, func() bool {
		holder, err := c.try(nil, "get", "lease", lease, "-n", home, "-o", "jsonpath={.spec.holderIdentity}")
		return err == nil && holder != ""
	})
	must(t, plumb.Process.Signal(os.Interrupt))
	must(t, <-ended)
}
