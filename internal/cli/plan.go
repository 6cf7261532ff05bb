package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plumb-net/plumb/dataserver/api"
	"github.com/plumb-net/plumb/internal/offline"
)

func newPlanCommand() *cobra.Command {
	var (
		f    offlineFlags
		live liveFlags
	)
	cmd := &cobra.Command{
		Use:   "plan -f FILE... [--base FILE...] [--schema DIR --running DIR]",
		Short: "Show what manifests would write to each device",
		Long: `Show what applying the manifests would write to each device, ConfigSets rendered.
The operator plans them against the cluster's Targets and Configs, and the devices
as they are now. With --schema and --running it needs no cluster, only saved configs.

--base names the manifests' earlier version, so that the plan includes the deletion
of what those have and the new ones lack.

Exit status: 0 nothing to write, 1 changes, 2 could not plan, or not for every device.`,
		Example: `  plumb plan -f configs/
  plumb plan -f configs/ --base main/configs/ -o markdown
  plumb plan --schema models --running backups/ -f configs/`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && len(f.request.Base) > 0 {
				return usageError(cmd, "%s could belong to -f or to --base; give each file its flag, or name a folder", args[0])
			}
			if len(f.files.paths) == 0 && !onFiles(cmd) {
				return usageError(cmd, "give the manifests with -f")
			}
			question := offline.Plan
			if !onFiles(cmd) {
				question = func(r offline.Request) (*offline.Report, error) { return planLive(cmd, &live, r) }
			} else if err := f.check(cmd, true); err != nil {
				return err
			}
			// A shell's wildcard puts all but its first file here.
			f.files.paths = append(f.files.paths, args...)
			return f.answer(cmd, question)
		},
	}
	f.addTo(cmd, "`folder` of saved configs, with TARGET.json or TARGET.xml for each Target", offline.Markdown)
	cmd.Flags().StringArrayVar(&f.request.Base, "base", nil, "`file` or folder of the manifests that are applied now; may repeat")
	live.addTo(cmd)
	return cmd
}

// planLive asks each data server of each namespace that the manifests name.
func planLive(cmd *cobra.Command, f *liveFlags, r offline.Request) (*offline.Report, error) {
	l, err := f.open(cmd)
	if err != nil {
		return nil, errors.Join(err, errors.New("to plan with no cluster, give --schema and --running"))
	}
	defer l.close()
	requests, report, err := offline.PlanRequests(r, l.namespace)
	if err != nil {
		return nil, err
	}
	for _, request := range requests {
		r.Progress("planning namespace " + request.Namespace)
		servers, err := l.dialNamespace(cmd.Context(), request.Namespace)
		if err != nil {
			return nil, err
		}
		replies := make([]*api.PlanResponse, len(servers))
		for i, server := range servers {
			if replies[i], err = server.Plan(cmd.Context(), request); status.Code(err) == codes.ResourceExhausted {
				return nil, fmt.Errorf("the files are too large for the data server; give fewer at a time: %w", l.explain(err))
			} else if err != nil {
				return nil, l.explain(err)
			}
		}
		prefix := ""
		if len(requests) > 1 {
			prefix = request.Namespace + "/"
		}
		report.AddPlans(prefix, replies)
	}
	return report, nil
}
