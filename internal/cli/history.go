package cli

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/plumb-net/plumb/dataserver/api"
	"github.com/plumb-net/plumb/internal/live"
	"github.com/plumb-net/plumb/internal/offline"
)

// widestChange is how many characters of a value the table shows.
const widestChange = 40

type historyOptions struct {
	live   liveFlags
	output outputFlag
	limit  int32
}

// historyOutput is the output of plumb history.
type historyOutput struct {
	Records []live.AuditLine `json:"records"`
}

func newHistoryCommand() *cobra.Command {
	var o historyOptions
	cmd := &cobra.Command{
		Use:   "history [TARGET]",
		Short: "Show what plumb has recently written and accepted",
		Long: `Show the recent audit records of a device, or of all in the namespace, oldest
first. The operator keeps them in memory, so they go back no further than its
start. The audit log has them all.`,
		Example: `  plumb history leaf1
  plumb history --limit 20
  plumb history leaf1 -o json`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			return oneName("Target")(cmd, args)
		},
		ValidArgsFunction: o.live.completeFirst("targets"),
		RunE:              o.run,
	}
	cmd.Flags().Int32Var(&o.limit, "limit", 100, "`number` of records to show, the newest; 0 for as many as can be had")
	o.output.addTo(cmd, offline.Text, offline.JSON, offline.YAML)
	o.live.addTo(cmd)
	return cmd
}

func (o *historyOptions) run(cmd *cobra.Command, args []string) error {
	if o.limit < 0 {
		return usageError(cmd, "--limit is at least 0")
	}
	l, err := o.live.open(cmd)
	if err != nil {
		return err
	}
	defer l.close()
	ctx, cancel := context.WithTimeout(cmd.Context(), requestTimeout)
	defer cancel()
	request, servers := &api.HistoryRequest{Namespace: l.namespace, Limit: o.limit}, make([]*api.Client, 1)
	if len(args) > 0 {
		request.Target = args[0]
		servers[0], err = l.dialTarget(ctx, args[0])
	} else {
		servers, err = l.dialNamespace(ctx, l.namespace)
	}
	if err != nil {
		return err
	}
	records := []live.AuditLine{}
	for _, server := range servers {
		reply, err := server.History(ctx, request)
		if err != nil {
			return l.explain(err)
		}
		for _, r := range reply.Records {
			records = append(records, live.AuditLineOf(l.namespace, r))
		}
	}
	slices.SortStableFunc(records, func(a, b live.AuditLine) int { return a.Time.Compare(b.Time) })
	if o.limit > 0 {
		records = records[max(len(records)-int(o.limit), 0):]
	}
	switch {
	case !o.output.isText():
		return o.output.printData(cmd, historyOutput{records})
	case len(records) == 0:
		printNote(cmd, "nothing has been written or accepted since the operator started")
		return nil
	default:
		return printColumns(cmd.OutOrStdout(), historyRows(records))
	}
}

func historyRows(records []live.AuditLine) [][]string {
	short := func(value []byte) string {
		if text := []rune(string(value)); len(text) > widestChange {
			return string(text[:widestChange-3]) + "..."
		}
		return cmp.Or(string(value), "-")
	}
	rows := [][]string{{"TIME", "TARGET", "ACTION", "CONFIG", "CHANGED BY", "PATH", "CHANGE"}}
	for _, r := range records {
		change := short(r.From) + " -> " + short(r.To)
		if r.Sensitive {
			change = "(sensitive)"
		}
		rows = append(rows, []string{r.Time.Format(time.RFC3339), r.Target, r.Action, r.Config, cmp.Or(r.ChangedBy, "-"), cmp.Or(r.Path, "-"), change})
	}
	return rows
}
