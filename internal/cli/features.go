package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/offline"
	"github.com/plumb-net/plumb/internal/request"
)

func newFeaturesCommand() *cobra.Command {
	var (
		kube   kubeFlags
		output outputFlag
	)
	cmd := &cobra.Command{
		Use:   "features TARGET",
		Short: "List a Target's features, whether each is on, and why",
		Long: `List the features of each ConfigSet that selects a Target, whether each is on, and
why. Where the Target has yet to get a change, that is said too. For a ConfigSet that
follows a channel, they are those of the release that the Target has.

The exit status is 1 if a ConfigSet cannot be rendered for the Target.`,
		Example: `  plumb features leaf1
  plumb features leaf1 -o json`,
		Args:              oneName("Target"),
		ValidArgsFunction: kube.completeFirst("targets"),
		RunE: func(cmd *cobra.Command, args []string) error {
			h, t, err := open[v1alpha1.Target](cmd, &kube, "targets", args[0])
			if err != nil {
				return err
			}
			sets, err := gatherFeatures(cmd.Context(), h.cluster, t)
			switch {
			case err != nil:
			case !output.isText():
				err = output.printData(cmd, map[string]any{"sets": sets})
			case len(sets) == 0:
				fmt.Fprintf(cmd.OutOrStdout(), "No ConfigSet selects Target %s.\n", t.Name)
			default:
				err = printFeatures(cmd.OutOrStdout(), sets)
			}
			if err == nil && slices.ContainsFunc(sets, func(s setFeatures) bool { return s.Error != "" }) {
				return errDiffers
			}
			return err
		},
	}
	output.addTo(cmd, offline.Text, offline.JSON, offline.YAML)
	kube.addTo(cmd)
	return cmd
}

func gatherFeatures(ctx context.Context, c *cluster, t *v1alpha1.Target) ([]setFeatures, error) {
	sets, err := listAll[v1alpha1.ConfigSet](ctx, c, "configsets", t.Namespace, "")
	if err != nil {
		return nil, err
	}
	configs := c.dynamic.Resource(v1alpha1.GroupVersion.WithResource("configs")).Namespace(t.Namespace)
	all := []setFeatures{}
	for _, set := range sets {
		config, err := request.Get[v1alpha1.Config](ctx, configs, manifest.ConfigName(set.Name, t.Name))
		if err != nil {
			return nil, err
		}
		if config != nil && config.Labels[v1alpha1.LabelSet] != set.Name {
			config = nil
		}
		content := manifest.SetContent(set)
		switch {
		case config == nil && !selects(set, t):
			continue
		case config != nil && set.Spec.Release != nil:
			if content, err = storedContent(ctx, c, config); err != nil {
				return nil, fmt.Errorf("reading the release that Config %s comes from: %w", config.Name, err)
			}
			content.Edition = set.Spec.Edition
		}
		all = append(all, featuresOf(set, content, t, config))
	}
	return all, nil
}

// storedContent returns what a generated Config was rendered from.
func storedContent(ctx context.Context, c *cluster, config *v1alpha1.Config) (manifest.Content, error) {
	var origin struct{ Content string }
	if json.Unmarshal([]byte(config.Annotations[v1alpha1.AnnotationOrigin]), &origin) != nil || origin.Content == "" {
		return manifest.Content{}, fmt.Errorf("its annotation %s names no revision", v1alpha1.AnnotationOrigin)
	}
	revisions := c.dynamic.Resource(appsv1.SchemeGroupVersion.WithResource("controllerrevisions")).Namespace(config.Namespace)
	revision, err := request.Get[appsv1.ControllerRevision](ctx, revisions, origin.Content)
	if err != nil {
		return manifest.Content{}, err
	}
	if revision == nil {
		return manifest.Content{}, fmt.Errorf("there is no ControllerRevision %q", origin.Content)
	}
	return manifest.DecodeRevision(revision.Data.Raw)
}
