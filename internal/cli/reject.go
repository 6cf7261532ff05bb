package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/request"
)

type rejectOptions struct {
	kube kubeFlags
	wait waitFlags
}

func newRejectCommand() *cobra.Command {
	var o rejectOptions
	cmd := &cobra.Command{
		Use:   "reject CONFIG [PATH...]",
		Short: "Revert accepted deviations to what the Config says",
		Long: `Revert accepted deviations to what the Config says: the entries at the given paths
or, without a path, all of them. It is the same as removing entries from the
Config's Deviation, or deleting it.

Each path must be that of an entry, or nothing is changed. A rejection that cannot
be carried out now stands until it can, and the exit status is 2.`,
		Example: `  plumb get deviation uplinks -o yaml
  plumb reject uplinks '/interface[name=eth0]/mtu'
  plumb reject uplinks`,
		Args:              nameAndPaths("Config"),
		ValidArgsFunction: o.kube.completeEntries,
		RunE:              o.run,
	}
	o.wait.addTo(cmd, "the device is written")
	o.kube.addTo(cmd)
	return cmd
}

// completeEntries offers the Configs that have a Deviation, and then the paths of its entries.
func (f *kubeFlags) completeEntries(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		names, directive := f.completeObjects(cmd, []string{"deviations"}, typed)
		return slices.DeleteFunc(names, isUnmanagedReport), directive
	}
	_, d, err := open[v1alpha1.Deviation](cmd, f, "deviations", args[0])
	if err != nil || isUnmanagedReport(args[0]) {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d.Spec.Deviations)), func(path string) bool {
		return !strings.HasPrefix(path, typed) || slices.Contains(args[1:], path) || printers.EscapeTerminal(path) != path
	}), cobra.ShellCompDirectiveNoFileComp
}

func isUnmanagedReport(name string) bool { return strings.HasSuffix(name, v1alpha1.UnmanagedSuffix) }

func (o *rejectOptions) run(cmd *cobra.Command, args []string) error {
	if isUnmanagedReport(args[0]) {
		return fmt.Errorf("%s only reports config that no Config owns, and plumb never touches that; "+
			"to remove it, own its subtree with operation: Replace, or delete it on the device", args[0])
	}
	deviation, d, err := open[v1alpha1.Deviation](cmd, &o.kube, "deviations", args[0])
	if errors.As(err, &differsError{}) {
		return differs(fmt.Errorf("%w, so there is nothing to reject; 'plumb get deviations' lists them", err))
	}
	if err != nil {
		return err
	}
	r := &rejection{whole: len(args) == 1}
	if r.paths, err = matchEntries(d, args[1:]); err != nil {
		return err
	}
	if r.before, err = request.Reject(cmd.Context(), deviation.objects(), d, r.paths); err != nil {
		return err
	}
	if !o.wait.wait {
		fmt.Fprintf(cmd.OutOrStdout(), "Deviation %s: the rejection is stored.\n", d.Name)
		return nil
	}
	err = o.wait.until(cmd, func() (bool, error) {
		now, err := deviation.get(cmd.Context())
		d = now
		return err == nil && r.answered(d), err
	})
	if err != nil {
		return err
	}
	return r.report(cmd.OutOrStdout(), d)
}

// A rejection is of a whole Deviation, or of its entries at some paths.
type rejection struct {
	whole bool
	paths []string

	before *v1alpha1.Deviation // the version that it was made on
}

func (r *rejection) gone(d *v1alpha1.Deviation) bool { return d == nil || d.UID != r.before.UID }

// answered reports whether the operator has carried the rejection out, or said why not.
func (r *rejection) answered(d *v1alpha1.Deviation) bool {
	if r.gone(d) {
		return true
	}
	switch {
	case verdictOf(d.Status.Status, d.Generation) == nil:
		return false
	case stuck(d):
		return true
	case len(r.pending(d)) > 0:
		return r.pendingIsNews(d)
	case d.DeletionTimestamp != nil:
		return false
	default:
		// The operator keeps a rejected entry in the annotation until it is done with it.
		return d.Annotations[v1alpha1.AnnotationRecorded] != r.before.Annotations[v1alpha1.AnnotationRecorded]
	}
}

// pendingIsNews reports whether what is pending is this rejection. A status may
// carry the new generation, and still list what was pending before.
func (r *rejection) pendingIsNews(d *v1alpha1.Deviation) bool {
	invalid := verdictOf(d.Status.Status, d.Generation).Reason == v1alpha1.ReasonInvalid
	return slices.ContainsFunc(r.pending(d), func(path string) bool {
		if _, listed := r.before.Spec.Deviations[path]; !listed {
			return !r.whole || int(d.Status.Count) == len(d.Status.Pending)
		}
		// Rejecting an entry puts an end to a bad edit of it.
		return !invalid || d.Status.Pending[path].Cause != r.before.Status.Pending[path].Cause
	})
}

// stuck reports whether a Deviation is not Ready for a cause that no pending
// entry gives: the device is away, or there is no room to list them.
func stuck(d *v1alpha1.Deviation) bool {
	ready := verdictOf(d.Status.Status, d.Generation)
	return ready != nil && ready.Status == metav1.ConditionFalse &&
		(len(d.Status.Pending) == 0 || strings.HasPrefix(ready.Message, "Target "+d.Spec.TargetName+": "))
}

func (r *rejection) pending(d *v1alpha1.Deviation) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d.Status.Pending)), func(path string) bool {
		return !r.whole && !slices.Contains(r.paths, path)
	})
}

func (r *rejection) report(w io.Writer, d *v1alpha1.Deviation) error {
	if r.gone(d) {
		d = &v1alpha1.Deviation{}
	}
	if stuck(d) {
		return fmt.Errorf("the rejection stands, and is pending: %s", printers.EscapeTerminal(verdictOf(d.Status.Status, d.Generation).Message))
	}
	pending := r.pending(d)
	if r.whole && len(pending) == 0 {
		fmt.Fprintf(w, "rejected all deviations of Config %s\n", r.before.Name)
	}
	for _, path := range r.paths {
		if slices.Contains(pending, path) {
			continue
		}
		if _, again := d.Spec.Deviations[path]; again {
			fmt.Fprintf(w, "rejected %s, but the device has changed since, and that is a new deviation\n", printers.EscapeTerminal(path))
		} else {
			fmt.Fprintf(w, "rejected %s\n", printers.EscapeTerminal(path))
		}
	}
	var errs []error
	for i, path := range pending {
		if i == mostNear {
			errs = append(errs, fmt.Errorf("%d more are pending; see the status of Deviation %s", len(pending)-i, d.Name))
			break
		}
		errs = append(errs, errors.New(printers.EscapeTerminal(
			fmt.Sprintf("%s: the rejection stands, and is pending: %s", path, d.Status.Pending[path].Cause))))
	}
	return errors.Join(errs...)
}
