package yamledit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"golang.org/x/text/encoding/unicode"
	kubeyaml "sigs.k8s.io/yaml"
)

const head = "kind: K\nmetadata: {name: a}\n"

// ops reads lines of "OP PATH [VALUE or FROM]".
func ops(text string) (patch []Op) {
	for line := range strings.SplitSeq(text, "\n") {
		words := append(strings.SplitN(line, " ", 3), "")
		if op := (Op{Op: words[0], Path: words[1]}); op.Op == "move" {
			patch = append(patch, Op{Op: op.Op, Path: op.Path, From: words[2]})
		} else {
			patch = append(patch, Op{Op: op.Op, Path: op.Path, Value: []byte(words[2])})
		}
	}
	return patch
}

var edits = []struct{ before, patch, after string }{
	{"v:   9000   # jumbo\n", "replace /v 1500", "v:   1500   # jumbo\n"},
	{"v: {é: é, a: 'x', b: \"x\", c: x}\n", "replace /v/a \"it's\"\nreplace /v/b \"y z\"\nreplace /v/c \"a, b\"", "v: {é: é, a: 'it''s', b: \"y z\", c: \"a, b\"}\n"},
	{"v: x\nw: x\n", "replace /v \"on\"\nreplace /w \"\\u001b[0m\"", "v: \"on\"\nw: \"\\u001b[0m\"\n"},
	{"v: one\n  two # c\n", `replace /v "10.0.0.1"`, "v: 10.0.0.1 # c\n"},
	{"v: &unused 1\n", "replace /v 2", "v: &unused 2\n"},
	{"v: | # banner\n    a\n    # b\nw: 1\n", `replace /v "c\n\n d"`, "v: |- # banner\n    c\n\n     d\nw: 1\n"},
	{"v: >- # banner\n  a\nw: 1\n", `replace /v " c"`, "v: \" c\" # banner\nw: 1\n"},
	{"v:\n  # about a\n  a: 1 # one\n  b: 2\n", "remove /v/a", "v:\n  # about a\n  b: 2\n"},
	{"v:\n  a: 1\n  b:\n  - 2\n", "remove /v/b", "v:\n  a: 1\n"},
	{"v: # c\n  a: 1\n", "remove /v/a", "v: {} # c\n"},
	{"v: # why\n  # more\n  a: 1 # one\nw: 1\n", "replace /v {}", "v: {} # why\n  # more\nw: 1\n"},
	{"v: &unused # why & how\n- 1\n", "replace /v []", "v: [] # why & how\n"},
	{"v: { # why\n  a: 1 }\n", "replace /v {}", "v: { # why\n  }\n"},
	{"v:\n- a: 1\n  b: 2\n", "remove /v/0/a", "v:\n- b: 2\n"},
	{"v:\n- a: 1\n  # c\n  b: 2\n", "remove /v/0/a", "v:\n-\n  # c\n  b: 2\n"},
	{"v: [1, 2, 3]\n", "remove /v/2\nremove /v/0", "v: [2]\n"},
	{"v: [\n  1, # a\n  2 # b\n]\n", "remove /v/1", "v: [\n  1 # a\n]\n"},
	{"v: [\n  1 # a\n]\n", "add /v/1 2", "v: [\n  1, # a\n  2\n]\n"},
	{"v: {a: 1} # c\n", `add /v/b {"c":["x"]}`, "v: {a: 1, b: {c: [x]}} # c\n"},
	{"v: {\"a\": []}\n", `add /v/a/0 {"b":"x"}`, "v: {\"a\": [{\"b\": \"x\"}]}\n"},
	{"v:\n  - n: 1 # c\n", `add /v/1 {"name":"b","in":[{"x":1}]}`, "v:\n  - n: 1 # c\n  - name: b\n    in:\n    - x: 1\n"},
	{"v:\n# first\n- {a: 1}\n", `add /v/0 {"a":0}`, "v:\n- {a: 0}\n# first\n- {a: 1}\n"},
	{"v:\n- a: 1 # one\n\n# two\n- a: 2\n  b: 3\n", "move /v/0 /v/1", "v:\n# two\n- a: 2\n  b: 3\n\n- a: 1 # one\n"},
	{"v: [a, 'b',c]\n", "move /v/0 /v/2", "v: [c, a,'b']\n"},
}

func TestOnlyTheValueChangesHoweverTheFileIsSaved(t *testing.T) {
	const other = head + "v: 0\n"
	utf16 := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	for name, saved := range map[string]struct {
		line int
		as   func(string) string
	}{
		"plain":            {1, func(s string) string { return s }},
		"CRLF and BOM":     {1, func(s string) string { return byteOrderMark + strings.ReplaceAll(s, "\n", "\r\n") }},
		"CR":               {1, func(s string) string { return strings.ReplaceAll(s, "\n", "\r") }},
		"no final newline": {1, func(s string) string { return strings.TrimSuffix(s, "\n") }},
		"UTF-16":           {1, utf16},
		"among others":     {6, func(s string) string { return other + byteOrderMark + "--- # x\n\n" + s + "---\n" + other }},
		"in a List": {4, func(s string) string {
			return "kind: List\nitems:\n- {kind: K, metadata: {name: a}}\n- " + strings.ReplaceAll(strings.ReplaceAll(s, "\n", "\n  "), "\n  \n", "\n\n") + "\n"
		}},
	} {
		for _, c := range edits {
			got, err := Apply([]byte(saved.as(head+c.before)), Object{saved.line, "K", "a"}, ops(c.patch))
			if want := saved.as(head + c.after); err != nil || string(got) != want {
				t.Errorf("%s: %s: %v\n got %q\nwant %q", name, c.patch, err, got, want)
			}
		}
	}
}

func TestWhatOthersShareIsRefused(t *testing.T) {
	const file = head + "a: &x {m: 1}\nb: *x\nc: {<<: *x}\nd: {e: &y 1}\nf: *y\n"
	for patch, want := range map[string]string{
		"replace /a/m 2": "line 3: the value has the anchor &x",
		"replace /b/m 2": "line 4: the value comes from the alias *x",
		"replace /c/m 2": "line 5: m is merged in",
		"remove /d":      "line 6: the value has the anchor &y",
		"replace /f 2":   "line 7: the value comes from the alias *y",
		"remove /z":      `line 1: there is no "z"`,
	} {
		if _, err := Apply([]byte(file), Object{1, "K", "a"}, ops(patch)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", patch, err, want)
		}
	}
}

type dice struct{ *rand.Rand }

func (r dice) text() string {
	pieces := []string{"a", "b", "1", "0", "_", "x", "e", ".", "-", " ", ":", "#", "'", `"`, "\n", ",", "[", "}", "é", "\u2028", "\t", "no", "\\", "*", "+", "="}
	var text string
	for range r.IntN(5) {
		text += pieces[r.IntN(len(pieces))]
	}
	return text
}

func (r dice) value(depth int) any {
	switch kind := r.IntN(5); {
	case depth > 0 && kind < 2:
		members := map[string]any{}
		for range r.IntN(4) {
			members[fmt.Sprint("k", r.IntN(9))] = r.value(depth - 1)
		}
		return members
	case depth > 0 && kind < 4:
		items := []any{}
		for range r.IntN(4) {
			items = append(items, map[string]any{"k": r.value(depth - 1), "l": r.text()})
		}
		return items
	case kind%2 == 0:
		return r.IntN(100)
	default:
		return r.text()
	}
}

// op returns a change to something in v, which is at a path.
func (r dice) op(at string, v any) Op {
	fresh, _ := json.Marshal(r.value(2))
	choices := []Op{{Op: "replace", Path: at, Value: fresh}}
	switch v := v.(type) {
	case map[string]any:
		choices = append(choices, Op{Op: "add", Path: fmt.Sprint(at, "/new", r.Uint32()), Value: fresh})
		for _, name := range slices.Sorted(maps.Keys(v)) {
			choices = append(choices, Op{Op: "remove", Path: at + "/" + name}, r.op(at+"/"+name, v[name]), r.op(at+"/"+name, v[name]))
		}
	case []any:
		choices = append(choices, Op{Op: "add", Path: fmt.Sprint(at, "/", r.IntN(len(v)+1)), Value: fmt.Appendf(nil, `{"k":%s}`, fresh)})
		for i, item := range v {
			here := fmt.Sprint(at, "/", i)
			choices = append(choices, Op{Op: "remove", Path: here}, Op{Op: "move", From: here, Path: fmt.Sprint(at, "/", r.IntN(i+1))})
			if inner := r.op(here, item); inner.Path != here {
				choices = append(choices, inner)
			}
		}
	}
	return choices[r.IntN(len(choices))]
}

// Another library applies the same patch to what kubectl reads.
func TestAnEditedFileReadsAsThePatchedValue(t *testing.T) {
	for seed := range uint64(600) {
		r := dice{rand.New(rand.NewPCG(seed, 0))}
		want, _ := json.Marshal(map[string]any{"kind": "K", "metadata": map[string]any{"name": "a"}, "v": r.value(3)})
		parsed, _ := parseValue(want)
		var indented bytes.Buffer
		_ = json.Indent(&indented, want, "", "  ")
		file := []string{
			strings.Join(style{}.block(parsed), " # c\n") + "\n",
			strings.Join(style{}.block(parsed), "\r\n  # c\r\n"),
			style{}.inline(parsed),
			strings.ReplaceAll(indented.String(), "\n", " # c\n"),
		}[seed%4]
		for range 5 {
			var now map[string]any
			_ = json.Unmarshal(want, &now)
			patch := []Op{r.op("/v", now["v"])}
			text, _ := json.Marshal(patch)
			theirs, err := jsonpatch.DecodePatch(text)
			if err == nil {
				want, err = theirs.Apply(want)
			}
			if err != nil {
				t.Fatal(err)
			}
			edited, err := Apply([]byte(file), Object{1, "K", "a"}, patch)
			if got, _ := kubeyaml.YAMLToJSON(edited); err != nil || got == nil || !jsonpatch.Equal(got, want) {
				t.Fatalf("seed %d: %s: %v\nbefore:\n%s\nafter:\n%s\nwant %s", seed, text, err, file, edited, want)
			}
			file = string(edited)
		}
	}
}

func TestFormattedTextReadsBack(t *testing.T) {
	r := dice{rand.New(rand.NewPCG(1, 0))}
	texts := []string{"010", "1.10", "0x1f", "1e3", "1_000", "12:30", "2026-01-01", "Null", "~", "", "<<", "0b-1", "/a[b=c]/d"}
	for range 2000 {
		texts = append(texts, r.text()+r.text())
	}
	for _, text := range texts {
		want, _ := json.Marshal(map[string]any{"block": text, "flow": []string{text}})
		file, err := Format(want)
		if got, _ := kubeyaml.YAMLToJSON([]byte(file)); err != nil || got == nil || !jsonpatch.Equal(got, want) {
			t.Errorf("%q: %v\n%s", text, err, file)
		}
	}
}
