package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/plumb-net/plumb/dataserver/api"
	"github.com/plumb-net/plumb/internal/offline"
)

func newDiffCommand() *cobra.Command {
	var (
		f    offlineFlags
		live liveFlags
	)
	cmd := &cobra.Command{
		Use:   "diff (TARGET | [TARGET] --schema DIR --running FILE -f FILE...)",
		Short: "Show how a device differs from its Configs",
		Long: `Show the deviations and the unmanaged config of a device, as the operator sees it.

With --schema, --running and -f it needs no cluster: it looks at a saved config, as
if the Configs had been applied to it. Name the Target if they are for several.

Exit status: 0 no deviation, 1 deviations, 2 could not compare.`,
		Example: `  plumb diff leaf1
  plumb diff --schema models --running leaf1.json -f configs/
  plumb diff leaf2 --schema models --running backup.xml -f configs/ -o json`,
		Args: cobra.ArbitraryArgs,
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if onFiles(cmd) || len(f.files.paths) > 0 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return live.completeFirst("targets")(cmd, args, typed)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if !onFiles(cmd) && len(f.files.paths) == 0 {
				return diffLive(cmd, args, &f, &live)
			}
			if err := f.check(cmd, true); err != nil {
				return err
			}
			for _, arg := range args {
				// A shell's wildcard puts all but its first file here. A folder may well be named after its Target.
				if info, err := os.Stat(arg); err == nil && !info.IsDir() && arg != f.request.Running || f.request.Target != "" {
					f.files.paths = append(f.files.paths, arg)
				} else {
					f.request.Target = arg
				}
			}
			return f.answer(cmd, offline.Diff)
		},
	}
	f.addTo(cmd, "`file` with the device's saved config, as RFC 7951 JSON or NETCONF XML; - for stdin")
	live.addTo(cmd)
	return cmd
}

func diffLive(cmd *cobra.Command, args []string, f *offlineFlags, live *liveFlags) error {
	if len(args) != 1 || args[0] == "" {
		return usageError(cmd, "name one Target, or give --schema, --running and -f to work on files")
	}
	reply, err := askTarget(cmd, live, args[0], func(ctx context.Context, c *api.Client, namespace string) (*api.DiffResponse, error) {
		return c.Diff(ctx, &api.DiffRequest{Namespace: namespace, Target: args[0]})
	})
	if err != nil {
		return err
	}
	return f.print(cmd, offline.FromDiff(args[0], reply))
}
