package controlplane

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"

	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/apiserver/pkg/endpoints/request"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/klog/v2"

	"github.com/plumb-net/plumb/internal/atomicfile"
)

const (
	// backupPath is where a running Server hands out a backup.
	backupPath = "/plumb/backup"

	// pageSize is how many objects, of up to 1.5 MiB each, a backup holds in memory.
	pageSize = 64
)

// Backup saves every object in dir but the Events, as of one moment, to a new
// private file. It changes nothing in dir, whether or not a Server runs there.
// The file appears only once it has been read back whole.
func Backup(ctx context.Context, dir, file string) (Summary, error) {
	if _, err := os.Lstat(file); err == nil {
		return Summary{}, fmt.Errorf("%s exists already; name a new file", file)
	}
	f, err := os.CreateTemp(filepath.Dir(file), ".plumb-backup-*")
	if err != nil {
		return Summary{}, fmt.Errorf("creating %s: %w", file, errors.Unwrap(err))
	}
	defer os.Remove(f.Name())
	defer f.Close()
	if err := (&stateDir{root: dir}).backUp(ctx, f); err != nil {
		return Summary{}, fmt.Errorf("backing up %s: %w", dir, advise(err))
	}
	summary, err := readBack(f)
	if err != nil {
		return Summary{}, fmt.Errorf("reading the new backup again: %w", advise(err))
	}
	return summary, atomicfile.Rename(f.Name(), file)
}

func readBack(f *os.File) (Summary, error) {
	_, err := f.Seek(0, io.SeekStart)
	if err := errors.Join(err, f.Sync()); err != nil {
		return Summary{}, err
	}
	a, err := openArchive(f)
	if err != nil {
		return Summary{}, err
	}
	return a.each(func(record) error { return nil })
}

func (d *stateDir) backUp(ctx context.Context, w io.Writer) error {
	switch err := d.read(); {
	case errors.Is(err, fs.ErrNotExist), err == nil && d.state.Port == 0:
		return errors.New("plumb has stored nothing there; name the --dir of 'plumb serve --standalone'")
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w; run this as the user that plumb runs as", err)
	case err != nil:
		return err
	}
	switch err := d.takeLock(); {
	case errors.Is(err, errInUse):
		return d.download(ctx, w)
	case err != nil:
		return err
	}
	if err := d.requireDatabase(); err != nil {
		return errors.Join(err, d.close())
	}
	// etcd writes wherever it starts, and the folder's disk may be full.
	scratch, err := os.MkdirTemp("", "plumb-backup-")
	if err != nil {
		return errors.Join(err, d.close())
	}
	defer os.RemoveAll(scratch)
	if err := errors.Join(os.CopyFS(scratch, os.DirFS(d.etcdPath())), d.close()); err != nil {
		return fmt.Errorf("copying %s to $TMPDIR: %w", d.etcdPath(), err)
	}
	db, err := startEtcd(ctx, scratch)
	if err != nil {
		return err
	}
	return errors.Join(db.backUp(ctx, w, d.state), db.close())
}

func (d *stateDir) download(ctx context.Context, w io.Writer) error {
	client, err := coreclient.NewForConfig(d.state.clientConfig())
	if err != nil {
		return err
	}
	body, err := client.RESTClient().Get().AbsPath(backupPath).Stream(ctx)
	if err != nil {
		return fmt.Errorf("the plumb that holds it does not answer; if it is starting or stopping, try again: %w", err)
	}
	defer body.Close()
	_, err = io.Copy(w, body)
	return err
}

// backupHandler serves backupPath, behind the API server's authentication.
func backupHandler(db *etcd, st state) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/gzip")
		if err := db.backUp(r.Context(), w, st); err != nil {
			klog.Errorf("a backup failed: %v", err) // The client finds the stream cut short.
		}
	}
}

// orBackup frees a backup from the time limit on requests.
func orBackup(longRunning request.LongRunningRequestCheck) request.LongRunningRequestCheck {
	return func(r *http.Request, info *request.RequestInfo) bool {
		return r.URL.Path == backupPath || longRunning(r, info)
	}
}

// backUp reads all pages at the revision of the first, so that a ledger and the
// objects that it belongs with agree.
func (e *etcd) backUp(ctx context.Context, w io.Writer, st state) error {
	return writeArchive(w, st, func(write func(record) error) error {
		from, revision := keyPrefix+"/", int64(0)
		for end := clientv3.GetPrefixRangeEnd(from); ; {
			page, err := e.client.Get(ctx, from, clientv3.WithRange(end), clientv3.WithRev(revision), clientv3.WithLimit(pageSize))
			if err != nil {
				return err
			}
			for _, kv := range page.Kvs {
				if from = string(kv.Key) + "\x00"; kv.Lease != 0 {
					continue // An Event, which would never expire once restored.
				}
				if err := write(record{string(kv.Key), kv.Value}); err != nil {
					return err
				}
			}
			if !page.More {
				return nil
			}
			if revision == 0 {
				revision = page.Header.Revision
			}
		}
	})
}
