//go:build interop && linux

package ha

import (
	"errors"
	"flag"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

var (
	fleetSize     = flag.Int("devices", 100, "how many devices there are; at least 4")
	faults        = flag.String("faults", "", "make only the faults whose name has this text")
	leaseDuration = flag.Duration("lease", 5*time.Second, "the replicas' --lease-duration")
	outage        = flag.Duration("outage", 0, "how long the API server is stopped; at least as long as the Lease")
)

// TestReplicas takes one fleet, under steady drift, through one fault after another.
func TestReplicas(t *testing.T) {
	s := newSite(t, "--lease-duration", leaseDuration.String(), "--metrics-address", "127.0.0.1:0")
	s.refusesToStart()
	f := newFleet(s)
	s.create(home, "Target", "elsewhere", f.devices[0].spec())
	first := s.start("")
	s.exits(s.launch("", "--health-address", first.probeAddress()), 2, "--health-address", "choose another address")
	s.exits(s.launch("", "--metrics-address", first.probeAddress()), 2, "metrics", "choose another address")
	s.start("")
	f.settle()
	stopDrift := f.keepDrifting()
	f.deviate()
	f.settle()

	for _, step := range []struct {
		name string
		run  func()
	}{
		{"kill the leader", f.killLeader},
		{"freeze the leader", f.freezeLeader},
		{"stop the API server", f.stopAPIServer},
		{"move Targets between shards", f.moveTargets},
		{"stop the leader", f.stopLeader},
	} {
		if !strings.Contains(step.name, *faults) {
			continue
		}
		start := time.Now()
		t.Log(step.name)
		step.run()
		t.Log("took", time.Since(start).Round(time.Millisecond))
	}

	stopDrift()
	s.await("all drift to be reverted", func() (err error) {
		for i := 0; i < len(f.devices)*ports && err == nil; i++ {
			err = f.devices[i/ports].has(leaf(i, "mtu"), intendedMTU)
		}
		return err
	})
	f.settle()
	if elsewhere := s.target(home, "elsewhere"); elsewhere.Status.ObservedGeneration > 0 || elsewhere.Status.Lease != "" {
		t.Errorf("a Target in another namespace was served: %+v", elsewhere.Status)
	}
}

func (s *site) refusesToStart() {
	s.exits(s.launch(""), 2, "bind the roles in config/rbac",
		"create, get, update leases.coordination.k8s.io, in namespace "+home, "update targets.plumb.dev/status, in namespace "+watched)
	s.grantRights()
	const field = "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/"
	rename := func(from, to string) {
		s.kubectl("patch", "crd", "targets.plumb.dev", "--type=json", "-p", fmt.Sprintf(`[{"op": "move", "from": %q, "path": %q}]`, field+from, field+to))
	}
	rename("lease", "other")
	s.exits(s.launch(""), 2, "the CRD for Target", "is older than this plumb, and lacks status.lease")
	rename("other", "lease")
}

// through makes rejections just before a fault, and while it lasts more of them, and drift.
// The fault calls disturb when the API server can be reached.
func (f *fleet) through(fault func(disturb func())) {
	f.t.Helper()
	rejections := f.rejections()
	reject := func(parity int) {
		for i := parity; i < len(rejections); i += 2 {
			rejections[i]()
		}
	}
	reject(0)
	fault(func() {
		f.driftAll()
		f.deviate()
		reject(1)
	})
	f.settle()
}

func (f *fleet) killLeader() {
	old := f.leader("", nil)
	f.through(func(disturb func()) {
		f.signal(old, syscall.SIGKILL)
		disturb()
		f.start("")
	})
}

// thaw wakes a replica to drift on every device, and checks that it writes nothing of its old term.
func (f *fleet) thaw(r *replica) {
	f.driftAll()
	thawed := time.Now()
	f.signal(r, syscall.SIGCONT)
	f.await("it to stand by", func() error {
		if !strings.Contains(r.log(), "starting over as a standby") {
			return errors.New("it has not said so")
		}
		return r.probe("/readyz")
	})
	f.settle()
	for _, d := range f.devices {
		for _, w := range d.writesSince(thawed) {
			if w.replica == r && w.since.Before(thawed) {
				f.t.Fatalf("%v wrote to %s %v after it was thawed", r, d.name, w.at.Sub(thawed))
			}
		}
	}
}

func (f *fleet) freezeLeader() {
	old := f.leader("", nil)
	f.through(func(disturb func()) {
		f.signal(old, syscall.SIGSTOP)
		disturb()
	})
	f.thaw(old)
}

func (f *fleet) stopAPIServer() {
	leader := f.leader("", nil)
	f.through(func(disturb func()) {
		must(f.t, f.server.Stop())
		runOut := time.Now().Add(*leaseDuration)
		time.Sleep(max(*outage, *leaseDuration+time.Second))
		for _, d := range f.devices {
			if writes := d.writesSince(runOut); len(writes) > 0 {
				f.t.Fatalf("%v wrote to %s %v after its Lease had run out", writes[0].replica, d.name, writes[0].at.Sub(runOut))
			}
		}
		if alive, ready := leader.probe("/healthz"), leader.probe("/readyz"); alive != nil || ready == nil {
			f.t.Errorf("without an API server, /healthz gives %v and /readyz %v", alive, ready)
		}
		must(f.t, f.server.Start())
		f.await("the API server", func() error {
			return errors.Join(f.api.List(f.t.Context(), &v1alpha1.DeviationList{}, client.Limit(1)), f.api.List(f.t.Context(), &v1alpha1.TargetList{}, client.Limit(1)))
		})
		disturb()
	})
}

func (f *fleet) moveTargets() {
	// First to a shard that nobody runs. One of its Targets is deleted meanwhile.
	n, spare := len(f.devices), f.newDevice("spare")
	f.create(watched, "Target", spare.name, spare.spec())
	f.awaitReason(spare, v1alpha1.ReasonConnected)
	f.move([]*device{f.devices[0], spare}, "east")
	f.awaitReason(f.devices[0], v1alpha1.ReasonShardNotRunning)
	f.kubectl("delete", "target", spare.name, "-n", watched, "--timeout="+patience.String())

	var before, after v1alpha1.Schema
	must(f.t, f.api.Get(f.t.Context(), client.ObjectKey{Namespace: watched, Name: "lab"}, &before))
	f.start("east")
	f.through(func(disturb func()) {
		f.move(f.devices[:n/2], "east")
		disturb()
	})
	f.wantWriters()
	// Both ways at once, and some straight back.
	f.through(func(disturb func()) {
		f.move(f.devices[n/4:], "east")
		f.move(f.devices[:n/4], "")
		f.move(f.devices[n*3/4:], "")
		disturb()
	})
	f.wantWriters()
	f.rollOut(f.devices[0], f.devices[n/2])
	must(f.t, f.api.Get(f.t.Context(), client.ObjectKeyFromObject(&before), &after))
	if before.ResourceVersion != after.ResourceVersion {
		f.t.Error("the Schema was written")
	}
	f.moveFromFrozenShard()
}

// rollOut checks that a ConfigSet, which the default shard serves, reaches devices of any shard.
func (f *fleet) rollOut(devices ...*device) {
	for _, d := range devices {
		f.patch(&v1alpha1.Target{ObjectMeta: named(d.name)}, `{"metadata": {"labels": {"role": "edge"}}}`)
	}
	f.create(watched, "ConfigSet", "names", `{targetSelector: {matchLabels: {role: edge}}, template: {spec: {config: [{path: /system/hostname, value: "$(target.name)"}]}}}`)
	for _, d := range devices {
		f.await("the ConfigSet", func() error { return d.has("/system/hostname", `"`+d.name+`"`) })
	}
}

// wantWriters checks that drift is reverted by the shard that each label names.
func (f *fleet) wantWriters() {
	f.driftAll()
	f.settle()
	for _, d := range f.devices {
		writes := d.writesSince(time.Time{})
		if last := writes[len(writes)-1].replica; last.shard != d.shard {
			f.t.Fatalf("%s of shard %q was last written by %v", d.name, d.shard, last)
		}
	}
}

func (f *fleet) moveFromFrozenShard() {
	east := f.leader("east", nil)
	f.through(func(disturb func()) {
		f.signal(east, syscall.SIGSTOP)
		f.move(f.devices, "")
		disturb()
	})
	f.thaw(east)
	f.wantWriters()
	f.signal(east, syscall.SIGTERM)
	f.exits(east, 0)
}

// stopLeader stops it in the middle of a write, which it must finish before it gives up its Lease.
func (f *fleet) stopLeader() {
	old, slow := f.leader("", nil), f.devices[1]
	f.through(func(disturb func()) {
		slow.DelayReplies(2 * time.Second)
		start := time.Now()
		f.driftAll()
		var sent time.Time
		f.await("a write", func() error {
			writes := slow.writesSince(start)
			if len(writes) == 0 {
				return errors.New("none has come")
			}
			sent = writes[0].at
			return nil
		})
		f.signal(old, syscall.SIGTERM)
		slow.DelayReplies(0)
		if f.exits(old, 0); time.Since(sent) < 2*time.Second {
			f.t.Error("it did not wait for the answer to its write")
		}
		if holder := f.holder(""); holder != "" && strings.Contains(old.log(), "identity="+holder) {
			f.t.Error("it did not give up its Lease")
		}
		disturb()
	})
}

func (s *site) target(namespace, name string) *v1alpha1.Target {
	var t v1alpha1.Target
	must(s.t, s.api.Get(s.t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &t))
	return &t
}

func (s *site) awaitReason(d *device, reason string) {
	s.t.Helper()
	s.await(d.name+" to be "+reason, func() error {
		if c := meta.FindStatusCondition(s.target(watched, d.name).Status.Conditions, v1alpha1.ConditionReady); c.Reason != reason {
			return fmt.Errorf("it is %+v", c)
		}
		return nil
	})
}
