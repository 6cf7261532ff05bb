package gnmi

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plumb-net/plumb/internal/sim/simtest"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
	"github.com/plumb-net/plumb/targets/internal/shapes"
)

func TestAfterWritingADiffTheDeviceHoldsExactlyItsEnd(t *testing.T) {
	secret, err := shapes.Secret()
	must(t, err)
	t.Run("plain", func(t *testing.T) { writeDiffs(t, yangtest.Compile(t, shapes.Model)) })
	t.Run("secret", func(t *testing.T) { writeDiffs(t, secret) })
}

func writeDiffs(t *testing.T, models *schema.Schema) {
	d := simtest.Start(t, models)
	s := dial(t, endpoint(d), models)
	r := rand.New(rand.NewPCG(1, 2))
	var a tree.Node
	reorders := 0
	for round := range 500 {
		b := shapes.Grow(r, models.Root(), a)
		changes, writes := tree.Diff(a, b), d.Writes()
		must(t, s.Write(t.Context(), changes))
		read, err := s.Read(t.Context())
		must(t, err)
		if !tree.Equal(d.Config(), b) || !tree.Equal(read.Config, b) || d.Writes()-writes != min(len(changes), 1) {
			t.Fatalf("round %d, %d Sets\nfrom %s\nto   %s\nhas  %s\nread %s",
				round, d.Writes()-writes, show(a), show(b), show(d.Config()), show(read.Config))
		}
		if a = b; slices.ContainsFunc(changes, tree.Change.Reorders) {
			reorders++
		}
	}
	if reorders < 100 {
		t.Errorf("only %d rounds changed an order", reorders)
	}
}
