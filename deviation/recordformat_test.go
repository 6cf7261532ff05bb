package deviation_test

import (
	"io"
	"testing"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/ledger"
)

// Were a digest to change with plumb's version, an upgrade would take every entry for edited or rejected.
func TestAStoredEntryIsReadAsItWasLeft(t *testing.T) {
	const marks = " 2WHMwMP1TUzm 7 godtIhfzWlDD.OiZ45TL0uX3d.BR1Of4W68aiJ.1"
	w := newWorld(t, io.Discard)
	w.run("config a revertive=false", "/system/hostname leaf1")
	w.run("device set /system/hostname other")
	for _, c := range []struct {
		name, version, value string
		writes, recordsAgain bool
	}{
		{"untouched, it stands", "v1", `"other"`, false, false},
		{"edited, it is written", "v1", `"edited"`, true, false},
		{"in a newer format, it asks for nothing", "v1000", `"edited"`, false, true},
	} {
		stored := &deviation.Stored{Name: "a", Recorded: c.version + marks, Entries: map[string]deviation.Entry{}}
		for at, e := range w.configs["a"].Deviation.Entries {
			e.Value = []byte(c.value)
			stored.Entries[at] = e
		}
		facts := w.facts()
		facts.Key, facts.Configs[0].Deviation = ledger.Key{1}, stored
		plan, _ := deviation.Decide(deviation.Memo{}, facts)
		if plan.Acts() != c.writes {
			t.Fatalf("%s: it gives the edits %v", c.name, plan.Edits)
		}
		if c.writes {
			continue
		}
		record := deviation.Recorder{Key: facts.Key, Sequence: 7, Now: w.now}.Record(stored, plan.Outcomes[0], 0)
		if record.Changed != c.recordsAgain {
			t.Errorf("%s: the annotation becomes %q", c.name, record.Recorded)
		}
	}
}
