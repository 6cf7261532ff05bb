package cli

import (
	"github.com/spf13/cobra"

	"github.com/plumb-net/plumb/internal/offline"
)

func newValidateCommand() *cobra.Command {
	var f offlineFlags
	cmd := &cobra.Command{
		Use:   "validate --schema DIR [--running FILE] -f FILE...",
		Short: "Check manifests against YANG models, with no cluster and no device",
		Long: `Check Configs against their CRD and against YANG models, and report every mistake
with its file and line. The Configs of one Target are checked together.
ConfigSets are rendered for the Targets among the files.

Without --running, a device is taken to have only what its Configs give it.
Secrets, Targets and Schemas among the files are used; other kinds are passed over.

Exit status: 0 valid, 1 invalid, 2 could not check.`,
		Example: `  plumb validate --schema models -f configs/
  kustomize build . | plumb validate --schema models --running backups/ -f -`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.check(cmd, false); err != nil {
				return err
			}
			// A shell's wildcard puts all but its first file here.
			f.files.paths = append(f.files.paths, args...)
			report, err := f.ask(cmd, offline.Validate)
			if err != nil {
				return err
			}
			return f.print(cmd, report)
		},
	}
	f.addTo(cmd, "`file` with the device's saved config, or a folder with TARGET.json or TARGET.xml for each")
	return cmd
}
