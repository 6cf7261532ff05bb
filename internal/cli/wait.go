package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

const (
	// quietWait is how long a command waits before it says for what.
	quietWait = 2 * time.Second

	minPoll = 10 * time.Millisecond
	maxPoll = 500 * time.Millisecond
)

// verdictOf returns the condition Ready, or nil until it says true or false of this generation.
func verdictOf(s v1alpha1.Status, generation int64) *metav1.Condition {
	ready := meta.FindStatusCondition(s.Conditions, v1alpha1.ConditionReady)
	if ready == nil || ready.ObservedGeneration != generation || ready.Status == metav1.ConditionUnknown {
		return nil
	}
	return ready
}

// waitFlags are --wait and --timeout, for a command that asks the operator for something.
type waitFlags struct {
	wait    bool
	timeout time.Duration

	// unasked says that the wait comes before the request.
	unasked bool
}

func (f *waitFlags) addTo(cmd *cobra.Command, until string) {
	cmd.Flags().BoolVar(&f.wait, "wait", true, "wait until "+until)
	cmd.Flags().DurationVar(&f.timeout, "timeout", 5*time.Minute, "give up waiting after this long; 0 means never")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if f.timeout < 0 {
			return usageError(cmd, "--timeout cannot be negative")
		}
		return nil
	}
}

// until calls done until it says so or fails. With --wait=false it never does.
func (f *waitFlags) until(cmd *cobra.Command, done func() (bool, error)) error {
	start, said := time.Now(), false
	waiting, outcome := "the request is stored; waiting for the operator", "The request stands"
	if f.unasked {
		waiting, outcome = unanswered, "Nothing was asked"
	}
	for pause := minPoll; f.wait; pause = min(2*pause, maxPoll) {
		if ok, err := done(); ok || err != nil {
			return err
		}
		switch waited := time.Since(start); {
		case f.timeout > 0 && waited > f.timeout:
			return fmt.Errorf("the operator has not answered in %v; is it running? %s", f.timeout, outcome)
		case waited > quietWait && !said:
			fmt.Fprintln(cmd.ErrOrStderr(), waiting)
			said = true
		}
		select {
		case <-cmd.Context().Done():
			return cmd.Context().Err()
		case <-time.After(pause):
		}
	}
	return nil
}

func (f *waitFlags) onTarget(cmd *cobra.Command, target handle[v1alpha1.Target], uid types.UID, done func(*v1alpha1.Target) bool) error {
	return f.until(cmd, func() (bool, error) {
		t, err := target.get(cmd.Context())
		if err == nil && (t == nil || t.UID != uid) {
			err = errors.New("Target " + target.ref.name + " was deleted meanwhile")
		}
		return err == nil && done(t), err
	})
}
