package deviation

import (
	"slices"

	"github.com/plumb-net/plumb/internal/intent"
)

type appliedMemo struct {
	merged *intent.Merged
	byName []*intent.Intent
}

// merge joins the intents last applied.
func (d *decision) merge() {
	intents := d.recorded(false)
	switch prev := d.memo.applied; {
	case prev.merged == nil:
		d.memo.applied = appliedMemo{intent.Merge(intents), intents}
	case !slices.Equal(prev.byName, intents):
		d.memo.applied = appliedMemo{prev.merged.Update(turnover(prev.byName, intents)), intents}
	}
	d.applied = d.memo.applied.merged
}

// goneIntents joins the intents of the Configs that vanished.
func (d *decision) goneIntents() *intent.Sum {
	if d.gone == nil {
		d.gone = intent.Merge(d.recorded(true))
	}
	return &d.gone.Sum
}

// recorded returns, by name, the intents last applied of the Configs that are gone, or of the others.
func (d *decision) recorded(gone bool) []*intent.Intent {
	intents := make([]*intent.Intent, 0, len(d.state.Records))
	for i, r := range d.records {
		if r != nil && d.Configs[i].Gone == gone {
			intents = append(intents, r.Intent)
		}
	}
	return intents
}

// turnover returns the intents that only was has, and those that only now has. Both are sorted by name.
func turnover(was, now []*intent.Intent) (left, come []*intent.Intent) {
	for len(was) > 0 && len(now) > 0 {
		switch {
		case was[0] == now[0]:
			was, now = was[1:], now[1:]
		case was[0].Name <= now[0].Name:
			left, was = append(left, was[0]), was[1:]
		default:
			come, now = append(come, now[0]), now[1:]
		}
	}
	return append(left, was...), append(come, now...)
}
