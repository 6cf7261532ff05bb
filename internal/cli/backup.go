package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/config"
	"github.com/plumb-net/plumb/internal/controlplane"
)

func newBackupCommand() *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:   "backup FILE --dir D",
		Short: "Save the state of a standalone plumb to a file",
		Long: `Save every object of a standalone plumb, as of one moment, to a new file. plumb
may be running or stopped, and its folder is not changed.

The file holds the devices' passwords and config, so guard it as you do those.`,
		Example: `  plumb backup "plumb-$(date +%F).backup" --dir /var/lib/plumb`,
		Args:    fileAndDir(&dir),
		RunE: func(cmd *cobra.Command, args []string) error {
			startLogging(cmd.Context(), cmd.ErrOrStderr())
			s, err := controlplane.Backup(cmd.Context(), dir, args[0])
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Saved %d objects to %s.\n", s.Objects, args[0])
			}
			return err
		},
	}
	cmd.Flags().StringVar(&dir, "dir", "", "`folder` of plumb serve --standalone")
	return cmd
}

func newRestoreCommand() *cobra.Command {
	var (
		dir     string
		suspend bool
	)
	cmd := &cobra.Command{
		Use:   "restore FILE --dir D",
		Short: "Fill an empty folder from a backup of a standalone plumb",
		Long: `Fill a new or empty folder from a file that plumb backup wrote. No device is
reached until plumb serve --standalone is started on that folder.

plumb then enforces the Configs of the backup. If they have changed since, the
newer config on the devices counts as drift. With --suspend every Target is
suspended, so that you can apply the current Configs before anything is written.`,
		Example: `  plumb restore plumb-2026-03-01.backup --dir /var/lib/plumb --suspend`,
		Args:    fileAndDir(&dir),
		RunE: func(cmd *cobra.Command, args []string) error {
			startLogging(cmd.Context(), cmd.ErrOrStderr())
			var note string
			s, err := controlplane.Restore(cmd.Context(), args[0], controlplane.Options{Dir: dir, CRDs: config.CRDs}, func(api *rest.Config) error {
				if !suspend {
					return nil
				}
				already, err := suspendTargets(cmd.Context(), api)
				note = "Every Target has suspend: true, and is not written to until you take that off.\n"
				if len(already) > 0 {
					note += "These had it in the backup, so leave it on when you resume the others:\n  " + strings.Join(already, "\n  ") + "\n"
				}
				return err
			})
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Restored %d objects, as of %s.\n%sMake sure that the old plumb is stopped, then run:\n\nplumb serve --standalone --dir %s\n",
					s.Objects, s.Created.Format(time.RFC3339), note, shellWord(dir))
			}
			return err
		},
	}
	cmd.Flags().StringVar(&dir, "dir", "", "new or empty `folder` to restore to")
	cmd.Flags().BoolVar(&suspend, "suspend", false, "set suspend: true on every Target")
	return cmd
}

func fileAndDir(dir *string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) != 1 || args[0] == "" || args[0] == "-":
			return usageError(cmd, "name one backup file")
		case *dir == "":
			return usageError(cmd, "give plumb's folder with --dir")
		}
		return nil
	}
}

// suspendTargets returns those that were suspended already, as namespace/name.
func suspendTargets(ctx context.Context, api *rest.Config) (already []string, err error) {
	client, err := dynamic.NewForConfig(api)
	if err != nil {
		return nil, err
	}
	targets := client.Resource(v1alpha1.GroupVersion.WithResource("targets"))
	all, err := targets.List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	for _, t := range all.Items {
		if suspended, _, _ := unstructured.NestedBool(t.Object, "spec", "suspend"); suspended {
			already = append(already, t.GetNamespace()+"/"+t.GetName())
			continue
		}
		_, err := targets.Namespace(t.GetNamespace()).Patch(ctx, t.GetName(), types.MergePatchType, []byte(`{"spec": {"suspend": true}}`), metav1.PatchOptions{})
		if err != nil {
			return nil, fmt.Errorf("suspending Target %s/%s: %w", t.GetNamespace(), t.GetName(), err)
		}
	}
	return already, nil
}
