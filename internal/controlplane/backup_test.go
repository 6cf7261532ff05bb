package controlplane

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"go.etcd.io/etcd/client/pkg/v3/fileutil"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

const samplePassword = "only a sample"

// storeSampleObjects stores one of each kind that users keep, since each has its own keys and encoding.
func storeSampleObjects(t *testing.T, s *Server) {
	c := kubernetes.NewForConfigOrDie(s.Config())
	core := c.CoreV1()
	_, namespaceErr := core.Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "network"}}, metav1.CreateOptions{})
	_, mapErr := core.ConfigMaps("network").Create(t.Context(),
		&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "models"}, Data: map[string]string{"a.yang": "module a;"}}, metav1.CreateOptions{})
	_, revisionErr := c.AppsV1().ControllerRevisions("default").Create(t.Context(),
		&appsv1.ControllerRevision{ObjectMeta: named("r"), Data: runtime.RawExtension{Raw: []byte(`{"a":1}`)}}, metav1.CreateOptions{})
	_, secretErr := core.Secrets("default").Create(t.Context(),
		&corev1.Secret{ObjectMeta: named("login"), StringData: map[string]string{"password": samplePassword}}, metav1.CreateOptions{})
	_, widgetErr := dynamic.NewForConfigOrDie(s.Config()).Resource(widgets).Namespace("default").
		Create(t.Context(), newWidget("w", map[string]any{"shade": "red"}), metav1.CreateOptions{})
	check(t, errors.Join(namespaceErr, mapErr, revisionErr, secretErr, widgetErr))
}

func wantSampleObjects(t *testing.T, s *Server) {
	t.Helper()
	c := kubernetes.NewForConfigOrDie(s.Config())
	_, namespaceErr := c.CoreV1().Namespaces().Get(t.Context(), "network", metav1.GetOptions{})
	models, mapErr := c.CoreV1().ConfigMaps("network").Get(t.Context(), "models", metav1.GetOptions{})
	revision, revisionErr := c.AppsV1().ControllerRevisions("default").Get(t.Context(), "r", metav1.GetOptions{})
	secret, secretErr := c.CoreV1().Secrets("default").Get(t.Context(), "login", metav1.GetOptions{})
	widget, widgetErr := dynamic.NewForConfigOrDie(s.Config()).Resource(widgets).Namespace("default").Get(t.Context(), "w", metav1.GetOptions{})
	check(t, errors.Join(namespaceErr, mapErr, revisionErr, secretErr, widgetErr))
	if models.Data["a.yang"] != "module a;" || string(revision.Data.Raw) != `{"a":1}` {
		t.Errorf("got the ConfigMap %q and the ControllerRevision %s", models.Data, revision.Data.Raw)
	}
	if spec := fmt.Sprint(widget.Object["spec"]); string(secret.Data["password"]) != samplePassword || spec != "map[shade:red]" {
		t.Errorf("got the Secret %q and the Widget %s", secret.Data, spec)
	}
}

func restore(t *testing.T, file, dir string) error {
	_, err := Restore(t.Context(), file, Options{Dir: dir}, func(*rest.Config) error { return nil })
	return err
}

func TestABackupIsOfOneMoment(t *testing.T) {
	dir, file := t.TempDir(), filepath.Join(t.TempDir(), "backup")
	live := start(t, dir)
	storeSampleObjects(t, live)
	core := clientFor(t, dir).CoreV1()
	_, err := core.Events("default").Create(t.Context(),
		&corev1.Event{ObjectMeta: named("e"), InvolvedObject: corev1.ObjectReference{Namespace: "default"}}, metav1.CreateOptions{})
	check(t, err)
	var first, last *corev1.ConfigMap
	for i := range 2 * pageSize {
		size := 20_000
		if i == 1 {
			size = batchBytes - 10 // With its metadata, it is more than a batch.
		}
		last, err = core.ConfigMaps("default").Create(t.Context(), bulky(fmt.Sprintf("m%03d", i), size), metav1.CreateOptions{})
		check(t, err)
		if i == 0 {
			first = last
		}
	}
	// The first page's counter is always raised before the last page's, and by one.
	var writer sync.WaitGroup
	done := make(chan struct{})
	writer.Go(func() {
		for n := 1; ; n++ {
			for _, name := range []string{first.Name, last.Name} {
				if _, err := core.ConfigMaps("default").Update(t.Context(), counter(name, n), metav1.UpdateOptions{}); err != nil {
					t.Error(err)
				}
			}
			select {
			case <-done:
				return
			default:
			}
		}
	})
	_, err = Backup(t.Context(), dir, file)
	close(done)
	writer.Wait()
	check(t, err)
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the backup is not private: %v", err)
	}

	other := filepath.Join(t.TempDir(), "new")
	check(t, restore(t, file, other))
	restored := start(t, other)
	wantSampleObjects(t, restored)
	if restored.Config().BearerToken == live.Config().BearerToken {
		t.Error("the old token opens the restored folder")
	}
	core = clientFor(t, other).CoreV1()
	maps, mapsErr := core.ConfigMaps("default").List(t.Context(), metav1.ListOptions{})
	events, eventsErr := core.Events("default").List(t.Context(), metav1.ListOptions{})
	check(t, errors.Join(mapsErr, eventsErr))
	if len(maps.Items) != 2*pageSize || maps.Items[0].UID != first.UID || len(events.Items) > 0 {
		t.Fatalf("got %d ConfigMaps and %d Events, or other UIDs", len(maps.Items), len(events.Items))
	}
	count := func(m corev1.ConfigMap) int {
		n, _ := strconv.Atoi(m.Data["n"]) // It starts without one.
		return n
	}
	if ahead := count(maps.Items[0]) - count(maps.Items[2*pageSize-1]); ahead != 0 && ahead != 1 {
		t.Errorf("the first counter is %d ahead of the last, which it never was", ahead)
	}
}

func counter(name string, n int) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: named(name), Data: map[string]string{"n": strconv.Itoa(n)}}
}

func sampleBackup(format int) string { return fmt.Sprintf("testdata/backup-%d.gz", format) }

// A sample is written once, by the plumb that brings its format, and never again.
func TestTheBackupOfEveryFormatRestores(t *testing.T) {
	if *newSamples && !fileutil.Exist(sampleBackup(archiveFormat)) {
		dir := t.TempDir()
		storeSampleObjects(t, start(t, dir))
		_, err := Backup(t.Context(), dir, sampleBackup(archiveFormat))
		check(t, err)
	}
	for format := 1; format <= archiveFormat; format++ {
		dir := t.TempDir()
		check(t, os.Mkdir(filepath.Join(dir, "lost+found"), 0o700))
		check(t, restore(t, sampleBackup(format), dir))
		wantSampleObjects(t, start(t, dir))
	}
}

func TestABadRestoreLeavesTheFolderAsItWas(t *testing.T) {
	good, err := os.ReadFile(sampleBackup(archiveFormat))
	check(t, err)
	flipped := slices.Clone(good)
	flipped[len(good)-6] ^= 1 // in the checksum, so that every record reads well
	packed := func(text string) []byte {
		var b bytes.Buffer
		w := gzip.NewWriter(&b)
		_, err := w.Write([]byte(text))
		check(t, errors.Join(err, w.Close()))
		return b.Bytes()
	}
	dir, file := t.TempDir(), filepath.Join(t.TempDir(), "backup")
	wantEntries := func(n int) {
		t.Helper()
		if entries, err := os.ReadDir(dir); err != nil || len(entries) != n {
			t.Fatalf("the folder holds %v: %v", entries, err)
		}
	}
	for _, c := range []struct {
		content []byte
		want    string
	}{
		{nil, "not a file that 'plumb backup' wrote"},
		{[]byte("kind: List\n"), "not a file that 'plumb backup' wrote"},
		{packed(strings.Repeat("x", maxLine+1)), "not a file that 'plumb backup' wrote"},
		{packed(`{"kind": "plumb backup", "format": 2, "created": {}}`), "has format 2"},
		{packed(`{"kind": "plumb backup", "format": 1}`), "damaged"},
		{good[:len(good)-1], "damaged"},
		{good[:len(good)*2/3], "damaged"},
		{flipped, "damaged"},
	} {
		check(t, os.WriteFile(file, c.content, 0o600))
		wantError(t, restore(t, file, dir), c.want)
		wantEntries(0)
	}
	_, err = Restore(t.Context(), sampleBackup(archiveFormat), Options{Dir: dir}, func(*rest.Config) error {
		_, err := Start(t.Context(), Options{Dir: dir})
		return err
	})
	wantError(t, err, "a restore is under way")
	wantEntries(0)

	_, err = Backup(t.Context(), dir, filepath.Join(dir, "backup"))
	wantError(t, err, "stored nothing there")
	wantEntries(0)
	_, err = Backup(t.Context(), dir, file)
	wantError(t, err, "exists already")

	check(t, os.WriteFile(filepath.Join(dir, "notes"), nil, 0o600))
	wantError(t, restore(t, sampleBackup(archiveFormat), dir), `not empty, since it holds "notes"`)
	wantEntries(1)
}
