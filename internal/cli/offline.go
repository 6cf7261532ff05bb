package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/plumb-net/plumb/internal/offline"
)

// offlineFlags are what the commands that work on files alone have in common.
type offlineFlags struct {
	request offline.Request
	files   fileFlags
	output  outputFlag
}

func (f *offlineFlags) addTo(cmd *cobra.Command, running string, formats ...offline.Format) {
	f.files.addTo(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.request.Schemas, "schema", nil, "`folder` of the devices' YANG models; may repeat")
	flags.StringArrayVar(&f.request.Include, "include", nil, "implement only the models whose files match this `glob`; may repeat")
	flags.StringArrayVar(&f.request.Exclude, "exclude", nil, "do not implement the models whose files match this `glob`; may repeat")
	flags.StringVar(&f.request.Running, "running", "", running)
	cobra.CheckErr(cmd.MarkFlagDirname("schema"))
	f.output.addTo(cmd, append([]offline.Format{offline.Text, offline.JSON, offline.YAML}, formats...)...)
}

// check names all that the command line lacks.
func (f *offlineFlags) check(cmd *cobra.Command, needsRunning bool) error {
	var lacking []string
	if len(f.request.Schemas) == 0 {
		lacking = append(lacking, "--schema (the YANG models)")
	}
	if needsRunning && f.request.Running == "" {
		lacking = append(lacking, "--running (the saved config)")
	}
	if len(f.files.paths) == 0 {
		lacking = append(lacking, "-f (the manifests)")
	}
	switch {
	case lacking != nil:
		return usageError(cmd, "to work on files, %s needs %s", cmd.Name(), strings.Join(lacking, ", "))
	case slices.ContainsFunc([]string{"kubeconfig", "context", "namespace", "server", "token"}, cmd.Flags().Changed):
		return usageError(cmd, "with --schema, %s uses no cluster, so it takes no --kubeconfig, --context, -n, --server or --token", cmd.Name())
	case slices.Contains(f.request.Schemas, ""):
		return usageError(cmd, "--schema is empty")
	case cmd.Flags().Changed("running") && f.request.Running == "":
		return usageError(cmd, "--running is empty")
	}
	return nil
}

// onFiles reports whether a command that can also ask a cluster is to work on files alone.
func onFiles(cmd *cobra.Command) bool {
	return slices.ContainsFunc([]string{"schema", "include", "exclude", "running"}, cmd.Flags().Changed)
}

// ask runs a question, which cannot be interrupted, only left behind.
func (f *offlineFlags) ask(cmd *cobra.Command, question func(offline.Request) (*offline.Report, error)) (*offline.Report, error) {
	var (
		step   atomic.Value
		shown  any
		report *offline.Report
	)
	r := f.request
	r.Files, r.Recursive, r.Stdin = f.files.paths, f.files.recursive, cmd.InOrStdin()
	r.Progress = func(text string) { step.Store(text) }
	done := make(chan error, 1)
	go func() {
		var err error
		report, err = question(r)
		done <- err
	}()
	for tick := time.Tick(quietWait); ; {
		select {
		case <-cmd.Context().Done():
			return nil, cmd.Context().Err()
		case err := <-done:
			return report, printable(err)
		case <-tick:
			if now := step.Load(); now != shown && isTerminal(cmd.ErrOrStderr()) {
				shown = now
				fmt.Fprintln(cmd.ErrOrStderr(), "plumb:", offline.Printable(fmt.Sprint(now)))
			}
		}
	}
}

// answer is ask for a question that invalid manifests leave without an answer.
func (f *offlineFlags) answer(cmd *cobra.Command, question func(offline.Request) (*offline.Report, error)) error {
	report, err := f.ask(cmd, question)
	if err != nil {
		return err
	}
	if len(report.Errors) > 0 {
		printRemarks(cmd, report)
		return errors.Join(report.Print(cmd.ErrOrStderr(), offline.Text), fmt.Errorf("there is no %s, since the manifests are not valid", cmd.Name()))
	}
	return f.print(cmd, report)
}

func printRemarks(cmd *cobra.Command, report *offline.Report) {
	for _, remark := range report.Remarks() {
		printNote(cmd, "%s", remark)
	}
}

func (f *offlineFlags) print(cmd *cobra.Command, report *offline.Report) error {
	printRemarks(cmd, report)
	format := f.output.format
	if format == offline.Text && isTerminal(cmd.OutOrStdout()) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" {
		format = offline.Colored
	}
	switch err := report.Print(cmd.OutOrStdout(), format); {
	case err == nil && len(report.Unplanned) > 0:
		return errors.New("the plan is incomplete")
	case err == nil && report.Differs():
		return errDiffers
	default:
		return err
	}
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// printable gives each line of an error its own, and keeps what it quotes from acting on a terminal.
func printable(err error) error {
	if err == nil {
		return nil
	}
	var lines []error
	for line := range strings.SplitSeq(err.Error(), "\n") {
		lines = append(lines, errors.New(offline.Printable(line)))
	}
	return errors.Join(lines...)
}
