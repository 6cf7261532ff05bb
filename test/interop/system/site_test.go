//go:build interop && linux

// Package system measures plumb as it runs: an operator in a process of its own,
// a real kube-apiserver, and simulated OpenConfig devices in the test's process,
// over TLS on loopback. It holds only benchmarks. Each runs once, alone, and
// prints its figures beside their goals.
package system

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/rogpeppe/go-internal/testscript"
	"google.golang.org/grpc/grpclog"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/sim"
	"github.com/plumb-net/plumb/internal/sim/certs"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/test/interop/kubeenv"
	"github.com/plumb-net/plumb/test/interop/models"
)

const (
	password = "sim-password"

	// patience is how long anything may take. Only a run that fails waits it out.
	patience = time.Hour
)

func TestMain(m *testing.M) {
	// The devices would log each connection that an operator ends.
	grpclog.SetLoggerV2(grpclog.NewLoggerV2(io.Discard, io.Discard, io.Discard))
	ctrllog.SetLogger(logr.Discard())
	testscript.Main(m, map[string]func(){"plumb": runPlumb, "bare": runBare})
}

// A site is a cluster with the CRDs, and what the Targets refer to.
type site struct {
	*testing.B
	kubeconfig string
	api        client.WithWatch
	raw        rest.Interface
	schema     *schema.Schema
	certs      certs.Bundle
}

func newSite(b *testing.B) *site {
	const folder = "yang/openconfig"
	include := []string{"**/openconfig-{interfaces,if-ethernet,if-aggregate,if-ip,vlan}.yang"}
	files := models.Read(b, folder, include, nil)
	s := &site{B: b}
	s.kubeconfig, _ = kubeenv.StartAPIServer(b)
	crds, _ := filepath.Glob("../../../config/crd/plumb.dev_*.yaml")
	s.kubectl("create", "-f", strings.Join(crds, ","))
	s.kubectl("wait", "--for=condition=Established", "--timeout=2m", "crd", "--all")

	cfg, err := clientcmd.BuildConfigFromFlags("", s.kubeconfig)
	s.must(err)
	cfg.QPS = -1
	scheme := runtime.NewScheme()
	s.must(errors.Join(corev1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)))
	s.api, err = client.NewWithWatch(cfg, client.Options{Scheme: scheme})
	s.must(err)
	s.raw = discovery.NewDiscoveryClientForConfigOrDie(cfg).RESTClient()
	s.schema, err = schema.Compile(files)
	s.must(err)
	s.certs, err = certs.New()
	s.must(err)

	s.create(&corev1.Secret{ObjectMeta: named("login"), StringData: map[string]string{"username": sim.CountedUser, "password": password}})
	s.create(&corev1.Secret{ObjectMeta: named("ca"), StringData: map[string]string{"ca.crt": s.certs.CA}})
	s.create(&v1alpha1.Schema{ObjectMeta: named("openconfig"), Spec: v1alpha1.SchemaSpec{
		Sources: []v1alpha1.SchemaSource{{Directory: &v1alpha1.DirectorySource{Path: folder}, Include: include}},
	}})
	b.ReportMetric(0, "ns/op")
	return s
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) kubectl(args ...string) {
	cmd := exec.Command(kubeenv.Tool(s, "kubectl"), append([]string{"--kubeconfig", s.kubeconfig, "--cache-dir", s.TempDir()}, args...)...)
	if out, err := cmd.CombinedOutput(); err != nil {
		s.Fatalf("kubectl %q: %v\n%s", args, err, out)
	}
}

func named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}
}

func (s *site) create(o client.Object) {
	s.Helper()
	s.must(s.api.Create(s.Context(), o))
}

func (s *site) patch(o client.Object, format string, args ...any) {
	s.Helper()
	s.must(s.api.Patch(s.Context(), o, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))))
}

// configure makes a Config. As kubectl apply does, it puts a copy in an annotation.
func (s *site) configure(name string, d *device, revertive bool, items ...v1alpha1.ConfigItem) {
	c := &v1alpha1.Config{ObjectMeta: named(name), Spec: v1alpha1.ConfigSpec{
		TargetName: d.name, ConfigPolicy: v1alpha1.ConfigPolicy{Revertive: &revertive}, Config: items,
	}}
	applied, err := json.Marshal(c)
	s.must(err)
	c.Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: string(applied)}
	s.create(c)
}

func item(at, json string) v1alpha1.ConfigItem {
	return v1alpha1.ConfigItem{Path: at, Value: &v1alpha1.Value{Raw: []byte(json)}}
}

func (s *site) await(what string, pause time.Duration, done func() bool) {
	s.Helper()
	for start := time.Now(); !done(); time.Sleep(pause) {
		if time.Since(start) > patience {
			s.Fatalf("waited in vain for %s", what)
		}
	}
}

// apiWrites counts the requests so far to change any of the kinds that plumb writes, but for its Lease.
func (s *site) apiWrites() float64 {
	text, err := s.raw.Get().AbsPath("/metrics").DoRaw(s.Context())
	s.must(err)
	return sum(text, `apiserver_request_total\{.*resource="(targets|configs|configsets|deviations|schemas|secrets|events|controllerrevisions)".*verb="(POST|PUT|PATCH|APPLY|DELETE)".*`)
}

// sum adds up the series that match a pattern, in Prometheus's text format.
func sum(metrics []byte, series string) (total float64) {
	for _, match := range regexp.MustCompile(`(?m)^`+series+` (\S+)$`).FindAllSubmatch(metrics, -1) {
		value, _ := strconv.ParseFloat(string(match[len(match)-1]), 64) // The format allows only numbers.
		total += value
	}
	return total
}

// show prints a figure that has no goal.
func show(what string, value float64, unit string) {
	fmt.Printf("  %-58s %10.2f %s\n", what, value, unit)
}

// judge prints a figure beside the most that it should be. To miss a goal fails nothing, since machines are noisy.
func judge(what string, value float64, unit string, goal float64) {
	verdict := "met"
	if value > goal {
		verdict = "MISSED"
	}
	show(what, value, fmt.Sprintf("%-4s goal %.4g: %s", unit, goal, verdict))
}

// percentile returns one of some times, in milliseconds.
func percentile(times []time.Duration, percent int) float64 {
	return slices.Sorted(slices.Values(times))[(len(times)-1)*percent/100].Seconds() * 1000
}
