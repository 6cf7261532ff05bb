package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plumb-net/plumb/internal/fleet/graph"
	"github.com/plumb-net/plumb/internal/manifest"
)

func newGraphCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "graph", Short: "Serve, sign and show the graph of safe steps between releases"}
	cmd.AddCommand(newGraphKeygenCommand(), newGraphServeCommand(), newGraphShowCommand())
	return cmd
}

func newGraphShowCommand() *cobra.Command {
	var (
		source            graph.Source
		keyFile, from, to string
	)
	cmd := &cobra.Command{
		Use:   "show --url URL --channel NAME [--from VERSION]",
		Short: "Print a channel's graph, or the path from one version",
		Long: `Print a channel's graph in Graphviz's DOT. Edges with a risk are dashed.

With --from, print the path that a Target with that version would take. If a
forced rollout would go further, that path and its risks follow. The exit status
is 1 if it cannot get to --to without force, or has left the channel.`,
		Example: `  plumb graph show --url http://127.0.0.1:8383 --channel stable | dot -Tsvg > stable.svg
  plumb graph show --url http://127.0.0.1:8383 --channel stable --from 1.0.0`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			switch {
			case source.URL == "" || source.Channel == "":
				return usageError(cmd, "give the graph service with --url, and a channel with --channel")
			case to != "" && from == "":
				return usageError(cmd, "--to needs --from")
			}
			for _, version := range []string{from, to} {
				if err := graph.CheckVersion(version); version != "" && err != nil {
					return usageError(cmd, "%v", err)
				}
			}
			if source.PublicKey, err = readKeyFlag(cmd, "public-key", keyFile); err != nil {
				return err
			}
			g, err := graph.Fetch(cmd.Context(), source)
			if err != nil {
				return err
			}
			if from != "" {
				return printRoutes(cmd.OutOrStdout(), g, from, to)
			}
			_, err = io.WriteString(cmd.OutOrStdout(), g.DOT())
			return err
		},
	}
	cmd.Flags().StringVar(&source.URL, "url", "", "`URL` of the graph service")
	cmd.Flags().StringVar(&source.Channel, "channel", "", "`name` of the channel")
	cmd.Flags().StringVar(&from, "from", "", "`version` to print the path from")
	cmd.Flags().StringVar(&to, "to", "", "`version` to print the path to (default the newest)")
	cmd.Flags().StringVar(&keyFile, "public-key", "", "`file` with the key that the graph must be signed with")
	return cmd
}

func printRoutes(w io.Writer, g *graph.Graph, from, to string) error {
	path := func(r graph.Route) string {
		versions := []string{from}
		for _, hop := range r.Hops {
			versions = append(versions, hop.Version)
		}
		return strings.Join(versions, " -> ")
	}
	safe, errSafe := g.Route(from, to, false)
	forced, err := g.Route(from, to, true)
	switch {
	case err != nil:
		return differs(err)
	case len(safe.Hops) == 0:
		fmt.Fprintf(w, "%s stays\n", from)
	default:
		fmt.Fprintln(w, path(safe))
	}
	if !slices.Equal(safe.Hops, forced.Hops) {
		fmt.Fprintln(w, "if forced:", path(forced))
		for _, risk := range forced.Risks {
			fmt.Fprintln(w, " ", risk)
		}
	}
	if errSafe != nil {
		return errDiffers
	}
	return nil
}

// readKeyFlag returns nil only if the flag is absent. An empty name, as from an
// unset variable, must not turn signatures off.
func readKeyFlag(cmd *cobra.Command, flag, file string) ([]byte, error) {
	if !cmd.Flags().Changed(flag) {
		return nil, nil
	}
	if file == "" {
		return nil, usageError(cmd, "--%s names no file", flag)
	}
	f, err := os.Open(file)
	if err != nil {
		return nil, fmt.Errorf("--%s: %w", flag, err)
	}
	defer f.Close()
	text, err := manifest.ReadAtMost(f, 1<<20)
	if err != nil {
		return nil, fmt.Errorf("--%s %s: %w", flag, file, err)
	}
	return append([]byte{}, text...), nil
}

func newGraphKeygenCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "keygen NAME",
		Short: "Make a key pair to sign a graph with",
		Long: `Make an Ed25519 key pair. NAME.key is for 'plumb graph serve --key', and NAME.pub
for the Secret that a ConfigSet's release.publicKeyRef names. It replaces no file.`,
		Example: "  plumb graph keygen graph",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return usageError(cmd, "give one name for the two files")
			}
			private, public, err := graph.NewKey()
			if err != nil {
				return err
			}
			if err := writeNewFile(args[0]+".key", private, 0o600); err != nil {
				return err
			}
			if err := writeNewFile(args[0]+".pub", public, 0o644); err != nil {
				return errors.Join(err, os.Remove(args[0]+".key"))
			}
			fmt.Fprintf(cmd.OutOrStdout(), "wrote %[1]s.key, which is secret, and %[1]s.pub\n", args[0])
			return nil
		},
	}
}

func writeNewFile(name string, data []byte, mode fs.FileMode) error {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
}
