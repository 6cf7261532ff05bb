package dataserver

import (
	"errors"
	"time"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/fault"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/targets"
)

// A Report is how a device stood at one moment. It is immutable.
type Report struct {
	// Input is the one that the report answers.
	Input *Input

	// Downloaded holds the models last taken from the device, if any.
	Downloaded *schema.Schema

	// Failure is set if the device cannot be served. Of the rest, only the next two are then set.
	Failure *Failure

	// InLedger holds the Configs that may have config on the device. It is nil
	// unless there is a Failure, a Config is being deleted, and the ledger can be read.
	InLedger map[string]bool

	// OrphansNoted says, with a Failure, that the Configs that are deleted with the
	// policy Orphan may go: the ledger has that, or is corrupt or lost.
	OrphansNoted bool

	// Plan is one that does not act.
	Plan    *deviation.Plan
	Running tree.Node
	Unknown []codec.Unknown

	Streaming bool
	Models    []targets.Model
	Traits    targets.Traits

	// Unsaved is why the last write is not in the startup config, or nil.
	Unsaved error

	Ledger         *ledger.State // nil if the device has none
	Key            ledger.Key
	LedgerSequence int64
	LedgerRebuilt  bool

	// Reverted holds, by Config, when this loop last overwrote drift.
	Reverted map[string]time.Time
}

// A Failure is why a device cannot be served.
type Failure struct {
	Kind FailureKind
	Err  error
}

func (f *Failure) Error() string { return f.Err.Error() }
func (f *Failure) Unwrap() error { return f.Err }

// A FailureKind is a class of Failure.
type FailureKind uint8

// The kinds of failure.
const (
	Unlinked FailureKind = iota // the input has no usable Link
	Unreachable
	LoginFailed
	Untrusted
	ReadFailed
	LedgerUnavailable
	LedgerCorrupt
	DownloadFailed
	Unconfirmed // the fate of a confirmed commit is not known yet
	Internal    // plumb has panicked
)

// failure classifies err, or else gives it a kind.
func failure(otherwise FailureKind, err error) *Failure {
	var f *Failure
	switch {
	case errors.As(err, &f):
		return f
	case errors.Is(err, targets.ErrLogin):
		return &Failure{LoginFailed, err}
	case errors.Is(err, targets.ErrTrust):
		return &Failure{Untrusted, err}
	case errors.Is(err, ledger.ErrCorrupt):
		return &Failure{LedgerCorrupt, err}
	case errors.Is(err, fault.Err):
		return &Failure{Internal, err}
	default:
		return &Failure{otherwise, err}
	}
}
