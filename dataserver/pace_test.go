package dataserver

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestDevicesThatHangKeepOthersWaitingForOneTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := make(turnstile, 4)
		var began atomic.Int32
		for range 10 {
			go func() {
				_ = gate.pass(t.Context(), func() error { // Its error is the context's.
					began.Add(1)
					<-t.Context().Done()
					return nil
				})
			}()
		}
		for _, want := range []int32{4, 8, 10} {
			if synctest.Wait(); began.Load() != want {
				t.Errorf("%d readings have begun, want %d", began.Load(), want)
			}
			time.Sleep(longestTurn)
		}
	})
}

func TestATurnEndsWithItsWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate, start := make(turnstile, 1), time.Now()
		for range 3 {
			if err := gate.pass(context.Background(), func() error { return nil }); err != nil || time.Since(start) > 0 {
				t.Errorf("a turn came after %v, with the error %v", time.Since(start), err)
			}
		}
	})
}

func TestReadingsOfAFleetAreSpreadOut(t *testing.T) {
	perSecond := map[time.Duration]int{}
	for i := range 1000 {
		early := headStart(ID{"default", fmt.Sprint("leaf", i)}, defaultReread)
		if perSecond[early/time.Second]++; early < 0 || early > defaultReread/2 || perSecond[early/time.Second] > 20 {
			t.Fatalf("leaf%d is read %v early, as one of %d in that second", i, early, perSecond[early/time.Second])
		}
	}
}
