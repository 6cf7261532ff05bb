// Package cli is the plumb command: flags, wiring and printing. It decides
// nothing about config.
//
// A command writes to the streams that cobra gives it, stops when its context
// ends, and returns an error in place of printing one. Commands share no
// state, so tests run many in one process.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/grpclog"
)

// The exit statuses, as diff and grep have them.
const (
	exitFine    = 0
	exitDiffers = 1 // differences, or something absent
	exitFailed  = 2 // could not do the job
)

// errDiffers makes a command exit with status 1 and print nothing more. To
// say why as well, return differs(err).
var errDiffers = differs(errors.New(""))

type differsError struct{ error }

func differs(err error) error { return differsError{err} }

// Main runs the command line of this process and returns its exit status.
func Main() int {
	// gRPC would log each failure that its callers report anyway.
	grpclog.SetLoggerV2(grpclog.NewLoggerV2(io.Discard, io.Discard, io.Discard))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends a shutdown that hangs.
	context.AfterFunc(ctx, stop)
	return run(ctx, os.Args, os.Stdin, os.Stdout, os.Stderr)
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand(args[0])
	root.SetArgs(args[1:])
	// kubectl asks a program of this name to complete the arguments of a plugin.
	if strings.HasPrefix(filepath.Base(args[0]), "kubectl_complete-") {
		root.SetArgs(append([]string{cobra.ShellCompRequestCmd}, args[1:]...))
	}
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.InitDefaultCompletionCmd()
	refuseUnknownCommands(root)

	err := root.ExecuteContext(ctx)
	if err != nil && ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	return report(stderr, err)
}

func newRootCommand(program string) *cobra.Command {
	root := &cobra.Command{
		Use:   "plumb",
		Short: "Keep network devices true to the config in git",
		Long: `Keep network devices true to the config in git.

Exit status: 0 fine, 1 differences or something absent, 2 could not do the job.`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	if strings.HasPrefix(filepath.Base(program), "kubectl-") {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl plumb"}
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return usageError(cmd, "%v", err) })
	root.AddCommand(
		newAdoptCommand(),
		newApplyCommand(),
		newApproveCommand(),
		newBackupCommand(),
		newBlameCommand(),
		newDeleteCommand(),
		newDiffCommand(),
		newFeaturesCommand(),
		newGetCommand(),
		newGraphCommand(),
		newHistoryCommand(),
		newHoldCommand(),
		newImportCommand(),
		newLabCommand(),
		newPlanCommand(),
		newPromoteCommand(),
		newRejectCommand(),
		newReleaseCommand(),
		newReprovisionCommand(),
		newRolloutCommand(),
		newRestoreCommand(),
		newRunningCommand(),
		newServeCommand(),
		newSimCommand(),
		newStatusCommand(),
		newValidateCommand(),
		newVersionCommand(),
	)
	return root
}

// refuseUnknownCommands makes every command that only groups others fail on an
// unknown name. Left to cobra, it would print its help and exit 0.
func refuseUnknownCommands(cmd *cobra.Command) {
	for _, child := range cmd.Commands() {
		refuseUnknownCommands(child)
	}
	if cmd.Runnable() {
		return
	}
	cmd.Args = cobra.ArbitraryArgs
	cmd.SuggestionsMinimumDistance = 2
	// The flags after a mistyped command are not the mistake.
	cmd.DisableFlagParsing = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) == 0 || args[0] == "-h" || args[0] == "--help":
			return cmd.Help()
		case args[0] == "--version":
			printVersion(cmd, nil)
			return nil
		case strings.HasPrefix(args[0], "-"):
			return usageError(cmd, "unknown flag %s, or no known command after it", args[0])
		}
		if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
			return fmt.Errorf("unknown command %q; did you mean %q?", args[0], near[0])
		}
		return usageError(cmd, "unknown command %q", args[0])
	}
}

// usageError is a mistake on the command line.
func usageError(cmd *cobra.Command, format string, args ...any) error {
	return fmt.Errorf("%s; see '%s --help'", fmt.Sprintf(format, args...), cmd.CommandPath())
}

// report prints each of the errors joined in err on its own line, and returns
// the gravest exit status among them.
func report(stderr io.Writer, err error) int {
	if err == nil {
		return exitFine
	}
	if parts := joinedErrors(err); parts != nil {
		status := exitFine
		for _, part := range parts {
			status = max(status, report(stderr, part))
		}
		return status
	}
	if message := err.Error(); message != "" {
		fmt.Fprintln(stderr, "plumb:", message)
	}
	if errors.As(err, &differsError{}) {
		return exitDiffers
	}
	return exitFailed
}

// joinedErrors undoes errors.Join. It returns nil for any other error, even one
// that wraps several, since that has words of its own.
func joinedErrors(err error) []error {
	if many, ok := err.(interface{ Unwrap() []error }); ok && errors.Join(many.Unwrap()...).Error() == err.Error() {
		return many.Unwrap()
	}
	return nil
}
