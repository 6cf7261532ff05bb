//go:build interop

package engine_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A device is what a device's loop holds between two decisions. It is a value,
// so that each run of a benchmark can start from the same one.
type device struct {
	b *testing.B
	deviation.Facts
	memo deviation.Memo
}

// newDevice returns an empty device with a Config for each item.
func newDevice(b *testing.B, root *schema.Node, action deviation.Action, items ...intent.Item) device {
	d := device{b: b, Facts: deviation.Facts{Now: time.Unix(0, 0), Root: root, History: deviation.NewHistory()}}
	for i, item := range items {
		content, errs := intent.Compile(root, []intent.Item{item})
		if errs != nil {
			b.Fatal(errs)
		}
		name := fmt.Sprintf("config-%05d", i)
		d.Configs = append(d.Configs, deviation.Config{
			Name: name, UID: name, Generation: 1, Policy: deviation.Policy{Default: action},
			Intent: &intent.Intent{Name: name, Content: content},
		})
	}
	return d
}

func whole(data []byte) intent.Item { return intent.Item{Path: "/", Value: data} }

// entries returns an item for each entry of the list at p.
func entries(config tree.Node, p path.Path) (items []intent.Item) {
	for e := range config.Get(p).All() {
		items = append(items, intent.Item{Path: e.Under(p).String(), Value: codec.Encode(e)})
	}
	return items
}

// settle decides and writes until nothing is left to do, which must take so many edits.
func (d device) settle(edits int) (device, deviation.Plan) {
	for {
		var plan deviation.Plan
		if plan, d.memo = deviation.Decide(d.memo, d.Facts); !plan.Acts() {
			if edits != 0 {
				d.b.Fatalf("%d edits too few; the first Config stands so: %+v", edits, plan.Outcomes[0].Problem)
			}
			return d, plan
		}
		edits -= len(plan.Edits)
		for write, step := deviation.Begin(&plan, d.Ledger, d.Now); !step.Done(); write, step = write.Next(d.Running, d.Now) {
			if d.Running = d.Running.Apply(step.Send); step.Save != nil {
				d.Ledger = step.Save.State
			}
		}
	}
}

// applied returns the device with its Configs on it. What it runs has been
// read back, and so shares nothing with them.
func (d device) applied(edits int) device {
	d, _ = d.settle(edits)
	d.Running = decode(d.b, d.Root, codec.Encode(d.Running))
	d, _ = d.settle(0)
	return d
}

// drifted returns the device with a value at each path.
func (d device) drifted(value string, paths ...string) device {
	for _, text := range paths {
		p := parse(d.b, d.Root, text)
		d.Running = d.Running.Set(p, tree.NewLeaf(p.Last().Node, value))
	}
	return d
}

// edited returns the device with a new generation of one Config.
func (d device) edited(i int, edit func(tree.Node) tree.Node) device {
	d.Configs = slices.Clone(d.Configs)
	next := *d.Configs[i].Intent
	next.Tree = edit(next.Tree)
	d.Configs[i].Intent, d.Configs[i].Generation = &next, d.Configs[i].Generation+1
	return d
}

// record makes the Deviations of a plan, which must list or count so many entries.
func (d device) record(plan deviation.Plan, entries int) {
	for _, out := range plan.Outcomes {
		r := deviation.Recorder{Now: d.Now}.Record(nil, out, 0)
		entries -= len(r.Entries) + r.Omitted
	}
	if entries != 0 {
		d.b.Fatalf("%d deviations too few", entries)
	}
}

// restart stores the ledger, and reads it again as a new process would.
func (d device) restart() device {
	ctx, store := d.b.Context(), &ledger.Memory{}
	book, _, err := ledger.Open(ctx, store, d.Root)
	check(d.b, err)
	check(d.b, book.Save(ctx, ledger.Ledger{State: d.Ledger}, 0))
	_, l, err := ledger.Open(ctx, store, d.Root)
	check(d.b, err)
	d.Ledger, d.memo = l.State, deviation.Memo{}
	return d
}
