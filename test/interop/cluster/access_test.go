//go:build interop

package cluster

import (
	"crypto/tls"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/status"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/plumb-net/plumb/dataserver/api"
	"github.com/plumb-net/plumb/internal/live/livetest"
)

// lonely has no Schema, so it is served and never dialled.
const lonely = `{"apiVersion": "plumb.dev/v1alpha1", "kind": "Target", "metadata": {"name": "lonely"}, "spec": {"address": "127.0.0.1:1", "schemaName": "none"}}`

// access checks who may call the data server, when the cluster decides.
func (p pool) access(t *testing.T) {
	work := t.TempDir()
	site, c := p.siteOn(t, work)
	namespace := site.Env["NAMESPACE"]
	tokenOf := func(namespace, name, resources string) string {
		c.run(t, "create", "serviceaccount", name, "-n", namespace)
		c.run(t, "create", "role", name, "-n", namespace, "--verb", "get,list", "--resource", resources)
		c.run(t, "create", "rolebinding", name, "-n", namespace, "--role", name, "--serviceaccount", namespace+":"+name)
		return c.run(t, "create", "token", name, "-n", namespace)
	}
	const kinds = "targets.plumb.dev,configs.plumb.dev,deviations.plumb.dev"
	own, partial, foreign := tokenOf(namespace, "own", kinds), tokenOf(namespace, "partial", "targets.plumb.dev"), tokenOf("default", namespace, kinds)

	operator := exec.Command("plumb", site.Operator...)
	operator.Stderr = t.Output()
	must(t, operator.Start())
	t.Cleanup(func() {
		_ = operator.Process.Kill()
		_ = operator.Wait()
	})
	must(t, os.WriteFile(filepath.Join(work, "target.json"), []byte(lonely), 0o600))
	c.run(t, "apply", "-n", namespace, "-f", filepath.Join(work, "target.json"))
	c.run(t, "wait", "-n", namespace, "--timeout=2m", "--for=jsonpath={.status.dataServerKey}", "target/lonely")
	address, key, _ := strings.Cut(c.run(t, "get", "-n", namespace, "target/lonely", "-o", "jsonpath={.status.dataServer} {.status.dataServerKey}"), " ")

	with := func(token string) grpc.ClientConnInterface {
		client, err := api.Dial(address, key, token)
		must(t, err)
		t.Cleanup(func() { _ = client.Close() })
		return client.Conn()
	}
	bare, err := grpc.NewClient("passthrough:///"+address, grpc.WithTransportCredentials(credentials.NewTLS(&tls.Config{InsecureSkipVerify: true})))
	must(t, err)
	defer bare.Close()
	for _, caller := range []struct {
		who  string
		conn grpc.ClientConnInterface
		want codes.Code
	}{
		{"no token", bare, codes.Unauthenticated},
		{"a wrong token", with("wrong"), codes.Unauthenticated},
		{"another namespace's token", with(foreign), codes.PermissionDenied},
		{"a token for Targets alone", with(partial), codes.PermissionDenied},
		{"the namespace's token", with(own), codes.OK},
	} {
		for method, err := range livetest.CallAll(t.Context(), caller.conn, namespace, "lonely") {
			got := status.Code(err)
			// These are about the question and the unread device, and come after the check of rights.
			if caller.want == codes.OK && (got == codes.FailedPrecondition || got == codes.NotFound || got == codes.InvalidArgument) {
				continue
			}
			if got != caller.want {
				t.Errorf("%s gives %s %v, want %v", method, caller.who, err, caller.want)
			}
		}
	}

	const answered = "nothing has been written"
	for _, use := range []struct {
		want string
		args []string
	}{
		{"pass --token", []string{"--kubeconfig", c.admin}},
		{answered, []string{"--kubeconfig", c.admin, "--token", own}},
		{answered, []string{"--kubeconfig", c.admin, "--token", own, "--server", strings.Replace(address, "127.0.0.1", "localhost", 1)}},
		{"may not list targets in namespace " + namespace, []string{"--kubeconfig", c.admin, "--token", foreign}},
		{answered, []string{"--kubeconfig", withPlugin(t, c.admin, own)}},
	} {
		if out, _ := exec.Command("plumb", append([]string{"history", "lonely", "-n", namespace}, use.args...)...).CombinedOutput(); !strings.Contains(string(out), use.want) {
			t.Errorf("plumb history says %q, want %q", out, use.want)
		}
	}
}

// withPlugin returns a kubeconfig whose only credential is a plugin that prints the token.
func withPlugin(t *testing.T, kubeconfig, token string) string {
	const version = "client.authentication.k8s.io/v1"
	config, err := clientcmd.LoadFromFile(kubeconfig)
	must(t, err)
	config.AuthInfos[config.Contexts[config.CurrentContext].AuthInfo] = &clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
		APIVersion: version, InteractiveMode: clientcmdapi.NeverExecInteractiveMode, Command: "echo",
		Args: []string{fmt.Sprintf(`{"apiVersion": %q, "kind": "ExecCredential", "status": {"token": %q}}`, version, token)},
	}}
	path := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, clientcmd.WriteToFile(*config, path))
	return path
}
