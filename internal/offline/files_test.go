package offline

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	install "github.com/plumb-net/plumb/config"
	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/yang/codec"
)

const describePort = configHead + "  - path: /interface[name=e0]/description\n    value: Zürich\n"

func diffOf(t *testing.T, manifests, running string) (*Report, error) {
	dir := t.TempDir()
	return Diff(Request{Schemas: []string{modelFolder(t)}, Files: []string{write(t, dir, "a.yaml", manifests)}, Running: write(t, dir, "leaf1", running)})
}

func TestFilesAreReadHoweverTheyWereSaved(t *testing.T) {
	utf16 := func(text string) string {
		encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		must(t, err)
		return encoded
	}
	for name, save := range map[string]func(string) string{
		"marked": func(text string) string { return "\ufeff" + text },
		"CRLF":   strings.NewReplacer("\n", "\r\n").Replace,
		"UTF-16": utf16,
	} {
		for _, running := range []string{
			"{\"interface\": [\n{\"name\": \"e0\", \"description\": \"Genève\"}]}\n",
			"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<data><interface><name>e0</name>\n<description>Genève</description></interface></data>\n",
		} {
			report, err := diffOf(t, save(describePort), save(running))
			must(t, err)
			if d := report.Deviations; len(d) != 1 || string(d[0].Intended) != `"Zürich"` || string(d[0].Value) != `"Genève"` {
				t.Errorf("%s, %.5s: got %s", name, running, printed(t, report, Text))
			}
		}
	}
}

func TestTheModelsTellAProfileWhereNoTargetDoes(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "m.yang", `module m { namespace "http://yang.juniper.net/m"; prefix m; list l { key "a b"; leaf a { type string; } leaf b { type string; } } }`)
	report, err := Diff(Request{
		Schemas: []string{dir}, Running: write(t, dir, "leaf1.xml", `<data><l inactive="inactive"><a>1</a></l><l><a>2</a></l></data>`),
		Files: []string{write(t, dir, "a.yaml", configHead+"  - {path: /l, value: [{a: 1, b: ''}, {a: 2, b: ''}]}\n")},
	})
	if must(t, err); len(report.Deviations) != 1 || report.Deviations[0].Path != "/l[a=1][b=]" {
		t.Errorf("got %s", printed(t, report, Text))
	}
}

func TestImportNamesWhatYAMLRespells(t *testing.T) {
	docs, err := manifest.Read([]string{"-"}, false, strings.NewReader(`apiVersion: config.sdcio.dev/v1alpha1
kind: Config
metadata: {name: a, labels: {config.sdcio.dev/targetName: leaf1}}
spec:
  config:
  - path: /
    value:
      same: [10, 1.5, true, "010"]
      version: 1.10
      list: [{id: 010}]
      state: on
`))
	must(t, err)
	_, notes, err := Import(docs)
	if must(t, err); len(notes) != 1 || !strings.Contains(notes[0], "lines 9, 10, 11") {
		t.Errorf("got %q", notes)
	}
}

func TestASavedConfigPastALimitIsRefused(t *testing.T) {
	for running, want := range map[string]string{
		strings.Repeat(`{"a":`, 20_000): "deeper than the limit",
		strings.Repeat(`[`, 20_000):     "deeper than the limit",
		strings.Repeat(`<a>`, 20_000):   "deeper than",
	} {
		if _, err := diffOf(t, describePort, running); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.10s: got %v, want %q", running, err, want)
		}
	}
	dir := t.TempDir()
	huge := write(t, dir, "leaf1.json", "")
	must(t, os.Truncate(huge, codec.MaxBytes+1))
	_, err := Diff(Request{Schemas: []string{modelFolder(t)}, Files: []string{write(t, dir, "a.yaml", describePort)}, Running: huge})
	if err == nil || !strings.Contains(err.Error(), "over the limit of 256 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestTextFromADeviceStaysText(t *testing.T) {
	const text = "\x1b[2J\u009b1m\r\n# @all <img> | \u202e\x7f\n````\n"
	quoted, err := json.Marshal(text)
	must(t, err)
	running := `{"interface": [{"name": "e0", "description": ` + string(quoted) + `, ` + string(quoted) + `: 1}, {"name": ` + string(quoted) + `}]}`
	report, err := diffOf(t, describePort, running)
	must(t, err)
	for _, format := range []Format{Text, JSON, YAML, Markdown} {
		out := printed(t, report, format) + strings.Join(report.Remarks(), "")
		if strings.ContainsAny(out, "\x1b\u009b\r\x7f\u202e") {
			t.Errorf("%s: got %q", format, out)
		}
	}
	for _, format := range []Format{JSON, YAML} {
		var read struct{ Deviations []struct{ Value string } }
		if must(t, yaml.Unmarshal([]byte(printed(t, report, format)), &read)); read.Deviations[0].Value != text {
			t.Errorf("%s: the value reads back as %q", format, read.Deviations[0].Value)
		}
	}
	fence := ""
	for line := range strings.Lines(printed(t, report, Markdown)) {
		switch {
		case fence == "" && strings.HasPrefix(line, "```"):
			fence = line[:strings.LastIndex(line, "`")+1]
		case fence != "" && strings.HasPrefix(strings.TrimSpace(line), fence):
			fence = ""
		case fence == "" && strings.Contains(line, "@all"):
			t.Errorf("%q is outside a code block", line)
		}
	}
}

func TestYAMLEscapesMarksInEveryStyleOfScalar(t *testing.T) {
	const marks = "\u202e\u200f\u2066\u061c\u2028\u2029"
	for _, mark := range marks {
		for _, form := range []string{"a%cb", "it's: %c", "a\n%c \\u202e\n", "%c" + strings.Repeat(" long", 50)} {
			text := fmt.Sprintf(form, mark)
			want := map[string]any{text: []any{text, "on", "010", "a\nb", 1.5}}
			value, err := json.Marshal(want)
			must(t, err)
			report := printed(t, &Report{Deviations: []Deviation{{Value: value}}}, YAML)
			var read struct{ Deviations []struct{ Value any } }
			if must(t, yaml.Unmarshal([]byte(report), &read)); strings.ContainsAny(report, marks) || !reflect.DeepEqual(read.Deviations[0].Value, want) {
				t.Errorf("%q: got %q", text, report)
			}
		}
	}
}

func TestImportEscapesMarks(t *testing.T) {
	docs, err := manifest.Read([]string{"-"}, false, strings.NewReader(`{"apiVersion": "config.sdcio.dev/v1alpha1", "kind": "Config",
		"metadata": {"name": "a", "labels": {"config.sdcio.dev/targetName": "leaf1"}},
		"spec": {"config": [{"path": "/system", "value": {"banner": "a\u202eb"}}]}}`))
	must(t, err)
	configs, _, err := Import(docs)
	if must(t, err); !strings.Contains(string(configs), `banner: "a\u202eb"`) {
		t.Errorf("got %q", configs)
	}
}

func TestColorIsAllThatATerminalGetsMore(t *testing.T) {
	report, err := diffOf(t, describePort, `{"interface": [{"name": "e0", "description": "x"}]}`)
	must(t, err)
	colored := printed(t, report, Colored)
	plain := strings.NewReplacer("\x1b[0m", "", "\x1b[1m", "", "\x1b[31m", "", "\x1b[32m", "", "\x1b[33m", "").Replace(colored)
	if !strings.Contains(colored, "\x1b[32m+   \"x\"\x1b[0m\n") || plain != printed(t, report, Text) {
		t.Errorf("got %q", colored)
	}
}

func TestNamesakesInTwoNamespacesAreTwoDevices(t *testing.T) {
	dir := t.TempDir()
	in := func(namespace string) string {
		return "---\n" + strings.Replace(describePort, "{name: a}", "{name: a, namespace: "+namespace+"}", 1)
	}
	write(t, dir, "running/east/leaf1.json", `{"interface": [{"name": "e0", "description": "Zürich"}]}`)
	write(t, dir, "running/west/leaf1.xml", `<data/>`)
	report, err := Plan(Request{Schemas: []string{modelFolder(t)}, Files: []string{write(t, dir, "a.yaml", in("east")+in("west"))}, Running: filepath.Join(dir, "running")})
	must(t, err)
	if got := each(report.Changes, func(c Change) string { return c.Target }); !slices.Equal(got, []string{"west/leaf1"}) {
		t.Errorf("got changes on %q", got)
	}
}

// A CRD that gains a keyword or a function which is not understood here would be checked only in part.
func TestAllThatTheCRDsSayIsUnderstood(t *testing.T) {
	known := []string{"description", "x-kubernetes-map-type"}
	for f := range reflect.TypeFor[shape]().Fields() {
		known = append(known, strings.ToLower(f.Name), f.Tag.Get("json"))
	}
	var walk func(where string, s map[string]any)
	walk = func(where string, s map[string]any) {
		for keyword, value := range s {
			below, _ := value.(map[string]any)
			switch keyword {
			case "properties":
				for name, property := range below {
					if name != "status" {
						walk(where+"."+name, property.(map[string]any))
					}
				}
			case "items", "additionalProperties":
				walk(where, below)
			case "x-kubernetes-validations":
				for _, item := range value.([]any) {
					rule := celRule{Rule: item.(map[string]any)["rule"].(string)}
					if _, err := rule.compile(); err != nil && !rule.comparesVersions() {
						t.Errorf("%s: %v", where, err)
					}
				}
			default:
				if !slices.Contains(known, strings.ToLower(keyword)) {
					t.Errorf("%s: the keyword %s is not checked", where, keyword)
				}
			}
		}
	}
	files, err := fs.Glob(install.CRDs, "crd/*.yaml")
	must(t, err)
	for _, file := range files {
		var crd struct {
			Spec struct {
				Names    struct{ Kind string }
				Versions []struct {
					Schema struct{ OpenAPIV3Schema map[string]any }
				}
			}
		}
		text, err := fs.ReadFile(install.CRDs, file)
		must(t, err)
		must(t, yaml.Unmarshal(text, &crd))
		kind := crd.Spec.Names.Kind
		if shapes()[kind] == nil || shapes()[kind]().Properties["spec"] == nil {
			t.Errorf("%s has no shape", kind)
		}
		// Objects of the other kinds are passed over.
		if slices.Contains([]string{"Config", "ConfigSet", "Target", "Schema"}, kind) {
			walk(kind, crd.Spec.Versions[0].Schema.OpenAPIV3Schema)
		}
	}
}
