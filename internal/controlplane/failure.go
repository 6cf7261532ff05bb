package controlplane

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"go.etcd.io/etcd/client/pkg/v3/fileutil"
	"go.etcd.io/etcd/server/v3/storage/wal"
	"go.uber.org/zap/zapcore"
)

// isFull goes by the text, since etcd and bbolt wrap some errors as text.
func isFull(err error) bool {
	return slices.ContainsFunc([]syscall.Errno{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG}, func(full syscall.Errno) bool {
		return strings.Contains(err.Error(), full.Error())
	})
}

// advise adds what to do about a full disk or database.
func advise(err error) error {
	if strings.Contains(err.Error(), rpctypes.ErrNoSpace.Error()) {
		return fmt.Errorf("%w; the database has reached its limit: start the version of plumb that ran here last, and delete objects that you do not need", err)
	}
	if !isFull(err) {
		return err
	}
	return fmt.Errorf("%w; the disk is full or a quota is reached: make room, and run plumb again; nothing that was stored is lost", err)
}

// lackOfRoom returns an error if dir has no room for one more file of etcd's log.
// etcd copies one before it mends a torn write, and does not say why that failed.
func lackOfRoom(dir string) error {
	f, err := os.CreateTemp(dir, "room")
	if err == nil {
		defer os.Remove(f.Name())
		defer f.Close()
		err = fileutil.Preallocate(f, wal.SegmentSizeBytes, true)
	}
	if err == nil || !isFull(err) {
		return nil
	}
	return fmt.Errorf("it needs %d MB free: %w", wal.SegmentSizeBytes/1e6, err)
}

// A failureHook ends the process in plain words where etcd gives up, which it
// does on goroutines of its own and with its locks held. There is no stopping
// it cleanly after that, and the directory survives this as it does a crash.
type failureHook struct {
	dir     string
	started atomic.Bool
	once    sync.Once
}

// OnWrite implements zapcore.CheckWriteHook.
func (h *failureHook) OnWrite(entry *zapcore.CheckedEntry, fields []zapcore.Field) {
	err := errors.New(entry.Message)
	for _, f := range fields {
		if cause, ok := f.Interface.(error); ok {
			err = fmt.Errorf("%w: %w", err, cause)
		}
	}
	switch {
	case isFull(err):
		err = advise(err)
	case h.started.Load():
		err = fmt.Errorf("%w; check the disk and run plumb again, or restore a backup", err)
	default:
		panic(entry.Message) // startMember makes an error of it.
	}
	h.once.Do(func() {
		// The log may be on the same disk.
		fmt.Fprintf(os.Stderr, "plumb: the database in %s stopped: %v\n", h.dir, err)
		os.Exit(2)
	})
}
