package cli

import "github.com/spf13/cobra"

// Commands returns the tree of commands, for their reference to be written from.
func Commands() *cobra.Command { return newRootCommand("plumb") }
