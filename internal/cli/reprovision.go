package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/manifest"
)

type reprovisionOptions struct {
	kube kubeFlags
	wait waitFlags
}

func newReprovisionCommand() *cobra.Command {
	var o reprovisionOptions
	cmd := &cobra.Command{
		Use:   "reprovision TARGET",
		Short: "Write everything again to a device that was reset or replaced",
		Long: `Write a Target's Configs to its device again, with the accepted deviations on top.
This is for a device that was reset or replaced, whose Target reports ConfigLost.

plumb forgets what it knew of the old device: the values that it found there, which
deleting a Config would have put back, and those that the device rewrote.

A request that cannot be carried out now stands until it can.`,
		Example:           `  plumb reprovision leaf1`,
		Args:              oneName("Target"),
		ValidArgsFunction: o.kube.completeFirst("targets"),
		RunE:              o.run,
	}
	o.wait.addTo(cmd, "the device is written")
	o.kube.addTo(cmd)
	return cmd
}

func (o *reprovisionOptions) run(cmd *cobra.Command, args []string) error {
	target, t, err := open[v1alpha1.Target](cmd, &o.kube, "targets", args[0])
	if err != nil {
		return err
	}
	now := time.Now().UTC()
	err = target.annotate(cmd.Context(), t.UID, map[string]any{
		v1alpha1.AnnotationReprovision: string(t.UID) + "/" + now.Format(time.RFC3339Nano),
		v1alpha1.AnnotationReconcile:   manifest.ReadRequest(now),
	})
	if err != nil {
		return err
	}
	if !o.wait.wait {
		fmt.Fprintf(cmd.OutOrStdout(), "Target %s is to be reprovisioned.\n", t.Name)
		return nil
	}
	var ready *metav1.Condition
	err = o.wait.onTarget(cmd, target, t.UID, func(t *v1alpha1.Target) bool {
		ready = verdictOf(t.Status.Status, t.Generation)
		// Someone may have asked for a read since, and its answer covers this request too.
		return ready != nil && t.Status.LastHandledReconcile == t.Annotations[v1alpha1.AnnotationReconcile]
	})
	switch {
	case err != nil:
		return err
	case ready.Status != metav1.ConditionTrue:
		return fmt.Errorf("Target %s is not Ready (%s): %s; the request stands", t.Name, ready.Reason, printers.EscapeTerminal(ready.Message))
	case meta.IsStatusConditionTrue(t.Status.Conditions, v1alpha1.ConditionAwaitingApproval):
		return fmt.Errorf("Target %s waits for its first write; run plumb approve %[1]s", t.Name)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Target %s is reprovisioned, and Ready.\n", t.Name)
	return nil
}
