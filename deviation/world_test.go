package deviation_test

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/sim/model"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

var models = sync.OnceValue(func() *schema.Schema { return compile("") })

func compile(sensitive string) *schema.Schema {
	twins := schema.File{Name: "twins.yang", Data: must(os.ReadFile("testdata/twins.yang")), Implement: true}
	return must(schema.CompileWith(append(model.Files(), twins), schema.Options{Sensitive: strings.Fields(sensitive)}))
}

// A world is a device, its objects and its ledger, with plumb played by hand.
type world struct {
	t    testing.TB
	out  io.Writer
	root *schema.Node
	now  time.Time

	device   tree.Node
	unknown  []codec.Unknown
	refuses  []path.Path
	rewrites []tree.Change
	lockOuts []tree.Change
	locked   bool
	stores   string // how it keeps secrets
	hashes   int    // the checks made

	beforeWrite tree.Node
	authors     map[string]string

	target  deviation.Target
	configs map[string]*config
	serial  int

	store       *ledger.Memory
	ledgerLost  bool
	ledgerError error

	// What follows is plumb's memory, which a restart loses.
	stopped  bool
	crash    string
	book     *ledger.Book
	state    *ledger.State
	returned bool
	history  *deviation.History
	memo     deviation.Memo

	shown map[string]string
}

type config struct {
	deviation.Config
	items     []intent.Item
	priority  int32
	created   time.Time
	acceptFor time.Duration
}

func newWorld(t testing.TB, out io.Writer) *world {
	w := &world{
		t: t, out: out, root: models().Root(), now: time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC),
		configs: map[string]*config{}, store: &ledger.Memory{}, shown: map[string]string{"unmanaged": "none"},
	}
	w.start()
	return w
}

func (w *world) start() {
	book, l, err := ledger.Open(w.t.Context(), w.store, w.root)
	if err != nil {
		w.t.Fatal(err)
	}
	w.book, w.state = book, deviation.Recover(l, w.read())
	if l.Flight != nil {
		w.save(ledger.Ledger{State: w.state})
	}
	w.authors = map[string]string{}
	w.stopped, w.returned, w.history, w.memo = false, true, deviation.NewHistory(), deviation.Memo{}
}

func (w *world) save(l ledger.Ledger) {
	if err := w.book.Save(w.t.Context(), l, 0); err != nil {
		w.t.Fatal(err)
	}
	w.checkLedger()
	w.state, w.ledgerLost = l.State, false
}

func (w *world) facts() deviation.Facts {
	facts := deviation.Facts{
		Now: w.now, Root: w.root, Running: w.read(), Unknown: w.unknown, Returned: w.returned,
		Ledger: w.state, Key: w.book.Key(), LedgerLost: w.ledgerLost, LedgerError: w.ledgerError,
		Target: w.target, History: w.history, Author: func(p path.Path) string { return w.authors[p.String()] },
	}
	for _, name := range slices.Sorted(maps.Keys(w.configs)) {
		facts.Configs = append(facts.Configs, w.configs[name].Config)
	}
	return facts
}

// decide also holds that the memo makes no difference.
func (w *world) decide() *deviation.Plan {
	facts := w.facts()
	plan, memo := deviation.Decide(w.memo, facts)
	fresh, _ := deviation.Decide(deviation.Memo{}, facts)
	if with, without := describe(&plan), describe(&fresh); with != without {
		w.t.Fatalf("with the memo:\n%s\nwithout:\n%s", with, without)
	}
	if w.memo = memo; plan.Applied != nil {
		w.returned = plan.Lost
	}
	return &plan
}

func (w *world) settle() {
	for range 100 {
		if w.stopped {
			return
		}
		plan := w.decide()
		if plan.Acts() {
			w.carryOut(plan)
			continue
		}
		w.history.Settle(plan, w.now)
		for _, c := range plan.Checks {
			w.history.Checked(c.ID, c.Run())
			w.hashes++
		}
		if !w.record(plan) && len(plan.Checks) == 0 {
			w.report(plan)
			return
		}
	}
	w.t.Fatal("plumb does not come to rest")
}

func (w *world) carryOut(plan *deviation.Plan) {
	for write, step := deviation.Begin(plan, w.state, w.now); !step.Done(); {
		switch {
		case step.Save != nil:
			w.save(*step.Save)
		case step.Confirm && w.cutOff():
			w.rollBack()
			return
		case step.Confirm:
			if fmt.Fprintln(w.out, "confirm"); write.Planned() {
				w.history.Wrote(plan, w.now)
			}
		case step.Send == nil:
		case w.crashes("before"):
			return
		case !w.send(plan, write.Planned(), step.Send):
			write, step = write.Refused()
			continue
		case w.crashes("after"):
			return
		}
		write, step = write.Next(w.read(), w.now)
	}
}

func (w *world) cutOff() bool {
	return slices.ContainsFunc(w.lockOuts, func(c tree.Change) bool { return tree.Equal(w.device.Get(c.Path), c.To) })
}

// rollBack lets a confirmed commit run out. What plumb then knows is in the ledger.
func (w *world) rollBack() {
	fmt.Fprintln(w.out, "plumb is cut off, and the device rolls back")
	w.device, w.now = w.beforeWrite, w.now.Add(2*w.target.ConfirmTimeout)
	w.start()
}

func (w *world) crashes(when string) bool {
	if w.crash == when {
		fmt.Fprintf(w.out, "plumb crashes %s the write\n", when)
		w.crash, w.stopped = "", true
	}
	return w.stopped
}

func (w *world) send(plan *deviation.Plan, planned bool, changes []tree.Change) (taken bool) {
	if w.locked {
		fmt.Fprintln(w.out, "the device is locked")
		w.history.Busy("someone holds the lock", w.now)
		return false
	}
	refused := slices.ContainsFunc(changes, func(c tree.Change) bool {
		return slices.ContainsFunc(w.refuses, func(p path.Path) bool { return p.Contains(c.Path) })
	})
	fmt.Fprintln(w.out, map[bool]string{false: "write", true: "write, refused"}[refused])
	for i, c := range changes {
		why := "again"
		if planned {
			why = fmt.Sprintf("%s %s", plan.Edits[i].Cause, plan.Edits[i].Config)
			if by := plan.Edits[i].ChangedBy; by != "" {
				why += ", changed by " + by
			}
		}
		fmt.Fprintf(w.out, "  %s (%s)\n", describeChange(c), why)
	}
	if refused {
		w.history.Refused(plan, "the device says no", w.now)
		return false
	}
	before := w.device
	w.beforeWrite, w.device = before, w.device.Apply(changes)
	for _, c := range changes {
		if !c.Reorders() {
			w.storeSecrets(c.Path, c.To)
		}
	}
	for _, r := range w.rewrites {
		if now := w.device.Get(r.Path); now.Exists() && !tree.Equal(now, before.Get(r.Path)) {
			w.device = w.device.Set(r.Path, r.To)
		}
	}
	if planned && w.target.ConfirmTimeout == 0 {
		w.history.Wrote(plan, w.now)
	}
	return true
}

// record does the controller's part, and reports whether it changed an object.
func (w *world) record(plan *deviation.Plan) (changed bool) {
	recorder := deviation.Recorder{Key: w.book.Key(), Settled: plan.Settled, Now: w.now, HoldUntil: w.target.HoldUntil}
	for _, out := range plan.Outcomes {
		c := w.configs[out.Name]
		if c.Deleting && !out.Checking && out.Applied.IsZero() {
			delete(w.configs, c.Name)
			delete(w.shown, c.Name)
			fmt.Fprintf(w.out, "%s is deleted\n", c.Name)
			changed = true
		}
		if c.Deleting || c.Gone || plan.Lost || out.Checking {
			continue
		}
		old := c.Deviation
		switch r := recorder.Record(old, out, c.acceptFor); {
		case r.Empty(), old != nil && old.Deleted && r.Open == 0:
			c.Deviation = nil
		case old == nil:
			w.serial++
			c.Deviation = &deviation.Stored{Name: c.Name, UID: strconv.Itoa(w.serial), Generation: 1, Recorded: r.Recorded, Entries: r.Entries}
		case r.Changed && !old.Deleted:
			c.Deviation = &deviation.Stored{Name: c.Name, UID: old.UID, Generation: old.Generation + 1, Recorded: r.Recorded, Entries: r.Entries}
			for _, text := range r.Dropped {
				fmt.Fprintf(w.out, "entry dropped: %s\n", text)
			}
		}
		changed = changed || c.Deviation != old
	}
	return changed
}

// report prints what has changed since the last report.
func (w *world) report(plan *deviation.Plan) {
	show := func(subject, text string) {
		w.checkHushed("a report", text)
		if w.shown[subject] != text {
			fmt.Fprintf(w.out, "%s: %s\n", subject, text)
		}
		w.shown[subject] = text
	}
	if text := describeTarget(plan); text != "fine" || w.shown["target"] != "" {
		show("target", text)
	}
	for _, out := range plan.Outcomes {
		if c := w.configs[out.Name]; !c.Gone {
			show(out.Name, describeOutcome(out)+describeStored(c.Deviation))
		}
	}
	if plan.Applied != nil && strings.Contains(w.t.Name(), "unmanaged") {
		text := "none"
		if paths := deviation.Unmanaged(plan.Applied, w.device); len(paths) > 0 {
			text = fmt.Sprint(paths)
		}
		show("unmanaged", text)
	}
}
