package controllers

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/ledger"
)

const (
	maxMessage = 2000

	// mostListed bounds the lists in a status.
	mostListed = 20
)

// A state is how an object stands.
type state struct {
	kind            stateKind
	reason, message string
}

type stateKind uint8

const (
	ready    stateKind = iota
	working            // plumb is on it
	retrying           // it failed, and plumb will try again
	stalled            // it failed, and a user must change something
)

func progressing(message string) state { return state{working, v1alpha1.ReasonProgressing, message} }

// setState writes Ready, Reconciling and Stalled as kstatus reads them.
func setState(s *v1alpha1.Status, generation int64, st state) {
	s.ObservedGeneration = generation
	status := map[stateKind]metav1.ConditionStatus{
		ready: metav1.ConditionTrue, working: metav1.ConditionUnknown, retrying: metav1.ConditionFalse, stalled: metav1.ConditionFalse,
	}[st.kind]
	// The CRD's default conditions have no real time.
	if c := meta.FindStatusCondition(s.Conditions, v1alpha1.ConditionReady); c != nil && c.ObservedGeneration == 0 {
		meta.RemoveStatusCondition(&s.Conditions, v1alpha1.ConditionReady)
		meta.RemoveStatusCondition(&s.Conditions, v1alpha1.ConditionReconciling)
	}
	setCondition(s, v1alpha1.ConditionReady, status, st.reason, st.message)
	setFlag(s, v1alpha1.ConditionReconciling, st.kind == working || st.kind == retrying, st.reason, st.message)
	setFlag(s, v1alpha1.ConditionStalled, st.kind == stalled, st.reason, st.message)
}

func setCondition(s *v1alpha1.Status, kind string, status metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(&s.Conditions, metav1.Condition{
		Type: kind, Status: status, ObservedGeneration: s.ObservedGeneration, Reason: reason, Message: oneLine(message, maxMessage),
	})
}

// readyOf returns the Ready condition, or an empty one if it is not of this generation.
func readyOf(generation int64, s v1alpha1.Status) metav1.Condition {
	if c := meta.FindStatusCondition(s.Conditions, v1alpha1.ConditionReady); c != nil && c.ObservedGeneration == generation {
		return *c
	}
	return metav1.Condition{}
}

func isReady(generation int64, s v1alpha1.Status) bool {
	return readyOf(generation, s).Status == metav1.ConditionTrue
}

// setFlag sets a condition that is present only while it is true.
func setFlag(s *v1alpha1.Status, kind string, on bool, reason, message string) {
	if on {
		setCondition(s, kind, metav1.ConditionTrue, reason, message)
	} else {
		meta.RemoveStatusCondition(&s.Conditions, kind)
	}
}

// oneLine makes text, which may come from a device, fit to print in a table.
// Unlike printable.Line it keeps runs of spaces, which may be in a key or value that it quotes.
func oneLine(text string, limit int) string {
	text = strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, strings.ReplaceAll(text, "\n", "; "))
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return text
}

// counted returns "1 entry" or "2 entries".
func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

var problemStates = map[deviation.ProblemKind]state{
	deviation.Invalid:           {kind: stalled, reason: v1alpha1.ReasonInvalid},
	deviation.Conflict:          {kind: stalled, reason: v1alpha1.ReasonConflict},
	deviation.Blocked:           {kind: retrying, reason: v1alpha1.ReasonBlocked},
	deviation.Refused:           {kind: retrying, reason: v1alpha1.ReasonRefused},
	deviation.Busy:              {kind: retrying, reason: v1alpha1.ReasonBusy},
	deviation.RolledBack:        {kind: stalled, reason: v1alpha1.ReasonRolledBack},
	deviation.NotApplied:        {kind: stalled, reason: v1alpha1.ReasonNotApplied},
	deviation.Flapping:          {kind: retrying, reason: v1alpha1.ReasonFlapping},
	deviation.Suspended:         {kind: stalled, reason: v1alpha1.ReasonSuspended},
	deviation.Unapproved:        {kind: stalled, reason: v1alpha1.ReasonAwaitingApproval},
	deviation.ConfigLost:        {kind: stalled, reason: v1alpha1.ReasonConfigLost},
	deviation.SecretUnavailable: {kind: retrying, reason: v1alpha1.ReasonSecretNotFound},
	deviation.Checking:          {kind: working, reason: v1alpha1.ReasonProgressing},
	deviation.LedgerUnavailable: {kind: retrying, reason: v1alpha1.ReasonLedgerUnavailable},
}

func problemState(p *deviation.Problem) state {
	st := problemStates[p.Kind]
	st.message = p.Message
	return st
}

var failureReasons = map[dataserver.FailureKind]string{
	dataserver.Unreachable:       v1alpha1.ReasonUnreachable,
	dataserver.LoginFailed:       v1alpha1.ReasonLoginFailed,
	dataserver.Untrusted:         v1alpha1.ReasonUntrusted,
	dataserver.DownloadFailed:    v1alpha1.ReasonDownloadFailed,
	dataserver.Unconfirmed:       v1alpha1.ReasonUnconfirmed,
	dataserver.Internal:          v1alpha1.ReasonInternalError,
	dataserver.ReadFailed:        v1alpha1.ReasonReadFailed,
	dataserver.LedgerUnavailable: v1alpha1.ReasonLedgerUnavailable,
}

func failureState(target string, f *dataserver.Failure) state {
	if f.Kind == dataserver.Unlinked {
		return progressing(f.Error())
	}
	if f.Kind == dataserver.LedgerCorrupt {
		message := fmt.Sprintf("Secret %s: %v", headName(target), f)
		if !errors.Is(f, ledger.ErrNewer) {
			message += "; restore it, or delete it to have it rebuilt, after which differences count as drift"
		}
		return state{stalled, v1alpha1.ReasonLedgerCorrupt, message}
	}
	return state{retrying, failureReasons[f.Kind], f.Error()}
}
