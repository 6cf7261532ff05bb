package controlplane

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/klog/v2"
)

// quota is the size of the database beyond which etcd stores no more.
const quota = 2 << 30

// upkeep keeps the database from growing with its age. The API server drops old
// revisions, which frees pages inside the file, and tidy gives those back.
type upkeep struct {
	every time.Duration
	slack int64 // free bytes that are not worth a rewrite
	full  int64 // the size at which writes stay refused
}

var defaultUpkeep = upkeep{every: 5 * time.Minute, slack: 32 << 20, full: quota}

// start tidies once before it returns, since a database that is over its quota
// would refuse the writes of a start.
func (u upkeep) start(starting context.Context, db *etcd) (stop func() error) {
	db.history = u.every
	tidy := func(ctx context.Context) {
		if err := u.tidy(ctx, db); err != nil && ctx.Err() == nil {
			klog.Errorf("tidying the database: %v", err)
		}
	}
	tidy(starting)
	running, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		for {
			select {
			case <-time.After(u.every):
				tidy(running)
			case <-running.Done():
				return
			}
		}
	}()
	return func() error {
		cancel()
		<-done
		return nil
	}
}

func (u upkeep) tidy(ctx context.Context, db *etcd) error {
	server := db.member.Server
	file, alarms := server.Backend(), server.Alarms()
	var compacted bool
	if len(alarms) > 0 {
		// The API server drops old revisions with a write, which etcd now refuses.
		_, err := db.client.Compact(ctx, server.KV().Rev(), clientv3.WithCompactPhysical())
		if err != nil && !errors.Is(err, rpctypes.ErrCompacted) {
			return err
		}
		compacted = err == nil
		file.ForceCommit() // Only a commit counts the freed pages.
	}
	// Requests wait while the file is rewritten, so that is left until it halves or is full.
	// Pages that were just freed count as in use while any reader can still see them.
	if free := file.Size() - file.SizeInUse(); compacted || free > u.slack && (free > file.SizeInUse() || len(alarms) > 0) {
		if err := server.Defragment(); err != nil {
			return fmt.Errorf("%w; it needs %d MiB of free disk, and is tried again", err, file.SizeInUse()>>20+1)
		}
	}
	if file.Size() >= u.full {
		return fmt.Errorf("it has reached its limit of %d GiB, and stores no change; delete objects that you do not need", u.full>>30)
	}
	// Once over its quota, etcd refuses writes until it is told otherwise.
	for _, alarm := range alarms {
		if _, err := db.client.AlarmDisarm(ctx, (*clientv3.AlarmMember)(alarm)); err != nil {
			return err
		}
	}
	return nil
}
