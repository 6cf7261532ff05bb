package dataserver

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// ledgerTimeout bounds one read or save of a ledger, and so how long a
// store that hangs can keep a revert waiting.
const ledgerTimeout = 10 * time.Second

// A keeper holds a device's ledger in memory, and the stored one up to date.
// While the store is away, what needs no change of the ledger goes on.
type keeper struct {
	ledger.Ledger
	book   *ledger.Book
	schema *schema.Schema
	log    *slog.Logger

	// lostAt is set, until the ledger is rebuilt, to the sequence number that it should have had.
	lostAt int64

	// behind says that memory is ahead of the store.
	behind bool

	// err is the last failure to save. Nothing is tried again before retry.
	err      error
	retry    time.Time
	failures int

	hint string
}

func openKeeper(ctx context.Context, store ledger.Store, in *Input, log *slog.Logger) (*keeper, error) {
	ctx, cancel := context.WithTimeout(ctx, ledgerTimeout)
	defer cancel()
	book, l, err := ledger.Open(ctx, store, in.Link.Schema.Root())
	if err != nil {
		return nil, err
	}
	k := &keeper{Ledger: l, book: book, schema: in.Link.Schema, log: log, hint: book.Version()}
	if in.LedgerSequence > book.Sequence() {
		log.Warn("the ledger is gone or old; rebuilding it", "sequence", book.Sequence(), "expected", in.LedgerSequence)
		k.Flight, k.lostAt = nil, in.LedgerSequence
	}
	return k, nil
}

// recover settles a write in flight by a full reading of the device, and reports whether it had landed.
func (k *keeper) recover(running tree.Node) (landed bool) {
	flight := k.Flight
	if flight == nil {
		return false
	}
	k.assume(ledger.Ledger{State: deviation.Recover(k.Ledger, running)})
	return k.State == flight.Next
}

// noteOrphans stores which Configs are being deleted with the policy Orphan, and reports whether that is done.
func (k *keeper) noteOrphans(ctx context.Context, configs []deviation.Config) (bool, error) {
	l, news := k.Ledger, false
	for _, c := range configs {
		if !isOrphan(c) || k.lostAt > 0 {
			continue
		}
		if state := l.State.WithOrphan(c.Name, c.UID); state != l.State {
			l.State, news = state, true
		}
		if l.Flight == nil {
			continue
		}
		if flight := *l.Flight; flight.Next.WithOrphan(c.Name, c.UID) != flight.Next {
			flight.Next, l.Flight, news = flight.Next.WithOrphan(c.Name, c.UID), &flight, true
		}
	}
	if !news {
		return true, nil
	}
	return k.save(ctx, l)
}

func isOrphan(c deviation.Config) bool { return c.Deleting && c.Policy.Deletion == deviation.Orphan }

// amendTrial notes, in memory alone, what has been learned of the confirmed commit in flight.
func (k *keeper) amendTrial(trial *ledger.Trial) {
	flight := *k.Flight
	flight.Trial, k.Flight = trial, &flight
}

// assume takes l as true, and leaves it to maintain to store it.
func (k *keeper) assume(l ledger.Ledger) { k.Ledger, k.behind = l, l.State != nil }

// save stores l, and reports whether it could. An error means that the ledger
// is no longer this keeper's.
func (k *keeper) save(ctx context.Context, l ledger.Ledger) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, ledgerTimeout)
	defer cancel()
	if err := k.book.Save(ctx, l, k.lostAt); err != nil {
		return false, k.failed(err)
	}
	k.Ledger, k.behind, k.lostAt, k.failures = l, false, 0, 0
	if l.Flight == nil {
		if err := k.book.Sweep(ctx); err != nil {
			k.log.Info("old parts of the ledger are left until its next change", "cause", err)
		}
	}
	return true, nil
}

func (k *keeper) failed(err error) error {
	if errors.Is(err, ledger.ErrConflict) || errors.Is(err, context.Canceled) {
		return err
	}
	k.log.Warn("cannot write the ledger", "cause", err)
	k.err, k.retry = err, time.Now().Add(ledgerBackoff.wait(k.failures))
	k.failures++
	return nil
}

// maintain catches the store up, and looks whether someone else has touched it.
// It reports whether that changed anything that a decision rests on.
func (k *keeper) maintain(ctx context.Context, hint string) (changed bool, err error) {
	if k.err != nil && time.Now().Before(k.retry) {
		return false, nil
	}
	changed, k.err = k.err != nil, nil
	if k.behind {
		_, err := k.save(ctx, k.Ledger)
		return changed || k.err != nil, err
	}
	if hint == k.hint || hint == k.book.Version() {
		k.hint = hint
		return changed, nil
	}
	ctx, cancel := context.WithTimeout(ctx, ledgerTimeout)
	defer cancel()
	if err := k.book.Check(ctx); err != nil {
		return true, k.failed(err)
	}
	k.hint = hint
	return changed, nil
}
