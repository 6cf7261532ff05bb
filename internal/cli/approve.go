package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

func newApproveCommand() *cobra.Command {
	var (
		kube        kubeFlags
		keepRunning bool
	)
	cmd := &cobra.Command{
		Use:   "approve TARGET",
		Short: "Let plumb write to a device for the first time",
		Long: `Let plumb write to a Target that has "firstContact: Hold". Until then, each of its
Configs shows in status.plan what would be written.

With --keep-running the Configs count as applied without a write, and where the
device differs, that is drift. The mode then decides: in revertive mode drift is
reverted at once, so to change nothing, make the Target non-revertive or hold it first.`,
		Example: `  plumb get config uplinks -o jsonpath='{.status.plan}'
  plumb approve leaf1
  plumb hold leaf2 --for 8h && plumb approve leaf2 --keep-running`,
		Args:              oneName("Target"),
		ValidArgsFunction: kube.completeFirst("targets"),
		RunE: func(cmd *cobra.Command, args []string) error {
			target, t, err := open[v1alpha1.Target](cmd, &kube, "targets", args[0])
			if err != nil {
				return err
			}
			if err := checkApprovable(t); err != nil {
				return err
			}
			approval, effect := string(t.UID), "its Configs will be written"
			if keepRunning {
				approval += v1alpha1.KeepRunningSuffix
				effect = "where the device differs from its Configs, that is drift, which the mode accepts or reverts"
			}
			if err := target.annotate(cmd.Context(), t.UID, map[string]any{v1alpha1.AnnotationApprove: approval}); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Target %s is approved: %s.\n", t.Name, effect)
			return nil
		},
	}
	cmd.Flags().BoolVar(&keepRunning, "keep-running", false, "count differences as drift, in place of writing the Configs")
	kube.addTo(cmd)
	return cmd
}

func checkApprovable(t *v1alpha1.Target) error {
	switch {
	case meta.IsStatusConditionTrue(t.Status.Conditions, v1alpha1.ConditionAwaitingApproval):
		return nil
	case t.Spec.FirstContact != v1alpha1.FirstContactHold:
		return fmt.Errorf("Target %s needs no approval: its firstContact is %s, not Hold", t.Name, t.Spec.FirstContact)
	case t.Status.LedgerSequence > 0:
		return fmt.Errorf("Target %s needs no approval: it is past its first contact", t.Name)
	default:
		return nil
	}
}
