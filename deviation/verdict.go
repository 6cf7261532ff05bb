package deviation

import (
	"fmt"
	"time"

	"github.com/plumb-net/plumb/internal/ledger"
)

// A VerdictID names one instruction of a user's. It is carried out at most once.
type VerdictID string

// A verdict is a recorded entry, and what the user has made of it.
type verdict struct {
	mark
	path  string // empty if the entry is no longer in the spec
	entry Entry

	// cause is CauseReject, CauseEdit, or empty if the entry stands as recorded.
	cause Cause
}

// verdicts is a Deviation, read against its marks.
type verdicts struct {
	key    ledger.Key
	stored *Stored
	at     map[digest]verdict // by path; nil if the Deviation has no valid marks

	// active says that a user has done something, and expiry is the first time
	// at which an entry expires. Without either, the Deviation instructs nothing.
	active bool
	expiry time.Time
}

func readVerdicts(key ledger.Key, s *Stored) *verdicts {
	vs := &verdicts{key: key, stored: s}
	if s == nil {
		return vs
	}
	marks := parseMarks(key, s)
	if marks == nil {
		return vs
	}
	vs.at = make(map[digest]verdict, len(marks))
	for at, m := range marks {
		v := verdict{mark: m}
		if at != restMark || s.Deleted {
			v.cause = CauseReject
		}
		vs.at[at] = v
	}
	for text, entry := range s.Entries {
		at := pathDigest(key, text)
		v, recorded := vs.at[at]
		if !recorded {
			continue
		}
		v.path, v.entry = text, entry
		switch {
		case s.Deleted:
		case shownDigest(key, entry.Value) != v.shown:
			v.cause = CauseEdit
		default:
			v.cause = ""
		}
		vs.at[at] = v
		if t := entry.Expires; !t.IsZero() && (vs.expiry.IsZero() || t.Before(vs.expiry)) {
			vs.expiry = t
		}
	}
	for _, v := range vs.at {
		vs.active = vs.active || v.cause != ""
	}
	return vs
}

// causeAt returns what the entry asks for at a time. An entry does not expire
// during a hold, which is when nobody wants a surprise.
func (v verdict) causeAt(now, holdUntil time.Time) Cause {
	if t := v.entry.Expires; v.cause != CauseReject && !t.IsZero() && !now.Before(t) && !now.Before(holdUntil) {
		return CauseExpire
	}
	return v.cause
}

func (vs *verdicts) id(at digest, cause Cause) VerdictID {
	v := vs.at[at]
	id := fmt.Sprintf("%s/%s/%s/%d/%s", vs.stored.UID, at, v.value, v.serial, cause)
	if cause == CauseEdit {
		id += "/" + string(shownDigest(vs.key, v.entry.Value))
	}
	return VerdictID(id)
}

// verdictsOf returns the Deviation of the Config at position i, as read.
func (d *decision) verdictsOf(i int) *verdicts {
	return d.memo.verdicts[d.Configs[i].Deviation]
}

// readDeviations reads each Deviation that the memo does not hold.
func (d *decision) readDeviations() {
	next := make(map[*Stored]*verdicts, len(d.memo.verdicts))
	next[nil] = &verdicts{}
	for _, c := range d.Configs {
		if c.Deviation == nil {
			continue
		}
		vs := d.memo.verdicts[c.Deviation]
		if vs == nil || vs.key != d.Key {
			vs = readVerdicts(d.Key, c.Deviation)
		}
		next[c.Deviation] = vs
	}
	d.memo.verdicts = next
}
