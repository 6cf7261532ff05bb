package e2e

import (
	"bufio"
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A guideStep is a command of a guide, and the lines that it is shown to print.
type guideStep struct {
	command string
	prints  []string
}

func guideSteps(page string) (steps []guideStep) {
	for _, block := range regexp.MustCompile("(?s)```console\n(.*?)\n```").FindAllStringSubmatch(page, -1) {
		for line := range strings.SplitSeq(block[1], "\n") {
			if command, is := strings.CutPrefix(line, "$ "); is {
				steps = append(steps, guideStep{command: command})
			} else {
				steps[len(steps)-1].prints = append(steps[len(steps)-1].prints, line)
			}
		}
	}
	return steps
}

// printed reports whether output has the step's lines in order. The width of a
// gap does not count, and … stands for any part of a line.
func (s guideStep) printed(output string) bool {
	pattern := ""
	for _, line := range s.prints {
		words := regexp.QuoteMeta(strings.Join(strings.Fields(line), " "))
		pattern += strings.NewReplacer(" … ", " .*", "… ", ".*", " ", " +").Replace(words) + "(?s:.*)"
	}
	return regexp.MustCompile(pattern).MatchString(output)
}

func TestTheFleetGuide(t *testing.T) {
	t.Parallel()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer free.Close()
	dir, port := t.TempDir(), strings.NewReplacer("127.0.0.1:8383", free.Addr().String())
	for _, folder := range []string{"examples/fleet", "internal/sim/model"} {
		must(t, os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join(Root(t), folder))))
	}
	files, err := filepath.Glob(filepath.Join(dir, "examples", "fleet", "*.yaml"))
	must(t, err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(t, err)
		must(t, os.WriteFile(file, []byte(port.Replace(string(text))), 0o600))
	}
	page, err := os.ReadFile(filepath.Join(Root(t), "docs", "fleet-guide.md"))
	must(t, err)
	steps := guideSteps(port.Replace(string(page)))
	if len(steps) == 0 {
		t.Fatal("the guide has no commands")
	}

	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	defer cancel()
	exports := ""
	for _, step := range steps {
		command, background := strings.CutSuffix(step.command, " &")
		if strings.HasPrefix(command, "export ") {
			exports += command + "\n"
			continue
		}
		cmd := exec.CommandContext(ctx, "sh", "-ec", exports+"exec "+command)
		cmd.Dir, cmd.Env, cmd.WaitDelay = dir, append(os.Environ(), "DOCKER_CONFIG="+dir), time.Minute
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
		if background {
			if strings.Contains(command, free.Addr().String()) {
				must(t, free.Close()) // Until now, no other test could take the port.
			}
			step.start(t, cmd)
			continue
		}
		want := 0
		if strings.HasSuffix(command, "# exits 1") {
			want = 1
		}
		if out, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != want || !step.printed(string(out)) {
			t.Fatalf("%s: %v\n%s\nwant the status %d, and:\n%s", command, err, out, want, strings.Join(step.prints, "\n"))
		}
	}
}

// start returns when a command in the background has printed the step's lines.
func (s guideStep) start(t *testing.T, cmd *exec.Cmd) {
	pipe, err := cmd.StdoutPipe()
	must(t, err)
	cmd.Stderr = cmd.Stdout
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // Its context has ended.
	output := ""
	for lines := bufio.NewScanner(pipe); !s.printed(output); output += lines.Text() + "\n" {
		if !lines.Scan() {
			t.Fatalf("%s has ended:\n%s", s.command, output)
		}
	}
	go func() { _, _ = io.Copy(io.Discard, pipe) }()
}
