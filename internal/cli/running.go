package cli

import (
	"context"
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/plumb-net/plumb/dataserver/api"
	"github.com/plumb-net/plumb/internal/offline"
)

func newRunningCommand() *cobra.Command {
	var (
		f      liveFlags
		output outputFlag
	)
	cmd := &cobra.Command{
		Use:   "running TARGET [PATH...]",
		Short: "Print a device's config",
		Long: `Print a device's config as plumb last saw it, without its secrets. Their paths go
to stderr. With no PATH it is one document, which the offline commands take as
--running. With paths, in which a key may be * or left out, it is a map from each
path that matches to its value.

The exit status is 1 if there is nothing at the paths.`,
		Example: `  plumb running leaf1 > leaf1.json
  plumb running leaf1 '/interface[name=*]/mtu' -o yaml`,
		Args:              nameAndPaths("Target"),
		ValidArgsFunction: f.completeFirst("targets"),
		RunE: func(cmd *cobra.Command, args []string) error {
			reply, err := askTarget(cmd, &f, args[0], func(ctx context.Context, c *api.Client, namespace string) (*api.RunningResponse, error) {
				return c.Running(ctx, &api.RunningRequest{Namespace: namespace, Target: args[0], Paths: args[1:]})
			})
			if err != nil {
				return err
			}
			if len(reply.Subtrees)+len(reply.Secrets) == 0 {
				return nothingAt(args)
			}
			for _, path := range reply.Secrets {
				printNote(cmd, "a secret is left out: %s", path)
			}
			values := map[string]json.RawMessage{}
			for _, s := range reply.Subtrees {
				values[s.Path] = []byte(s.Value)
			}
			if len(args) == 1 {
				return output.printData(cmd, values["/"])
			}
			return output.printData(cmd, values)
		},
	}
	output.addTo(cmd, offline.JSON, offline.YAML)
	f.addTo(cmd)
	return cmd
}
