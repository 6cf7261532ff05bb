package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// outcome is what one run of plumb gave.
type outcome struct {
	t              *testing.T
	args           []string
	status         int
	stdout, stderr string
}

func runPlumb(t *testing.T, stdin string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	status := run(t.Context(), append([]string{"plumb"}, args...), strings.NewReader(stdin), &stdout, &stderr)
	return outcome{t, args, status, stdout.String(), stderr.String()}
}

// prints requires success, this output up to spacing, and a silent stderr.
func (o outcome) prints(want string) {
	o.t.Helper()
	if o.status != exitFine || strings.Join(strings.Fields(o.stdout), " ") != want || o.stderr != "" {
		o.t.Errorf("plumb %q: exit %d, stdout %q, stderr %q; want %q", o.args, o.status, o.stdout, o.stderr, want)
	}
}

// exits requires the status, and each of the texts somewhere in the output.
func (o outcome) exits(status int, texts ...string) {
	o.t.Helper()
	ok := o.status == status
	for _, text := range texts {
		ok = ok && strings.Contains(o.stdout+o.stderr, text)
	}
	if !ok {
		o.t.Errorf("plumb %q: exit %d, stdout %q, stderr %q; want exit %d and %q", o.args, o.status, o.stdout, o.stderr, status, texts)
	}
}

func TestAMistakeOnTheCommandLineGivesOneLineAndStatus2(t *testing.T) {
	for line, want := range map[string]string{
		"aply -f x":                 `unknown command "aply"; did you mean "apply"?`,
		"zzzzzzzz":                  `unknown command "zzzzzzzz"`,
		"completion cmd.exe":        `unknown command "cmd.exe"`,
		"--bogus":                   "unknown flag --bogus",
		"get --bogus":               "unknown flag: --bogus; see 'plumb get --help'",
		"get":                       "give a kind",
		"get configs -o xml":        `unknown output format "xml"`,
		"get configs -o jsonpath={": "unclosed action",
		"apply x.yaml":              "with -f",
		"apply -f -":                "no objects in -",
		"apply --filename=":         "the name of a file is empty",
		"validate --schema= -f x":   "--schema is empty",
		"delete":                    "give either -f or",
	} {
		got := runPlumb(t, "", strings.Fields(line)...)
		got.exits(exitFailed, want)
		if got.stdout != "" || !strings.HasPrefix(got.stderr, "plumb: ") || strings.Count(got.stderr, "\n") != 1 {
			t.Errorf("plumb %s: stdout %q, stderr %q; want one line on stderr", line, got.stdout, got.stderr)
		}
	}
}

func TestAnUnsetVariableNeverMeansEveryPath(t *testing.T) {
	for _, command := range []string{"adopt", "blame", "running", "promote", "reject"} {
		runPlumb(t, "", command, "name", "").exits(exitFailed, "a path is empty")
		runPlumb(t, "", command, "name", "/system", " ").exits(exitFailed, "a path is empty")
		runPlumb(t, "", command, "/system").exits(exitFailed, "name a ", " first")
	}
}

func TestHelpAndCompletionScriptsNeedNoCluster(t *testing.T) {
	runPlumb(t, "").exits(exitFine, "Available Commands")
	runPlumb(t, "", "--help").exits(exitFine, "Available Commands")
	runPlumb(t, "", "--version").exits(exitFine, runPlumb(t, "", "version").stdout)
	runPlumb(t, "", "completion", "bash").exits(exitFine, "__start_plumb")

	var help bytes.Buffer
	run(t.Context(), []string{"/bin/kubectl-plumb", "get", "--help"}, nil, &help, &help)
	if !strings.Contains(help.String(), "kubectl plumb get (KIND") {
		t.Errorf("as a plugin, the help is:\n%s", &help)
	}
}

func TestTheGravestErrorSetsTheStatus(t *testing.T) {
	absent := differs(errors.New("absent"))
	for _, c := range []struct {
		err    error
		status int
		stderr string
	}{
		{errDiffers, exitDiffers, ""},
		{errors.Join(absent, absent), exitDiffers, "plumb: absent\nplumb: absent\n"},
		{errors.Join(context.Canceled, absent), exitFailed, "plumb: context canceled\nplumb: absent\n"},
		{fmt.Errorf("%w and %w", os.ErrClosed, os.ErrExist), exitFailed, "plumb: file already closed and file already exists\n"},
	} {
		var stderr bytes.Buffer
		if status := report(&stderr, c.err); status != c.status || stderr.String() != c.stderr {
			t.Errorf("got %d, %q; want %d, %q", status, &stderr, c.status, c.stderr)
		}
	}
}

func TestAMissingClusterIsExplained(t *testing.T) {
	path := filepath.Join(t.TempDir(), "kubeconfig")
	t.Setenv("KUBECONFIG", path)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	runPlumb(t, "", "get", "configs").exits(exitFailed, "no cluster is configured in "+path)
	runPlumb(t, "", "get", "configs", "--kubeconfig", path).exits(exitFailed, "no such file")

	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	l.Close()
	config := fmt.Sprintf(`{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: "https://%s"}}]}`, l.Addr())
	if err := os.WriteFile(path, []byte("---\n"+config), 0o600); err != nil {
		t.Fatal(err)
	}
	runPlumb(t, "", "get", "configs").exits(exitFailed, "cannot reach the API server at https://"+l.Addr().String())
	runPlumb(t, "", "get", "configs", "--context", "other").exits(exitFailed, `"other" does not exist`)
}

func TestKubectlCanAskForCompletions(t *testing.T) {
	var out, log strings.Builder
	run(t.Context(), []string{"/bin/kubectl_complete-plumb", "bla"}, nil, &out, &log)
	if !strings.HasPrefix(out.String(), "blame\t") {
		t.Errorf("it offers %q", out.String())
	}
}
