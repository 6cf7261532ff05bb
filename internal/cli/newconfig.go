package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/dataserver/api"
	"github.com/plumb-net/plumb/internal/offline"
	"github.com/plumb-net/plumb/internal/yamledit"
)

// A printedConfig is a Config with no more than a user would write.
type printedConfig struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"metadata"`
	Spec v1alpha1.ConfigSpec `json:"spec"`
}

// newConfig names its namespace, since another may have a Target of the same name.
func (l *liveSession) newConfig(name, target string) *printedConfig {
	c := &printedConfig{APIVersion: v1alpha1.GroupVersion.String(), Kind: "Config"}
	c.Metadata.Name, c.Metadata.Namespace = name, l.namespace
	c.Spec = v1alpha1.ConfigSpec{TargetName: target, Config: []v1alpha1.ConfigItem{}}
	return c
}

// getConfig returns nil if there is none.
func (l *liveSession) getConfig(ctx context.Context, name string) (*v1alpha1.Config, error) {
	return getOne[v1alpha1.Config](ctx, l.cluster, "configs", name)
}

func printConfig(w io.Writer, config []byte, comments []string) error {
	text, err := yamledit.Format(config)
	if err != nil {
		return err
	}
	var heading strings.Builder
	for _, line := range comments {
		heading.WriteString("# " + offline.Printable(line) + "\n")
	}
	_, err = io.WriteString(w, heading.String()+text)
	return err
}

var errWouldWrite = errors.New("applying the result would write to the device")

// addsNoWrite plans two versions of a Target's Config, and fails if the second would write
// what the first would not. A suspension only puts a write off, so it does not count.
func (l *liveSession) addsNoWrite(ctx context.Context, server *api.Client, target string, before, after []byte) error {
	var plans [2]*api.PlanResponse
	for i, config := range [][]byte{before, after} {
		var err error
		plans[i], err = server.Plan(ctx, &api.PlanRequest{Namespace: l.namespace, Resumed: true, Files: []*api.File{{Name: "config.json", Content: config}}})
		if err != nil {
			return l.explain(err)
		}
	}
	return newWrites(target, plans[0], plans[1])
}

// newWrites returns an error unless after is a whole plan for the Target, with no write that before lacks.
func newWrites(target string, before, after *api.PlanResponse) error {
	if len(after.Errors) > 0 {
		return printable(fmt.Errorf("the result could not be applied: %s: %s", after.Errors[0].Path, after.Errors[0].Message))
	}
	if !slices.Contains(after.Targets, target) {
		why := "the data server has made no plan for Target " + target
		for _, u := range after.Unplanned {
			why = cmp.Or(u.Message, why)
		}
		return printable(fmt.Errorf("cannot tell whether applying the result would write to the device: %s", why))
	}
	type write struct{ path, op, to string }
	anyway := map[write]bool{}
	for _, c := range before.Changes {
		anyway[write{c.Path, c.Op, c.To}] = true
	}
	var errs []error
	for _, c := range after.Changes {
		if !anyway[write{c.Path, c.Op, c.To}] && len(errs) < mostNear {
			errs = append(errs, fmt.Errorf("%w: %s %s", errWouldWrite, c.Op, offline.Printable(c.Path)))
		}
	}
	return errors.Join(errs...)
}
