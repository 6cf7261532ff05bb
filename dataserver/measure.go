package dataserver

import (
	"errors"
	"slices"
	"time"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/targets"
)

// Sent describes a transaction that was sent to a device.
type Sent struct {
	Result WriteResult

	// Reverts says that it overwrites drift.
	Reverts bool

	// Took counts from the sending, and SinceNews from whatever woke the device's loop.
	Took, SinceNews time.Duration
}

// A WriteResult is what became of a transaction.
type WriteResult string

// The results.
const (
	WriteTaken   WriteResult = "taken"
	WriteRefused WriteResult = "refused"
	WriteBusy    WriteResult = "busy"   // someone else holds the device's lock
	WriteFailed  WriteResult = "failed" // no verdict came
)

// WriteResults lists them all.
var WriteResults = []WriteResult{WriteTaken, WriteRefused, WriteBusy, WriteFailed}

// measure tells of a transaction of a plan: the one that was planned, or a second try.
func (c *connection) measure(plan *deviation.Plan, planned bool, start time.Time, err error) {
	if c.opts.Sent == nil {
		return
	}
	sent := Sent{Result: WriteFailed, Took: time.Since(start), SinceNews: time.Since(c.woke)}
	sent.Reverts = planned && slices.ContainsFunc(plan.Edits, func(e deviation.Edit) bool { return e.Cause.Reverts() })
	switch {
	case err == nil:
		sent.Result = WriteTaken
	case errors.Is(err, targets.ErrBusy):
		sent.Result = WriteBusy
	case errors.Is(err, targets.ErrRefused):
		sent.Result = WriteRefused
	}
	c.opts.Sent(sent)
}
