package e2e

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"text/template"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/plumb-net/plumb/internal/schemastore/git/gittest"
)

const (
	// patience is how long anything may take. Only a test that fails waits it out.
	patience = 90 * time.Second

	steadyFor = time.Second
	minPause  = 10 * time.Millisecond
	maxPause  = 200 * time.Millisecond

	// logTail is how many bytes of a log a failed script shows.
	logTail = 4 << 10
)

// A session is the state of one script.
type session struct {
	t    testing.TB
	ts   *testscript.TestScript
	site Site

	api     *api // nil until the operator has started
	devices map[string]*device
	witness *witness
	visitor *visitor
	git     *gittest.Server

	releases releaseServers

	operator *exec.Cmd
	ended    chan struct{}
	input    io.Writer
	output   string // the file of what it prints
}

type sessionKey struct{}

var errUsage = errors.New("wrong arguments; see the comment of package e2e")

type command = func(ts *testscript.TestScript, negated bool, args []string)

func sessionOf(ts *testscript.TestScript) *session {
	s := ts.Value(sessionKey{}).(*session)
	s.ts = ts
	return s
}

func commands() map[string]command {
	all := map[string]command{}
	for name, action := range map[string]func(*session, []string) error{
		"operator": (*session).operate, "device": (*session).onDevices, "render": (*session).render,
		"devices": (*session).startDevices, "queue": (*session).queue, "forget": (*session).forget,
		"smaller": (*session).smaller, "ready": (*session).ready, "wrote": (*session).wrote, "idle": (*session).idle,
		"eventually": (*session).eventually, "consistently": (*session).consistently, "git": (*session).onGit,
		"browser":  (*session).browse,
		"registry": (*session).onRegistry, "graph": (*session).onGraph,
	} {
		all[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			if negated || len(args) == 0 {
				ts.Check(errUsage)
			}
			ts.Check(action(sessionOf(ts), args))
		}
	}
	for name, program := range map[string]func(*session, []string) error{"plumb": (*session).plumb, "kubectl": (*session).kubectl} {
		all[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			if slices.Index(args, "delete") == 0 {
				args = slices.Insert(args, 1, "--timeout="+patience.String())
			}
			switch err := program(sessionOf(ts), args); {
			case !negated || errors.Is(err, errUsage):
				ts.Check(err)
			case err == nil:
				ts.Fatalf("unexpected success")
			}
		}
	}
	for name := range checks {
		all[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			if args = slices.Insert(args, 0, name); negated {
				args = slices.Insert(args, 0, "!")
			}
			ts.Check(sessionOf(ts).check(args))
		}
	}
	return all
}

func (s *session) plumb(args []string) error { return s.exec("plumb", args) }

func (s *session) exec(program string, args []string) error {
	err := s.ts.Exec(program, args...)
	// A backup holds the user's own Secrets. The ledgers in it are seen as objects.
	backup := len(args) > 1 && args[0] == "get" && slices.Contains(strings.Split(args[1], ","), "secrets")
	if slices.Index(args, "sim") != 0 && !backup {
		s.witness.saw(program+" "+strings.Join(args, " "), s.ts.ReadFile("stdout")+s.ts.ReadFile("stderr"))
	}
	return err
}

func (s *session) operate(args []string) error {
	switch {
	case args[0] == "start" && s.operator == nil:
		return s.start(args[1:])
	case args[0] == "kill" && s.operator != nil:
		s.kill()
		return nil
	default:
		return errUsage
	}
}

func (s *session) start(flags []string) (err error) {
	if err := s.launch(flags); err != nil {
		return err
	}
	first := s.api == nil
	if s.api, err = connect(s.t.Context(), s.site.Kubeconfig); err != nil {
		return err
	}
	if err := s.witness.watch(s.api); err != nil {
		return err
	}
	if err := s.signIn(); err != nil {
		return err
	}
	if first {
		return errors.Join(s.addLeaves(), s.watchDataServer())
	}
	// A status from before the restart says nothing of this operator.
	if err := s.catchUpAll(s.matching("*")); err != nil {
		return err
	}
	return s.watchDataServer()
}

func (s *session) launch(flags []string) error {
	s.output = s.ts.MkAbs("operator.log")
	output, err := os.Create(s.output)
	if err != nil {
		return err
	}
	defer output.Close()
	cmd := exec.Command("plumb", withDashboard(slices.Concat(s.site.Operator, flags))...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), lifeline+"="+s.metricsFile()), output, output
	if s.site.PrintsAudit {
		audit, err := os.OpenFile(s.site.Audit, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return err
		}
		defer audit.Close()
		cmd.Stdout = audit
	}
	if s.input, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan struct{})
	s.operator, s.ended = cmd, ended
	go func() {
		_ = cmd.Wait() // It ends by being killed.
		close(ended)
	}()
	return s.await(func() error {
		if printed, _ := os.ReadFile(s.output); !strings.Contains(string(printed), s.site.Started) {
			return errors.New("the operator has not started")
		}
		return nil
	})
}

func (s *session) metricsFile() string { return s.ts.MkAbs("metrics.txt") }

func (s *session) kill() {
	select {
	case <-s.ended:
		s.t.Errorf("the operator ended by itself: %v", s.operator.ProcessState)
	default:
		_ = s.operator.Process.Kill() // If it has just ended, so much the better.
		<-s.ended
	}
	s.operator, s.ended = nil, nil
	printed, _ := os.ReadFile(s.output) // The next start empties it.
	s.witness.saw("the operator's output", string(printed))
}

func (s *session) close() {
	if s.t.Failed() && s.api != nil {
		_ = s.plumb([]string{"get", "plumb,events"}) // Its output, or its error, goes to the log.
	}
	if s.operator != nil {
		if err := s.lastLook(); err != nil {
			s.t.Errorf("cannot look for secrets: %v", err)
		}
		s.kill()
	}
	for _, file := range []string{s.output, filepath.Join(filepath.Dir(s.site.Audit), "lab.log"), s.site.Audit} {
		log, _ := os.ReadFile(file)
		if s.witness.saw(filepath.Base(file), string(log)); s.t.Failed() && len(log) > 0 {
			s.ts.Logf("the end of %s:\n%s", filepath.Base(file), log[max(0, len(log)-logTail):])
		}
	}
	for _, leak := range append(s.witness.leaks(), s.witness.objections()...) {
		s.t.Error(leak)
	}
}

// await calls try until it succeeds.
func (s *session) await(try func() error) error {
	start := time.Now()
	for pause := minPause; ; pause = min(pause*3/2, maxPause) {
		err := try()
		if err == nil || errors.Is(err, errUsage) {
			return err
		}
		if time.Since(start) > patience {
			return fmt.Errorf("after %v: %w", patience, err)
		}
		select {
		case <-s.ended:
			return fmt.Errorf("the operator ended: %w", err)
		case <-time.After(pause):
		}
	}
}

func (s *session) eventually(args []string) error {
	return s.await(func() error { return s.check(args) })
}

func (s *session) consistently(args []string) error {
	for start := time.Now(); time.Since(start) < steadyFor; time.Sleep(maxPause / 4) {
		if err := s.check(args); err != nil {
			return err
		}
	}
	return s.check(args)
}

func (s *session) ready(objects []string) error {
	for _, object := range objects {
		if err := s.eventually([]string{"condition", object, "Ready=True"}); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) idle(args []string) error {
	duration, err := time.ParseDuration(args[0])
	if err != nil {
		return err
	}
	quiet := func(d time.Duration) error {
		before, err := s.api.writeCounts()
		if err != nil {
			return err
		}
		time.Sleep(d)
		after, err := s.api.writeCounts()
		if after = slices.DeleteFunc(after, func(line string) bool { return slices.Contains(before, line) }); len(after) > 0 {
			return fmt.Errorf("these counts rose:\n%s", strings.Join(after, "\n"))
		}
		return err
	}
	// This outlasts the operator's wait before it tries again with a cache that was behind.
	if err := s.await(func() error { return quiet(2 * steadyFor) }); err != nil {
		return err
	}
	return quiet(duration)
}

func (s *session) render(args []string) error {
	t, err := template.New(args[0]).Funcs(template.FuncMap{
		"env":   s.ts.Getenv,
		"later": func() string { return time.Now().UTC().Add(6 * time.Hour).Format("15") },
		"file":  s.ts.ReadFile,
		"count": func(n int) (numbers []string) {
			for i := range n {
				numbers = append(numbers, strconv.Itoa(i+1))
			}
			return numbers
		},
	}).Parse(s.ts.ReadFile(args[0]))
	if err != nil {
		return err
	}
	var text strings.Builder
	if err := t.Execute(&text, nil); err != nil {
		return err
	}
	return os.WriteFile(s.ts.MkAbs(args[0]), []byte(text.String()), 0o600)
}

func (s *session) smaller(args []string) error {
	limit, err := strconv.Atoi(args[len(args)-1])
	if size := len(s.ts.ReadFile(args[0])); err == nil && size >= limit {
		err = fmt.Errorf("%s has %d bytes", args[0], size)
	}
	return err
}
