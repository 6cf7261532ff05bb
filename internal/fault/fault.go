// Package fault keeps a panic to the device that it is about. What one device
// sends, or is to be sent, would otherwise stop the operator for all, and again
// at each start. It holds no state.
package fault

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"runtime/debug"
)

// Err is what a panic turns into.
var Err = errors.New("plumb met a fault of its own while it served this device; the operator's log has the place")

// Contain does the work. If that panics, it logs where and returns Err.
func Contain(log *slog.Logger, work func()) (err error) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		// Only the runtime's own words are sure to hold no secret.
		what := fmt.Sprintf("%T", cause)
		if own, ok := cause.(runtime.Error); ok {
			what = own.Error()
		}
		log.Error("a fault in plumb", "cause", what, "stack", string(debug.Stack()))
		err = Err
	}()
	work()
	return nil
}
