package deviation

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/plumb-net/plumb/internal/ledger"
)

const (
	// MaxEntries bounds a Deviation, pending entries included.
	MaxEntries = 1000

	// MaxBytes bounds their size.
	MaxBytes = 256 << 10

	// maxValueBytes bounds a value that is shown in an entry.
	maxValueBytes = 16 << 10

	// entryOverhead is what an entry takes beside its path and values: field
	// names, times, its mark, and the API server's notes on who wrote what.
	entryOverhead = 150
)

// A Recorder works out the next content of a device's Deviations.
type Recorder struct {
	Key      ledger.Key
	Sequence int64 // the ledger's
	Settled  map[VerdictID]bool

	Now       time.Time
	HoldUntil time.Time
}

// A Record is what a Deviation should hold.
type Record struct {
	// Changed says whether Recorded and Entries differ from what is stored.
	Changed  bool
	Recorded string
	Entries  map[string]Entry

	Pending map[string]PendingEntry
	Omitted int

	// Open counts the verdicts that have yet to be carried out.
	Open int

	// New holds the drift that is recorded for the first time, or with a new value.
	New []*Drift

	// Dropped holds the paths of the entries that a user added.
	Dropped []string
}

// A PendingEntry is pending drift as a Deviation shows it.
type PendingEntry struct {
	Entry
	Cause string
}

// Empty reports whether the Deviation has nothing to show or to remember.
func (r *Record) Empty() bool { return len(r.Entries)+len(r.Pending)+r.Omitted+r.Open == 0 }

// A Budget counts what is put in one Deviation.
type Budget struct{ entries, bytes int }

// Take reports whether an entry fits, and if so counts it.
func (b *Budget) Take(path string, e Entry) bool {
	size := len(path) + len(e.Intended) + len(e.Value) + len(e.ChangedBy) + entryOverhead
	if b.entries >= MaxEntries || b.bytes+size > MaxBytes {
		return false
	}
	b.entries, b.bytes = b.entries+1, b.bytes+size
	return true
}

type recording struct {
	Recorder
	Record
	old    *verdicts
	marks  map[digest]mark
	serial int64
	budget Budget
}

// Record returns the Deviation that follows stored, which may be nil.
//
// The outcome may be older than stored. So a verdict that is not known to be
// settled is kept just as the user left it, and can never be lost.
func (rc Recorder) Record(stored *Stored, out Outcome, acceptFor time.Duration) Record {
	r := &recording{Recorder: rc, old: readVerdicts(rc.Key, stored), marks: map[digest]mark{}, serial: 1}
	r.Entries, r.Pending = map[string]Entry{}, map[string]PendingEntry{}
	if stored != nil {
		r.serial = stored.Generation + 1
	}
	r.keepOpen()
	if stored == nil || !stored.Deleted {
		r.accept(out.Accepted, acceptFor)
	}
	for _, p := range out.Pending {
		e := show(p.Drift)
		if !r.budget.Take(p.Text+p.Problem.Message, e) {
			r.Omitted++
			continue
		}
		r.Pending[p.Text] = PendingEntry{e, p.Problem.Message}
	}
	r.finish(out.Name, stored)
	return r.Record
}

func (r *recording) keepOpen() {
	for at, v := range r.old.at {
		cause := v.causeAt(r.Now, r.HoldUntil)
		if cause == "" || r.Settled[r.old.id(at, cause)] {
			continue
		}
		r.marks[at] = v.mark
		if r.Open++; v.path != "" {
			r.Entries[v.path] = v.entry
			r.budget.Take(v.path, v.entry)
		}
	}
}

// accept lists the drift. What is listed already keeps its place.
func (r *recording) accept(accepted []*Drift, acceptFor time.Duration) {
	var fresh, rest []*Drift
	for _, dr := range accepted {
		if _, listed := r.old.at[pathDigest(r.Key, dr.Text)]; !listed {
			fresh = append(fresh, dr)
		} else if !r.list(dr, acceptFor) {
			rest = append(rest, dr)
		}
	}
	for _, dr := range fresh {
		if r.budget.entries >= MaxEntries || !r.list(dr, acceptFor) {
			rest = append(rest, dr)
		}
	}
	if r.Omitted = len(rest); r.Omitted > 0 {
		r.marks[restMark] = mark{value: restDigest(r.Key, rest), shown: "-"}
	}
}

// list puts drift in an entry, and reports false if there is no room.
func (r *recording) list(dr *Drift, acceptFor time.Duration) bool {
	at := pathDigest(r.Key, dr.Text)
	if _, open := r.marks[at]; open {
		return true
	}
	e := show(dr)
	if !r.budget.Take(dr.Text, e) {
		return false
	}
	m := mark{valueDigest(r.Key, dr), shownDigest(r.Key, e.Value), r.serial}
	old, listed := r.old.at[at]
	cause := old.causeAt(r.Now, r.HoldUntil)
	stands := listed && cause == ""
	if stands || cause == CauseEdit {
		e.Since, e.Expires = old.entry.Since, old.entry.Expires
	} else if acceptFor > 0 {
		e.Expires = r.Now.Add(acceptFor).Truncate(time.Second)
	}
	if e.Since.IsZero() {
		e.Since = r.Now.Truncate(time.Second)
	}
	if stands && old.value == m.value {
		// Who made a change is known only to the loop that saw it happen.
		m.serial, e.ChangedBy = old.serial, cmp.Or(e.ChangedBy, old.entry.ChangedBy)
	} else {
		r.New = append(r.New, dr)
	}
	r.Entries[dr.Text], r.marks[at] = e, m
	return true
}

func (r *recording) finish(name string, stored *Stored) {
	r.Recorded = formatMarks(r.Key, name, r.Sequence, r.marks)
	if stored == nil {
		r.Changed = true
		return
	}
	r.Changed = r.old.at == nil ||
		!maps.EqualFunc(r.old.at, r.marks, func(v verdict, m mark) bool { return v.mark == m }) ||
		!maps.EqualFunc(stored.Entries, r.Entries, Entry.equal)
	if r.old.at == nil {
		return
	}
	for _, text := range slices.Sorted(maps.Keys(stored.Entries)) {
		if _, recorded := r.old.at[pathDigest(r.Key, text)]; !recorded {
			r.Dropped = append(r.Dropped, text)
		}
	}
}

func (e Entry) equal(other Entry) bool {
	return e.Reason == other.Reason && e.Sensitive == other.Sensitive && e.Since.Equal(other.Since) && e.Expires.Equal(other.Expires) &&
		e.ChangedBy == other.ChangedBy && normalJSON(e.Intended) == normalJSON(other.Intended) && normalJSON(e.Value) == normalJSON(other.Value)
}

func show(dr *Drift) Entry {
	intended, value := dr.Shown()
	return Entry{Reason: dr.Reason, Sensitive: dr.Sensitive, ChangedBy: dr.ChangedBy, Intended: UpTo(maxValueBytes, intended), Value: UpTo(maxValueBytes, value)}
}

// UpTo returns a value that is shown, or nil if it is over limit bytes.
func UpTo(limit int, value []byte) []byte {
	if len(value) > limit {
		return nil
	}
	return value
}
