package dataserver

import "time"

// A backoff is a wait that doubles with each failure in a row, from first up to last.
type backoff struct{ first, last time.Duration }

var (
	redialBackoff = backoff{250 * time.Millisecond, 30 * time.Second}
	ledgerBackoff = backoff{500 * time.Millisecond, 30 * time.Second}
	saveBackoff   = backoff{2 * time.Second, 5 * time.Minute}

	// Failed logins are spaced widely, since devices lock an account after a few.
	loginBackoff = backoff{time.Minute, 30 * time.Minute}
)

// wait returns the wait after a failure that follows so many others.
func (b backoff) wait(failures int) time.Duration {
	const mostDoublings = 10 // more could overflow
	return min(b.first<<min(failures, mostDoublings), b.last)
}
