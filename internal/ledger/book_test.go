package ledger_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func decode(root *schema.Node, json string) tree.Node {
	n, _, err := codec.DecodeRunning(root, nil, []byte(json))
	return must(n, err)
}

func open(t *testing.T, store ledger.Store, root *schema.Node) (*ledger.Book, ledger.Ledger) {
	t.Helper()
	book, l, err := ledger.Open(t.Context(), store, root)
	check(t, err)
	return book, l
}

func stateOf(config tree.Node) *ledger.State {
	return &ledger.State{Records: []*ledger.Record{{Intent: &intent.Intent{Name: "a", Content: intent.Content{Tree: config}}}}}
}

// sample returns a ledger that uses every part of the format.
func sample(root *schema.Node) ledger.Ledger {
	at := func(text string) path.Path { return must(path.Parse(root, text)) }
	config := decode(root, `{"interface":[{"name":"e[0]","mtu":9000,"description":"up"}],"system":{"probe-vendor:banner":1}}`)
	found := decode(root, `{"acl":[{"name":"in","rule":[{"name":"z"},{"name":"a","action":"deny"}]}],
		"system":{"ssh":{},"maintenance":[null],"dns":{"server":["10.0.0.2","10.0.0.1"]}}}`)
	description, mtu := at(`/interface[name=e[0\]]/description`), at(`/interface[name=e[0\]]/mtu`)
	state := &ledger.State{
		Records: []*ledger.Record{{
			Intent: &intent.Intent{
				Name: "uplinks", Priority: 7, Created: time.Unix(1e9, 0),
				Content: intent.Content{Tree: config, Replaces: []path.Path{nil, at("/acl")}},
			},
			UID: "u1", Generation: 3, Applied: time.Unix(2e9, 0),
		}},
		Found: found, Stay: decode(root, `{"system":{"hostname":"r1"}}`),
		Created: map[string]bool{description.Parent().Qualified(): true},
		Pins: map[string]ledger.Pin{
			description.Qualified(): {Path: description, Wrote: config.Get(description), Reads: tree.NewLeaf(description.Last().Node, "UP")},
			mtu.Qualified():         {Path: mtu, Wrote: config.Get(mtu)},
		},
		Rebuilt: true, Reprovisioned: "u/1",
	}
	return ledger.Ledger{State: state, Flight: &ledger.Flight{Next: stateOf(found), Changes: tree.Diff(config, found)}}
}

// trialSample has what sample lacks: a confirmed commit, bars, an orphan, and a Config yet to be adopted.
func trialSample(root *schema.Node) ledger.Ledger {
	l := sample(root)
	bar := ledger.Bar{Config: "uplinks", UID: "u1", Generation: 4, Content: "c", Retry: "r", TargetRetry: "t", Change: "x"}
	l.State = l.State.WithOrphan("uplinks", "u1")
	l.State.Unadopted, l.State.Barred = []string{"u2"}, []ledger.Bar{bar}
	l.Flight.Trial = &ledger.Trial{ID: "plumb-1", Earliest: time.Unix(2e9, 5).UTC(), Deadline: time.Unix(2e9+60, 0).UTC(), Bars: []ledger.Bar{bar}}
	return l
}

func describe(l ledger.Ledger) string {
	var b strings.Builder
	state := func(s *ledger.State) {
		for _, r := range s.Records {
			fmt.Fprintln(&b, r.Name, r.UID, r.Generation, r.Priority, r.Created.UTC(), r.Applied.UTC(), r.Replaces, r.Orphaned, string(codec.Encode(r.Tree)))
		}
		fmt.Fprintf(&b, "%s %s %v %v %q\n", codec.Encode(s.Found), codec.Encode(s.Stay), s.Created, s.Rebuilt, s.Reprovisioned)
		fmt.Fprintln(&b, s.Unadopted, s.Barred)
		for _, at := range slices.Sorted(maps.Keys(s.Pins)) {
			fmt.Fprintf(&b, "%s %s %s\n", at, codec.Encode(s.Pins[at].Wrote), codec.Encode(s.Pins[at].Reads))
		}
	}
	if state(l.State); l.Flight != nil {
		state(l.Flight.Next)
		fmt.Fprintln(&b, l.Flight.Trial)
		for _, c := range l.Flight.Changes {
			fmt.Fprintf(&b, "%s %v %s %v %s\n", c.Path, c.From.Exists(), codec.Encode(c.From), c.To.Exists(), codec.Encode(c.To))
		}
	}
	return b.String()
}

func TestLedgerReadsBackAsSaved(t *testing.T) {
	root, store := yangtest.Probe(t).Root(), &ledger.Memory{}
	first, empty := open(t, store, root)
	if empty.State != nil || first.Sequence() != 0 {
		t.Fatalf("a new ledger is %v at %d", empty, first.Sequence())
	}
	check(t, first.Save(t.Context(), trialSample(root), 41))
	second, l := open(t, store, root)
	if got, want := describe(l), describe(trialSample(root)); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	if second.Key() != first.Key() || second.Key() == (ledger.Key{}) || second.Sequence() != 42 {
		t.Errorf("the key or the sequence number %d is wrong", second.Sequence())
	}
	if names := must(ledger.Configs(t.Context(), store)); !maps.Equal(names, map[string]bool{"uplinks": true, "a": true}) {
		t.Errorf("the Configs are %v", names)
	}
}

type unreachableStore struct{ ledger.Store }

func (unreachableStore) Head(context.Context) ([]byte, string, error) {
	return nil, "", errors.New("the store is away")
}

func TestLedgerThatCannotBeReadIsNotTakenForEmpty(t *testing.T) {
	if names, err := ledger.Configs(t.Context(), unreachableStore{}); names != nil || err == nil {
		t.Errorf("got %v and %v, want no answer and an error", names, err)
	}
}

func TestLargeLedgerIsChunkedAndSwept(t *testing.T) {
	root, store := yangtest.Probe(t).Root(), &ledger.Memory{}
	noise := make([]byte, 2<<20)
	must(rand.NewChaCha8([32]byte{}).Read(noise))
	config := decode(root, `{"system":{"banner":"`+base64.StdEncoding.EncodeToString(noise)+`"}}`)
	book, _ := open(t, store, root)
	check(t, book.Save(t.Context(), ledger.Ledger{State: stateOf(config)}, 0))
	for _, name := range must(store.Chunks(t.Context())) {
		if size := len(must(store.Chunk(t.Context(), name))); size > 900<<10 {
			t.Errorf("chunk %s has %d bytes", name, size)
		}
	}
	if _, l := open(t, store, root); !tree.Equal(l.State.Records[0].Tree, config) {
		t.Error("the config changed")
	}

	// A later writer may have put a chunk that its head does not name yet.
	check(t, store.PutChunk(t.Context(), "3-abc", []byte("x")))
	check(t, book.Save(t.Context(), ledger.Ledger{State: &ledger.State{}}, 0))
	check(t, book.Sweep(t.Context()))
	if left := must(store.Chunks(t.Context())); len(left) != 2 || left[1] != "3-abc" {
		t.Errorf("the chunks left are %v", left)
	}
}

func TestDeposedWriterFails(t *testing.T) {
	root, store := yangtest.Probe(t).Root(), &ledger.Memory{}
	old, _ := open(t, store, root)
	check(t, old.Save(t.Context(), sample(root), 0))
	successor, _ := open(t, store, root)
	check(t, successor.Save(t.Context(), ledger.Ledger{State: &ledger.State{}}, 0))
	for range 2 {
		if err := old.Save(t.Context(), sample(root), 0); !errors.Is(err, ledger.ErrConflict) {
			t.Fatalf("got %v", err)
		}
	}
}

type lossyStore struct {
	ledger.Memory
	lose bool
}

func (s *lossyStore) SwapHead(ctx context.Context, data []byte, old string) (string, error) {
	version, err := s.Memory.SwapHead(ctx, data, old)
	if s.lose {
		return "", context.DeadlineExceeded
	}
	return version, err
}

func TestLostReplyIsNoConflict(t *testing.T) {
	root, store := yangtest.Probe(t).Root(), &lossyStore{lose: true}
	book, _ := open(t, store, root)
	if err := book.Save(t.Context(), ledger.Ledger{State: &ledger.State{}}, 0); err == nil {
		t.Fatal("the reply was not lost")
	}
	store.lose = false
	check(t, book.Save(t.Context(), sample(root), 0))
	if _, l := open(t, store, root); describe(l) != describe(sample(root)) || book.Sequence() != 2 {
		t.Errorf("at %d the ledger is:\n%s", book.Sequence(), describe(l))
	}
}

func TestDamageIsNamed(t *testing.T) {
	root := yangtest.Probe(t).Root()
	head := func(change func([]byte) []byte) func(*ledger.Memory) {
		return func(m *ledger.Memory) {
			data, version, _ := m.Head(t.Context())
			must(m.SwapHead(t.Context(), change(data), version))
		}
	}
	first := func(m *ledger.Memory) string { return must(m.Chunks(t.Context()))[0] }
	for want, damage := range map[string]func(*ledger.Memory){
		"not JSON":   head(func(d []byte) []byte { return d[:len(d)/2] }),
		"format 2":   head(func(d []byte) []byte { return bytes.Replace(d, []byte(`"version":1`), []byte(`"version":2`), 1) }),
		"incomplete": head(func([]byte) []byte { return []byte(`{"version":1}`) }),
		"is missing": func(m *ledger.Memory) { check(t, m.DeleteChunk(t.Context(), first(m))) },
		"its digest": func(m *ledger.Memory) { check(t, m.PutChunk(t.Context(), first(m), []byte("x"))) },
	} {
		store := &ledger.Memory{}
		book, _ := open(t, store, root)
		check(t, book.Save(t.Context(), sample(root), 0))
		damage(store)
		if _, _, err := ledger.Open(t.Context(), store, root); !errors.Is(err, ledger.ErrCorrupt) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
