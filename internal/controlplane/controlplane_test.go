package controlplane

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// childDir makes the test binary serve that directory until its input ends.
// Each line of input is a limit on the size of its files.
const childDir = "PLUMB_TEST_CONTROLPLANE_DIR"

var widgets = schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "widgets"}

func TestMain(m *testing.M) {
	klog.SetLogger(logr.Discard())
	ctrllog.SetLogger(logr.Discard())
	if dir := os.Getenv(childDir); dir != "" {
		_ = limitFileSize(os.Getenv(childLimit)) // It is unset for most.
		if _, err := Start(context.Background(), Options{Dir: dir, CRDs: os.DirFS("testdata")}); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		fmt.Println("ready")
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			fmt.Println(limitFileSize(lines.Text()))
		}
		return
	}
	os.Exit(m.Run())
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func start(t testing.TB, dir string) *Server {
	t.Helper()
	s, err := Start(t.Context(), Options{Dir: dir, CRDs: os.DirFS("testdata")})
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

// clientFor connects as a user would, through the kubeconfig.
func clientFor(t *testing.T, dir string) *kubernetes.Clientset {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", filepath.Join(dir, "kubeconfig"))
	check(t, err)
	config.QPS = -1
	return kubernetes.NewForConfigOrDie(config)
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name, Namespace: "default"} }

func newWidget(name string, spec map[string]any) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "example.com/v1", "kind": "Widget", "metadata": map[string]any{"name": name}, "spec": spec,
	}}
}

func TestAcknowledgedWritesSurviveAKill(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "with spaces", strings.Repeat("long", 40))
	child := startChild(t, dir, "")
	child.says("ready")

	_, err := Start(t.Context(), Options{Dir: dir})
	wantError(t, err, "another plumb is using this directory")

	const password = "correct horse battery staple"
	secrets := clientFor(t, dir).CoreV1().Secrets("default")
	for i := range 100 { // Some of these are abandoned on their way to etcd.
		ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i)*30*time.Microsecond)
		_, _ = secrets.Create(ctx, &corev1.Secret{ObjectMeta: named(fmt.Sprint("abandoned", i))}, metav1.CreateOptions{})
		cancel()
	}
	_, err = secrets.Create(t.Context(), &corev1.Secret{ObjectMeta: named("login"), StringData: map[string]string{"password": password}}, metav1.CreateOptions{})
	check(t, err)
	check(t, child.Process.Kill())
	wantError(t, child.Wait(), "killed")
	if child.stderr.Len() > 0 {
		t.Errorf("the server wrote to stderr, past klog:\n%s", &child.stderr)
	}

	start(t, dir)
	got, err := secrets.Get(t.Context(), "login", metav1.GetOptions{}) // with the old kubeconfig
	check(t, err)
	if string(got.Data["password"]) != password {
		t.Errorf("after a restart the Secret holds %q", got.Data)
	}

	check(t, filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		check(t, err)
		info, err := entry.Info()
		check(t, err)
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
		if data, _ := os.ReadFile(name); bytes.Contains(data, []byte(password)) {
			t.Errorf("%s holds a Secret in the clear", name)
		}
		return nil
	}))
}

func TestRestartUpdatesCRDsAndLeavesATakenPort(t *testing.T) {
	crd, err := os.ReadFile("testdata/crd/widgets.yaml")
	check(t, err)
	t.Chdir(t.TempDir())
	first, err := Start(t.Context(), Options{Dir: "lab", CRDs: fstest.MapFS{"w.yaml": {Data: crd}}})
	check(t, err)
	watch, err := clientFor(t, "lab").CoreV1().Secrets("").Watch(t.Context(), metav1.ListOptions{})
	check(t, err)
	check(t, first.Close())
	if event, open := <-watch.ResultChan(); open {
		t.Errorf("a watch got %v, want it ended by Close", event)
	}

	squatter, err := net.Listen("tcp", strings.TrimPrefix(first.Config().Host, "https://"))
	check(t, err)
	defer squatter.Close()
	second, err := Start(t.Context(), Options{Dir: "lab", CRDs: fstest.MapFS{
		"deep/er/w.yaml":     {Data: bytes.ReplaceAll(crd, []byte("shade"), []byte("tint"))},
		"kustomization.yaml": {Data: []byte("resources: [deep]")},
	}})
	check(t, err)
	defer second.Close()
	_, err = clientFor(t, "lab").CoreV1().Namespaces().Get(t.Context(), "default", metav1.GetOptions{})
	check(t, err)
	_, err = dynamic.NewForConfigOrDie(second.Config()).Resource(widgets).Namespace("default").
		Create(t.Context(), newWidget("w", map[string]any{"tint": "red"}), metav1.CreateOptions{FieldValidation: "Strict"})
	check(t, err)
}

func TestAFirstStartThatWasCutShortStartsOver(t *testing.T) {
	dir := t.TempDir()
	d, err := openDir(dir)
	check(t, err)
	check(t, os.MkdirAll(filepath.Join(d.etcdPath(), "member", "wal"), 0o700))
	check(t, os.WriteFile(filepath.Join(d.etcdPath(), "member", "wal", "0000000000000000-0000000000000000.wal"), nil, 0o600))
	check(t, d.close())
	start(t, dir)
}

func TestAnInterruptedStartReleasesTheDirectory(t *testing.T) {
	dir := t.TempDir()
	for _, after := range []time.Duration{0, 150 * time.Millisecond, 300 * time.Millisecond} {
		ctx, cancel := context.WithTimeout(t.Context(), after)
		if s, err := Start(ctx, Options{Dir: dir, CRDs: os.DirFS("testdata")}); err == nil {
			check(t, s.Close())
		}
		cancel()
	}
	start(t, dir)
}

func TestADamagedDirectoryIsRefused(t *testing.T) {
	good := t.TempDir()
	check(t, start(t, good).Close())
	for _, c := range []struct{ file, content, want string }{
		{"state.json", `{"format": 2, "port": {}}`, "has format 2"},
		{"state.json", `{"format": 1`, "is damaged"},
		{"state.json", "", "holds the key to the Secrets, is missing"},
		{"etcd", "", "holds every object, is missing"},
		{"etcd/member", "", "holds every object, is missing"},
		{"etcd/member/snap/db", "", "holds every object, is missing"},
		{"etcd/member/wal", "", "the latest changes, are missing"},
		{"etcd/member/wal/0000000000000000-0000000000000000.wal", "", "the latest changes, are missing"},
		{"etcd/member/snap/db", strings.Repeat("junk", 5000), "is damaged"},
	} {
		path := filepath.Join(good, "controlplane", c.file)
		check(t, os.Rename(path, path+".good"))
		if c.content != "" {
			check(t, os.WriteFile(path, []byte(c.content), 0o600))
		}
		_, err := Start(t.Context(), Options{Dir: good})
		wantError(t, err, c.want)
		if strings.HasPrefix(c.file, "etcd") {
			_, err = Backup(t.Context(), good, filepath.Join(t.TempDir(), "backup"))
			wantError(t, err, c.want)
		}
		check(t, os.RemoveAll(path))
		check(t, os.Rename(path+".good", path))
	}
}

func TestNoTokenMeansNoAccess(t *testing.T) {
	config := start(t, t.TempDir()).Config()
	for _, token := range []string{"", "wrong"} {
		config.BearerToken = token
		client := kubernetes.NewForConfigOrDie(config).RESTClient()
		for _, path := range []string{"/api/v1/secrets", "/apis", "/apis/example.com/v1/widgets", "/version", "/metrics", backupPath} {
			if err := client.Get().AbsPath(path).Do(t.Context()).Error(); !apierrors.IsUnauthorized(err) {
				t.Errorf("GET %s with token %q: got %v, want Unauthorized", path, token, err)
			}
		}
	}
}

func BenchmarkStartWriteStop(b *testing.B) {
	for b.Loop() {
		s := start(b, b.TempDir())
		_, err := dynamic.NewForConfigOrDie(s.Config()).Resource(widgets).Namespace("default").Create(b.Context(), newWidget("w", nil), metav1.CreateOptions{})
		check(b, err)
		check(b, s.Close())
	}
}
