package ledger_test

import (
	"fmt"
	"testing"

	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

func TestWhatASchemaHasNoPlaceForIsKeptForALaterOne(t *testing.T) {
	const (
		module = `module m { namespace "urn:m"; prefix m; container a { leaf x { type string; } } container c { %s } }`
		keys   = `leaf k { type string; } leaf j { type string; } `
		v      = `leaf v { type string; } `
	)
	full := yangtest.Compile(t, fmt.Sprintf(module, `list b { key "k j"; `+keys+v+`}`)).Root()
	at := func(text string) path.Path { return must(path.Parse(full, text)) }
	config := decode(full, `{"a":{"x":"new"},"c":{"b":[{"k":"1","j":"1","v":"new"},{"k":"1","j":"2"}]}}`)
	saved, pinned := stateOf(config), at("/c/b[k=1][j=1]/v")
	saved.Records[0].Replaces = []path.Path{at("/a"), at("/c")}
	saved.Found = decode(full, `{"a":{"x":"old"},"c":{"b":[{"k":"1","j":"1","v":"old"}]}}`)
	saved.Pins = map[string]ledger.Pin{pinned.Qualified(): {Path: pinned, Wrote: config.Get(pinned), Reads: tree.NewLeaf(pinned.Last().Node, "NEW")}}

	const withoutB, withoutV = `{"a":{"x":"new"}}`, `{"a":{"x":"new"},"c":{"b":[{"k":"1","j":"1"},{"k":"1","j":"2"}]}}`
	for name, revision := range map[string]struct{ body, want string }{
		"the list goes":             {``, withoutB},
		"it gains a key":            {`list b { key "k j i"; leaf i { type string; } ` + keys + v + `}`, withoutB},
		"it loses a key":            {`list b { key k; ` + keys + v + `}`, withoutB},
		"it becomes a container":    {`container b { ` + keys + v + `}`, withoutB},
		"a leaf is renamed":         {`list b { key "k j"; ` + keys + `leaf w { type string; } }`, withoutV},
		"a leaf is now a container": {`list b { key "k j"; ` + keys + `container v { ` + v + `} }`, withoutV},
	} {
		t.Run(name, func(t *testing.T) {
			store := &ledger.Memory{}
			book, _ := open(t, store, full)
			check(t, book.Save(t.Context(), ledger.Ledger{State: saved}, 0))

			book, l := open(t, store, yangtest.Compile(t, fmt.Sprintf(module, revision.body)).Root())
			r := l.State.Records[0]
			if got := string(codec.EncodePlain(r.Tree)); got != revision.want || fmt.Sprint(r.Replaces) != "[/a]" {
				t.Errorf("it enforces %s, and replaces %v", got, r.Replaces)
			}
			check(t, book.Save(t.Context(), ledger.Ledger{State: new(*l.State)}, 0))

			if _, l := open(t, store, full); describe(l) != describe(ledger.Ledger{State: saved}) {
				t.Errorf("the ledger is now:\n%s", describe(l))
			}
		})
	}
}

func TestWhatHasBecomeRivalCasesIsNeitherEnforcedNorLost(t *testing.T) {
	const (
		module = `module m { namespace "urn:m"; prefix m; container a { leaf x { type string; } } container c { leaf z { type string; } %s } }`
		rivals = `leaf x { type string; } container y { container in { leaf v { type string; } } }`
	)
	before := yangtest.Compile(t, fmt.Sprintf(module, rivals)).Root()
	saved := stateOf(decode(before, `{"a":{"x":"1"},"c":{"x":"2","y":{"in":{"v":"3"}},"z":"4"}}`))
	saved.Records[0].Replaces = nil
	for _, text := range []string{"/a", "/c", "/c/y", "/c/y/in", "/c/z"} {
		saved.Records[0].Replaces = append(saved.Records[0].Replaces, must(path.Parse(before, text)))
	}
	store := &ledger.Memory{}
	book, _ := open(t, store, before)
	check(t, book.Save(t.Context(), ledger.Ledger{State: saved}, 0))

	book, l := open(t, store, yangtest.Compile(t, fmt.Sprintf(module, "choice one { "+rivals+" }")).Root())
	r := l.State.Records[0]
	if got := string(codec.EncodePlain(r.Tree)); got != `{"a":{"x":"1"},"c":{"z":"4"}}` || fmt.Sprint(r.Replaces) != "[/a /c/z]" {
		t.Errorf("it enforces %s, and replaces %v", got, r.Replaces)
	}
	check(t, book.Save(t.Context(), ledger.Ledger{State: new(*l.State)}, 0))
	if _, l := open(t, store, before); describe(l) != describe(ledger.Ledger{State: saved}) {
		t.Errorf("the ledger is now:\n%s", describe(l))
	}
}

func TestOrphansAreMarkedWithNoSchemaAndNothingElseChanges(t *testing.T) {
	root, store := yangtest.Probe(t).Root(), &ledger.Memory{}
	saved := trialSample(root)
	saved.State.Records[0].Orphaned = false
	saved.Flight.Next = new(*saved.State)
	book, _ := open(t, store, root)
	check(t, book.Save(t.Context(), saved, 0))
	marked := ledger.Ledger{State: saved.State.WithOrphan("uplinks", "u1"), Flight: new(*saved.Flight)}
	marked.Flight.Next = marked.State

	for _, c := range []struct {
		what, uid          string
		expected, sequence int64
		want               ledger.Ledger
	}{
		{"another Config", "u2", 1, 1, saved},
		{"an old ledger", "u1", 2, 1, saved},
		{"the Config", "u1", 1, 2, marked},
		{"the same again", "u1", 1, 2, marked},
	} {
		check(t, ledger.MarkOrphans(t.Context(), store, map[string]bool{c.uid: true}, c.expected))
		if book, l := open(t, store, root); describe(l) != describe(c.want) || book.Sequence() != c.sequence {
			t.Errorf("%s: at sequence %d the ledger is:\n%s", c.what, book.Sequence(), describe(l))
		}
	}
}
