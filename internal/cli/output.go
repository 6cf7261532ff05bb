package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/plumb-net/plumb/internal/offline"
)

// An outputFlag is -o, for a command whose answer is data. The first format is the default.
type outputFlag struct {
	format  offline.Format
	formats []string
}

func (f *outputFlag) addTo(cmd *cobra.Command, formats ...offline.Format) {
	for _, format := range formats {
		f.formats = append(f.formats, string(format))
	}
	f.format = formats[0]
	cmd.Flags().VarP(f, "output", "o", "`format`: "+strings.Join(f.formats, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(f.formats, cobra.ShellCompDirectiveNoFileComp)))
}

func (f *outputFlag) String() string { return string(f.format) }
func (f *outputFlag) Type() string   { return "string" }

func (f *outputFlag) Set(format string) error {
	if !slices.Contains(f.formats, format) {
		return fmt.Errorf("it is one of %s", strings.Join(f.formats, ", "))
	}
	f.format = offline.Format(format)
	return nil
}

func (f *outputFlag) isText() bool { return f.format == offline.Text }

func (f *outputFlag) printData(cmd *cobra.Command, data any) error {
	return offline.PrintData(cmd.OutOrStdout(), f.format, data)
}

// printColumns lines up rows of text, none of which can act on a terminal.
func printColumns(w io.Writer, rows [][]string) error {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = offline.Printable(cell)
		}
		fmt.Fprintln(table, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
	}
	return table.Flush()
}

func printNote(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintln(cmd.ErrOrStderr(), "note:", offline.Printable(fmt.Sprintf(format, args...)))
}
