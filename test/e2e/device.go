package e2e

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/sim"
	"github.com/plumb-net/plumb/internal/sim/model"
	"github.com/plumb-net/plumb/internal/sim/simtest"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

// A Device is read and changed behind plumb's back. Values are JSON.
type Device interface {
	Set(path, json string) error
	Delete(path string) error
	Get(path string) (json string, found bool, err error)

	// Writes counts the write transactions that plumb has sent.
	Writes() int
}

// A Remote is a Device, and what a Target needs to reach it.
type Remote struct {
	Device
	Address, CA, Username, Password string
	KnownHosts, SSHKey              string // for NETCONF
}

type simulator struct{ *simtest.Device }

func (d simulator) cutOffWhen(path, json string) error {
	return d.LockOutWhen(path, json, sim.NewConnections)
}

func (d simulator) Set(path, json string) error { return d.Merge(path, json) }

func (d simulator) keepPasswords(name string) error {
	var mode sim.SecretMode
	err := mode.UnmarshalText([]byte(name))
	d.StoreSecrets(mode)
	return err
}

// Simulate starts an empty simulated device, which speaks generic gNMI.
func Simulate(t testing.TB, models *schema.Schema) Remote { return Family{}.simulate(t, models, nil) }

type device struct {
	Device
	counted int // its writes at the last "wrote"
}

func (s *session) addLeaves() error {
	leaves := []string{"leaf1", "leaf2"}
	var errs []error
	if s.site.Leaf == nil {
		errs = append(errs, s.addSchema())
	}
	for _, name := range leaves {
		if s.site.Leaf != nil {
			s.devices[name] = &device{Device: s.site.Leaf(name)}
		} else {
			errs = append(errs, s.addDevice(name, s.newSwitch(name), nil))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return errors.Join(s.checkFamily(leaves[0]), s.checkFamily(leaves[1]))
}

func (s *session) addSchema() error {
	files := map[string]any{}
	for _, f := range model.Files() {
		files[f.Name] = string(f.Data)
	}
	return errors.Join(
		s.api.create("ConfigMap", "lab", "data", files),
		s.api.create("Schema", "lab", "spec", fields{"sources": []any{fields{"configMap": fields{"name": "lab"}}}}),
	)
}

func (s *session) addDevice(name string, r Remote, more fields) error {
	s.devices[name] = &device{Device: r.Device}
	s.ts.Setenv(name, r.Address)
	return s.addTarget(name, r, more)
}

func (s *session) addTarget(name string, r Remote, more fields) error {
	spec := fields{
		"address": r.Address, "schemaName": "lab",
		"credentialsRefs": []any{fields{"name": name + "-login"}}, "trustRef": fields{"name": name + "-ca"},
	}
	login, trust := fields{"username": r.Username, "password": r.Password}, fields{"ca.crt": r.CA}
	if r.KnownHosts != "" {
		spec["protocol"], trust = "NETCONF", fields{"known_hosts": r.KnownHosts}
	}
	if r.SSHKey != "" {
		login = fields{"username": r.Username, "ssh-privatekey": r.SSHKey}
	}
	if !s.site.Family.streams() {
		spec["sync"] = quickPolls
	}
	maps.Copy(spec, more)
	return errors.Join(
		s.api.create("Secret", name+"-login", "stringData", login),
		s.api.create("Secret", name+"-ca", "stringData", trust),
		s.api.create("Target", name, "spec", spec),
	)
}

func (s *session) startDevice(name, spec string) error {
	var more fields
	if err := yaml.Unmarshal([]byte(spec), &more); err != nil {
		return err
	}
	if s.site.NewDevice != nil {
		return s.addDevice(name, s.site.NewDevice(), more)
	}
	return s.addDevice(name, s.newSwitch(name), more)
}

func (s *session) onDevice(args []string) error {
	if len(args) < 2 {
		return errUsage
	}
	d, verb, rest := s.devices[args[0]], args[1], args[2:]
	switch {
	case d == nil && verb == "start":
		return s.startDevice(args[0], strings.Join(rest, " "))
	case d == nil:
		return errUsage
	case verb == "set" && len(rest) == 2:
		if file, ok := strings.CutPrefix(rest[1], "@"); ok {
			return d.Set(rest[0], s.ts.ReadFile(file))
		}
		return d.Set(rest[0], rest[1])
	case verb == "delete" && len(rest) == 1:
		return d.Delete(rest[0])
	}
	switch sim, ok := d.Device.(simulator); {
	case ok && verb == "unplug":
		sim.Stop()
	case ok && verb == "plug":
		sim.Restart()
	case ok && verb == "refuse" && len(rest) == 2:
		return sim.RefuseWrites(rest[0], rest[1])
	case ok && verb == "cut-off" && len(rest) == 2:
		return sim.cutOffWhen(rest[0], rest[1])
	case ok && verb == "accept":
		sim.AcceptWrites()
	case ok && verb == "echo":
		sim.EchoRequests(true)
	case ok && verb == "passwords" && len(rest) == 1:
		return sim.keepPasswords(rest[0])
	default:
		return errUsage
	}
	return nil
}

func (s *session) wrote(args []string) error {
	want, err := strconv.Atoi(args[len(args)-1])
	if len(args) < 2 || err != nil {
		return errUsage
	}
	var names []string
	for _, pattern := range args[:len(args)-1] {
		names = append(names, s.matching(pattern)...)
	}
	if slices.ContainsFunc(names, func(name string) bool { return s.devices[name] == nil }) {
		return errUsage
	}
	if s.operator != nil {
		if err := s.catchUpAll(names); err != nil {
			return err
		}
	}
	for _, name := range names {
		err = errors.Join(err, s.wroteTo(name, want))
	}
	return err
}

func (s *session) catchUpAll(targets []string) error {
	var group errgroup.Group
	for _, name := range targets {
		group.Go(func() error { return s.catchUp(name) })
	}
	return group.Wait()
}

func (s *session) wroteTo(name string, want int) error {
	d := s.devices[name]
	if s.operator != nil {
		s.witness.askDevice(d)
	}
	got := d.Writes() - d.counted
	if d.counted += got; got != want {
		return fmt.Errorf("plumb sent %d writes to %s, want %d", got, name, want)
	}
	return nil
}

// catchUp asks for a fresh decision on a Target and its Configs, and waits for
// the answer. After it, a write that has not been sent is not merely late.
func (s *session) catchUp(target string) error {
	configs, err := s.api.list("config", metav1.ListOptions{FieldSelector: "spec.targetName=" + target})
	if err != nil {
		return err
	}
	objects := []string{"target/" + target}
	for _, c := range configs {
		objects = append(objects, "config/"+c.GetName())
	}
	request := manifest.ReadRequest(time.Now())
	for _, object := range objects {
		err := s.api.setMetadata(object, "annotations", fields{v1alpha1.AnnotationReconcile: request})
		if isAbsent(err) && object == objects[0] {
			time.Sleep(steadyFor) // There is nobody to answer.
			return nil
		}
		if err != nil && !isAbsent(err) {
			return err
		}
	}
	return s.await(func() error {
		for _, object := range objects {
			found, err := s.api.get(object)
			if err != nil {
				return err
			}
			if found == nil {
				continue
			}
			if handled, _, _ := unstructured.NestedString(found.Object, "status", "lastHandledReconcile"); handled != request {
				return fmt.Errorf("the operator has not answered %s on %s", v1alpha1.AnnotationReconcile, object)
			}
		}
		return nil
	})
}
