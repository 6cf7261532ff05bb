//go:build interop

// Package install gets plumb in each way that the docs offer, and uses it away
// from the checkout.
package install

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

const (
	module   = "github.com/plumb-net/plumb"
	version  = "v0.0.0-test"
	checkout = "../../.."
	patience = 2 * time.Minute
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A shell runs programs in one folder, with more variables than the test's.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

func (s shell) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), s.env...)
	return cmd
}

func (s shell) run(args ...string) string {
	s.t.Helper()
	var stderr strings.Builder
	cmd := s.command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("%q: %v\n%s%s", args, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func (s shell) eventually(want string, args ...string) {
	s.t.Helper()
	for start := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		out, _ := s.command(args...).CombinedOutput() // What it waits for may not exist yet.
		if strings.Contains(string(out), want) {
			return
		}
		if time.Since(start) > patience {
			s.t.Fatalf("%q prints %s, not %q", args, out, want)
		}
	}
}

// doesTheMainJob follows the README: drift is reverted, accepted and rejected.
func doesTheMainJob(t *testing.T, plumb, uplinks string) {
	const mtu = "/interface[name=eth0]/mtu"
	home := t.TempDir()
	s := shell{t, home, []string{"HOME=" + home, "KUBECONFIG=" + filepath.Join(home, "lab", "kubeconfig")}}
	lab := s.command(plumb, "lab", "--dir", "lab", "--devices", "1")
	lab.Stderr = t.Output()
	out, err := lab.StdoutPipe()
	must(t, err)
	must(t, lab.Start())
	defer func() { _, _ = lab.Process.Kill(), lab.Wait() }()
	tooLate := time.AfterFunc(patience, func() { _ = lab.Process.Kill() })
	for lines := bufio.NewScanner(out); lines.Text() != "lab ready"; {
		if !lines.Scan() {
			t.Fatal("the lab did not get ready")
		}
	}
	tooLate.Stop()

	get, set := []string{plumb, "sim", "get", "leaf1", mtu, "--dir", "lab"}, []string{plumb, "sim", "set", "leaf1", mtu, "1400", "--dir", "lab"}
	s.run(plumb, "apply", "-f", uplinks)
	s.eventually("Applied", plumb, "get", "config", "uplinks", "-o", "yaml")
	s.run(set...)
	s.eventually("9000", get...)
	s.run(plumb, "hold", "leaf1", "--for", "1h", "--reason", "test")
	s.run(set...)
	s.eventually("value: 1400", plumb, "get", "deviation", "uplinks", "-o", "yaml")
	s.run(plumb, "reject", "uplinks")
	s.eventually("9000", get...)
}

// The two share a folder, so that on Linux the program is linked once.
func TestWhatMakeBuilds(t *testing.T) {
	dist := t.TempDir()
	t.Run("dist", func(t *testing.T) { testArchive(t, dist) })
	t.Run("image", func(t *testing.T) { testImage(t, dist) })
}

func testArchive(t *testing.T, dist string) {
	platform := runtime.GOOS + "/" + runtime.GOARCH
	shell{t: t, dir: checkout}.run("make", "dist", "DIST="+dist, "VERSION="+version, "PLATFORMS="+platform)
	name := fmt.Sprintf("plumb_%s_%s_%s", version, runtime.GOOS, runtime.GOARCH)
	archive, err := os.ReadFile(filepath.Join(dist, name+".tar.gz"))
	must(t, err)
	if sums, err := os.ReadFile(filepath.Join(dist, "SHA256SUMS")); string(sums) != fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(archive), name) {
		t.Errorf("SHA256SUMS holds %q: %v", sums, err)
	}

	s := shell{t: t, dir: t.TempDir()}
	s.run("tar", "-xzf", filepath.Join(dist, name+".tar.gz"))
	in := func(file string) string { return filepath.Join(s.dir, name, file) }
	if got := s.run(in("plumb"), "version"); !strings.HasPrefix(got, "plumb "+version+" "+platform) {
		t.Errorf("plumb version prints %q", got)
	}
	for _, file := range []string{"config/kustomization.yaml", "config/systemd/plumb.service", "docs/install.md"} {
		_, err := os.Stat(in(file))
		must(t, err)
	}
	doesTheMainJob(t, in("plumb"), in("examples/uplinks.yaml"))
}

func TestGoInstallFromAGitURL(t *testing.T) {
	root, err := filepath.Abs(checkout)
	must(t, err)
	repository, bin := t.TempDir(), t.TempDir()
	// The same files make the same commit, which the go command's caches then know.
	git := shell{t, root, []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_DIR=" + repository, "GIT_WORK_TREE=" + root}}
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		git.env = append(git.env, "GIT_"+role+"_NAME=test", "GIT_"+role+"_EMAIL=test@example.com", "GIT_"+role+"_DATE=2026-01-01T00:00:00Z")
	}
	git.run("git", "init")
	git.run("git", "add", "--all")
	git.run("git", "commit", "--message", "The checkout")
	commit := git.run("git", "rev-parse", "HEAD")

	// Nothing leaves the machine: the dependencies come from the module cache.
	s := shell{t: t, dir: bin}
	s.env = []string{
		"GOBIN=" + bin, "GOPRIVATE=" + module, "GOSUMDB=off",
		"GOPROXY=file://" + filepath.Join(s.run("go", "env", "GOMODCACHE"), "cache", "download"),
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}
	s.run("go", "install", module+"/cmd/plumb@"+commit)
	plumb := filepath.Join(bin, "plumb")
	if got := s.run(plumb, "version"); !strings.Contains(got, commit[:12]) {
		t.Errorf("plumb version prints %q, which does not name commit %s", got, commit)
	}
	doesTheMainJob(t, plumb, filepath.Join(root, "examples", "uplinks.yaml"))
}

func TestTheSystemdUnitIsSoundAndConfined(t *testing.T) {
	unit, err := os.ReadFile(filepath.Join(checkout, "config/systemd/plumb.service"))
	must(t, err)
	// systemd checks that the program exists.
	s := shell{t: t, dir: t.TempDir()}
	must(t, os.WriteFile(filepath.Join(s.dir, "plumb.service"), []byte(strings.Replace(string(unit), "/usr/local/bin/plumb", "/bin/true", 1)), 0o644))
	if out, err := s.command("systemd-analyze", "verify", "./plumb.service").CombinedOutput(); err != nil || strings.Contains(string(out), "plumb.service") {
		t.Errorf("systemd-analyze verify: %v\n%s", err, out)
	}
	s.run("systemd-analyze", "security", "--offline=true", "--threshold=20", "./plumb.service")
}
