package live

import (
	"encoding/json"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/plumb-net/plumb/dataserver/api"
)

// An AuditLine is the format of the audit log, and of a record of plumb history.
// Fields may be added, and never changed.
type AuditLine struct {
	Time      time.Time       `json:"time"`
	Action    string          `json:"action"`
	Namespace string          `json:"namespace"`
	Target    string          `json:"target"`
	Config    string          `json:"config"`
	Path      string          `json:"path"`
	Sensitive bool            `json:"sensitive,omitempty"`
	From      json.RawMessage `json:"from,omitempty"`
	To        json.RawMessage `json:"to,omitempty"`
	ChangedBy string          `json:"changedBy,omitempty"`
}

// Record returns the line as Journal.Add takes it.
func (l AuditLine) Record() *api.Record {
	return &api.Record{
		Time: timestamppb.New(l.Time), Action: l.Action, Config: l.Config, Path: l.Path,
		Sensitive: l.Sensitive, From: string(l.From), To: string(l.To), ChangedBy: l.ChangedBy,
	}
}

// AuditLineOf returns the line of a record from the Journal of a namespace.
func AuditLineOf(namespace string, r *api.Record) AuditLine {
	return AuditLine{
		Time: r.Time.AsTime(), Action: r.Action, Namespace: namespace, Target: r.Target, Config: r.Config, Path: r.Path,
		Sensitive: r.Sensitive, From: []byte(r.From), To: []byte(r.To), ChangedBy: r.ChangedBy,
	}
}
