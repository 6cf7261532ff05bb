package cli

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/plumb-net/plumb/internal/fleet/release"
	"github.com/plumb-net/plumb/internal/offline"
)

const registryUsage = "OCI `repository` of the releases, such as registry.example.com/net/base"

func newReleaseCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "release", Short: "Publish a ConfigSet's content under a version"}
	cmd.AddCommand(newReleasePushCommand())
	return cmd
}

func newReleasePushCommand() *cobra.Command {
	var (
		files      fileFlags
		repository string
		m          release.Metadata
	)
	cmd := &cobra.Command{
		Use:   "push -f FILE --registry REPO --version VERSION [--previous VERSION]...",
		Short: "Publish a ConfigSet's config, features and editions to an OCI registry",
		Long: `Publish the config, features and editions of the one ConfigSet in the files to
an OCI registry, with the versions from which it is safe to update to them.

A release never changes: pushing it again does nothing, and pushing anything else
under its version is refused. It logs in as docker or podman would.`,
		Example: `  plumb release push -f base.yaml --registry registry.example.com/net/base --version 1.0.0
  plumb release push -f base.yaml --registry registry.example.com/net/base --version 1.2.0 --previous 1.0.0,1.1.0`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(files.paths) == 0 || repository == "" || m.Version == "" {
				return usageError(cmd, "give a ConfigSet with -f, a repository with --registry, and a version with --version")
			}
			docs, err := files.read(cmd)
			if err != nil {
				return err
			}
			content, notes, err := offline.Release(docs)
			if err != nil {
				return printable(err)
			}
			for _, note := range notes {
				fmt.Fprintln(cmd.ErrOrStderr(), note)
			}
			pushed, err := release.Push(cmd.Context(), repository, m, content)
			if err != nil {
				return err
			}
			verb := "unchanged"
			if !pushed.Existed {
				verb = "pushed"
				noteLooseEdges(cmd.ErrOrStderr(), m, pushed.Others)
			}
			fmt.Fprintln(cmd.OutOrStdout(), pushed.Version, verb+":", pushed.Payload)
			return nil
		},
	}
	files.addTo(cmd)
	cmd.Flags().StringVar(&repository, "registry", "", registryUsage)
	cmd.Flags().StringVar(&m.Version, "version", "", "Semantic `version` of the release, such as 1.4.0")
	cmd.Flags().StringSliceVar(&m.Previous, "previous", nil, "`versions` that may update to this one; may repeat")
	cmd.Flags().StringSliceVar(&m.Next, "next", nil, "`versions` that this one may update to; may repeat")
	cmd.Flags().StringToStringVar(&m.Labels, "metadata", nil, "`key=value` for the release's node in the graph; may repeat")
	return cmd
}

// noteLooseEdges warns of what would leave Targets where they are. It is no
// error, since releases may be pushed in any order.
func noteLooseEdges(w io.Writer, m release.Metadata, others []string) {
	named := slices.Concat(m.Previous, m.Next)
	if len(named) == 0 && len(others) > 0 {
		fmt.Fprintf(w, "%s has no --previous, so no Target updates to it unless another release names it in --next\n", m.Version)
	}
	for _, version := range named {
		if !slices.Contains(others, version) {
			fmt.Fprintf(w, "%s is not in the repository, so its edge waits until it is\n", version)
		}
	}
}
