package controllers

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/live"
)

// eventReasons holds the Event that each cause of a write leaves on its Config.
var eventReasons = map[deviation.Cause]struct{ reason, verb string }{
	deviation.CauseApply:       {"Applied", "wrote"},
	deviation.CauseRelease:     {"Released", "released"},
	deviation.CauseRevert:      {"Reverted", "reverted"},
	deviation.CauseReject:      {"Rejected", "reverted the rejected"},
	deviation.CauseExpire:      {"Expired", "reverted the expired"},
	deviation.CauseEdit:        {"Edited", "wrote the edited value of"},
	deviation.CauseReprovision: {"Reprovisioned", "wrote"},
}

// An auditor leaves the traces of what happens to devices: lines of JSON,
// Events and metrics. It is safe for concurrent use.
type auditor struct {
	cluster
	journal live.Journal

	mu  sync.Mutex
	out io.Writer // may be nil

	// A log that blocks must not hold up the passes, so these have a lock of their own.
	unsentMu sync.Mutex
	unsent   map[dataserver.ID][]writeEvent
}

// A writeEvent waits for the next pass over its Target. Passes go at the pace of
// the API server, but the recorder sends all at once, and drops what is past 1,000.
type writeEvent struct {
	config       *v1alpha1.Config
	reason, note string
}

func newAuditor(k cluster, out io.Writer) *auditor {
	return &auditor{cluster: k, out: out, unsent: map[dataserver.ID][]writeEvent{}}
}

func (a *auditor) log(id dataserver.ID, l live.AuditLine) {
	l.Time, l.Namespace, l.Target = time.Now().UTC(), id.Namespace, id.Name
	if a.journal.Add(id, l.Record()); a.out == nil {
		return
	}
	line, err := json.Marshal(l)
	if err == nil {
		a.mu.Lock()
		_, err = a.out.Write(append(line, '\n'))
		a.mu.Unlock()
	}
	if err != nil {
		log.Log.Error(err, "cannot write the audit log")
	}
}

// wrote notes a transaction: a line for each edit, and an Event for each Config and cause.
func (a *auditor) wrote(id dataserver.ID, edits []deviation.Edit) {
	type subject struct {
		config string
		cause  deviation.Cause
	}
	grouped := map[subject][]deviation.Edit{}
	for _, e := range edits {
		from, to := e.Shown()
		a.log(id, live.AuditLine{Action: string(e.Cause), Config: e.Config, Path: e.Text, Sensitive: e.Sensitive, From: from, To: to, ChangedBy: e.ChangedBy})
		if e.Cause.Reverts() {
			reverts.WithLabelValues(string(e.Cause)).Inc()
		}
		s := subject{e.Config, e.Cause}
		grouped[s] = append(grouped[s], e)
	}
	for s, edits := range grouped {
		// This reads the cache.
		var c v1alpha1.Config
		if a.Get(context.Background(), client.ObjectKey{Namespace: id.Namespace, Name: s.config}, &c, client.UnsafeDisableDeepCopy) == nil {
			what := eventReasons[s.cause]
			note := fmt.Sprintf("%s %s on %s", what.verb, firstOf(edits[0].Text, len(edits)), id.Name)
			a.unsentMu.Lock()
			a.unsent[id] = append(a.unsent[id], writeEvent{&c, what.reason, note})
			a.unsentMu.Unlock()
		}
	}
}

// sendEvents sends the Events of a device's writes so far.
func (a *auditor) sendEvents(id dataserver.ID) {
	a.unsentMu.Lock()
	events := a.unsent[id]
	delete(a.unsent, id)
	a.unsentMu.Unlock()
	for _, e := range events {
		a.event(e.config, corev1.EventTypeNormal, e.reason, "Write", e.note)
	}
}

// accepted notes drift that has been recorded in a Deviation.
func (a *auditor) accepted(c *v1alpha1.Config, drift []*deviation.Drift) {
	for _, dr := range drift {
		from, to := dr.Shown()
		a.log(dataserver.ID{Namespace: c.Namespace, Name: c.Spec.TargetName},
			live.AuditLine{Action: "accept", Config: c.Name, Path: dr.Text, Sensitive: dr.Sensitive, From: from, To: to, ChangedBy: dr.ChangedBy})
	}
	if len(drift) > 0 {
		accepts.Add(float64(len(drift)))
		a.event(c, corev1.EventTypeNormal, "Accepted", "Record",
			fmt.Sprintf("accepted %s on %s", firstOf(drift[0].Text, len(drift)), c.Spec.TargetName))
	}
}

func firstOf(first string, total int) string {
	if total > 1 {
		return fmt.Sprintf("%s and %d more", first, total-1)
	}
	return first
}

// maxNote is what the API takes as the note of an Event, with room for a mark that it is cut.
const maxNote = 1000

func (k cluster) event(o client.Object, kind, reason, action, note string) {
	k.events.Eventf(o, nil, kind, reason, action, "%s", oneLine(note, maxNote))
}
