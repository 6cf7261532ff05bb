package dataserver

import (
	"context"
	"hash/crc32"
	"runtime"
	"sync"
	"time"
)

const (
	// readsPerCore is how many devices are given their first reading at once. Each holds its reply in memory.
	readsPerCore = 32

	// longestTurn is how long a slow device keeps others waiting.
	longestTurn = time.Second
)

// A turnstile spreads out the first readings of devices that connect together.
type turnstile chan struct{}

func newTurnstile() turnstile { return make(turnstile, readsPerCore*runtime.GOMAXPROCS(0)) }

// pass waits for a turn, and does the work.
func (t turnstile) pass(ctx context.Context, work func() error) error {
	select {
	case t <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	leave := sync.OnceFunc(func() { <-t })
	defer leave()
	defer time.AfterFunc(longestTurn, leave).Stop()
	return work()
}

// headStart returns how much sooner than the interval a device's second reading
// comes: up to half of it. Devices that connect together are so not read together ever after.
func headStart(id ID, interval time.Duration) time.Duration {
	const parts = 1024
	return interval / 2 / parts * time.Duration(crc32.ChecksumIEEE([]byte(id.String()))%parts)
}
