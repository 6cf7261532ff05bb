package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/offline"
	"github.com/plumb-net/plumb/internal/request"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

func newPauseCommand() *cobra.Command {
	s := &steerer{}
	return s.steering(&cobra.Command{
		Use:   "pause SET",
		Short: "Start no more Targets",
		Long: `Start no more Targets, in this revision or a later one, until plumb rollout resume.
Targets that are changing finish, and drift is still reverted.`,
		Example: `  plumb rollout pause base`,
	}, func([]string) error {
		if err := s.ask(request.Pause()); err != nil {
			return err
		}
		s.say(" is paused.")
		return nil
	})
}

func newResumeCommand() *cobra.Command {
	s := &steerer{}
	return s.addRevisionFlag(s.steering(&cobra.Command{
		Use:   "resume SET",
		Short: "End a pause, or a halt",
		Long: `End a pause or, if there is none, a halt. A revision that was rolled back starts
again from its first step.

A rollout that is both paused and halted takes two resumes, so that ending a pause
never sends a failed revision further.`,
		Example: `  plumb rollout resume base
  plumb rollout resume base --revision 7-k3xq2m`,
	}, s.resume))
}

func (s *steerer) resume([]string) error {
	if isPaused(s.set) {
		return s.unpause()
	}
	r, err := s.current()
	switch {
	case err != nil:
		return err
	case !isHalted(r) && s.set.Spec.Suspend:
		return fmt.Errorf("ConfigSet %s has spec.suspend: true, which only a change of the ConfigSet ends", s.set.Name)
	case !isHalted(r):
		s.say(" is neither paused nor halted.")
		return nil
	}
	if err := s.askOf(r.Revision, request.Resume(r.Revision)); err != nil {
		return err
	}
	s.say(": revision %s is resumed.", r.Revision)
	s.noteSuspension()
	s.noteHalt("it has halted again")
	return nil
}

func (s *steerer) unpause() error {
	if s.revision != "" {
		if _, err := s.current(); err != nil {
			return err
		}
	}
	if err := s.ask(request.Unpause()); err != nil {
		return err
	}
	s.say(": the pause has ended.")
	s.noteSuspension()
	s.noteHalt("it is still halted, which a second resume ends")
	return nil
}

func (s *steerer) noteHalt(what string) {
	if s.wait.wait && isHalted(s.set.Status.Rollout) {
		printNote(s.cmd, "%s: %s", what, readyOf(s.set).Message)
	}
}

func newApproveRevisionCommand() *cobra.Command {
	s := &steerer{}
	return s.addRevisionFlag(s.steering(&cobra.Command{
		Use:   "approve SET",
		Short: "Let the current revision start",
		Long: `Let the current revision of a ConfigSet with "updates: {type: Manual}" start.
Its steps and gates still hold, and a later revision needs its own approval.

Give --revision to be sure that you approve what you have looked at.`,
		Example: `  plumb rollout status base
  plumb rollout approve base --revision 7-k3xq2m`,
	}, s.approve))
}

func (s *steerer) approve([]string) error {
	r, err := s.current()
	if err != nil {
		return err
	}
	if how := s.set.Spec.Updates.Type; how != v1alpha1.UpdatesManual {
		return fmt.Errorf("ConfigSet %s needs no approval: its updates are %s, not Manual", s.set.Name, how)
	}
	if err := s.askOf(r.Revision, request.ApproveRevision(r.Revision)); err != nil {
		return err
	}
	s.say(": revision %s is approved.", r.Revision)
	s.notePause()
	return nil
}

func newForceCommand() *cobra.Command {
	s := &steerer{}
	cmd := s.addRevisionFlag(s.steering(&cobra.Command{
		Use:   "force SET [TARGET...]",
		Short: "Take the current revision past windows, steps and gates",
		Long: `Give the current revision to some Targets, or to all, without waiting for approval,
a window, a step or an alert, and in spite of a halt or a release's declared risk.
A pause and oneAtATimeBy still hold.

It covers this revision only, adds to the Targets forced before, and leaves an Event.`,
		Example: `  plumb rollout force base leaf1 leaf2
  plumb rollout force base --revision 7-k3xq2m`,
	}, s.force))
	cmd.ValidArgsFunction = s.kube.completeMembers
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		return oneName("ConfigSet")(cmd, args[:min(len(args), 1)])
	}
	return cmd
}

func (s *steerer) force(targets []string) error {
	r, err := s.current()
	if err != nil {
		return err
	}
	whom := "every Target"
	if len(targets) > 0 {
		whom = strings.Join(targets, ", ")
		if err := s.checkMembers(targets); err != nil {
			return err
		}
	}
	if err := s.askOf(r.Revision, request.Force(r.Revision, targets)); err != nil {
		return err
	}
	s.say(": revision %s is forced on %s.", r.Revision, whom)
	s.notePause()
	return nil
}

func (s *steerer) checkMembers(targets []string) error {
	known, err := members(s.cmd.Context(), s.handle.cluster, s.set)
	if err != nil {
		return err
	}
	for _, name := range targets {
		if !slices.Contains(known, name) {
			return fmt.Errorf("nothing was forced: ConfigSet %s neither selects a Target %q nor has a Config on one%s", s.set.Name, name, schema.DidYouMean(name, known))
		}
	}
	return nil
}

func newUndoCommand() *cobra.Command {
	s := &steerer{backwards: true}
	return s.addRevisionFlag(s.steering(&cobra.Command{
		Use:   "undo SET",
		Short: "Roll the current revision back",
		Long: `Return the Targets that have the current revision to what they had before it.
If it is the first, they lose the ConfigSet's config. A Target that joined after
the rollout keeps what it has; plumb rollout status names each one that stays.

The ConfigSet is not changed. They stay there until it is, or until plumb rollout
resume starts the revision again. A Secret's old value cannot be put back, so rotate
a password to a Secret with a new name.`,
		Example: `  plumb rollout undo base && plumb rollout status base --watch`,
	}, s.undo))
}

func (s *steerer) undo([]string) error {
	r, err := s.current()
	if err != nil {
		return err
	}
	if err := s.askOf(r.Revision, request.Undo(r.Revision)); err != nil {
		return err
	}
	if s.wait.wait && !isHalted(s.set.Status.Rollout) {
		return fmt.Errorf("ConfigSet %s is not rolling back: %s", s.set.Name, offline.Printable(readyOf(s.set).Message))
	}
	s.say(": revision %s is being rolled back.", r.Revision)
	return nil
}
