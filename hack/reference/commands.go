package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plumb-net/plumb/internal/cli"
)

func commandsPage() string {
	root := cli.Commands()
	var index, sections strings.Builder
	var visit func(*cobra.Command)
	visit = func(parent *cobra.Command) {
		for _, cmd := range parent.Commands() {
			if !cmd.IsAvailableCommand() {
				continue
			}
			path := cmd.CommandPath()
			fmt.Fprintf(&index, "| [%s](#%s) | %s |\n", path, strings.ReplaceAll(path, " ", "-"), prose(cmd.Short))
			fmt.Fprintf(&sections, "\n## %s\n\n```text\n%s```\n", path, help(cmd))
			visit(cmd)
		}
	}
	visit(root)
	return "# Commands\n\n" + root.Long + "\n" + header("Command", "Job") + index.String() + sections.String()
}

// help is as the terminal shows it, since its text is laid out for one.
func help(cmd *cobra.Command) string {
	parts := []string{cmd.UseLine(), cmp.Or(cmd.Long, cmd.Short)}
	for _, section := range [][2]string{
		{"Examples", cmd.Example}, {"Flags", cmd.LocalFlags().FlagUsages() + cmd.InheritedFlags().FlagUsages()},
	} {
		if section[1] != "" {
			parts = append(parts, section[0]+":\n"+strings.TrimRight(section[1], "\n"))
		}
	}
	return strings.Join(parts, "\n\n") + "\n"
}
