package offline

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

// A row is one case of a table. testdata/README.md explains the fields.
type row struct {
	Name              string
	Config            json.RawMessage
	Configs, Base     map[string]map[string]json.RawMessage
	YAML, Items, Also string
	Secret            *string
	Running           json.RawMessage

	Want                 map[string]string
	Fields               map[string]any
	Unmanaged, Unchecked []string
	Rule, Names          string
	Line                 int
	Errors, Changes      []string
	Hidden               []string
	Notes, Fails         string
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, dir, name, text string) string {
	name = filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(name), 0o700))
	must(t, os.WriteFile(name, []byte(text), 0o600))
	return name
}

func modelFolder(t testing.TB) string {
	dir := t.TempDir()
	for _, f := range yangtest.ProbeFiles() {
		write(t, dir, f.Name, string(f.Data))
	}
	extra, err := os.ReadFile("testdata/extra.yang")
	must(t, err)
	write(t, dir, "extra.yang", string(extra))
	return dir
}

func readTable(t *testing.T, name string) (rows []row) {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	if filepath.Ext(name) == ".yaml" {
		text, err = yaml.YAMLToJSONStrict(text)
		must(t, err)
	} else {
		text = slices.Concat([]byte("["), bytes.ReplaceAll(bytes.TrimSpace(text), []byte("\n"), []byte(",")), []byte("]"))
	}
	in := json.NewDecoder(bytes.NewReader(text))
	in.DisallowUnknownFields()
	must(t, in.Decode(&rows))
	return rows
}

const configHead = "apiVersion: plumb.dev/v1alpha1\nkind: Config\nmetadata: {name: a}\nspec:\n  targetName: leaf1\n  config:\n"

func configsAsJSON(t *testing.T, specs map[string]map[string]json.RawMessage) (text string) {
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		spec := map[string]json.RawMessage{"targetName": json.RawMessage(`"leaf1"`)}
		maps.Copy(spec, specs[name])
		doc, err := json.MarshalIndent(map[string]any{
			"apiVersion": "plumb.dev/v1alpha1", "kind": "Config", "metadata": map[string]string{"name": name}, "spec": spec,
		}, "", " ")
		must(t, err)
		text += "---\n" + string(doc) + "\n"
	}
	return text
}

// request writes the row's files. It also returns how many lines come before its items.
func (r row) request(t *testing.T, models string) (_ Request, offset int) {
	dir, text := t.TempDir(), r.YAML
	switch {
	case r.Items != "":
		text, offset = configHead+"  "+strings.ReplaceAll(r.Items, "\n", "\n  "), strings.Count(configHead, "\n")
	case r.Config != nil:
		text = configsAsJSON(t, map[string]map[string]json.RawMessage{"a": {"config": r.Config}})
	case r.Configs != nil:
		text = configsAsJSON(t, r.Configs)
	}
	also := r.Also
	if r.Secret != nil {
		value, err := json.Marshal(*r.Secret)
		must(t, err)
		also += fmt.Sprintf("\n---\n{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {k: %s}}", value)
	}
	request := Request{Schemas: []string{models}, Files: []string{write(t, dir, "config.yaml", text), write(t, dir, "also.yaml", also)}}
	if r.Base != nil {
		request.Base = []string{write(t, dir, "base.yaml", configsAsJSON(t, r.Base))}
	}
	if running := string(r.Running); r.Running != nil {
		if r.Running[0] == '"' {
			must(t, json.Unmarshal(r.Running, &running))
		}
		request.Running = write(t, dir, "running", running)
	}
	return request, offset
}

// eachRow asks the question of every row, and checks what all kinds of row have in common.
func eachRow(t *testing.T, question func(Request) (*Report, error), check func(*testing.T, row, *Report), tables ...string) {
	models := modelFolder(t)
	for _, table := range tables {
		for _, r := range readTable(t, table) {
			t.Run(r.Name, func(t *testing.T) {
				request, offset := r.request(t, models)
				report, err := question(request)
				if err != nil || r.Fails != "" {
					if err == nil || r.Fails == "" || !strings.Contains(err.Error(), r.Fails) {
						t.Fatalf("got the error %v, want %q", err, r.Fails)
					}
					r.checkHidden(t, err.Error())
					return
				}
				remarks := strings.Join(report.Remarks(), "\n")
				if !strings.Contains(remarks, r.Notes) {
					t.Errorf("got the remarks %q, want %q", remarks, r.Notes)
				}
				for _, format := range []Format{Text, JSON, YAML, Markdown} {
					r.checkHidden(t, printed(t, report, format)+remarks)
				}
				if got := each(report.Unchecked, func(p Problem) string { return p.Path }); !slices.Equal(got, r.Unchecked) {
					t.Errorf("got unchecked %q, want %q", got, r.Unchecked)
				}
				if r.checkErrors(t, report, offset) {
					check(t, r, report)
				}
			})
		}
	}
}

func printed(t *testing.T, report *Report, format Format) string {
	var out strings.Builder
	must(t, report.Print(&out, format))
	return out.String()
}

func (r row) checkHidden(t *testing.T, output string) {
	hidden := r.Hidden
	if r.Secret != nil {
		hidden = append(hidden, *r.Secret)
	}
	for _, text := range hidden {
		if strings.Contains(output, text) {
			t.Errorf("%q is in the output:\n%s", text, output)
		}
	}
}

// checkErrors reports whether there are none.
func (r row) checkErrors(t *testing.T, report *Report, offset int) bool {
	errs := slices.SortedFunc(slices.Values(report.Errors), byPosition)
	says := func(p Problem, text string) bool { return strings.Contains(p.Path+" "+p.Message, text) }
	if r.Rule != "" {
		if !slices.ContainsFunc(errs, func(p Problem) bool {
			return string(p.Rule) == r.Rule && says(p, r.Names) && (r.Line == 0 || r.Line == p.Line)
		}) {
			t.Errorf("got %v, want the rule %s naming %q on line %d", errs, r.Rule, r.Names, r.Line)
		}
		return false
	}
	if !slices.EqualFunc(errs, r.Errors, func(p Problem, want string) bool {
		parts := strings.SplitN(want, " ", 3)
		return (parts[0] == "*" || parts[0] == fmt.Sprint(p.Line-offset)) && parts[1] == string(p.Rule) && says(p, parts[2])
	}) {
		got := each(errs, func(p Problem) string { return fmt.Sprint(p.Line-offset, " ", p.Rule, " ", p.Path, " ", p.Message) })
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(r.Errors, "\n"))
	}
	return len(errs) == 0
}

func TestValidate(t *testing.T) {
	eachRow(t, Validate, func(t *testing.T, _ row, report *Report) {
		if got := printed(t, report, JSON); !strings.Contains(got, `"errors": []`) || report.Differs() {
			t.Errorf("got %s", got)
		}
	}, "cases/validate.jsonl", "validate.yaml", "sets.yaml")
}

func TestDiff(t *testing.T) {
	eachRow(t, Diff, func(t *testing.T, r row, report *Report) {
		var shown struct{ Deviations []map[string]any }
		must(t, json.Unmarshal([]byte(printed(t, report, JSON)), &shown))
		got := map[string]string{}
		for _, entry := range shown.Deviations {
			got[fmt.Sprint(entry["path"])] = fmt.Sprint(entry["reason"])
			for field, want := range r.Fields {
				if !reflect.DeepEqual(entry[field], want) {
					t.Errorf("got %v, want %s to be %v", entry, field, want)
				}
			}
		}
		if !maps.Equal(got, r.Want) || report.Differs() != (len(r.Want) > 0) {
			t.Errorf("got %v, want %v", got, r.Want)
		}
		if got := each(report.Unmanaged, func(u Unmanaged) string { return u.Path }); r.Unmanaged != nil && !slices.Equal(got, r.Unmanaged) {
			t.Errorf("got unmanaged %q, want %q", got, r.Unmanaged)
		}
	}, "cases/diff.jsonl", "cases/secrets.jsonl", "diff.yaml", "secrets.yaml")
}

func TestPlan(t *testing.T) {
	eachRow(t, Plan, func(t *testing.T, r row, report *Report) {
		got := each(report.Changes, func(c Change) string {
			return strings.Join(strings.Fields(fmt.Sprintf("%s %s %s %s %s", c.Config, c.Op, c.Path, []byte(c.From), []byte(c.To))), " ")
		})
		if !slices.Equal(got, r.Changes) {
			t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(r.Changes, "\n"))
		}
	}, "plan.yaml")
}
