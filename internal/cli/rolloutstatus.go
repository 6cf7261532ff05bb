package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/offline"
	"github.com/plumb-net/plumb/internal/request"
)

// watchInterval is how often a watch reads the ConfigSet.
const watchInterval = 500 * time.Millisecond

type rolloutStatusOptions struct {
	kube    kubeFlags
	output  outputFlag
	watch   bool
	timeout time.Duration
}

func newRolloutStatusCommand() *cobra.Command {
	var o rolloutStatusOptions
	cmd := &cobra.Command{
		Use:   "status SET [--watch]",
		Short: "Show how far a rollout has come, and what it waits for",
		Long: `Show how far the rollout of a ConfigSet has come, and what it waits for.
With -o, the output is the ConfigSet's status, and --watch prints each version of it.

Exit status with --watch: 0 once every Target has the revision and is Ready; 1 if it
is halted or rolled back, or cannot go on until the ConfigSet or a Target is fixed;
2 after --timeout.`,
		Example: `  plumb rollout status base
  plumb apply -f base.yaml && plumb rollout status base --watch --timeout 2h`,
		Args:              oneName("ConfigSet"),
		ValidArgsFunction: o.kube.completeFirst("configsets"),
		RunE:              o.run,
	}
	cmd.Flags().BoolVarP(&o.watch, "watch", "w", false, "show progress until the rollout ends")
	cmd.Flags().DurationVar(&o.timeout, "timeout", 0, "give up watching after this long, such as 30m (default never)")
	o.output.addTo(cmd, offline.Text, offline.JSON, offline.YAML)
	o.kube.addTo(cmd)
	return cmd
}

func (o *rolloutStatusOptions) run(cmd *cobra.Command, args []string) error {
	if o.timeout < 0 || o.timeout > 0 && !o.watch {
		return usageError(cmd, "--timeout is a positive time, and goes with --watch")
	}
	h, set, err := open[v1alpha1.ConfigSet](cmd, &o.kube, "configsets", args[0])
	switch {
	case err != nil:
		return err
	case o.watch:
		return o.follow(cmd, h, set)
	case !o.output.isText():
		return o.output.printData(cmd, set.Status)
	}
	return printRollout(cmd.OutOrStdout(), set, time.Now())
}

// follow outlasts an API server that is away, since a rollout may take days.
func (o *rolloutStatusOptions) follow(cmd *cobra.Command, h handle[v1alpha1.ConfigSet], set *v1alpha1.ConfigSet) error {
	show, start, away := o.viewer(cmd), time.Now(), false
	for tick := time.Tick(watchInterval); ; {
		ended, outcome := rolloutOutcome(set)
		if err := show(set, ended); err != nil {
			return err
		}
		if ended {
			return outcome
		}
		if o.timeout > 0 && time.Since(start) > o.timeout {
			return fmt.Errorf("the rollout of ConfigSet %s has not ended in %v, and goes on", set.Name, o.timeout)
		}
		select {
		case <-cmd.Context().Done():
			return cmd.Context().Err()
		case <-tick:
		}
		switch next, err := h.get(cmd.Context()); {
		case apierrors.IsUnauthorized(err), apierrors.IsForbidden(err):
			return err
		case err != nil:
			if !away && cmd.Context().Err() == nil {
				printNote(cmd, "still trying to read the ConfigSet: %v", err)
				show = o.viewer(cmd)
			}
			away = true
		case next == nil:
			return differs(fmt.Errorf("ConfigSet %s is deleted", set.Name))
		default:
			set, away = next, false
		}
	}
}

func readyOf(set *v1alpha1.ConfigSet) metav1.Condition {
	if ready := meta.FindStatusCondition(set.Status.Conditions, v1alpha1.ConditionReady); ready != nil {
		return *ready
	}
	return metav1.Condition{}
}

func isInvalid(set *v1alpha1.ConfigSet) bool { return readyOf(set).Reason == v1alpha1.ReasonInvalid }

// rolloutOutcome reports whether there is no more to watch, and then what went wrong.
func rolloutOutcome(set *v1alpha1.ConfigSet) (ended bool, _ error) {
	r := set.Status.Rollout
	complete := r != nil && r.Phase == v1alpha1.PhaseComplete
	stalled := meta.IsStatusConditionTrue(set.Status.Conditions, v1alpha1.ConditionStalled)
	switch {
	case !request.Answered(set):
		return false, nil
	case complete && readyOf(set).Status == metav1.ConditionTrue:
		return true, nil
	case isHalted(r) && r.Phase != v1alpha1.PhaseRollingBack, stalled && (r == nil || complete || isInvalid(set)):
		return true, differs(fmt.Errorf("ConfigSet %s: %s", set.Name, offline.Printable(readyOf(set).Message)))
	}
	return false, nil
}

// A viewer shows one more version of a ConfigSet, which may be like the one before.
type viewer func(set *v1alpha1.ConfigSet, last bool) error

func (o *rolloutStatusOptions) viewer(cmd *cobra.Command) viewer {
	out := cmd.OutOrStdout()
	if !o.output.isText() {
		return o.dataViewer(cmd)
	}
	if f, isFile := out.(*os.File); isFile && isTerminal(f) && os.Getenv("TERM") != "dumb" {
		return screenViewer(f, func() (width, height int) {
			width, height, _ = term.GetSize(int(f.Fd()))
			return width, height
		})
	}
	return logViewer(out)
}

func (o *rolloutStatusOptions) dataViewer(cmd *cobra.Command) viewer {
	var shown []byte
	return func(set *v1alpha1.ConfigSet, _ bool) error {
		status, err := json.Marshal(set.Status)
		if err != nil || bytes.Equal(status, shown) {
			return err
		}
		if shown != nil && o.output.format == offline.YAML {
			fmt.Fprintln(cmd.OutOrStdout(), "---")
		}
		shown = status
		return o.output.printData(cmd, set.Status)
	}
}

// logViewer prints a line for each change, and the whole page at the end.
func logViewer(out io.Writer) viewer {
	var shown string
	return func(set *v1alpha1.ConfigSet, last bool) (err error) {
		if last {
			if shown != "" {
				fmt.Fprintln(out)
			}
			return printRollout(out, set, time.Now())
		}
		if line := rolloutLine(set); line != shown {
			shown = line
			_, err = fmt.Fprintln(out, time.Now().Format(time.TimeOnly), line)
		}
		return err
	}
}

// screenViewer draws the page over the one before. Until the last it is fitted to
// the terminal, since lines that it wraps or scrolls cannot be drawn over.
func screenViewer(out io.Writer, size func() (width, height int)) viewer {
	var shown []byte
	return func(set *v1alpha1.ConfigSet, last bool) error {
		var page bytes.Buffer
		if err := printRollout(&page, set, time.Now()); err != nil {
			return err
		}
		text, erase := page.Bytes(), ""
		if width, height := size(); !last && width > 1 && height > 2 {
			text = fitPage(page.String(), width-1, height-1)
		}
		if bytes.Equal(text, shown) {
			return nil
		}
		if shown != nil {
			erase = fmt.Sprintf("\r\x1b[%dA\x1b[J", bytes.Count(shown, []byte("\n")))
		}
		shown = text
		_, err := fmt.Fprintf(out, "%s%s", erase, text)
		return err
	}
}
