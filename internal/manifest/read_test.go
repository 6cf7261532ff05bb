package manifest

import (
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const readHead = "apiVersion: v1\nkind: Thing\n"

func readString(text string) ([]Document, error) {
	return Read([]string{"-"}, false, strings.NewReader(text))
}

func positionsOf(docs []Document) (positions []string) {
	for _, d := range docs {
		positions = append(positions, filepath.Base(d.Position())+" "+d.Object.GetName())
	}
	return positions
}

func TestReadFindsEveryObjectAndItsLine(t *testing.T) {
	const a, b = `{"apiVersion": "v1", "kind": "Thing", "metadata": {"name": "a"}}`, `{"apiVersion": "v1", "kind": "Thing", "metadata": {"name": "b"}}`
	for text, want := range map[string][]string{
		"":                                    nil,
		"---\n# nothing\n---\n":               nil,
		"apiVersion: v1\nkind: List\nitems:":  nil,
		"# c\n---\n---\n" + a + "\n--- " + b:  {"stdin:4 a", "stdin:5 b"},
		a + "\n---\n" + b + "\n...\n":         {"stdin:1 a", "stdin:3 b"},
		"%YAML 1.1\n---\n" + a:                {"stdin:3 a"},
		"\n\t" + a + "\n\n" + b:               {"stdin:2 a", "stdin:4 b"},
		readHead + "x: |\n  ---\n---x: 1\n":   {"stdin:1 "},
		"{apiVersion: v1, kind: Thing} # c\n": {"stdin:1 "},
		"apiVersion: v1\nkind: List\nitems: [" + a + "," + b + "]": {"stdin:3 a", "stdin:3 b"},
		"apiVersion: v1\nkind: PrefixList\nmetadata: {name: p}":    {"stdin:1 p"},
	} {
		docs, err := readString(text)
		if got := positionsOf(docs); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestReadTakesDirectivesAsKubectlDoes(t *testing.T) {
	const a, b = readHead + "metadata: {name: a}\n", readHead + "metadata: {name: b}\n"
	for between, want := range map[string]string{
		"...\n%YAML 1.1\n---\n": "stdin:7 b",
		"%YAML 1.1\n---\n":      "stdin:6 b",
		"...\n%YAML 1.2\n---\n": "stdin:7 b",
		"...\n%YAML 1.1 # c\n\n# c\n%TAG ! tag:x,2000:\n---\n": "stdin:10 b",
		"x: \"text\n%YAML or not\"\n---\n":                     "stdin:7 b",
	} {
		docs, err := readString(a + between + b)
		if got := positionsOf(docs); err != nil || !slices.Equal(got, []string{"stdin:1 a", want}) {
			t.Errorf("%q: got %q, %v; want %q", between, got, err, want)
		}
	}
	for text, want := range map[string]string{
		a + "---\n%YAML 1.1\n---\n" + b:          "stdin:5: kubectl cannot read a directive",
		"# c\n%YAML 1.2\n---\n" + b:              "stdin:2: kubectl cannot read a directive",
		"%TAG ! tag:x,2000:\n---\n" + b:          "stdin:1: kubectl cannot read a directive",
		a + "...\n%YAML 1.1\n" + b:               "stdin:6: ",
		a + "...\n" + b + "%YAML 1.1\n---\n" + b: "document start",
	} {
		if _, err := readString(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestReadGivesKubectlsValuesHoweverTheFileWasSaved(t *testing.T) {
	const text = readHead + "base: &b {x: 1, z: 2}\nv: [on, 010, 9007199254740993, é, {<<: *b, x: 3}]\ns: |\n  a\n  b\n"
	want := []any{true, int64(8), int64(9007199254740993), "é", map[string]any{"x": int64(3), "z": int64(2)}}
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	saved := []string{text, crlf, "\ufeff" + text}
	for _, order := range []unicode.Endianness{unicode.BigEndian, unicode.LittleEndian} {
		for _, bom := range []unicode.BOMPolicy{unicode.UseBOM, unicode.IgnoreBOM} {
			wide, err := unicode.UTF16(order, bom).NewEncoder().String(crlf)
			if err != nil {
				t.Fatal(err)
			}
			saved = append(saved, wide)
		}
	}
	for _, file := range saved {
		docs, err := readString(file)
		if err != nil || len(docs) != 1 {
			t.Fatalf("%q: got %d objects, %v", file, len(docs), err)
		}
		if got := docs[0].Object.Object; !reflect.DeepEqual(got["v"], want) || got["s"] != "a\nb\n" {
			t.Errorf("%q: got %v", file, got)
		}
	}
}

func TestReadSaysWhereAFileIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		readHead + "---\n" + readHead + "a:\n  b: 1\n  b: 2\n":                 `stdin:8: duplicate key "b"`,
		"{\"kind\": 1,\n\"kind\": 2}":                                          `stdin:2: duplicate key "kind"`,
		"{\"kind\": 1,\n\"a\": ]}":                                             "stdin:2: invalid character",
		readHead + "---\na:\n\tb: 1\n":                                         "stdin:5: found character that cannot start any token",
		readHead + "...\n" + readHead:                                          "document start",
		readHead + readHead:                                                    `stdin:3: duplicate key "apiVersion", first on line 1; keep one, or put a line with only --- between`,
		readHead + "--\n" + readHead:                                           "stdin:3: could not find expected ':'; write key: value, or part two documents with ---",
		readHead + "<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> b\n":            "stdin:3: could not find expected ':'; resolve the merge conflict",
		readHead + "a:\n  \u2013 b: 1\n    c: 2\n":                             "replace the typographic dash",
		readHead + "a: {{ .Values.mtu }}\n":                                    "stdin:3: a value starts with {{; render the template first",
		readHead + "a: {10: x, 012: y}\n":                                      `stdin:3: duplicate key "10"`,
		readHead + "a: .nan\n":                                                 "stdin:3: JSON has no such number",
		readHead + "a: &a [*a]\n":                                              "contains itself",
		readHead + "---\n- a\n":                                                "stdin:4: is not a Kubernetes object",
		"kind: Thing\n":                                                        "stdin:1: is not a Kubernetes object: apiVersion or kind",
		"apiVersion: v1\nkind: List\nitems: [1]":                               "stdin:3: items[0] is not",
		readHead + "a: caf\xe9\n":                                              "stdin: is not text",
		readHead + "a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300): "nested more than 256",
	} {
		if docs, err := readString(text); docs != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %d objects, %v; want %q", text, len(docs), err, want)
		}
	}
}

type endlessSpaces struct{}

func (endlessSpaces) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = ' '
	}
	return len(p), nil
}

func TestReadStopsAtTheSizeLimit(t *testing.T) {
	_, err := Read([]string{"-"}, false, io.MultiReader(strings.NewReader(readHead), endlessSpaces{}))
	if err == nil || !strings.Contains(err.Error(), "limit of 64 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestReadRefusesTooManyValuesHoweverTheyAreWritten(t *testing.T) {
	const second = readHead + "---\n" + readHead + "a:\n"
	for text, want := range map[string]string{
		second + strings.Repeat("- 1\n", maxValues):              "the document at line 3 is over the limit of 400000",
		second + " [" + strings.Repeat("1,", maxValues) + "]":    "the document at line 3 is over",
		second + strings.Repeat("- - - - - 1\n", maxValues/5):    "the document at line 3 is over",
		second + strings.Repeat("- ? -\t? ? 1\n", maxValues/5):   "the document at line 3 is over",
		strings.Repeat("---"+strings.Repeat("\n", maxValues), 6): "stdin: is over the limit of 2000000",
		readHead + "a: " + strings.Repeat("[", 20_000):           "stdin:3: is nested more than 256",
		strings.Repeat(`{"a":`, 20_000):                          "stdin:1: is nested more than 256",
	} {
		if _, err := readString(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", text, err, want)
		}
	}
	// Indented JSON counts a line once.
	if err := checkSize([]byte(strings.Repeat("  \"a\": 1,\n", maxValues)), maxFileValues); err != nil {
		t.Error(err)
	}
}

func TestReadTakesFoldersInOrder(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"b.yml", "a.yaml", "notes.txt", "sub/c.json", "bare/notes.txt"} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(readHead), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for recursive, want := range map[bool][]string{false: {"a.yaml:1 ", "b.yml:1 "}, true: {"a.yaml:1 ", "b.yml:1 ", "c.json:1 "}} {
		docs, err := Read([]string{dir}, recursive, nil)
		if got := positionsOf(docs); err != nil || !slices.Equal(got, want) {
			t.Errorf("recursive=%v: got %q, %v; want %q", recursive, got, err, want)
		}
	}
	docs, err := Read([]string{dir, filepath.Join(dir, "bare"), filepath.Join(dir, "gone.yaml")}, false, nil)
	if docs != nil || err == nil || !strings.Contains(err.Error(), "bare: the folder has no") || !strings.Contains(err.Error(), "gone.yaml: no such file") {
		t.Errorf("got %d objects and %v, want none and both faults", len(docs), err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(readHead + "---\na: &b [1, {<<: *b}]\n")
	f.Add(`{"apiVersion": "v1", "kind": "List", "items": [{}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := readString(text); err != nil && !strings.HasPrefix(err.Error(), "stdin:") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}

func TestTheOperatorTakesFewerValuesThanAFileMayHold(t *testing.T) {
	text := strings.Repeat("---"+strings.Repeat("\n", maxSentValues/2), 3)
	if _, _, err := Parse(File{"big.yaml", []byte(text)}); err == nil || !strings.Contains(err.Error(), "big.yaml: is over the limit of 400000") {
		t.Errorf("got %v", err)
	}
}
