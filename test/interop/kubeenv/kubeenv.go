//go:build interop

// Package kubeenv gives a test a real Kubernetes control plane of its own:
// kube-apiserver with RBAC, and the garbage collector and Namespace controller
// of kube-controller-manager. The programs come from hack/install-tools.sh.
//
// Everything listens on loopback and ends with the test. Tests may start
// clusters in parallel; each takes some seconds and a few hundred megabytes.
package kubeenv

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"go.etcd.io/etcd/server/v3/embed"
	"go.uber.org/zap"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

const (
	startTimeout = 2 * time.Minute

	// logTail is how many bytes of a program's log a failed test shows.
	logTail = 2 << 10
)

// Tool returns the path of a program in the tools folder, or else on PATH. It
// skips the test if there is none.
func Tool(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("PLUMB_TOOLS")
	if dir == "" {
		dir = os.ExpandEnv("$HOME/.cache/plumb-tools")
	}
	for _, candidate := range []string{filepath.Join(dir, "bin", name), name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	t.Skipf("%s is neither in %s/bin nor on PATH; run hack/install-tools.sh", name, dir)
	return ""
}

// Start starts a cluster and returns the path of its administrator's
// kubeconfig. The garbage collector takes up to 30 seconds to notice a new CRD.
func Start(t testing.TB) (kubeconfigPath string) {
	t.Helper()
	controllerManager := Tool(t, "kube-controller-manager")
	kubeconfigPath, _ = StartAPIServer(t)

	cmd := exec.Command(controllerManager, "--kubeconfig="+kubeconfigPath,
		"--controllers=garbagecollector,namespace", "--leader-elect=false", "--secure-port=0")
	cmd.Stderr = logFile(t, "kube-controller-manager")
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		if cmd.ProcessState.Exited() {
			t.Errorf("kube-controller-manager ended early: %v", cmd.ProcessState)
		}
	})
	return kubeconfigPath
}

// StartAPIServer is Start without the controllers. The server may be stopped
// and started again, and keeps its address and its objects.
func StartAPIServer(t testing.TB) (kubeconfigPath string, server *envtest.APIServer) {
	t.Helper()
	admin, server := startAPIServer(t, Tool(t, "kube-apiserver"), startEtcd(t))
	return writeKubeconfig(t, admin, metav1.NamespaceDefault), server
}

// KubeconfigAs returns the path of a kubeconfig that acts as a ServiceAccount,
// which must exist, and that has its namespace as the default.
func KubeconfigAs(t testing.TB, adminKubeconfig, namespace, serviceAccount string) string {
	t.Helper()
	admin, err := clientcmd.BuildConfigFromFlags("", adminKubeconfig)
	check(t, err)
	client, err := kubernetes.NewForConfig(admin)
	check(t, err)
	token, err := client.CoreV1().ServiceAccounts(namespace).CreateToken(t.Context(), serviceAccount, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	check(t, err)

	config := rest.AnonymousClientConfig(admin)
	config.BearerToken = token.Status.Token
	return writeKubeconfig(t, config, namespace)
}

func startEtcd(t testing.TB) *url.URL {
	t.Helper()
	c := embed.NewConfig()
	c.Dir = t.TempDir()
	c.ListenPeerUrls = nil
	c.ListenClientUrls = []url.URL{{Scheme: "http", Host: "127.0.0.1:0"}}
	c.EnableGRPCGateway = false
	c.UnsafeNoFsync = true
	c.WatchProgressNotifyInterval = 5 * time.Second
	c.ZapLoggerBuilder = embed.NewZapLoggerBuilder(zap.NewNop())
	etcd, err := embed.StartEtcd(c)
	check(t, err)
	t.Cleanup(etcd.Close)
	select {
	case <-etcd.Server.ReadyNotify():
	case <-time.After(startTimeout):
		t.Fatal("etcd did not start")
	}
	return &url.URL{Scheme: "http", Host: etcd.Clients[0].Addr().String()}
}

func startAPIServer(t testing.TB, program string, etcd *url.URL) (*rest.Config, *envtest.APIServer) {
	t.Helper()
	server := &envtest.APIServer{
		Path: program, EtcdURL: etcd, CertDir: t.TempDir(), Err: logFile(t, "kube-apiserver"),
		StartTimeout: startTimeout, StopTimeout: startTimeout,
	}
	server.Configure().
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none").
		Set("authorization-mode", "RBAC").
		Set("shutdown-watch-termination-grace-period", "2s")
	check(t, server.Start())
	t.Cleanup(func() {
		if err := server.Stop(); err != nil {
			t.Errorf("stopping kube-apiserver: %v", err)
		}
	})

	admin, err := server.AddUser(envtest.User{Name: "admin", Groups: []string{"system:masters"}}, &rest.Config{
		Host:            server.SecureServing.URL("https", "").String(),
		TLSClientConfig: rest.TLSClientConfig{CAData: server.CA},
	})
	check(t, err)
	return admin, server
}

func writeKubeconfig(t testing.TB, c *rest.Config, namespace string) string {
	t.Helper()
	const name = "test"
	path := filepath.Join(t.TempDir(), "kubeconfig")
	check(t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: c.Host, CertificateAuthorityData: c.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: c.BearerToken, ClientCertificateData: c.CertData, ClientKeyData: c.KeyData}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: namespace}},
		CurrentContext: name,
	}, path))
	return path
}

// logFile returns a file for a program's log, whose end is shown if the test fails.
func logFile(t testing.TB, program string) *os.File {
	t.Helper()
	f, err := os.Create(filepath.Join(t.TempDir(), program+".log"))
	check(t, err)
	t.Cleanup(func() {
		f.Close()
		if log, _ := os.ReadFile(f.Name()); t.Failed() {
			t.Logf("the end of %s's log:\n%s", program, log[max(0, len(log)-logTail):])
		}
	})
	return f
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
