package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/offline"
	"github.com/plumb-net/plumb/internal/request"
)

func newRolloutCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rollout",
		Short: "Follow and steer the rollout of a ConfigSet",
		Long: `Follow and steer the rollout of a ConfigSet.

Each request is an annotation on the ConfigSet, so RBAC governs it, and GitOps
tools leave it alone.`,
	}
	cmd.AddCommand(newRolloutStatusCommand(), newPauseCommand(), newResumeCommand(), newApproveRevisionCommand(), newForceCommand(), newUndoCommand())
	return cmd
}

// A steerer is one run of a command that asks something of a rollout.
type steerer struct {
	kube     kubeFlags
	wait     waitFlags
	revision string // that the user means, if given

	// backwards says that the request needs no valid spec.
	backwards bool

	cmd    *cobra.Command
	handle handle[v1alpha1.ConfigSet]
	set    *v1alpha1.ConfigSet // as last read
}

// steering completes a command whose first argument is a ConfigSet.
func (s *steerer) steering(cmd *cobra.Command, run func(targets []string) error) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = oneName("ConfigSet"), s.kube.completeFirst("configsets")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		// An unset shell variable must not come to mean any revision.
		if cmd.Flags().Changed("revision") && s.revision == "" {
			return usageError(cmd, "--revision is empty")
		}
		s.cmd = cmd
		if s.handle, s.set, err = open[v1alpha1.ConfigSet](cmd, &s.kube, "configsets", args[0]); err != nil {
			return err
		}
		return run(args[1:])
	}
	s.wait.addTo(cmd, "the operator has taken note")
	s.kube.addTo(cmd)
	return cmd
}

func (s *steerer) addRevisionFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&s.revision, "revision", "", "do nothing unless the current revision has this `name`")
	return cmd
}

// answered reads the ConfigSet again.
func (s *steerer) answered() (bool, error) {
	set, err := s.handle.get(s.cmd.Context())
	switch {
	case err != nil:
		return false, err
	case set == nil || set.UID != s.set.UID:
		return false, differs(fmt.Errorf("ConfigSet %s was deleted meanwhile", s.set.Name))
	}
	s.set = set
	return request.Answered(set), nil
}

// current returns the rollout of the spec as it is now. Right after an apply,
// the status still names the revision before.
func (s *steerer) current() (*v1alpha1.RolloutStatus, error) {
	patience := waitFlags{wait: true, timeout: s.wait.timeout, unasked: true}
	if err := patience.until(s.cmd, s.answered); err != nil {
		return nil, err
	}
	switch r := s.set.Status.Rollout; {
	case r == nil || isInvalid(s.set) && !s.backwards:
		return nil, fmt.Errorf("ConfigSet %s has no revision to roll out: %s", s.set.Name, offline.Printable(readyOf(s.set).Message))
	case s.revision != "" && s.revision != r.Revision:
		return nil, fmt.Errorf("ConfigSet %s is at revision %s, not %q, so nothing was asked", s.set.Name, r.Revision, s.revision)
	default:
		return r, nil
	}
}

func (s *steerer) ask(steering request.Steering) error {
	if err := request.Steer(s.cmd.Context(), s.handle.objects(), s.set, steering); err != nil {
		return err
	}
	return s.wait.until(s.cmd, s.answered)
}

// askOf is ask for a request that names a revision, and so ends with it.
func (s *steerer) askOf(revision string, steering request.Steering) error {
	if err := s.ask(steering); err != nil {
		return err
	}
	if r := s.set.Status.Rollout; r != nil && r.Revision != revision {
		printNote(s.cmd, "revision %s has taken the place of %s, and the request does not cover it", r.Revision, revision)
	}
	return nil
}

func (s *steerer) say(format string, args ...any) {
	fmt.Fprintln(s.cmd.OutOrStdout(), offline.Printable("ConfigSet "+s.set.Name+fmt.Sprintf(format, args...)))
}

func isPaused(set *v1alpha1.ConfigSet) bool {
	return metav1.HasAnnotation(set.ObjectMeta, v1alpha1.AnnotationPause)
}

// notePause says why a request has no effect yet.
func (s *steerer) notePause() {
	if isPaused(s.set) {
		printNote(s.cmd, "it is paused, so no Target starts until: plumb rollout resume %s", s.set.Name)
	}
	s.noteSuspension()
}

func (s *steerer) noteSuspension() {
	if s.set.Spec.Suspend {
		printNote(s.cmd, "spec.suspend is true, so no Target starts until you take that out of the ConfigSet")
	}
}

func isHalted(r *v1alpha1.RolloutStatus) bool {
	return r != nil && slices.Contains([]v1alpha1.RolloutPhase{v1alpha1.PhaseHalted, v1alpha1.PhaseRollingBack, v1alpha1.PhaseRolledBack}, r.Phase)
}

func selects(set *v1alpha1.ConfigSet, t *v1alpha1.Target) bool {
	selector, err := manifest.Selector(set.Spec.TargetSelector)
	return err == nil && set.DeletionTimestamp == nil && selector.Matches(labels.Set(t.Labels))
}

// members returns the Targets that a ConfigSet selects, or has a Config on.
func members(ctx context.Context, c *cluster, set *v1alpha1.ConfigSet) (names []string, err error) {
	targets, err := listAll[v1alpha1.Target](ctx, c, "targets", set.Namespace, "")
	if err != nil {
		return nil, err
	}
	for _, t := range targets {
		if selects(set, t) {
			names = append(names, t.Name)
		}
	}
	configs, err := listAll[v1alpha1.Config](ctx, c, "configs", set.Namespace, v1alpha1.LabelSet+"="+set.Name)
	for _, config := range configs {
		names = append(names, config.Spec.TargetName)
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// completeMembers offers a ConfigSet, and then its Targets.
func (f *kubeFlags) completeMembers(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return f.completeFirst("configsets")(cmd, args, typed)
	}
	h, set, err := open[v1alpha1.ConfigSet](cmd, f, "configsets", args[0])
	var names []string
	if err == nil {
		names, err = members(cmd.Context(), h.cluster, set)
	}
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return !strings.HasPrefix(name, typed) || slices.Contains(args[1:], name)
	}), cobra.ShellCompDirectiveNoFileComp
}
