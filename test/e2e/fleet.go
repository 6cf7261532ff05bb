package e2e

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/plumb-net/plumb/internal/fleet/rollout"
)

// startDevices starts PREFIX1 to PREFIXN, and waits until they are Ready.
func (s *session) startDevices(args []string) error {
	n, err := strconv.Atoi(args[len(args)-1])
	if len(args) != 2 || err != nil {
		return errUsage
	}
	var targets []string
	for i := range n {
		name := args[0] + strconv.Itoa(i+1)
		targets = append(targets, "target/"+name)
		labels := fields{"role": args[0], "side": strconv.Itoa(i % 2)}
		if err := errors.Join(s.startDevice(name, ""), s.api.setMetadata(targets[i], "labels", labels)); err != nil {
			return err
		}
	}
	return s.ready(targets)
}

// matching returns the devices that a pattern matches, sorted, or else the pattern.
func (s *session) matching(pattern string) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(s.devices)) {
		if ok, _ := path.Match(pattern, name); ok {
			names = append(names, name)
		}
	}
	if names == nil {
		return []string{pattern}
	}
	return names
}

func (s *session) onDevices(args []string) error {
	var errs []error
	for _, name := range s.matching(args[0]) {
		errs = append(errs, s.onDevice(slices.Concat([]string{name}, args[1:])))
	}
	return errors.Join(errs...)
}

func (s *session) holders(pattern, at, value string) (names []string, err error) {
	for _, name := range s.matching(pattern) {
		ok, _, err := s.holds([]string{name, at, value})
		if err != nil {
			return nil, err
		}
		if ok {
			names = append(names, name)
		}
	}
	return names, nil
}

func (s *session) holding(args []string) (bool, string, error) {
	names, err := s.holders(args[0], args[1], args[2])
	if err != nil {
		return false, "", err
	}
	ok, err := matches("^(?:"+args[3]+")$", strconv.Itoa(len(names)))
	return ok, fmt.Sprint(names), err
}

// queue sets $FIRST1, $FIRST2… to the devices, in the order in which a set's present revision takes them.
func (s *session) queue(args []string) error {
	if len(args) != 2 {
		return errUsage
	}
	set, err := s.existing("configset/" + args[0])
	if err != nil {
		return err
	}
	var f rollout.Facts
	f.Salt, _, _ = unstructured.NestedString(set.Object, "status", "rollout", "revision")
	for _, name := range s.matching(args[1]) {
		f.Targets = append(f.Targets, rollout.Target{Name: name, Behind: true})
	}
	plan, _ := rollout.Next(rollout.State{}, f)
	for i, name := range plan.Start {
		s.ts.Setenv("FIRST"+strconv.Itoa(i+1), name)
	}
	return nil
}

// forget has the next "wrote" count from now.
func (s *session) forget(args []string) error {
	names := s.matching(args[0])
	if s.devices[names[0]] == nil {
		return errUsage
	}
	err := s.catchUpAll(names)
	for _, name := range names {
		s.devices[name].counted = s.devices[name].Writes()
	}
	return err
}
