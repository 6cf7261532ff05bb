package controlplane

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/client-go/rest"

	"github.com/plumb-net/plumb/internal/atomicfile"
)

const (
	// stagingFolder holds a restore until it is whole. No Server starts beside it.
	stagingFolder = "restoring"

	// A transaction of etcd takes 128 operations and 1.5 MiB.
	batchRecords = 100
	batchBytes   = 1 << 20
)

var errRestoring = errors.New("a restore is under way here, or was cut short; let it end, or empty the folder and restore again")

// Restore fills the empty folder o.Dir from a backup, or leaves it empty. The
// objects keep their UIDs and status. The port, token and certificate are new.
//
// Before anything else can see the objects, adjust may read and change them.
func Restore(ctx context.Context, file string, o Options, adjust func(*rest.Config) error) (Summary, error) {
	f, err := os.Open(file)
	if err != nil {
		return Summary{}, err
	}
	defer f.Close()
	a, err := openArchive(f)
	if err != nil {
		return Summary{}, fmt.Errorf("%s: %w", file, err)
	}
	summary, err := a.restore(ctx, o, adjust)
	if err != nil {
		return Summary{}, fmt.Errorf("restoring %s to %s: %w", file, o.Dir, advise(err))
	}
	return summary, nil
}

func (a *archiveReader) restore(ctx context.Context, o Options, adjust func(*rest.Config) error) (Summary, error) {
	final, staged := stateDir{root: o.Dir}, stateDir{root: filepath.Join(o.Dir, stagingFolder)}
	if err := requireEmpty(final.root); err != nil {
		return Summary{}, err
	}
	if err := os.Mkdir(staged.root, 0o700); err != nil {
		return Summary{}, err
	}
	defer os.RemoveAll(staged.root)
	summary, err := a.load(ctx, staged.root)
	if err != nil {
		return Summary{}, err
	}
	o.Dir = staged.root
	s, err := Start(ctx, o)
	if err != nil {
		return Summary{}, err
	}
	if err := errors.Join(adjust(s.Config()), s.Close()); err != nil {
		return Summary{}, err
	}
	return summary, atomicfile.Rename(staged.path(""), final.path(""))
}

func requireEmpty(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		switch e.Name() {
		case "lost+found": // The folder is a file system of its own.
		case stagingFolder:
			return errRestoring
		default:
			return fmt.Errorf("the folder is not empty, since it holds %q; move it away, or name a new one", e.Name())
		}
	}
	return err
}

func (a *archiveReader) load(ctx context.Context, root string) (Summary, error) {
	dir, err := openDir(root)
	if err != nil {
		return Summary{}, err
	}
	defer dir.close()
	db, err := startEtcd(ctx, dir.etcdPath())
	if err != nil {
		return Summary{}, err
	}
	b := batch{db: db}
	summary, err := a.each(func(r record) error { return b.add(ctx, r) })
	if err == nil {
		err = b.flush(ctx)
	}
	if err := errors.Join(err, db.close()); err != nil {
		return Summary{}, err
	}
	dir.state.SecretsKey = a.SecretsKey
	// A port marks the database as one to keep, so any that is free will do.
	l, err := listen(0)
	if err != nil {
		return Summary{}, err
	}
	return summary, errors.Join(l.Close(), dir.commit(l.Addr().(*net.TCPAddr).Port))
}

// A batch saves waiting for the disk once for each record.
type batch struct {
	db    *etcd
	puts  []clientv3.Op
	bytes int
}

func (b *batch) add(ctx context.Context, r record) error {
	size := len(r.Key) + len(r.Value)
	if len(b.puts) == batchRecords || b.bytes+size > batchBytes {
		if err := b.flush(ctx); err != nil {
			return err
		}
	}
	b.puts, b.bytes = append(b.puts, clientv3.OpPut(r.Key, string(r.Value))), b.bytes+size
	return nil
}

func (b *batch) flush(ctx context.Context) error {
	_, err := b.db.client.Txn(ctx).Then(b.puts...).Commit()
	b.puts, b.bytes = nil, 0
	return err
}
