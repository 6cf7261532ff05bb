package ledger

import (
	"context"
	"fmt"
)

// What is here needs no schema, so Configs can be deleted while the models cannot be had.

// A rawLedger is a ledger as it is stored.
type rawLedger struct {
	book   Book
	states map[*blob]*storedState // by their place in the book's head
}

func openRaw(ctx context.Context, store Store) (*rawLedger, error) {
	data, version, err := store.Head(ctx)
	l := &rawLedger{Book{store: store, version: version}, map[*blob]*storedState{}}
	if err != nil || version == "" {
		return l, err
	}
	if l.book.head, err = parseHead(data); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	for _, chunks := range []*blob{&l.book.head.State, &l.book.head.Next} {
		if len(*chunks) == 0 {
			continue
		}
		l.states[chunks] = &storedState{}
		if err := getBlob(ctx, store, *chunks, l.states[chunks]); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// Configs returns the names of the Configs that a ledger holds, or may once a
// write in flight has landed.
func Configs(ctx context.Context, store Store) (map[string]bool, error) {
	l, err := openRaw(ctx, store)
	if err != nil {
		return nil, err
	}
	names := map[string]bool{}
	for _, s := range l.states {
		for _, r := range s.Records {
			names[r.Name] = true
		}
	}
	return names, nil
}

// MarkOrphans stores the Configs with these UIDs as orphaned. It leaves alone a
// ledger whose sequence number is below the one expected, which is to be rebuilt.
// No Book of the ledger may be in use.
func MarkOrphans(ctx context.Context, store Store, uids map[string]bool, expected int64) error {
	l, err := openRaw(ctx, store)
	if err != nil || l.book.head.Sequence < expected {
		return err
	}
	l.book.head.Sequence++
	news := false
	for chunks, s := range l.states {
		if !s.markOrphans(uids) {
			continue
		}
		if *chunks, err = putBlob(ctx, store, l.book.head.Sequence, s); err != nil {
			return err
		}
		news = true
	}
	if !news {
		return nil
	}
	return l.book.swap(ctx, l.book.head)
}

func (s *storedState) markOrphans(uids map[string]bool) (news bool) {
	for i, r := range s.Records {
		if uids[r.UID] && !r.Orphaned {
			s.Records[i].Orphaned, news = true, true
		}
	}
	return news
}
