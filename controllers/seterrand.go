package controllers

import (
	"context"
	"sync"
	"time"
)

// An errand puts a question to a server in the background, so that one that is
// slow holds up no other set. The zero value is ready for use.
type errand[T any] struct {
	mu       sync.Mutex
	question string
	cancel   context.CancelFunc // set while it runs
	last     *answer[T]
}

type answer[T any] struct {
	value T
	err   error
	at    time.Time
}

// latest returns the last answer to a question, or nil.
func (e *errand[T]) latest(question string) *answer[T] {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.question != question {
		return nil
	}
	return e.last
}

// ask is like latest, and also has run called if there is no answer, or a good
// one older than fresh, or an error older than retry. A fresh of 0 is for ever.
// The set is reconciled when run returns, and when it is next due.
func (e *errand[T]) ask(ctx context.Context, p *setPass, question string, fresh, retry time.Duration, run func(context.Context) (T, error)) *answer[T] {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.question != question {
		if e.cancel != nil {
			e.cancel()
		}
		e.question, e.cancel, e.last = question, nil, nil
	}
	if e.last != nil && e.last.err != nil {
		fresh = retry
	}
	switch {
	case e.cancel != nil, e.last != nil && fresh == 0:
	case e.last != nil && p.now.Before(e.last.at.Add(fresh)):
		p.lookAgain(e.last.at.Add(fresh))
	default:
		// The context of a pass lasts as long as the controller.
		ctx, cancel := context.WithCancel(ctx)
		e.cancel = cancel
		wake, key := p.wake, p.key
		go func() {
			defer cancel()
			value, err := run(ctx)
			e.mu.Lock()
			defer e.mu.Unlock()
			if ctx.Err() == nil {
				e.cancel, e.last = nil, &answer[T]{value, err, time.Now()}
				wake(key)
			}
		}()
	}
	return e.last
}
