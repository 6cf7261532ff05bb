package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/request"
)

type holdOptions struct {
	kube     kubeFlags
	wait     waitFlags
	duration time.Duration
	reason   string
	end      bool
}

func newHoldCommand() *cobra.Command {
	var o holdOptions
	cmd := &cobra.Command{
		Use:   "hold TARGET (--for DURATION [--reason TEXT] | --end)",
		Short: "Accept all drift on a device for a while",
		Long: `Accept all drift on a device for a while, whatever its Configs say, so that you
can work on it by hand. Changes to its Configs are still written.

When the hold ends, by time or by --end, what was accepted only under it is
reverted. To keep a change, put it in its Config first.

A new hold takes the place of one that is on. It is the Target's annotation
plumb.dev/hold-until, which GitOps tools leave alone.`,
		Example: `  plumb hold leaf1 --for 8h --reason 'replacing the optic in eth0'
  plumb hold leaf1 --end`,
		Args:              oneName("Target"),
		ValidArgsFunction: o.kube.completeFirst("targets"),
		RunE:              o.run,
	}
	cmd.Flags().DurationVar(&o.duration, "for", 0, "how long to hold, such as 30m or 8h")
	cmd.Flags().StringVar(&o.reason, "reason", "", "`text` that tells others why")
	cmd.Flags().BoolVar(&o.end, "end", false, "end the hold now, which reverts what was accepted only under it")
	o.wait.addTo(cmd, "the operator has taken note")
	o.kube.addTo(cmd)
	return cmd
}

func (o *holdOptions) run(cmd *cobra.Command, args []string) error {
	switch timed := cmd.Flags().Changed("for"); {
	case o.end && (timed || cmd.Flags().Changed("reason")):
		return usageError(cmd, "--end takes no --for or --reason")
	case !o.end && !timed:
		return usageError(cmd, "say how long with --for, such as --for 8h, or give --end")
	case timed && o.duration < request.MinHold:
		return usageError(cmd, "--for is at least 1s")
	case len(o.reason) > request.MaxHoldReason:
		return usageError(cmd, "--reason is longer than %d bytes", request.MaxHoldReason)
	}
	target, t, err := open[v1alpha1.Target](cmd, &o.kube, "targets", args[0])
	if err != nil {
		return err
	}
	if o.end {
		return o.lift(cmd, target, t)
	}
	var reason *string
	if cmd.Flags().Changed("reason") {
		reason = &o.reason
	}
	until, err := request.Hold(cmd.Context(), target.objects(), t, o.duration, reason)
	if err != nil {
		return err
	}
	text := until.Format(time.RFC3339)
	err = o.wait.onTarget(cmd, target, t.UID, func(t *v1alpha1.Target) bool {
		held := heldCondition(t)
		return held != nil && strings.Contains(held.Message, text) || time.Now().After(until)
	})
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "Target %s is held until %s: drift is accepted until then.\n", t.Name, text)
	}
	return err
}

func (o *holdOptions) lift(cmd *cobra.Command, target handle[v1alpha1.Target], t *v1alpha1.Target) error {
	if _, set := t.Annotations[v1alpha1.AnnotationHoldUntil]; !set {
		fmt.Fprintf(cmd.OutOrStdout(), "Target %s is not held.\n", t.Name)
		return nil
	}
	if err := request.EndHold(cmd.Context(), target.objects(), t); err != nil {
		return err
	}
	err := o.wait.onTarget(cmd, target, t.UID, func(t *v1alpha1.Target) bool { return heldCondition(t) == nil })
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "Target %s is no longer held: what was accepted only under the hold is reverted.\n", t.Name)
	}
	return err
}

func heldCondition(t *v1alpha1.Target) *metav1.Condition {
	return meta.FindStatusCondition(t.Status.Conditions, v1alpha1.ConditionHeld)
}
