//go:build interop && linux

package ha

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/sim"
	"github.com/plumb-net/plumb/internal/sim/model"
)

const (
	// Drift goes round so many ports that none counts as flapping.
	ports = 48

	// driftSpacing is the time between two changes on one device.
	driftSpacing = 10 * time.Second

	intendedMTU, intendedDescription = "9000", `"intended"`
)

// A device has a Config that reverts its MTUs, and one that accepts changes of its descriptions.
type device struct {
	*sim.Device
	*witness
	name, shard string

	drifts atomic.Int32

	// accepted holds the descriptions that were changed by hand and not rejected, by path.
	accepted map[string]string
	changes  int
}

func (d *device) lenient() string { return d.name + "-lenient" }

func leaf(port int, name string) string {
	return fmt.Sprintf("/interface[name=eth%d]/%s", port%ports, name)
}

// drift changes the next MTU, and returns its path.
func (d *device) drift() (string, error) {
	at := leaf(int(d.drifts.Add(1)), "mtu")
	return at, d.Merge(at, "1400")
}

func (d *device) has(at, want string) error {
	if got, _, err := d.Get(at); got != want {
		return errors.Join(fmt.Errorf("%s has %s at %s, want %s", d.name, got, at, want), err)
	}
	return nil
}

// A fleet is a site with devices, and what must become of them.
type fleet struct {
	*site
	devices []*device

	// drifted holds the MTUs that are to be reverted before the fleet counts as settled.
	drifted map[*device]string
}

func newFleet(s *site) *fleet {
	f := &fleet{site: s}
	file := model.Files()[0]
	must(s.t, s.api.Create(s.t.Context(), &corev1.ConfigMap{ObjectMeta: named("models"), Data: map[string]string{file.Name: string(file.Data)}}))
	must(s.t, s.api.Create(s.t.Context(), &corev1.Secret{ObjectMeta: named("login"), StringData: map[string]string{"username": sim.CountedUser, "password": "sim-password"}}))
	s.create(watched, "Schema", "lab", `{sources: [{configMap: {name: models}}]}`)
	var mtus, descriptions string
	for port := range ports {
		mtus += fmt.Sprintf(`{path: %q, value: %s},`, leaf(port, "mtu"), intendedMTU)
		descriptions += fmt.Sprintf(`{path: %q, value: %s},`, leaf(port, "description"), intendedDescription)
	}
	for i := range *fleetSize {
		d := f.newDevice("leaf" + strconv.Itoa(i+1))
		f.devices = append(f.devices, d)
		s.create(watched, "Target", d.name, d.spec())
		s.create(watched, "Config", d.name+"-strict", fmt.Sprintf(`{targetName: %s, config: [%s]}`, d.name, mtus))
		s.create(watched, "Config", d.lenient(), fmt.Sprintf(`{targetName: %s, revertive: false, config: [%s]}`, d.name, descriptions))
	}
	return f
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: watched, Name: name} }

func (s *site) create(namespace, kind, name, spec string) {
	var o unstructured.Unstructured
	must(s.t, yaml.Unmarshal(fmt.Appendf(nil, `{apiVersion: %v, kind: %s, metadata: {namespace: %s, name: %s}, spec: %s}`, v1alpha1.GroupVersion, kind, namespace, name, spec), &o))
	must(s.t, s.api.Create(s.t.Context(), &o))
}

func (f *fleet) newDevice(name string) *device {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(f.t, err)
	d := &device{name: name, witness: &witness{Listener: l, site: f.site}, accepted: map[string]string{}}
	d.Device, err = sim.New(sim.Options{Schema: model.Schema()})
	must(f.t, err)
	d.OnSet(d.onSet)
	f.t.Cleanup(d.ServeGNMI(d.witness, nil))
	return d
}

func (d *device) spec() string {
	return fmt.Sprintf(`{address: "%v", security: Plaintext, schemaName: lab, credentialsRefs: [{name: login}]}`, d.Addr())
}

// keepDrifting changes one device after another, until it is stopped or the test ends.
func (f *fleet) keepDrifting() (stop func()) {
	ctx, cancel := context.WithCancel(f.t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		for i, tick := 0, time.Tick(driftSpacing/time.Duration(len(f.devices))); ctx.Err() == nil; i++ {
			if _, err := f.devices[i%len(f.devices)].drift(); err != nil {
				f.t.Error(err)
			}
			<-tick
		}
	})
	f.t.Cleanup(running.Wait)
	return func() {
		cancel()
		running.Wait()
	}
}

// driftAll changes an MTU on each device.
func (f *fleet) driftAll() {
	f.drifted = map[*device]string{}
	for _, d := range f.devices {
		at, err := d.drift()
		must(f.t, err)
		f.drifted[d] = at
	}
}

// rejectsAll says which devices have their whole Deviation deleted, and not one entry removed.
func rejectsAll(i int) bool { return i%5 == 0 }

// deviate changes descriptions by hand: two for each one that is rejected later.
func (f *fleet) deviate() {
	for i, d := range f.devices {
		// A change that met a deletion under way might be rejected with it, or not.
		if rejectsAll(i) && d.changes%4 == 2 {
			d.changes += 2
			continue
		}
		for range 2 {
			d.changes++
			at := leaf(d.changes, "description")
			d.accepted[at] = fmt.Sprintf(`"change %d"`, d.changes)
			must(f.t, d.Merge(at, d.accepted[at]))
		}
	}
}

// rejections returns a function for each device that rejects what is recorded now.
func (f *fleet) rejections() (all []func()) {
	for i, d := range f.devices {
		deviation, paths := &v1alpha1.Deviation{ObjectMeta: named(d.lenient())}, slices.Sorted(maps.Keys(d.accepted))
		switch {
		case len(paths) == 0:
		case rejectsAll(i):
			clear(d.accepted)
			all = append(all, func() { must(f.t, f.api.Delete(f.t.Context(), deviation)) })
		default:
			delete(d.accepted, paths[0])
			all = append(all, func() { f.patch(deviation, `{"spec": {"deviations": {%q: null}}}`, paths[0]) })
		}
	}
	return all
}

func (s *site) patch(o client.Object, format string, args ...any) {
	must(s.t, s.api.Patch(s.t.Context(), o, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))))
}

func (f *fleet) move(devices []*device, shard string) {
	label := "null"
	if shard != "" {
		label = strconv.Quote(shard)
	}
	for _, d := range devices {
		d.shard = shard
		f.patch(&v1alpha1.Target{ObjectMeta: named(d.name)}, `{"metadata": {"labels": {%q: %s}}}`, v1alpha1.LabelShard, label)
	}
}

// settle waits until each device has just the changes that were accepted, and
// its Deviation says so. Then it checks who wrote when.
func (f *fleet) settle() {
	f.t.Helper()
	f.await("the devices", f.checkDevices)
	f.await("the objects", f.checkObjects)
	must(f.t, f.checkDevices())
	for _, d := range f.devices {
		if err := d.checkOrder(); err != nil {
			f.t.Fatalf("%s: %v", d.name, err)
		}
	}
}

func (f *fleet) checkDevices() error {
	for d, at := range f.drifted {
		if err := d.has(at, intendedMTU); err != nil {
			return err
		}
		delete(f.drifted, d)
	}
	for _, d := range f.devices {
		for port := range d.changes + 1 {
			at, want := leaf(port, "description"), intendedDescription
			if value, ok := d.accepted[at]; ok {
				want = value
			}
			if err := d.has(at, want); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *fleet) checkObjects() error {
	var (
		targets    v1alpha1.TargetList
		deviations v1alpha1.DeviationList
	)
	if err := errors.Join(f.api.List(f.t.Context(), &targets, client.InNamespace(watched)), f.api.List(f.t.Context(), &deviations)); err != nil {
		return err
	}
	statuses, recorded := map[string]v1alpha1.TargetStatus{}, map[string][]string{}
	for _, t := range targets.Items {
		statuses[t.Name] = t.Status
	}
	for _, d := range deviations.Items {
		recorded[d.Name] = slices.Sorted(maps.Keys(d.Spec.Deviations))
	}
	for _, d := range f.devices {
		s := statuses[d.name]
		if !meta.IsStatusConditionTrue(s.Conditions, v1alpha1.ConditionReady) || len(s.Conditions) > 1 || s.Lease != home+"/"+leaseName(d.shard) {
			return fmt.Errorf("%s of shard %q has the status %+v", d.name, d.shard, s)
		}
		if got, want := recorded[d.lenient()], slices.Sorted(maps.Keys(d.accepted)); !slices.Equal(got, want) {
			return fmt.Errorf("the Deviation of %s has %q, want %q", d.name, got, want)
		}
	}
	return nil
}
