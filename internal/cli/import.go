package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/plumb-net/plumb/internal/offline"
)

func newImportCommand() *cobra.Command {
	var files fileFlags
	cmd := &cobra.Command{
		Use:   "import -f FILE...",
		Short: "Convert SDC's Configs and ConfigSets",
		Long: `Convert the Configs and ConfigSets of SDC (config.sdcio.dev) to plumb's.

They go to stdout, and whatever does not carry over is named on stderr.
If anything cannot be converted, nothing is printed.`,
		Example: `  plumb import -f sdc/ > configs.yaml
  kubectl get configs.config.sdcio.dev,configsets.config.sdcio.dev -o yaml | plumb import -f -`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(files.paths) == 0 {
				return usageError(cmd, "give the files or folders with -f")
			}
			// A shell's wildcard puts all but its first file here.
			files.paths = append(files.paths, args...)
			docs, err := files.read(cmd)
			if err != nil {
				return err
			}
			configs, notes, err := offline.Import(docs)
			if err != nil {
				return printable(err)
			}
			for _, note := range notes {
				fmt.Fprintln(cmd.ErrOrStderr(), note)
			}
			_, err = cmd.OutOrStdout().Write(configs)
			return err
		},
	}
	files.addTo(cmd)
	return cmd
}
