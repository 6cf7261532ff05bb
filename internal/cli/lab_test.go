package cli

import (
	"bufio"
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"github.com/plumb-net/plumb/internal/controlplane"
)

// asPlumb makes the test binary be plumb, for commands that own their process.
const asPlumb = "PLUMB_TEST_AS_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(asPlumb) != "" {
		os.Exit(Main())
	}
	os.Exit(m.Run())
}

func plumbProcess(t *testing.T, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, os.Args[0], args...)
	cmd.Env = append(os.Environ(), asPlumb+"=1")
	return cmd
}

func runProcess(t *testing.T, args ...string) outcome {
	cmd := plumbProcess(t, args...)
	output, _ := cmd.CombinedOutput()
	return outcome{t: t, args: args, status: cmd.ProcessState.ExitCode(), stderr: string(output)}
}

// startProcess returns once plumb has printed a line with the marker. The
// function that it returns sends a signal, and waits for the end.
func startProcess(t *testing.T, marker string, args ...string) func(os.Signal) outcome {
	cmd := plumbProcess(t, args...)
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var output bytes.Buffer
	lines := bufio.NewReader(pipe)
	stop := func(signal os.Signal) outcome {
		_ = cmd.Process.Signal(signal) // It may have ended already.
		_, _ = output.ReadFrom(lines)
		_ = cmd.Wait() // The status is in the outcome.
		return outcome{t: t, args: args, status: cmd.ProcessState.ExitCode(), stdout: output.String()}
	}
	t.Cleanup(func() { stop(os.Kill) })
	for !strings.Contains(output.String(), marker) {
		line, err := lines.ReadString('\n')
		if output.WriteString(line); err != nil {
			t.Fatalf("plumb %q ended with:\n%s", args, &output)
		}
	}
	return stop
}

func TestALabSurvivesBeingKilledAndStopsCleanly(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my lab")
	sim := func(args ...string) outcome {
		return runPlumb(t, "", append(append([]string{"sim"}, args...), "--dir", dir)...)
	}
	const description = "/interface[name=eth0]/description"

	stop := startProcess(t, "\nlab ready\n", "lab", "--dir", dir, "--devices", "2", "--revertive=false")
	runProcess(t, "lab", "--dir", dir).exits(exitFailed, "another plumb is using")
	sim("get", "leaf2", description).exits(exitDiffers, "there is nothing at")
	sim("set", "leaf2", description, "-5").prints("")
	sim("set", "leaf2", "/interface[name=eth0]/mtu", "-5").exits(exitFailed, "leaf2 refused", "68..9216")
	sim("get", "leaf3", "/").exits(exitFailed, `no device "leaf3"`)
	stop(os.Kill)
	sim("get", "leaf2", description).exits(exitFailed, "the lab is not running")
	sim("writes", "leaf2").prints("0")

	stop = startProcess(t, "\nlab ready\n", "lab", "--dir", dir)
	sim("get", "leaf2", description).prints(`"-5"`)
	sim("delete", "leaf2", description).prints("")
	sim("get", "leaf2", "/interface[name=eth0]").prints(`{"name":"eth0"}`)
	stop(syscall.SIGTERM).exits(exitFine, "leaf1 to leaf2", "drift is accepted", "\nexport KUBECONFIG='"+dir+"/kubeconfig'\n")
}

func TestServeStandaloneWritesAKubeconfigAndStopsCleanly(t *testing.T) {
	dir := t.TempDir()
	stop := startProcess(t, "msg=serving", "serve", "--standalone", "--dir", dir)
	runPlumb(t, "", "get", "targets", "-o", "json", "--kubeconfig", filepath.Join(dir, "kubeconfig")).exits(exitFine, `"items"`)
	stop(os.Interrupt).exits(exitFine)
}

func TestServeNamesAMissingCRD(t *testing.T) {
	dir := t.TempDir()
	bare, err := controlplane.Start(t.Context(), controlplane.Options{Dir: dir, CRDs: fstest.MapFS{}})
	if err != nil {
		t.Fatal(err)
	}
	defer bare.Close()
	runProcess(t, "serve", "--kubeconfig", filepath.Join(dir, "kubeconfig")).exits(exitFailed, "lacks the CRD for Config")
}

func TestLabAndServeExplainMistakes(t *testing.T) {
	t.Chdir(t.TempDir())
	for line, want := range map[string]string{
		"lab":                                        "with --dir",
		"lab --dir d --protocol snmp":                "not one of gnmi, netconf",
		"lab --dir d --devices 0":                    "outside 1..1000",
		"lab --dir d --revertive false":              "--name=false",
		"serve --standalone":                         "give both",
		"serve --shard East":                         "lower-case letters",
		"serve -n a.b":                               "lower-case letters",
		"serve --shard a --leader-elect=false":       "needs --leader-elect",
		"serve --standalone --dir d --shard a":       "takes no --shard",
		"serve --lease-duration 4500ms":              "whole number of seconds",
		"serve --lease-duration 2s":                  "from 3s to 1h",
		"serve --dir d":                              "give both",
		"serve --standalone --dir d --context c":     "uses no cluster",
		"serve --standalone --dir d --schema-root x": "not a folder",
	} {
		runPlumb(t, "", strings.Fields(line)...).exits(exitFailed, want)
	}
}
