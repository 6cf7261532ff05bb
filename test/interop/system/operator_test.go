//go:build interop && linux

package system

import (
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	_ "net/http/pprof"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/pprof"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/plumb-net/plumb/internal/cli"
	"github.com/plumb-net/plumb/internal/health"
	"github.com/plumb-net/plumb/test/interop/models"
)

var profiles = flag.String("profiles", "", "`folder` for the operator's CPU and heap profiles, one of each for every phase")

const mebibyte = 1 << 20

// runPlumb is plumb, with its metrics and profiles served on a listener that it inherits.
func runPlumb() {
	l, err := net.FileListener(os.NewFile(3, "listener"))
	if err != nil {
		panic(err)
	}
	http.Handle("/metrics", promhttp.HandlerFor(metrics.Registry, promhttp.HandlerOpts{}))
	http.HandleFunc("/collect", func(http.ResponseWriter, *http.Request) { runtime.GC() })
	http.HandleFunc("/profile", func(w http.ResponseWriter, r *http.Request) {
		if pprof.StopCPUProfile(); r.FormValue("to") == "" {
			return
		}
		f, err := os.Create(r.FormValue("to"))
		if err == nil {
			err = pprof.StartCPUProfile(f)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	})
	go func() { panic(http.Serve(l, nil)) }()
	os.Exit(cli.Main())
}

// An operator is a plumb process, with the limits of the shipped Deployment.
type operator struct {
	*site
	pid  int
	url  string
	log  string // the file
	stop func()
}

func (s *site) startOperator() *operator {
	l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	s.must(err)
	defer l.Close()
	listener, err := l.File()
	s.must(err)
	defer listener.Close()
	cmd := exec.Command("plumb", "serve", "--kubeconfig", s.kubeconfig, "--namespace", "default",
		"--schema-root", models.Shared(s), "--api-address", "127.0.0.1:0", "--lease-duration", "1m")
	cmd.Env, cmd.ExtraFiles = append(os.Environ(), "GOMAXPROCS=2", "GOGC=100", "GOMEMLIMIT=2048000000"), []*os.File{listener}
	stop := s.launch(cmd)
	return &operator{site: s, pid: cmd.Process.Pid, url: "http://" + l.Addr().String(), log: cmd.Stderr.(*os.File).Name(), stop: stop}
}

// launch starts a process that ends with the benchmark at the latest.
func (s *site) launch(cmd *exec.Cmd) (stop func()) {
	log, err := os.Create(filepath.Join(s.TempDir(), "log"))
	s.must(err)
	defer log.Close()
	cmd.Stderr, cmd.SysProcAttr = log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	s.must(cmd.Start())
	stop = sync.OnceFunc(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // It may have ended.
		_ = cmd.Wait()
		if text, _ := os.ReadFile(log.Name()); s.Failed() {
			fmt.Printf("the end of the log of %s:\n%s", cmd.Args[0], text[max(0, len(text)-2000):])
		}
	})
	s.Cleanup(stop)
	return stop
}

func (o *operator) get(path string) []byte {
	resp, err := http.Get(o.url + path)
	o.must(err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if o.must(err); resp.StatusCode != http.StatusOK {
		o.Fatalf("%s: %s: %s", path, resp.Status, body)
	}
	return body
}

// gauge returns a metric that is never zero.
func (o *operator) gauge(name string) float64 {
	value := sum(o.get("/metrics"), name)
	if value == 0 {
		o.Fatalf("the operator has no metric %s", name)
	}
	return value
}

// cpu returns the seconds that the operator has used.
func (o *operator) cpu() float64 { return sum(o.get("/metrics"), "process_cpu_seconds_total") }

// liveHeap collects the garbage, and returns the MiB that are left.
func (o *operator) liveHeap() float64 {
	// The second collection empties the pools.
	o.get("/collect")
	o.get("/collect")
	return o.gauge("go_gc_heap_live_bytes") / mebibyte
}

// peakRSS returns the most MiB that the process has had in memory.
func (o *operator) peakRSS() float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", o.pid))
	o.must(err)
	kB, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	o.must(err)
	return kB / 1024
}

// settle waits until so many Targets are well, and a second has passed with no work. It returns when the work ended.
func (o *operator) settle(targets int) (ended time.Time) {
	well := fmt.Sprintf(`plumb_targets\{state="(%s|%s)"\}`, health.InSync, health.Deviated)
	work := -1.0
	o.await("the operator to settle", time.Second, func() bool {
		m, before := o.get("/metrics"), work
		work = sum(m, `controller_runtime_reconcile_total.*`) + sum(m, `rest_client_requests_total\{.*method="(POST|PATCH)".*`)
		if work != before || int(sum(m, well)) != targets || sum(m, `(workqueue_depth|controller_runtime_active_workers).*`) > 0 {
			ended = time.Now()
			return false
		}
		return true
	})
	return ended
}

// wantOneTerm fails if the operator has lost its Lease. It then starts afresh, which would hide a leak.
func (o *operator) wantOneTerm() {
	text, err := os.ReadFile(o.log)
	o.must(err)
	if terms := strings.Count(string(text), "msg=leading"); terms != 1 {
		o.Errorf("the operator began to lead %d times; the machine may be too busy", terms)
	}
}

// A cost is what the operator spent on a phase.
type cost struct{ seconds, cpu, apiWrites float64 }

// phase measures some work, and all that follows from it until so many Targets have settled.
func (o *operator) phase(name string, targets int, work func()) cost {
	file := filepath.Join(*profiles, strings.NewReplacer("/", "-", "=", "-").Replace(o.Name())+"-"+name)
	if *profiles != "" {
		o.get("/profile?to=" + file + ".cpu")
	}
	writes, cpu, start := o.apiWrites(), o.cpu(), time.Now()
	work()
	c := cost{o.settle(targets).Sub(start).Seconds(), o.cpu() - cpu, o.apiWrites() - writes}
	if *profiles != "" {
		o.get("/profile")
		o.must(os.WriteFile(file+".heap", o.get("/debug/pprof/heap?gc=1"), 0o600))
	}
	return c
}

func (c cost) show(what string) {
	show(what, c.seconds, fmt.Sprintf("s, %.2f s of CPU, %.0f API writes", c.cpu, c.apiWrites))
}
