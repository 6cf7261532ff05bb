//go:build interop && linux

// Package ha runs replicas of plumb as processes, against a real kube-apiserver
// and simulated devices that tell them apart. The replicas watch one namespace,
// and hold the shipped role in that one only.
package ha

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"google.golang.org/grpc/grpclog"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/test/e2e"
	"github.com/plumb-net/plumb/test/interop/kubeenv"
)

const (
	home, watched = "plumb-system", "net" // namespaces

	// patience is how long anything may take. Only a test that fails waits it out.
	patience = 5 * time.Minute
)

func TestMain(m *testing.M) {
	// Each device would warn of each replica that is killed.
	grpclog.SetLoggerV2(grpclog.NewLoggerV2(io.Discard, io.Discard, os.Stderr))
	e2e.Main(m)
}

// A site is a cluster with the CRDs and a ServiceAccount, and the replicas that run on it.
type site struct {
	t               testing.TB
	server          *envtest.APIServer
	api             client.Client
	admin, operator string // kubeconfigs
	cache           string // kubectl's
	flags           []string

	mu       sync.Mutex
	replicas []*replica
}

func newSite(t testing.TB, flags ...string) *site {
	s := &site{t: t, cache: t.TempDir(), flags: flags}
	s.admin, s.server = kubeenv.StartAPIServer(t)
	config := filepath.Join(e2e.Root(t), "config")
	crds, _ := filepath.Glob(filepath.Join(config, "crd", "plumb.dev_*.yaml"))
	s.kubectl("create", "-f", strings.Join(crds, ","), "-f", filepath.Join(config, "rbac", "role.yaml"), "-f", "testdata/account.yaml")
	s.kubectl("wait", "--for=condition=Established", "--timeout=2m", "crd", "--all")
	s.operator = kubeenv.KubeconfigAs(t, s.admin, home, "plumb")

	cfg, err := clientcmd.BuildConfigFromFlags("", s.admin)
	must(t, err)
	cfg.QPS = -1
	ctrllog.SetLogger(logr.Discard())
	scheme := runtime.NewScheme()
	must(t, errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)))
	s.api, err = client.New(cfg, client.Options{Scheme: scheme})
	must(t, err)
	return s
}

func (s *site) kubectl(args ...string) {
	s.t.Helper()
	cmd := exec.Command(kubeenv.Tool(s.t, "kubectl"), append([]string{"--kubeconfig", s.admin, "--cache-dir", s.cache}, args...)...)
	if out, err := cmd.CombinedOutput(); err != nil {
		s.t.Fatalf("kubectl %q: %v\n%s", args, err, out)
	}
}

func (s *site) grantRights() { s.kubectl("create", "-f", "testdata/rights.yaml") }

func (s *site) await(what string, try func() error) {
	s.t.Helper()
	start := time.Now()
	for err := try(); err != nil; err = try() {
		if time.Since(start) > patience {
			s.t.Fatalf("waiting for %s: %v", what, err)
		}
		time.Sleep(400 * time.Millisecond)
	}
}

// A replica is a plumb process.
type replica struct {
	name, shard string
	cmd         *exec.Cmd
	logFile     string
	ended       chan struct{}
}

func (r *replica) String() string { return r.name }

func (s *site) launch(shard string, flags ...string) *replica {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := &replica{name: fmt.Sprintf("replica %d of shard %q", len(s.replicas)+1, shard), shard: shard, ended: make(chan struct{})}
	r.logFile = filepath.Join(s.t.TempDir(), "log")
	log, err := os.Create(r.logFile)
	must(s.t, err)
	defer log.Close()
	r.cmd = exec.Command("plumb", slices.Concat(
		[]string{"serve", "--kubeconfig", s.operator, "--namespace", watched, "--shard", shard, "--health-address", "127.0.0.1:0"}, s.flags, flags)...)
	r.cmd.Stderr, r.cmd.SysProcAttr = log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	must(s.t, r.cmd.Start())
	go func() {
		_ = r.cmd.Wait() // Its ProcessState tells.
		close(r.ended)
	}()
	s.t.Cleanup(func() {
		_ = r.cmd.Process.Kill() // It may have ended.
		if <-r.ended; s.t.Failed() {
			lines := slices.DeleteFunc(strings.Split(r.log(), "\n"), func(line string) bool { return strings.Contains(line, "msg=connected") })
			s.t.Logf("the end of the log of %v:\n%s", r, strings.Join(lines[max(0, len(lines)-15):], "\n"))
		}
	})
	s.replicas = append(s.replicas, r)
	return r
}

// start returns a replica that is ready.
func (s *site) start(shard string) *replica {
	r := s.launch(shard)
	s.awaitReady(r)
	return r
}

func (s *site) awaitReady(r *replica) {
	s.t.Helper()
	s.await(r.name+" to be ready", func() error {
		select {
		case <-r.ended:
			s.t.Fatalf("%v has ended", r)
		default:
		}
		return r.probe("/readyz")
	})
}

func (s *site) all() []*replica {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.replicas)
}

func leaseName(shard string) string { return strings.TrimSuffix("plumb-"+shard, "-") + "." + watched }

// holder returns the identity in a shard's Lease, if there is one.
func (s *site) holder(shard string) string {
	var l coordinationv1.Lease
	must(s.t, client.IgnoreNotFound(s.api.Get(s.t.Context(), client.ObjectKey{Namespace: home, Name: leaseName(shard)}, &l)))
	return resourcelock.LeaseSpecToLeaderElectionRecord(&l.Spec).HolderIdentity
}

// leader waits for a shard's Lease to be held by any replica but one.
func (s *site) leader(shard string, but *replica) (leader *replica) {
	s.t.Helper()
	s.await("a leader", func() error {
		holder := s.holder(shard)
		for _, leader = range s.all() {
			if leader != but && holder != "" && strings.Contains(leader.log(), "identity="+holder) {
				return nil
			}
		}
		return fmt.Errorf("the holder is %q", holder)
	})
	return leader
}

func (s *site) signal(r *replica, signal syscall.Signal) { must(s.t, r.cmd.Process.Signal(signal)) }

// exits waits for a replica to end with a status, and with some texts in its log.
func (s *site) exits(r *replica, status int, texts ...string) {
	s.t.Helper()
	select {
	case <-r.ended:
	case <-time.After(patience):
		s.t.Fatalf("%v has not ended", r)
	}
	if got := r.cmd.ProcessState.ExitCode(); got != status {
		s.t.Errorf("%v ended with status %d, want %d", r, got, status)
	}
	for _, text := range texts {
		if !strings.Contains(r.log(), text) {
			s.t.Errorf("%v did not say %q", r, text)
		}
	}
}

func (r *replica) log() string {
	text, _ := os.ReadFile(r.logFile) // Then the caller misses what it looks for.
	return string(text)
}

var probeAddress = regexp.MustCompile(`msg="answering probes" address=(\S+)\n`)

func (r *replica) probeAddress() string {
	if match := probeAddress.FindStringSubmatch(r.log()); match != nil {
		return match[1]
	}
	return ""
}

func (r *replica) probe(path string) error {
	address := r.probeAddress()
	if address == "" {
		return errors.New("it does not listen yet")
	}
	resp, err := http.Get("http://" + address + path)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if body, _ := io.ReadAll(resp.Body); resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", resp.Status, body)
	}
	return nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
