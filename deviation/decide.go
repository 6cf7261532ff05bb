// Package deviation decides what must happen to a device.
//
// Apply, revert, reject, delete and restart are all one function, Decide, from
// the facts about a device to a plan. Beside it, Write is the life of one
// transaction, and Record is the next content of a Deviation. None of them has
// I/O, a goroutine or a clock. The scripts in testdata state the rules.
//
// Drift is not remembered: it is what differs between the intents last applied
// and the running config. So an accepted deviation needs no storage to stand,
// and only a user's rejection, which does, can lead to a write.
package deviation

import (
	"slices"
	"sort"
	"strings"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
)

// Decide returns what must happen for the device to match its intents.
// It does no I/O. The memo only saves work: equal facts give equal plans.
func Decide(prev Memo, in Facts) (Plan, Memo) {
	return newDecision(prev, in, false).run()
}

func (d *decision) run() (Plan, Memo) {
	if d.incomplete() {
		return d.plan, d.memo
	}
	d.recallOrphans()
	d.sealIntents()
	if d.adopt() {
		return d.plan, d.memo
	}
	if d.merge(); d.cede() {
		return d.plan, d.memo
	}
	d.plan.Applied = d.applied
	d.compare()
	d.classify()
	d.findChanges()
	d.admit()
	if !d.plan.Acts() {
		d.conclude()
	}
	d.memo.equal, d.memo.stored = d.equal, d.stored
	return d.plan, d.memo
}

// A Memo holds results of the last decision that the next may reuse.
// The zero Memo holds none.
type Memo struct {
	seals   sealMemo
	stored  map[string]string // the digests of what the device shows of secrets
	applied appliedMemo

	view        view
	differences *differences
	drift       driftMemo

	verdicts map[*Stored]*verdicts
	equal    map[[2]*intent.Intent]bool
	shadows  shadowMemo
}

// A decision is one run of Decide. Each stage reads what those before it left.
type decision struct {
	Facts
	memo Memo
	dry  bool

	// draft is set during a try on one. Running, state and applied are then the draft's.
	draft *draft

	// orphansFirst says that an orphan stands in for a Config, so nothing else can be decided.
	orphansFirst bool

	vault    map[string]string   // the texts of sealed values
	scrub    func(string) string // masks those, once a problem needs it
	stored   map[string]string
	checking bool // whether any drift waits for a hash check

	state   *ledger.State    // never nil
	records []*ledger.Record // by Config
	applied *intent.Merged   // the intents last applied, of the Configs that exist
	gone    *intent.Merged   // and of those that vanished, once a change needs them
	drift   []*ownedDrift

	reverts []*unit
	changes []*unit
	waiting *claimants                 // of the changes, once one is looked for
	equal   map[[2]*intent.Intent]bool // pairs of intents that have been compared
	touched []int                      // Configs of a new generation that means the same
	lacking []path.Path                // the missing entries that keep a change waiting

	unknown map[string]codec.Unknown // those in user-ordered lists, once one is reordered

	bars   map[[2]string]bool // the Configs and changes that are barred, once one is looked for
	stamps map[int]ledger.Bar // by Config

	outcomes []Outcome // by Config
	plan     Plan
}

func newDecision(prev Memo, in Facts, dry bool) *decision {
	if prev.seals.key != in.Key {
		prev = Memo{}
	}
	return &decision{
		Facts: in, memo: prev, dry: dry, outcomes: make([]Outcome, len(in.Configs)),
		equal: make(map[[2]*intent.Intent]bool, len(prev.equal)), stored: map[string]string{}, stamps: map[int]ledger.Bar{},
		plan: Plan{key: in.Key, hashes: map[HashID]bool{}},
	}
}

// config returns the position of the named Config, or -1.
func (d *decision) config(name string) int {
	i, ok := sort.Find(len(d.Configs), func(i int) int { return strings.Compare(name, d.Configs[i].Name) })
	if !ok {
		return -1
	}
	return i
}

// configNear is config, with a guess that saves the search if it is right.
func (d *decision) configNear(guess int, name string) int {
	if guess >= 0 && guess < len(d.Configs) && d.Configs[guess].Name == name {
		return guess
	}
	return d.config(name)
}

// incomplete holds the decision back if the ledger knows of something that the
// facts do not: acting on an old Config could undo a newer one.
func (d *decision) incomplete() bool {
	if d.state = d.Ledger; d.state == nil {
		d.state = &ledger.State{}
	}
	d.records = make([]*ledger.Record, len(d.Configs))
	i := -1
	for _, r := range d.state.Records {
		if i = d.configNear(i+1, r.Name); i < 0 {
			d.plan.Absent = append(d.plan.Absent, r.Name)
			d.plan.Wait = "Config " + r.Name + " is in the ledger and has not been loaded"
			continue
		}
		if d.records[i] = r; d.Configs[i].UID == r.UID && d.Configs[i].Generation < r.Generation {
			d.plan.Wait = "the cached Config " + r.Name + " is older than the one applied"
		}
	}
	return d.plan.Wait != ""
}

// recallOrphans has the Configs that were orphaned while the device was away let
// go of as any other. One that merely vanished would keep its claims. A new
// Config of the same name is left for the next decision.
func (d *decision) recallOrphans() {
	shared := true
	for i, r := range d.records {
		if r == nil || !r.Orphaned {
			continue
		}
		succeeded := !d.Configs[i].Gone && d.Configs[i].UID != r.UID && d.LedgerError == nil && !d.dry
		if d.Configs[i].Gone || succeeded {
			d.orphansFirst = d.orphansFirst || succeeded
			if shared {
				d.Configs, shared = slices.Clone(d.Configs), false
			}
			d.Configs[i] = Config{Name: r.Name, UID: r.UID, Generation: r.Generation, Deleting: true, Policy: Policy{Deletion: Orphan}}
		}
	}
}
