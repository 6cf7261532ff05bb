package live

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/dataserver/api"
	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/sim/simtest"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
	"github.com/plumb-net/plumb/targets"
	"github.com/plumb-net/plumb/targets/gnmi"
)

const model = `module box {
  namespace "urn:box"; prefix box;
  list port {
    key name;
    leaf name { type string; }
    leaf mtu { type uint16; }
    leaf description { type string; }
    leaf peer { type leafref { path "/port/name"; } }
  }
  container snmp {
    list community {
      key secret;
      leaf secret { type string; }
      leaf access { type string; }
    }
    leaf traps { type leafref { path "../community/secret"; } }
    leaf-list psk { type string; }
  }
  container login {
    leaf password { type string; }
    leaf banner { type string; }
    leaf locked { type boolean; must "../password != 'hush-a'"; }
  }
}`

const (
	token    = "the-token"
	patience = 90 * time.Second
)

var leaf1 = dataserver.ID{Namespace: "red", Name: "leaf1"}

// A rig is the API over a real loop and a simulated device. It plays the controllers' part.
type rig struct {
	client.Reader // nil; only List is called

	t       *testing.T
	device  *simtest.Device
	data    *dataserver.Server
	journal Journal
	server  *Server
	client  *api.Client
	link    dataserver.Link

	target  v1alpha1.Target
	configs []v1alpha1.Config
	secret  string // the value of every Secret
	rounds  int
}

func newRig(t *testing.T, g guard) *rig {
	models := yangtest.Compile(t, model)
	r := &rig{t: t, device: simtest.Start(t, models), secret: "hush-secret"}
	r.target.Namespace, r.target.Name = leaf1.Namespace, leaf1.Name
	r.link = dataserver.Link{
		Schema: models, Endpoint: targets.Endpoint{Protocol: targets.GNMI, Address: r.device.Address, CA: r.device.CA},
		Logins: []targets.Login{{Username: r.device.Username, Password: r.device.Password}},
	}
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
	r.data = dataserver.New(dataserver.Options{
		Dial: gnmi.Dial, Store: func(dataserver.ID) ledger.Store { return &ledger.Memory{} }, Reported: r.journal.Changed, Log: log,
		Wrote: func(id dataserver.ID, edits []deviation.Edit) {
			for _, e := range edits {
				r.journal.Add(id, &api.Record{Action: string(e.Cause), Path: e.Text})
			}
		},
	})
	t.Cleanup(r.data.Close)
	var err error
	if g == nil {
		g, err = newGuard(token, nil)
		must(t, err)
	}
	r.server, err = start(Options{}, g, Sources{Devices: r.data, Journal: &r.journal, Log: log, Objects: r})
	must(t, err)
	t.Cleanup(r.server.Close)
	r.client = r.dial(token)
	r.settle()
	return r
}

func (r *rig) dial(token string) *api.Client {
	c, err := api.Dial(r.server.Address, r.server.Key, token)
	must(r.t, err)
	r.t.Cleanup(func() { _ = c.Close() })
	return c
}

func (r *rig) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	switch list := list.(type) {
	case *v1alpha1.TargetList:
		other := v1alpha1.Target{}
		other.Namespace, other.Name = leaf1.Namespace, "elsewhere"
		list.Items = []v1alpha1.Target{r.target, other}
	case *v1alpha1.ConfigList:
		list.Items = r.configs
	}
	return nil
}

// config returns the manifest of a Config for leaf1, given the rest of its spec.
func config(name, spec string) string {
	return "---\napiVersion: plumb.dev/v1alpha1\nkind: Config\nmetadata: {name: " + name + "}\nspec: {targetName: leaf1, " + spec + "}\n"
}

func (r *rig) apply(manifest string) {
	var c v1alpha1.Config
	must(r.t, yaml.Unmarshal([]byte(manifest), &c))
	c.Namespace, c.UID, c.Generation = leaf1.Namespace, types.UID(c.Name), int64(r.rounds)
	r.configs = append(slices.DeleteFunc(r.configs, func(old v1alpha1.Config) bool { return old.Name == c.Name }), c)
	slices.SortFunc(r.configs, func(a, b v1alpha1.Config) int { return strings.Compare(a.Name, b.Name) })
	r.settle()
}

func (r *rig) byHand(path, json string) {
	must(r.t, r.device.Merge(path, json))
	r.settle()
}

// settle has the loop read the device, and waits for its report.
func (r *rig) settle() {
	r.t.Helper()
	r.rounds++
	in := &dataserver.Input{Link: r.link, Refresh: strings.Repeat("again", r.rounds)}
	for _, c := range r.configs {
		compiled := manifest.Compile(r.link.Schema.Root(), &c, func(string, string) (string, error) { return r.secret, nil })
		if compiled.Intent == nil {
			r.t.Fatalf("Config %s: %v", c.Name, compiled.Errors[0].Error)
		}
		in.Configs = append(in.Configs, deviation.Config{
			Name: c.Name, UID: string(c.UID), Generation: c.Generation, Intent: compiled.Intent, Policy: compiled.Policy(&c, manifest.Mode(&c, &r.target, false)),
		})
	}
	r.data.Set(leaf1, in)
	for began := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		if report := r.data.Report(leaf1); report != nil && report.Input == in {
			return
		}
		if time.Since(began) > patience {
			r.t.Fatal("the loop does not report")
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
