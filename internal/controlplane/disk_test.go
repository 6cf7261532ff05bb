package controlplane

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/client/pkg/v3/fileutil"
	"go.etcd.io/etcd/server/v3/storage/datadir"
	"go.etcd.io/etcd/server/v3/storage/wal"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

var newSamples = flag.Bool("new-samples", false, "write the samples of the current formats, if there are none")

// childLimit is the limit on the size of files that the child starts with.
const childLimit = "PLUMB_TEST_FILE_SIZE"

// limitFileSize stands in for a full disk, and needs no privilege: the kernel
// refuses every write past this offset of any file.
func limitFileSize(bytes string) error {
	n, err := strconv.ParseUint(bytes, 10, 64)
	if err != nil {
		return err
	}
	return syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: n, Max: n})
}

// A child is a Server in a process of its own.
type child struct {
	*exec.Cmd
	t      *testing.T
	input  io.Writer
	lines  *bufio.Scanner
	stderr bytes.Buffer
}

func startChild(t *testing.T, dir, limit string) *child {
	c := &child{Cmd: exec.CommandContext(t.Context(), os.Args[0]), t: t}
	c.Env, c.Stderr = append(os.Environ(), childDir+"="+dir, childLimit+"="+limit), &c.stderr
	input, inErr := c.StdinPipe()
	output, outErr := c.StdoutPipe()
	check(t, errors.Join(inErr, outErr, c.Start()))
	c.input, c.lines = input, bufio.NewScanner(output)
	return c
}

func (c *child) says(line string) {
	c.t.Helper()
	if !c.lines.Scan() || c.lines.Text() != line {
		_ = c.Process.Kill()
		c.t.Fatalf("the server said %q, not %q: %v: %s", c.lines.Text(), line, c.Wait(), &c.stderr)
	}
}

func (c *child) endsForWantOfRoom() {
	c.t.Helper()
	if c.lines.Scan() {
		c.t.Fatal("the server started on a full disk")
	}
	wantError(c.t, c.Wait(), "exit status")
	if said := c.stderr.String(); !strings.Contains(said, "the disk is full") || strings.Count(said, "\n") != 1 {
		c.t.Errorf("want one line that says what to do, got:\n%s", said)
	}
}

func bulky(name string, size int) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: named(name), Data: map[string]string{"bulk": strings.Repeat("x", size)}}
}

func TestAFullDiskStopsTheServerAndLosesNothing(t *testing.T) {
	dir := t.TempDir()
	startChild(t, dir, "100000").endsForWantOfRoom() // A first start is not spoilt by it.

	c := startChild(t, dir, "")
	c.says("ready")
	fmt.Fprintln(c.input, 2<<20)
	c.says("<nil>")
	const size = 50_000
	maps, stored := clientFor(t, dir).CoreV1().ConfigMaps("default"), 0
	for ; stored < 1000; stored++ {
		if _, err := maps.Create(t.Context(), bulky(fmt.Sprint("m", stored), size), metav1.CreateOptions{}); err != nil {
			break
		}
	}
	if stored == 0 || stored == 1000 {
		t.Fatalf("%d writes were acknowledged", stored)
	}
	c.endsForWantOfRoom()
	for _, limit := range []string{"0", "100000"} {
		startChild(t, dir, limit).endsForWantOfRoom()
	}

	start(t, dir)
	for i := range stored {
		m, err := maps.Get(t.Context(), fmt.Sprint("m", i), metav1.GetOptions{})
		if err != nil || len(m.Data["bulk"]) != size {
			t.Fatalf("write %d of %d is lost: %v", i, stored, err)
		}
	}
	_, err := maps.Create(t.Context(), bulky("more", size), metav1.CreateOptions{})
	check(t, err)
}

func databaseSize(t *testing.T, dir string) int64 {
	info, err := os.Stat(datadir.ToBackendFileName((&stateDir{root: dir}).etcdPath()))
	check(t, err)
	return info.Size()
}

func TestTheDatabaseGivesBackTheRoomOfOldRevisions(t *testing.T) {
	dir := t.TempDir()
	first := start(t, dir)
	maps := clientFor(t, dir).CoreV1().ConfigMaps("default")
	m, err := maps.Create(t.Context(), bulky("m", 1), metav1.CreateOptions{})
	check(t, err)
	for i := range 20 {
		m.Data = bulky("m", 500_000+i).Data
		m, err = maps.Update(t.Context(), m, metav1.UpdateOptions{})
		check(t, err)
	}
	check(t, first.Close())
	before := databaseSize(t, dir)

	s, err := Start(t.Context(), Options{Dir: dir, upkeep: upkeep{every: 200 * time.Millisecond, slack: 1 << 20, full: quota}})
	check(t, err)
	defer s.Close()
	err = wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, startTimeout, true, func(context.Context) (bool, error) {
		return databaseSize(t, dir) < before/4, nil
	})
	if err != nil {
		t.Fatalf("the database went from %d to %d bytes", before, databaseSize(t, dir))
	}
	if got, err := maps.Get(t.Context(), "m", metav1.GetOptions{}); err != nil || got.Data["bulk"] != m.Data["bulk"] {
		t.Errorf("the last revision is lost: %v", err)
	}
}

// markAsFull makes a database one that has gone over its quota.
func markAsFull(t *testing.T, db *etcd) {
	_, err := db.member.Server.Alarm(t.Context(), &etcdserverpb.AlarmRequest{
		Action: etcdserverpb.AlarmRequest_ACTIVATE, Alarm: etcdserverpb.AlarmType_NOSPACE, MemberID: uint64(db.member.Server.MemberID()),
	})
	check(t, err)
	_, err = db.client.Put(t.Context(), "k", "v")
	wantError(t, err, "space exceeded")
}

func writeOldRevisions(t *testing.T, db *etcd) {
	for range 20 {
		_, err := db.client.Put(t.Context(), "k", strings.Repeat("x", 500_000))
		check(t, err)
	}
}

func TestADatabaseThatWasOverItsQuotaTakesWritesAgain(t *testing.T) {
	dir := t.TempDir()
	check(t, start(t, dir).Close())
	db, err := startEtcd(t.Context(), (&stateDir{root: dir}).etcdPath())
	check(t, err)
	writeOldRevisions(t, db)
	markAsFull(t, db)
	check(t, db.close())

	before := databaseSize(t, dir)
	s, err := Start(t.Context(), Options{Dir: dir, upkeep: upkeep{every: time.Hour, slack: 1 << 20, full: quota}})
	check(t, err)
	defer s.Close()
	if after := databaseSize(t, dir); after > before/4 {
		t.Errorf("the database went from %d to %d bytes", before, after)
	}
	_, err = clientFor(t, dir).CoreV1().ConfigMaps("default").Create(t.Context(), bulky("m", 1), metav1.CreateOptions{})
	check(t, err)
}

func TestAFullDatabaseShrinksThoughAReaderHoldsItsOldPages(t *testing.T) {
	db, err := startEtcd(t.Context(), t.TempDir())
	check(t, err)
	defer db.close()
	writeOldRevisions(t, db)
	markAsFull(t, db)
	file := db.member.Server.Backend()
	file.ForceCommit()
	before := file.Size()

	time.AfterFunc(500*time.Millisecond, file.ConcurrentReadTx().RUnlock) // The rewrite waits for it.
	check(t, upkeep{slack: 1 << 20, full: before / 4}.tidy(t.Context(), db))
	_, err = db.client.Put(t.Context(), "k", "v")
	check(t, err)
}

func TestADatabaseFullOfObjectsStartsAndCanBeEmptied(t *testing.T) {
	dir := t.TempDir()
	first := start(t, dir)
	maps := clientFor(t, dir).CoreV1().ConfigMaps("default")
	const objects = 20
	for i := range objects {
		_, err := maps.Create(t.Context(), bulky(fmt.Sprint("m", i), 500_000), metav1.CreateOptions{})
		check(t, err)
	}
	check(t, first.Close())
	db, err := startEtcd(t.Context(), (&stateDir{root: dir}).etcdPath())
	check(t, err)
	markAsFull(t, db)
	check(t, db.close())

	small := upkeep{every: 200 * time.Millisecond, slack: 1 << 20, full: 5 << 20}
	widgets, err := os.ReadFile("testdata/crd/widgets.yaml")
	check(t, err)
	upgraded := fstest.MapFS{"gadgets.yaml": {Data: bytes.ReplaceAll(widgets, []byte("widget"), []byte("gadget"))}}
	_, err = Start(t.Context(), Options{Dir: dir, CRDs: upgraded, upkeep: small})
	wantError(t, err, "start the version of plumb that ran here last")

	s, err := Start(t.Context(), Options{Dir: dir, CRDs: os.DirFS("testdata/crd"), upkeep: small})
	check(t, err)
	defer s.Close()
	_, err = maps.Create(t.Context(), bulky("more", 1), metav1.CreateOptions{})
	wantError(t, err, "space exceeded")
	for i := range objects {
		check(t, maps.Delete(t.Context(), fmt.Sprint("m", i), metav1.DeleteOptions{}))
	}
	ctx, cancel := context.WithTimeout(t.Context(), startTimeout)
	defer cancel()
	check(t, poll(ctx, func() error {
		_, err := maps.Create(t.Context(), bulky("more", 1), metav1.CreateOptions{})
		return err
	}))
}

func TestOldLogsGoAfterAFewHundredWrites(t *testing.T) {
	defer func(size int64) { wal.SegmentSizeBytes = size }(wal.SegmentSizeBytes)
	wal.SegmentSizeBytes /= 1000
	dir := t.TempDir()
	db, err := startEtcd(t.Context(), dir)
	check(t, err)
	for range 1000 {
		_, err = db.client.Put(t.Context(), "k", strings.Repeat("x", 1000))
		check(t, err)
	}
	check(t, db.close())

	// etcd looks for old logs when it starts, and then twice a minute.
	db, err = startEtcd(t.Context(), dir)
	check(t, err)
	defer db.close()
	ctx, cancel := context.WithTimeout(t.Context(), startTimeout)
	defer cancel()
	check(t, poll(ctx, func() error {
		if logs, err := fileutil.ReadDir(datadir.ToWALDir(dir), fileutil.WithExt(".wal")); err != nil || len(logs) > 5 {
			return errors.Join(err, fmt.Errorf("%d logs are kept", len(logs)))
		}
		return nil
	}))
	if got, err := db.client.Get(t.Context(), "k"); err != nil || got.Kvs[0].Version != 1000 {
		t.Errorf("writes are lost: %v, %v", got, err)
	}
}

func TestTheCertificateHoldsWhateverTheClockSays(t *testing.T) {
	s, err := newState()
	check(t, err)
	block, _ := pem.Decode(s.Cert)
	cert, err := x509.ParseCertificate(block.Bytes)
	check(t, err)
	roots := x509.NewCertPool()
	roots.AddCert(cert)
	for _, year := range []int{1971, 2200} {
		_, err := cert.Verify(x509.VerifyOptions{Roots: roots, DNSName: "127.0.0.1", CurrentTime: time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)})
		check(t, err)
	}
}

// A sample is written once, by the plumb that brings its format, and never again.
func TestTheFolderOfEveryFormatOpens(t *testing.T) {
	sample := func(format int) string { return fmt.Sprintf("testdata/folder-%d.zip", format) }
	if *newSamples && !fileutil.Exist(sample(formatVersion)) {
		dir := t.TempDir()
		s := start(t, dir)
		storeSampleObjects(t, s)
		check(t, errors.Join(s.Close(), os.Remove(filepath.Join(dir, "kubeconfig"))))
		f, err := os.OpenFile(sample(formatVersion), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		check(t, err)
		w := zip.NewWriter(f)
		check(t, errors.Join(w.AddFS(os.DirFS(dir)), w.Close(), f.Close()))
	}
	for format := 1; format <= formatVersion; format++ {
		files, err := zip.OpenReader(sample(format))
		check(t, err)
		dir := t.TempDir()
		check(t, errors.Join(os.CopyFS(dir, files), files.Close(), os.Chmod(filepath.Join(dir, "controlplane"), 0o755)))
		wantSampleObjects(t, start(t, dir))
		if info, err := os.Stat(filepath.Join(dir, "controlplane")); err != nil || info.Mode().Perm() != 0o700 {
			t.Errorf("the copy is not made private: %v, %v", info.Mode(), err)
		}
	}
}
