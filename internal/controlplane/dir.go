package controlplane

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"go.etcd.io/etcd/client/pkg/v3/fileutil"
	"go.etcd.io/etcd/server/v3/storage/datadir"
	"go.etcd.io/etcd/server/v3/storage/wal"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/plumb-net/plumb/internal/atomicfile"
)

// stateDir is the locked directory of one Server:
//
//	kubeconfig
//	controlplane/lock
//	controlplane/state.json
//	controlplane/etcd/
type stateDir struct {
	root  string
	lock  *fileutil.LockedFile
	state state
}

func openDir(root string) (*stateDir, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	d := &stateDir{root: root}
	if fileutil.Exist(filepath.Join(root, stagingFolder)) {
		return nil, errRestoring
	}
	if err := makePrivate(d.path("")); err != nil {
		return nil, err
	}
	if err := d.takeLock(); err != nil {
		return nil, err
	}
	if err := d.load(); err != nil {
		return nil, errors.Join(err, d.close())
	}
	return d, nil
}

// makePrivate makes a folder that only this user can enter. A copy of one
// often comes with wider modes.
func makePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	// Root would leave files behind that the owner's plumb cannot open.
	if owner := ownerOf(info); owner != os.Geteuid() {
		return fmt.Errorf("%s belongs to user %d; run plumb as that user, or change the owner of all that is in it", dir, owner)
	}
	return os.Chmod(dir, 0o700)
}

var errInUse = errors.New("another plumb is using this directory; stop it, or choose another directory")

func (d *stateDir) takeLock() (err error) {
	d.lock, err = fileutil.TryLockFile(d.path("lock"), os.O_WRONLY|os.O_CREATE, 0o600)
	if errors.Is(err, fileutil.ErrLocked) {
		return errInUse
	}
	return err
}

func (d *stateDir) close() error { return d.lock.Close() }

func (d *stateDir) path(name string) string { return filepath.Join(d.root, "controlplane", name) }
func (d *stateDir) statePath() string       { return d.path("state.json") }
func (d *stateDir) etcdPath() string        { return d.path("etcd") }

func (d *stateDir) read() error {
	data, err := os.ReadFile(d.statePath())
	if err != nil {
		return err
	}
	if d.state, err = parseState(data); err != nil {
		return fmt.Errorf("%s: %w", d.statePath(), err)
	}
	return nil
}

func (d *stateDir) load() error {
	if err := d.read(); errors.Is(err, fs.ErrNotExist) {
		return d.create()
	} else if err != nil {
		return err
	}
	if d.state.Port == 0 {
		// The first start was cut short. etcd cannot resume a bootstrap, and
		// no request was ever served.
		return os.RemoveAll(d.etcdPath())
	}
	return d.requireDatabase()
}

// requireDatabase fails if a part of etcd's data is gone, which etcd would take
// for a first start.
func (d *stateDir) requireDatabase() error {
	const advice = "restore it, or use a new directory"
	if file := datadir.ToBackendFileName(d.etcdPath()); !fileutil.Exist(file) {
		return fmt.Errorf("%s, which holds every object, is missing; %s", file, advice)
	}
	if logs := datadir.ToWALDir(d.etcdPath()); !wal.Exist(logs) {
		return fmt.Errorf("the logs in %s, which hold the latest changes, are missing; %s", logs, advice)
	}
	return nil
}

func (d *stateDir) create() (err error) {
	if fileutil.Exist(d.etcdPath()) {
		return fmt.Errorf("%s, which holds the key to the Secrets, is missing; restore it, or use a new directory", d.statePath())
	}
	if d.state, err = newState(); err != nil {
		return err
	}
	return d.save()
}

// commit records the port, and with it that etcd's data must be kept from now
// on. It must precede the first request.
func (d *stateDir) commit(port int) error {
	d.state.Port = port
	return d.save()
}

func (d *stateDir) save() error {
	data, err := json.MarshalIndent(d.state, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(d.statePath(), data)
}

func (d *stateDir) writeKubeconfig() error {
	const name = "plumb"
	c := d.state.clientConfig()
	data, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: c.Host, CertificateAuthorityData: c.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: c.BearerToken}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: "default"}},
		CurrentContext: name,
	})
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(d.root, "kubeconfig"), data)
}
