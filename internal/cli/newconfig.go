package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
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
	kind, err := l.kind("configs." + v1alpha1.GroupVersion.Group)
	if err != nil {
		return nil, err
	}
	return handle[v1alpha1.Config]{l.cluster, l.ref(kind, name)}.get(ctx)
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

// addsNoWrite plans two versions of a Config, and fails if the second would write what the first would not.
func (l *liveSession) addsNoWrite(ctx context.Context, server *api.Client, before, after []byte) error {
	type write struct{ path, op, to string }
	var errs []error
	anyway := map[write]bool{}
	for i, config := range [][]byte{before, after} {
		plan, err := server.Plan(ctx, &api.PlanRequest{Namespace: l.namespace, Files: []*api.File{{Name: "config.json", Content: config}}})
		if err != nil {
			return l.explain(err)
		}
		for _, c := range plan.Changes {
			if w := (write{c.Path, c.Op, c.To}); i == 0 {
				anyway[w] = true
			} else if !anyway[w] && len(errs) < mostNear {
				errs = append(errs, fmt.Errorf("%w: %s %s", errWouldWrite, c.Op, offline.Printable(c.Path)))
			}
		}
		if i > 0 && len(plan.Errors) > 0 {
			return printable(fmt.Errorf("the result could not be applied: %s: %s", plan.Errors[0].Path, plan.Errors[0].Message))
		}
	}
	return errors.Join(errs...)
}
