//go:build interop

package netconf

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/codec/xmlcodec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
	"github.com/plumb-net/plumb/targets"
	driver "github.com/plumb-net/plumb/targets/netconf"
)

type rig struct {
	*Device
	targets.Session
	ctx    context.Context
	models *schema.Schema
}

func newRig(t *testing.T, options ...string) *rig {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	r := &rig{Device: Start(t, options...), ctx: ctx, models: yangtest.Compile(t, Model)}
	r.Session = r.dial()
	return r
}

func (d *Device) endpoint() targets.Endpoint {
	return targets.Endpoint{
		Protocol: targets.NETCONF, Address: d.Address, KnownHosts: d.KnownHosts,
		Login: targets.Login{Username: d.Username, SSHKey: d.SSHKey},
	}
}

func (r *rig) dial() targets.Session {
	s, err := driver.Dial(r.ctx, r.endpoint(), r.models)
	must(r.t, err)
	r.t.Cleanup(func() { s.Close() })
	return s
}

func (r *rig) tree(json string) tree.Node {
	n, _, err := codec.DecodeRunning(r.models.Root(), nil, []byte(json))
	must(r.t, err)
	return n
}

// seen returns a datastore as ncclient reads it.
func (r *rig) seen(datastore string) tree.Node {
	reply, err := r.Hand.Get(datastore)
	must(r.t, err)
	n, _, err := xmlcodec.DecodeRunning(r.models.Root(), strings.NewReader(reply))
	must(r.t, err)
	return n
}

func (r *rig) changes(json string) []tree.Change { return tree.Diff(r.seen("running"), r.tree(json)) }

func (r *rig) holds(datastore, json string) {
	r.t.Helper()
	if got := r.seen(datastore); !tree.Equal(got, r.tree(json)) {
		r.t.Fatalf("%s holds\n%s, want\n%s", datastore, codec.Encode(got), json)
	}
}

func (r *rig) hand(method string, pairs ...any) {
	r.t.Helper()
	arguments := map[string]any{}
	for pair := range slices.Chunk(pairs, 2) {
		arguments[pair[0].(string)] = pair[1]
	}
	_, err := r.Hand.Do(method, arguments)
	must(r.t, err)
}

func (r *rig) fails(err, want error) {
	r.t.Helper()
	if !errors.Is(err, want) {
		r.t.Fatalf("got %v, want %v", err, want)
	}
	r.t.Log(err)
}

// unlocked also shows that the candidate is clean, or netconfd would give no lock.
func (r *rig) unlocked(datastores ...string) {
	r.t.Helper()
	for _, datastore := range datastores {
		r.hand("lock", "target", datastore)
		r.hand("unlock", "target", datastore)
	}
}

func hostname(name string) string { return `{"site": {"hostname": "` + name + `"}}` }

const bannerByHand = `<site xmlns="urn:plumb:shelf"><banner>mine</banner></site>`

// randomConfig draws from few values, so that one config overlaps the next.
func randomConfig(random *rand.Rand) string {
	some := func(items ...string) string {
		random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
		return strings.Join(items[:random.IntN(len(items)+1)], ",")
	}
	one := func(items ...string) string { return items[random.IntN(len(items))] }
	port := func(name string) string {
		return "{" + strings.TrimSuffix(`"name": "`+name+`",`+some(
			one(`"kind": "shelf:ethernet"`, `"kind": "shelf:loopback"`), one(`"mtu": 1400`, `"mtu": 9000`),
			one(`"description": "a <b> & ]]>]]> ü"`, `"description": "x\n##\ny"`),
			one(`"dhcp": [null]`, `"address": [{"ip": "2001:db8::1", "length": 64}]`, `"address": [{"ip": "10.0.0.1"}]`),
		), ",") + "}"
	}
	var rules []string
	for _, name := range []string{"a", "b", "c", "d", "e f"} { // netconfd crashes on a key with an apostrophe.
		rules = append(rules, fmt.Sprintf(`{"name": %q, "action": %q}`, name, one("permit", "deny")))
	}
	return fmt.Sprintf(`{"site": {%s}, "interfaces": {"interface": [%s]}, "routes": {"route": [%s]}, "acls": {"acl": [{"name": "in", "rule": [%s]}]}}`,
		some(`"maintenance": [null]`, one(`"ssh": {}`, `"ssh": {"port": 830}`), fmt.Sprintf(`"dns": {"server": [%s], "search": [%s]}`,
			some(`"10.0.0.1"`, `"10.0.0.2"`, `"10.0.0.3"`, `"2001:db8::53"`), some(`"a"`, `"b"`, `"c"`))),
		some(port("eth0"), port("1/1"), port("*")),
		some(`{"prefix": "10.0.0.0/8", "kind": "shelf:ethernet", "metric": `+one("1", "2")+`}`, `{"prefix": "10.0.0.0/8", "kind": "shelf:loopback"}`),
		some(rules...))
}

func TestAnyConfigBecomesAnyOther(t *testing.T) {
	for _, datastore := range []string{"candidate", "running"} {
		t.Run(datastore, func(t *testing.T) {
			r, random := newRig(t, "--target="+datastore), rand.New(rand.NewPCG(1, 2))
			var have tree.Node
			for round := range 80 {
				want := r.tree(randomConfig(random))
				changes := tree.Diff(have, want)
				err := r.Write(r.ctx, changes)
				got, readErr := r.Read(r.ctx)
				if err != nil || readErr != nil || !tree.Equal(got.Config, want) {
					t.Fatalf("round %d: %v, %v\nfrom %s\nwant %s\n got %s", round, err, readErr, codec.Encode(have), codec.Encode(want), codec.Encode(got.Config))
				}
				var places []path.Path
				for _, c := range changes {
					places = append(places, c.Path)
				}
				got, err = r.Read(r.ctx, places...)
				for _, p := range places {
					if err != nil || !tree.Equal(got.Config.Get(p), want.Get(p)) {
						t.Fatalf("round %d: %s reads as %s, want %s: %v", round, p, codec.Encode(got.Config.Get(p)), codec.Encode(want.Get(p)), err)
					}
				}
				have = want
			}
			r.holds("running", string(codec.Encode(have)))
			r.unlocked(datastore)
		})
	}
}

func TestARefusedChangeLeavesNothing(t *testing.T) {
	for _, datastore := range []string{"candidate", "running"} {
		t.Run(datastore, func(t *testing.T) {
			r := newRig(t, "--target="+datastore)
			for _, port := range []string{`"mtu": 1`, `"filter": "none"`} { // refused by the edit, and by the commit
				r.fails(r.Write(r.ctx, r.changes(`{"site": {"hostname": "a"}, "interfaces": {"interface": [{"name": "eth0", `+port+`}]}}`)), targets.ErrRefused)
				r.holds("running", `{}`)
				r.unlocked(datastore)
			}
		})
	}
}

func TestOthersAreLeftAlone(t *testing.T) {
	r := newRig(t)
	for _, datastore := range []string{"candidate", "running"} {
		r.hand("lock", "target", datastore)
		r.fails(r.Write(r.ctx, r.changes(hostname("a"))), targets.ErrBusy)
		r.hand("unlock", "target", datastore)
	}

	r.hand("edit_config", "target", "candidate", "config", Config(bannerByHand))
	r.fails(r.Write(r.ctx, r.changes(hostname("a"))), targets.ErrBusy)
	r.holds("candidate", `{"site": {"banner": "mine"}}`)
	r.holds("running", `{}`)

	r.hand("commit", "confirmed", true, "timeout", "600", "persist", "theirs")
	r.fails(r.Write(r.ctx, r.changes(hostname("a"))), targets.ErrBusy)
	r.fails(r.Confirm(r.ctx, "ours"), targets.ErrNoTrial)
	r.hand("cancel_commit", "persist_id", "theirs")
	r.holds("running", `{}`)
	r.unlocked("candidate", "running")
}

func TestAConfirmedCommit(t *testing.T) {
	r := newRig(t)
	r.fails(r.Confirm(r.ctx, "none"), targets.ErrNoTrial)
	must(t, r.Try(r.ctx, r.changes(hostname("kept")), targets.Trial{ID: "one", Timeout: time.Minute}))
	r.Close()
	r.Session = r.dial()

	r.hand("edit_config", "target", "candidate", "config", Config(bannerByHand))
	r.fails(r.Confirm(r.ctx, "one"), targets.ErrBusy)
	r.hand("discard_changes")
	must(t, r.Confirm(r.ctx, "one"))
	r.fails(r.Confirm(r.ctx, "one"), targets.ErrNoTrial)
	r.holds("running", hostname("kept"))

	stream, err := r.Watch(r.ctx)
	must(t, err)
	must(t, r.Try(r.ctx, r.changes(hostname("undone")), targets.Trial{ID: "two", Timeout: time.Second}))
	_, err = stream.Next()
	must(t, err)
	r.holds("running", hostname("kept"))
	r.fails(r.Confirm(r.ctx, "two"), targets.ErrNoTrial)
	r.holds("running", hostname("kept"))
	r.unlocked("candidate", "running")
}

func TestChangesByHandAreToldWithTheirUser(t *testing.T) {
	r := newRig(t)
	stream, err := r.Watch(r.ctx)
	must(t, err)
	must(t, r.Write(r.ctx, r.changes(`{
		"site": {"dns": {"search": ["a"]}}, "interfaces": {"interface": [{"name": "1/1", "mtu": 9000, "dhcp": [null]}, {"name": "eth0"}]},
		"routes": {"route": [{"prefix": "10.0.0.0/8", "kind": "shelf:ethernet"}]}, "acls": {"acl": [{"name": "in", "rule": [{"name": "a"}, {"name": "b"}]}]}}`)))
	mirror := r.seen("running")
	for _, edit := range []string{
		`<interfaces><interface><name>1/1</name><mtu>1400</mtu></interface></interfaces>`,
		`<interfaces><interface><name>1/1</name><address><ip>10.0.0.1</ip></address></interface></interfaces>`,
		`<interfaces><interface nc:operation="remove"><name>eth0</name></interface></interfaces>`,
		`<site><dns><search>b</search></dns></site>`,
		`<routes><route><prefix>10.0.0.0/8</prefix><kind>ethernet</kind><metric>5</metric></route></routes>`,
		`<acls><acl><name>in</name><rule yang:insert="first"><name>c</name></rule></acl></acls>`,
	} {
		must(t, r.Hand.Edit(strings.Replace(edit, ">", ` xmlns="urn:plumb:shelf">`, 1)))
		updates, err := stream.Next()
		must(t, err)
		for _, u := range updates {
			if !u.Unclear || u.By != HandUser || len(u.Path) == 0 {
				t.Errorf("%s: an update at %s by %q", edit, u.Path, u.By)
			}
			got, err := r.Read(r.ctx, u.Path)
			must(t, err)
			mirror = mirror.Set(u.Path, got.Config.Get(u.Path))
		}
		r.holds("running", string(codec.Encode(mirror)))
	}
}

func TestSave(t *testing.T) {
	r := newRig(t, "--with-startup=true")
	must(t, r.Write(r.ctx, r.changes(hostname("lasting"))))
	before := r.Saved()
	must(t, r.Save(r.ctx))
	if !r.Traits().Saves || strings.Contains(before, "lasting") || !strings.Contains(r.Saved(), "lasting") {
		t.Errorf("%+v; the file was %s, and is %s", r.Traits(), before, r.Saved())
	}
}

func TestDefaultsAreLeftOut(t *testing.T) {
	r := newRig(t, "--default-style=report-all")
	const config = `{"interfaces": {"interface": [{"name": "a"}, {"name": "b", "mtu": 1500}]}}`
	must(t, r.Write(r.ctx, tree.Diff(tree.Node{}, r.tree(config))))
	if got, err := r.Read(r.ctx); err != nil || !tree.Equal(got.Config, r.tree(config)) {
		t.Errorf("read %s, %v", codec.Encode(got.Config), err)
	}
}

func TestModelsAreDownloaded(t *testing.T) {
	r, library := newRig(t, "--feature-disable=shelf:cellular"), driver.NewLibrary()
	models, err := library.Download(r.ctx, r.endpoint())
	must(t, err)
	t.Log(len(models.Modules()), "modules;", models.LeftOut(), models.Warnings())
	site := models.Root().Child("shelf:site")
	if site == nil || site.Child("channel") == nil || site.Child("apn") != nil {
		t.Fatalf("the site container is %v, or has the wrong features", site)
	}
	asked := r.Sent("<get-schema")
	if again, err := library.Download(r.ctx, r.endpoint()); again != models || r.Sent("<get-schema") != asked {
		t.Errorf("the models were downloaded again: %v", err)
	}
	r.models = models
	if got, err := r.dial().Read(r.ctx); err != nil || len(got.Unknown) > 0 {
		t.Errorf("unknown: %v, %v", got.Unknown, err)
	}
}

func TestTheWrongKeys(t *testing.T) {
	t.Parallel()
	d, models := Start(t), yangtest.Compile(t, Model)
	private, _ := d.newKey("stranger")
	noTrust, noLogin := d.endpoint(), d.endpoint()
	noTrust.KnownHosts, noLogin.Login.SSHKey = "", private
	for want, e := range map[error]targets.Endpoint{targets.ErrTrust: noTrust, targets.ErrLogin: noLogin} {
		if _, err := driver.Dial(t.Context(), e, models); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}
