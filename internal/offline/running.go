package offline

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/profile"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/codec/xmlcodec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// saved is a device's running config, as a file has it.
type saved struct {
	tree    tree.Node
	unknown []codec.Unknown
}

// runningFiles returns the file of each device that has one. A lone file is of
// the only device, or of the one that it is named after.
func (s *session) runningFiles(devices []*device) (map[*device]string, error) {
	files := map[*device]string{}
	info, err := os.Stat(s.Running)
	switch {
	case s.Running == "":
		return files, nil
	case s.Running != "-" && err != nil:
		return nil, fmt.Errorf("--running %s: %w", s.Running, withoutPath(err))
	case s.Running == "-" || !info.IsDir():
		for _, d := range devices {
			if len(devices) == 1 || d.label == strings.TrimSuffix(filepath.Base(s.Running), filepath.Ext(s.Running)) {
				files[d] = s.Running
			}
		}
		if len(files) == 0 && len(devices) > 0 {
			return nil, fmt.Errorf("the Configs are for several Targets (%s), and %s is the config of one; name the file after its Target, as in %s.json", labels(devices), s.Running, devices[0].name)
		}
		return files, nil
	}
	for _, d := range devices {
		found := existing(filepath.Join(s.Running, d.namespace, d.name))
		if len(found) == 0 {
			found = existing(filepath.Join(s.Running, d.label))
		}
		if len(found) > 1 {
			return nil, fmt.Errorf("both %s are the config of Target %s; keep one", strings.Join(found, " and "), d.label)
		}
		if len(found) == 1 {
			files[d] = found[0]
		}
	}
	return files, nil
}

func existing(stem string) []string {
	return slices.DeleteFunc([]string{stem + ".json", stem + ".xml", stem}, func(name string) bool {
		info, err := os.Stat(name)
		return err != nil || info.IsDir()
	})
}

func labels(devices []*device) string {
	names := make([]string, len(devices))
	for i, d := range devices {
		names[i] = d.label
	}
	return brief(names)
}

// noRunning explains that a device has no file. That is never taken for an empty config.
func (s *session) noRunning(d *device) error {
	return fmt.Errorf("--running %s has no config of Target %s; give a folder that has %[2]s.json or %[2]s.xml", s.Running, d.label)
}

// readRunning reads a device's file, and notes what the models lack of it.
func (s *session) readRunning(d *device, file string) (saved, error) {
	s.progress("reading " + file)
	in := s.Stdin
	if file == "-" {
		file = "stdin"
	} else if f, err := os.Open(file); err == nil {
		defer f.Close()
		in = f
	} else {
		return saved{}, fmt.Errorf("%s: %w", file, withoutPath(err))
	}
	running, err := decodeRunning(d.root, d.dialect(), in)
	if err != nil {
		return saved{}, fmt.Errorf("%s: %w", file, err)
	}
	var names []string
	for _, u := range running.unknown {
		names = append(names, fmt.Sprintf("%s/%.80s", strings.TrimSuffix(s.print(u.Parent), "/"), u.Name))
		if len(u.Parent) == 0 {
			s.adviseOnRivals(d.root, u.Name)
		}
	}
	switch {
	case len(names) == 0:
	case running.isForeign(d.root):
		return saved{}, fmt.Errorf("%s: the models know nothing in this file (%s), so it may be a failed read or another device's config; "+
			"check it and --schema, or give {} for a device with no config", file, brief(names))
	case running.tree.Exists():
		s.report.note("%s: passed over %s that the models lack: %s", file, count(len(names), "node"), brief(names))
	default:
		s.report.note("%s: the models have none of this config (%s), so it counts as empty; is it the right file?", file, brief(names))
	}
	return running, nil
}

// isForeign reports whether the models know not even a top-level name of it. An error reply
// may have any form, so nothing else tells it from a config. An ambiguous name is a known one.
func (r saved) isForeign(root *schema.Node) bool {
	return !r.tree.Exists() && !slices.ContainsFunc(r.unknown, func(u codec.Unknown) bool {
		return len(u.Parent) > 0 || len(namesakes(root, nil, u.Name)) > 1
	})
}

// dialect returns how the operator would read the device's XML. With no hello
// to tell a profile from, the models' namespaces do.
func (d *device) dialect() xmlcodec.Dialect {
	p, err := profile.Named(string(d.Spec.Profile))
	if d.Spec.Profile == "" || err != nil {
		p = profile.DetectNETCONF(each(d.root.Modules(), func(m *schema.Module) string { return m.Namespace }))
	}
	return xmlcodec.Dialect{Deactivates: p.NETCONF.Deactivates, EmptyKeys: p.NETCONF.EmptyKeys}
}

// failures are the members in which RESTCONF, JSON-RPC and the like report that a read failed.
var failures = []string{"ietf-restconf:errors", "errors", "error"}

func decodeRunning(root *schema.Node, dialect xmlcodec.Dialect, in io.Reader) (running saved, err error) {
	data, err := manifest.ReadAtMost(in, codec.MaxBytes)
	if err != nil {
		return saved{}, err
	}
	text, err := manifest.AsUTF8(data)
	if err != nil {
		return saved{}, err
	}
	switch start := bytes.TrimSpace(text); {
	case len(start) == 0:
		return saved{}, errors.New("the file is empty; a device with no config is {} or <data/>")
	case start[0] == '<':
		// XML may declare its own encoding.
		var reply xmlcodec.Reply
		reply, err = xmlcodec.DecodeReply(root, bytes.NewReader(data), dialect)
		running.tree, running.unknown = reply.Active()
	case start[0] == '[':
		running, err = decodeGetReply(root, text)
	case start[0] == '{':
		running.tree, running.unknown, err = codec.DecodeRunning(root, nil, text)
	default:
		return saved{}, errors.New("this is neither RFC 7951 JSON nor NETCONF XML; save the config with nothing before it")
	}
	if bad, ok := errors.AsType[*path.Error](err); ok && bad.Rule == path.RuleSyntax {
		return saved{}, syntaxError(text, bad)
	}
	for _, u := range running.unknown {
		if len(u.Parent) == 0 && slices.Contains(failures, u.Name) {
			return saved{}, fmt.Errorf("the file holds %q, so it is a failed read and not the device's config", u.Name)
		}
	}
	return running, err
}

// syntaxError gives malformed JSON a line in place of an offset, and words that quote none of it.
func syntaxError(text []byte, bad *path.Error) error {
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")) {
		return errors.New(bad.Message)
	}
	in := jsontext.NewDecoder(bytes.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	syntax, ok := errors.AsType[*jsontext.SyntacticError](in.SkipValue())
	if in.StackDepth() > codec.MaxDepth {
		return fmt.Errorf("the JSON nests deeper than the limit of %d levels", codec.MaxDepth)
	}
	if !ok || errors.Is(syntax, io.ErrUnexpectedEOF) {
		return errors.New(bad.Message)
	}
	line := 1 + bytes.Count(text[:min(syntax.ByteOffset, int64(len(text)))], []byte("\n"))
	return fmt.Errorf("line %d: invalid character in JSON; check the commas, quotes and backslashes", line)
}
