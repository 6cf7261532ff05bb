package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plumb-net/plumb/dataserver/api"
	"github.com/plumb-net/plumb/internal/offline"
)

// blameOutput is the output of plumb blame.
type blameOutput struct {
	Leaves  []blamedLeaf `json:"leaves"`
	Omitted int32        `json:"omitted,omitempty"`
}

type blamedLeaf struct {
	Path      string          `json:"path"`
	Config    string          `json:"config,omitempty"`
	Value     json.RawMessage `json:"value,omitempty"`
	Sensitive bool            `json:"sensitive,omitempty"`
	Reason    string          `json:"reason,omitempty"`
	Intended  json.RawMessage `json:"intended,omitempty"`
}

func newBlameCommand() *cobra.Command {
	var (
		f      liveFlags
		output outputFlag
	)
	cmd := &cobra.Command{
		Use:   "blame TARGET [PATH...]",
		Short: "Show which Config owns each leaf of a device",
		Long: `Show each leaf that a device has or should have, with the Config that owns it.
A leaf that no Config owns has "-". In a PATH, a key may be * or left out.

The exit status is 1 if there is nothing at the paths.`,
		Example: `  plumb blame leaf1
  plumb blame leaf1 '/interface[name=*]/mtu' -o json`,
		Args:              nameAndPaths("Target"),
		ValidArgsFunction: f.completeFirst("targets"),
		RunE: func(cmd *cobra.Command, args []string) error {
			reply, err := askTarget(cmd, &f, args[0], func(ctx context.Context, c *api.Client, namespace string) (*api.BlameResponse, error) {
				return c.Blame(ctx, &api.BlameRequest{Namespace: namespace, Target: args[0], Paths: args[1:]})
			})
			if err != nil {
				return err
			}
			if len(reply.Leaves) == 0 && len(args) > 1 {
				return nothingAt(args)
			}
			if reply.Omitted > 0 {
				printNote(cmd, "%d more leaves are left out; give a PATH", reply.Omitted)
			}
			if output.isText() {
				return printColumns(cmd.OutOrStdout(), blameRows(reply.Leaves))
			}
			out := blameOutput{[]blamedLeaf{}, reply.Omitted}
			for _, l := range reply.Leaves {
				out.Leaves = append(out.Leaves, blamedLeaf{l.Path, l.Config, []byte(l.Value), l.Sensitive, l.Reason, []byte(l.Intended)})
			}
			return output.printData(cmd, out)
		},
	}
	output.addTo(cmd, offline.Text, offline.JSON, offline.YAML)
	f.addTo(cmd)
	return cmd
}

func blameRows(leaves []*api.Leaf) [][]string {
	rows := [][]string{{"CONFIG", "PATH", "VALUE"}}
	for _, l := range leaves {
		value := cmp.Or(l.Value, "-")
		if l.Sensitive {
			value = "(sensitive)"
		}
		switch {
		case l.Intended != "":
			value += fmt.Sprintf("  (%s; intended %s)", l.Reason, l.Intended)
		case l.Reason != "":
			value += fmt.Sprintf("  (%s)", l.Reason)
		}
		rows = append(rows, []string{cmp.Or(l.Config, "-"), l.Path, value})
	}
	return rows
}

func nothingAt(targetAndPaths []string) error {
	return differs(fmt.Errorf("Target %s has nothing at %s", targetAndPaths[0], offline.Printable(strings.Join(targetAndPaths[1:], ", "))))
}
