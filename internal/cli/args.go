package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// noArguments also catches "--revertive false", which would otherwise mean true.
func noArguments(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return nil
	case args[0] == "true" || args[0] == "false":
		return usageError(cmd, "unexpected argument %q; write a switch as --name=%s", args[0], args[0])
	default:
		return usageError(cmd, "unexpected argument %q", args[0])
	}
}

// oneName takes the name of one object of a kind.
func oneName(kind string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 || args[0] == "" {
			return usageError(cmd, "name one %s", kind)
		}
		return nil
	}
}

// nameAndPaths takes the name of an object, and then any paths.
func nameAndPaths(kind string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 || args[0] == "" || strings.HasPrefix(args[0], "/") {
			return usageError(cmd, "name a %s first", kind)
		}
		// An unset shell variable must not come to mean the whole device.
		if slices.ContainsFunc(args, func(path string) bool { return strings.TrimSpace(path) == "" }) {
			return usageError(cmd, "a path is empty")
		}
		return nil
	}
}
