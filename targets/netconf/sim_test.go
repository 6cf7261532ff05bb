package netconf

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plumb-net/plumb/internal/sim"
	"github.com/plumb-net/plumb/internal/sim/simtest"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
	"github.com/plumb-net/plumb/targets"
	"github.com/plumb-net/plumb/targets/internal/shapes"
)

func simulate(t *testing.T, models *schema.Schema, vendor sim.Vendor) (*simtest.Device, targets.Endpoint) {
	d := simtest.StartWith(t, models, simtest.Options{NETCONF: true, Vendor: vendor, Files: yangtest.ProbeFiles()})
	return d, targets.Endpoint{Address: d.Address, KnownHosts: d.KnownHosts, Login: targets.Login{Username: d.Username, Password: d.Password}}
}

func eachVendor(t *testing.T, test func(*testing.T, sim.Vendor)) {
	for _, vendor := range sim.Vendors() {
		t.Run(vendor.String(), func(t *testing.T) { test(t, vendor) })
	}
}

func holds(t *testing.T, config tree.Node, json string) {
	t.Helper()
	if !tree.Equal(config, probeTree(t, json)) {
		t.Fatalf("the config is %s, want %s", show(config), json)
	}
}

func leftClean(t *testing.T, d *simtest.Device) {
	t.Helper()
	if left := d.Activity(); left.Locks > 0 || left.Uncommitted {
		t.Fatalf("the device is left with %+v", left)
	}
}

func TestAfterWritingADiffTheDeviceHoldsExactlyItsEnd(t *testing.T) {
	// Secret keys are the harder case, since they all print alike.
	models, err := shapes.Secret()
	must(t, err)
	eachVendor(t, func(t *testing.T, vendor sim.Vendor) {
		d, e := simulate(t, models, vendor)
		if vendor == sim.Generic {
			d.TuneNETCONF(func(q *sim.NETCONFQuirks) {
				q.ChunkSize, q.PaddedCapabilities, q.PrefixesOnReply, q.Warnings = 501, true, true, true
			})
		}
		s, r := dial(t, e, models), rand.New(rand.NewPCG(1, uint64(len(vendor))))
		var a tree.Node
		reorders := 0
		for round := range 80 {
			b := shapes.Grow(r, models.Root(), a)
			changes := tree.Diff(a, b)
			s.(*session).dialect.IgnoresInsert = round%4 == 0
			err := s.Write(t.Context(), changes)
			if err != nil || !tree.Equal(d.Config(), b) {
				t.Fatalf("round %d: %v\nfrom %s\nto   %s\nhas  %s", round, err, show(a), show(b), show(d.Config()))
			}
			var places []path.Path
			for _, c := range changes[:r.IntN(len(changes)+1)] {
				places = append(places, c.Path)
			}
			read, err := s.Read(t.Context(), places...)
			must(t, err)
			if len(places) == 0 {
				places = []path.Path{nil}
			}
			for _, p := range places {
				if !tree.Equal(read.Config.Get(p), b.Get(p)) {
					t.Fatalf("round %d: %s reads as %s, want %s", round, p, show(read.Config.Get(p)), show(b.Get(p)))
				}
			}
			if a = b; slices.ContainsFunc(changes, tree.Change.Reorders) {
				reorders++
			}
		}
		if leftClean(t, d); reorders < 15 {
			t.Errorf("only %d rounds changed an order", reorders)
		}
	})
}

func TestTheLifeOfADevice(t *testing.T) {
	eachVendor(t, func(t *testing.T, vendor sim.Vendor) {
		d, e := simulate(t, yangtest.Probe(t), vendor)
		s := dial(t, e, yangtest.Probe(t))
		if got := s.Traits(); got != (targets.Traits{Profile: vendor.String(), Saves: true, NamesUsers: true}) {
			t.Errorf("the traits are %+v", got)
		}
		stream, noStream := s.Watch(t.Context())

		release, err := d.HoldLocks()
		must(t, err)
		fails(t, s.Write(t.Context(), hostname(t, "a")), targets.ErrBusy, "cannot lock")
		release()
		must(t, d.RefuseWrites("/system", "not today"))
		fails(t, s.Write(t.Context(), hostname(t, "a")), targets.ErrRefused, "not today")
		d.AcceptWrites()
		leftClean(t, d)

		must(t, s.Write(t.Context(), hostname(t, "a")))
		must(t, s.Save(t.Context()))
		holds(t, d.Startup(), `{"system": {"hostname": "a"}}`)

		must(t, d.Merge("/system/hostname", `"b"`))
		if vendor == sim.SRLinux {
			fails(t, noStream, targets.ErrNoStream, "no NETCONF notifications")
		} else if must(t, noStream); next(t, stream) != "/system/hostname "+sim.ConsoleUser {
			t.Error("the change by hand is not the first in the stream")
		}

		d.LoseNextReply()
		fails(t, s.Write(t.Context(), hostname(t, "c")), nil, "may or may not")
	})
}

func TestOthersEditsAreNeitherDiscardedNorCommitted(t *testing.T) {
	d, e := simulate(t, yangtest.Probe(t), sim.Generic)
	s := dial(t, e, yangtest.Probe(t))
	must(t, d.EditCandidate("/system/site", `"theirs"`))
	for range 2 {
		fails(t, s.Write(t.Context(), hostname(t, "a")), targets.ErrBusy, "cannot lock candidate")
	}
	if holds(t, d.Config(), `{}`); !d.Activity().Uncommitted {
		t.Error("their edits are gone")
	}
	d.DiscardCandidate()

	must(t, dial(t, e, yangtest.Probe(t)).Try(t.Context(), hostname(t, "theirs"), aMinute))
	fails(t, s.Write(t.Context(), hostname(t, "a")), targets.ErrBusy, "busy")
	d.ExpireTrial()
	holds(t, d.Config(), `{}`)
}

func TestFaultsOfTheSimulatorLeaveNothingBehind(t *testing.T) {
	d, e := simulate(t, yangtest.Probe(t), sim.Junos)
	s := dial(t, e, yangtest.Probe(t))
	d.TuneNETCONF(func(q *sim.NETCONFQuirks) { q.CommitFailed, q.KeepEditsOnUnlock = "out of memory", true })
	fails(t, s.Write(t.Context(), hostname(t, "a")), targets.ErrRefused, "out of memory")
	leftClean(t, d)

	must(t, d.Merge("/system/hostname", `"a"`))
	d.TuneNETCONF(func(q *sim.NETCONFQuirks) { q.CutOffData = true })
	_, err := s.Read(t.Context())
	fails(t, err, nil, "cannot read /: the connection was lost")
}

func TestConfirmedCommits(t *testing.T) {
	eachVendor(t, func(t *testing.T, vendor sim.Vendor) {
		d, e := simulate(t, yangtest.Probe(t), vendor)
		s, other := dial(t, e, yangtest.Probe(t)), dial(t, e, yangtest.Probe(t))
		err := s.Try(t.Context(), hostname(t, "kept"), aMinute)
		switch vendor {
		case sim.IOSXE:
			fails(t, err, targets.ErrRefused, "no confirmed commits")
			holds(t, d.Config(), `{}`)
			return
		case sim.Junos:
			fails(t, other.Confirm(t.Context(), aMinute.ID), targets.ErrRefused, "beyond the session")
			other = s
		default:
			s.Close()
			fails(t, other.Confirm(t.Context(), "another"), targets.ErrNoTrial, "no such commit")
		}
		must(t, err)
		must(t, other.Confirm(t.Context(), aMinute.ID))
		d.ExpireTrial()
		holds(t, d.Config(), `{"system": {"hostname": "kept"}}`)

		must(t, other.Try(t.Context(), hostname(t, "undone"), aMinute))
		d.ExpireTrial()
		holds(t, d.Config(), `{"system": {"hostname": "kept"}}`)
		leftClean(t, d)
	})
}

func TestAnEditBuildsOnWhatTheDeviceHasNow(t *testing.T) {
	d, e := simulate(t, yangtest.Probe(t), sim.Generic)
	must(t, d.Merge("/", `{"system": {"dns": {"search": ["a", "new"]}}, "acl": [{"name": "in", "rule": [
		{"name": "a", "action": "deny"}, {"name": "new", "action": "deny"}, {"name": "b", "action": "deny"}]}]}`))
	must(t, dial(t, e, yangtest.Probe(t)).Write(t.Context(), tree.Diff(
		probeTree(t, `{"system": {"dns": {"search": ["a"]}}, "vlan": [{"id": 2, "name": "gone"}], "acl": [{"name": "in", "rule": [{"name": "a"}, {"name": "b"}]}]}`),
		probeTree(t, `{"system": {"dns": {"search": ["b"]}}, "vlan": [{"id": 2}], "acl": [{"name": "in", "rule": [{"name": "b"}, {"name": "a"}]}]}`),
	)))
	holds(t, d.Config(), `{"system": {"dns": {"search": ["b"]}}, "acl": [{"name": "in", "rule": [
		{"name": "b", "action": "deny"}, {"name": "new", "action": "deny"}, {"name": "a", "action": "deny"}]}]}`)
}

func TestWhatIsDeactivatedIsAbsentUntilItIsWritten(t *testing.T) {
	const want = `{"system": {"hostname": "a", "dns": {"search": ["a"]}}, "interface": [{"name": "", "mtu": 9000}],
		"acl": [{"name": "in", "rule": [{"name": "a", "action": "deny"}, {"name": "b", "action": "deny"}, {"name": "c", "action": "deny"}]}]}`
	for _, at := range []string{"/system", "/system/hostname", "/system/dns/search", "/interface[name=]", "/acl[name=in]/rule[name=a]", "/acl[name=in]/rule[name=c]"} {
		d, e := simulate(t, yangtest.Probe(t), sim.Junos)
		s := dial(t, e, yangtest.Probe(t))
		must(t, d.Merge("/", want))
		must(t, d.Merge("/vlan[id=2]", `{"name": "theirs"}`))
		must(t, d.Deactivate("/vlan[id=2]"))
		must(t, d.Deactivate(at))
		read, err := s.Read(t.Context())
		must(t, err)
		holds(t, read.Config, show(probeTree(t, want).Delete(probePath(t, at))))

		must(t, s.Write(t.Context(), tree.Diff(read.Config, probeTree(t, want))))
		read, err = s.Read(t.Context())
		must(t, err)
		if holds(t, read.Config, want); !slices.Equal(d.Deactivated(), []string{"/vlan[id=2]"}) {
			t.Errorf("%s: %v are deactivated", at, d.Deactivated())
		}
	}
}

func TestTheSimulatorsModelsAreDownloaded(t *testing.T) {
	d, e := simulate(t, yangtest.Probe(t), sim.Generic)
	e.Login.Password, e.Login.SSHKey = "", d.SSHKey
	must(t, d.Merge("/interface[name=a]", `{"kind": "lag", "lag": {"min-links": 2}}`))
	models, err := NewLibrary().Download(t.Context(), e)
	must(t, err)
	read, err := dial(t, e, models).Read(t.Context())
	must(t, err)
	if show(read.Config) != show(d.Config()) || models.Root().Child("bgp").Child("legacy") != nil {
		t.Errorf("read %s, or a deviation is missing", show(read.Config))
	}
}
