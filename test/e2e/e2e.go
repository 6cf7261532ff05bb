// Package e2e runs scripts that use plumb as a person would, against a real
// plumb process. A script knows neither what API server nor what devices it
// has: a Backend supplies them, so the same scripts run on the lab and on a
// cluster. Scripts run in parallel, each with an operator of its own.
//
// A script starts with uplinks.yaml from the examples in its folder. It has the
// commands of testscript, and these:
//
//	operator start [FLAG...]    start plumb; leaf1 and leaf2 are Ready, with the Schema lab
//	operator kill               kill -9; on the lab, the API server and the leaves go too
//	plumb ARG...
//	kubectl ARG...              the real one, or else a stand-in for a few verbs
//	device NAME start [SPEC]    one more device, with a Target that has SPEC merged in,
//	                            the Secrets NAME-login and NAME-ca, and $NAME for its address
//	device NAME set PATH JSON   a change by hand; JSON may be @FILE
//	device NAME delete PATH
//	device NAME unplug|plug     from here on, they need "device NAME start"
//	device NAME refuse PATH TEXT
//	device NAME accept
//	device NAME cut-off PATH JSON  it takes no new connection while it has this value
//	device NAME echo            its refusals quote the request
//	device NAME passwords MODE  as plumb lab --passwords; it starts with clear
//	devices PREFIX N            start PREFIX1 to PREFIXN, labelled role=PREFIX, and side=0 and 1 in turn
//	queue SET DEVICES           $FIRST1, $FIRST2… are these, in the order of the set's present revision
//	git start                   a git server, with $GIT_URL, $GIT_TOKEN and its Secret in git-login.json
//	git commit FILE...          a commit of just these files on main, which is then $COMMIT
//	git up|down|silent
//	git downloads N             it has sent N packs in all
//	browser crawl               look for secrets on every page of the dashboard, as the end of a script does
//	browser ARG...              drive the Site's Browser; the dashboard is at $DASHBOARD, and $DASHBOARD_LINK is the lab's link
//	registry start              an OCI registry, with the repository $REPO
//	graph start [FLAG...]       plumb graph serve on $REPO and the folder data, at $GRAPH; again, it restarts
//	registry|graph WORD...      spoil its replies, as the type relay describes
//	render FILE                 run FILE as a Go template, with env, file, count, and later for an hour of UTC far from now
//	smaller FILE BYTES
//	ready KIND/NAME...          wait until each is Ready
//	wrote DEVICE... N           once the operator has caught up, it has sent each N writes since the last "wrote"
//	forget DEVICES              the next "wrote" counts from now
//	idle DURATION               once things settle, nothing writes to the API server for this long
//
// DEVICES is a pattern such as edge*, which "device" and "wrote" take too.
// Checks hold now, or "eventually", or "consistently" for a second. Each may be negated.
//
//	holds DEVICE PATH [JSON]
//	holding DEVICES PATH JSON REGEXP                   REGEXP matches how many of them hold it
//	knows DEVICE PATH TEXT                             the secret there is TEXT; needs "device NAME start"
//	object KIND/NAME
//	field KIND/NAME JSONPATH REGEXP                    REGEXP matches all of it
//	condition KIND/NAME TYPE=STATUS [REASON [REGEXP]]  of the current generation
//	entries NAME [PATH JSON|REASON]...                 a Deviation has just these; with none, it is absent
//	event KIND/NAME REASON [REGEXP]
//	page PATH REGEXP                                   the dashboard's page has this text; leaf1/blame is one of a device's
//	shows REGEXP [FLAG...]                             what plumb graph show prints for the channel stable
//	health KIND/NAME STATUS [REGEXP]                   as Argo CD sees it, by config/argocd
//	metric SERIES REGEXP                               the operator's metrics have it, with a value that REGEXP matches
//
// $AUDIT is the file of the audit log. What depends on the devices' Family is in
// $SYNC_MODE (Stream or Poll), $CREDENTIAL (what they are trusted by), $BAD_LOGIN
// (what a failed login says) and $CHANGED_BY (the audit log's field for a change
// by hand, with its comma, or nothing).
//
// Every secret in a script holds the word "hush". A script fails if that word, a
// login's password, or a hash or stored form of either was in any version of an
// object other than a user's Secret, in a log or the metrics, in a reply of
// the data server, on a page of the dashboard, or in the output of a command other than plumb sim.
//
// It also fails if any version of an object fails Flux's condition checker, or
// breaks Argo CD's health check.
package e2e

import (
	"bufio"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/rogpeppe/go-internal/testscript"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/plumb-net/plumb/internal/cli"
	"github.com/plumb-net/plumb/internal/lab"
)

// A Backend prepares the Site of one script, whose folder is work.
type Backend func(t testing.TB, work string) Site

// A Site is where a script runs.
type Site struct {
	// Operator holds the arguments that make plumb run the operator, which has
	// started once it has printed Started.
	Operator []string
	Started  string

	// Kubeconfig and Audit are files that exist once the operator has started.
	Kubeconfig, Audit string

	// PrintsAudit says that the operator's standard output is to be kept in Audit.
	PrintsAudit bool

	// Kubectl is the program, or empty for the stand-in.
	Kubectl string

	// Family is that of the leaves, and of the devices that are simulated.
	Family Family

	// Leaf returns leaf1 or leaf2, if the operator's command brings them and
	// their Schema. If it is nil, they are simulated in this process.
	Leaf func(name string) Device

	// NewDevice serves "device NAME start". If it is nil, a simulator does.
	NewDevice func() Remote

	// Browser serves the command of that name. It may be nil.
	Browser func(ts *testscript.TestScript, args []string) error

	// Env holds more variables for the script.
	Env map[string]string
}

// lifeline makes plumb exit when its input ends, so that a test which crashes
// leaves no operator behind. Each line of input makes it write its metrics to
// the file that this variable names.
const lifeline = "PLUMB_E2E_LIFELINE"

// Main is the TestMain of a package that calls Run. It makes the test binary
// serve as plumb, which saves linking that a second time.
func Main(m *testing.M) {
	testscript.Main(m, map[string]func(){"plumb": func() {
		if file := os.Getenv(lifeline); file != "" {
			go func() {
				for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
					_ = prometheus.WriteToTextfile(file, metrics.Registry) // The script misses the file.
				}
				os.Exit(1)
			}()
		}
		os.Exit(cli.Main())
	}})
}

// Run runs the scripts that a glob matches, from the root of the repository.
func Run(t *testing.T, glob string, backend Backend) { run(t, scripts(t, glob), backend) }

func scripts(t *testing.T, glob string) []string {
	files, err := filepath.Glob(filepath.Join(Root(t), glob))
	if len(files) == 0 {
		t.Fatalf("no scripts match %s: %v", glob, err)
	}
	return files
}

func run(t *testing.T, files []string, backend Backend) {
	uplinks, err := os.ReadFile(filepath.Join(Root(t), "examples", "uplinks.yaml"))
	must(t, err)
	testscript.Run(t, testscript.Params{
		Files: files,
		Cmds:  commands(),
		Setup: func(env *testscript.Env) error {
			t := env.T().(testing.TB)
			s := &session{t: t, site: backend(t, env.WorkDir), devices: map[string]*device{}, witness: newWitness()}
			env.Values[sessionKey{}] = s
			env.Defer(s.close)
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("KUBECONFIG", s.site.Kubeconfig)
			env.Setenv("AUDIT", s.site.Audit)
			variables := s.site.Family.env()
			maps.Copy(variables, s.site.Env)
			for name, value := range variables {
				env.Setenv(name, value)
			}
			return os.WriteFile(filepath.Join(env.WorkDir, "uplinks.yaml"), uplinks, 0o600)
		},
	})
}

// Root returns the root of the repository.
func Root(t testing.TB) string {
	dir, err := os.Getwd()
	must(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("the test does not run in the repository")
	return ""
}

// Lab is the Backend that needs only Go: plumb lab.
func Lab(t testing.TB, work string) Site { return Family{}.Lab(t, work) }

// Lab is the Backend of a lab whose devices are of this Family.
func (f Family) Lab(t testing.TB, work string) Site {
	dir := filepath.Join(work, "lab")
	return Site{
		Operator:   []string{"lab", "--dir", dir, "--devices", "2", "--protocol", f.Protocol.String(), "--profile", f.Vendor.String()},
		Family:     f,
		Started:    "\nlab ready\n",
		Kubeconfig: filepath.Join(dir, "kubeconfig"),
		Audit:      filepath.Join(dir, "audit.log"),
		Leaf: func(name string) Device {
			c, err := lab.OpenConsole(dir, name)
			must(t, err)
			return console{t, c}
		},
	}
}

// A console is a lab's device, reached as plumb sim reaches it.
type console struct {
	t   testing.TB
	lab *lab.Console
}

func (c console) Set(path, json string) error { return c.lab.Merge(c.t.Context(), path, []byte(json)) }

func (c console) Delete(path string) error { return c.lab.Delete(c.t.Context(), path) }

func (c console) Get(path string) (string, bool, error) {
	json, err := c.lab.Get(c.t.Context(), path)
	return string(json), json != nil, err
}

func (c console) Writes() int {
	n, err := c.lab.Writes()
	must(c.t, err)
	return n
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
