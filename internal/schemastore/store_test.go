package schemastore

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"weak"

	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

// outcome gives the error, or else the names, those not implemented in brackets.
func outcome(files []schema.File, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var names []string
	for _, f := range files {
		if !f.Implement {
			f.Name = "[" + f.Name + "]"
		}
		names = append(names, f.Name)
	}
	return strings.Join(names, " ")
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	words, isError := strings.CutPrefix(want, "error: ")
	if got != want && (!isError || !strings.HasPrefix(got, "error: ") || !strings.Contains(got, words)) {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestGlobsChooseWhatIsImplemented(t *testing.T) {
	fsys := fstest.MapFS{"a.yang": {}, "m/b.yang": {}, "m/n/tools.yang": {}, "README": {}, ".git/c.yang": {}, "m/._b.yang": {}}
	for _, c := range []struct{ include, exclude, want string }{
		{"", "", "a.yang m/b.yang m/n/tools.yang"},
		{"m/**", "", "[a.yang] m/b.yang m/n/tools.yang"},
		{"./m/*.yang a.yang", "", "a.yang m/b.yang [m/n/tools.yang]"},
		{"m/**", "*tools*", "[a.yang] m/b.yang [m/n/tools.yang]"},
		{"a.yang x/**", "", `error: include "x/**" matches no YANG file`},
		{"", "[", `error: "[" is not a valid glob`},
	} {
		expect(t, outcome(ReadFS(fsys, strings.Fields(c.include), strings.Fields(c.exclude))), c.want)
	}
	expect(t, outcome(ReadFS(fstest.MapFS{"README": {}}, nil, nil)), "error: no YANG file")
}

func TestConfigMapKeysAreFiles(t *testing.T) {
	data := map[string][]byte{"b.yang": nil, "a.yang": nil, "notes": nil}
	expect(t, outcome(ReadMap(data, nil, []string{"b*"})), "a.yang [b.yang]")
	expect(t, outcome(ReadMap(nil, nil, nil)), "error: no YANG file")
}

func TestLimitsAreRefused(t *testing.T) {
	large := make([]byte, schema.MaxFileBytes+1)
	many := func(n int, data []byte) map[string][]byte {
		all := map[string][]byte{}
		for i := range n {
			all[fmt.Sprint(i, ".yang")] = data
		}
		return all
	}
	expect(t, outcome(ReadFS(fstest.MapFS{"a.yang": {Data: large}}, nil, nil)), "error: a.yang is larger than the limit")
	expect(t, outcome(ReadMap(many(9, large[1:]), nil, nil)), "error: in all")
	expect(t, outcome(ReadMap(many(schema.MaxFiles+1, nil), nil, nil)), "error: more YANG files than the limit")
	expect(t, outcome(ReadFS(fstest.MapFS{strings.Repeat("d/", maxDepth+1) + "a.yang": {}}, nil, nil)), "error: nest deeper")
}

func TestADirectoryCannotLeaveItsRoot(t *testing.T) {
	base := t.TempDir()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"outside/o.yang", "root/plain/a.yang", "root/mounted/..2026/a.yang"} {
		must(os.MkdirAll(filepath.Join(base, filepath.Dir(name)), 0o700))
		must(os.WriteFile(filepath.Join(base, name), nil, 0o600))
	}
	root := filepath.Join(base, "root")
	for link, target := range map[string]string{
		"mounted/..data": "..2026", "mounted/a.yang": "..data/a.yang", "linked/to": "../plain", "linked/stale": "gone",
		"out": "../outside", "leak/o.yang": "../../outside/o.yang", "loop/again": ".", "dangling/a.yang": "gone",
		"absolute/o.yang": filepath.Join(base, "outside/o.yang"), "chain/next": "../out", "probe/a.yang": "../../absent",
	} {
		must(os.MkdirAll(filepath.Join(root, filepath.Dir(link)), 0o700))
		must(os.Symlink(target, filepath.Join(root, link)))
	}
	for dir, want := range map[string]string{
		"plain/": "a.yang", filepath.Join(root, "plain"): "a.yang", "mounted": "a.yang", "linked": "to/a.yang",
		"../outside": "error: outside the schema root", filepath.Join(base, "outside"): "error: outside the schema root",
		"out": "error: escapes", "leak": "error: escapes", "loop": "error: symbolic link", "dangling": "error: a.yang: following",
		"absolute": "error: escapes", "chain": "error: escapes", "plain/../../outside": "error: outside the schema root",
		root + "-sibling": "error: outside the schema root", "out/absent": "error: escapes", "probe": "error: escapes",
		"gone": `error: directory "gone"`, "plain/a.yang": "error: is a file",
	} {
		expect(t, outcome(ReadDir(root, dir, nil, nil)), want)
	}
	expect(t, outcome(ReadDir(filepath.Join(root, "plain"), "", nil, nil)), "a.yang")
}

func TestEqualContentSharesOneSchema(t *testing.T) {
	var cache Cache
	var schemas [4]*schema.Schema
	var digests [4]string
	var wg sync.WaitGroup
	for i := range schemas {
		wg.Go(func() {
			files := yangtest.ProbeFiles()
			if i%2 == 1 {
				slices.Reverse(files)
			}
			schemas[i], digests[i], _ = cache.Compile(files, schema.Options{})
		})
	}
	wg.Wait()
	for i := range schemas {
		if schemas[i] == nil || schemas[i] != schemas[0] || digests[i] != digests[0] {
			t.Fatalf("got %v with %v", schemas, digests)
		}
	}
	for name, change := range map[string]func(*schema.File){
		"data":      func(f *schema.File) { f.Data = append(f.Data, '\n') },
		"implement": func(f *schema.File) { f.Implement = false },
	} {
		files := yangtest.ProbeFiles()
		change(&files[1])
		if s, digest, err := cache.Compile(files, schema.Options{}); err != nil || s == schemas[0] || digest == digests[0] {
			t.Errorf("other %s: got %p, %s, %v", name, s, digest, err)
		}
	}
	for _, o := range []schema.Options{{Features: []string{}}, {Sensitive: []string{"/system/banner"}}} {
		if s, digest, err := cache.Compile(yangtest.ProbeFiles(), o); err != nil || s == schemas[0] || digest == digests[0] {
			t.Errorf("with %#v: got %p, %s, %v", o, s, digest, err)
		}
	}
}

func TestASchemaStaysOnlyWhileItIsHeld(t *testing.T) {
	var cache Cache
	get := func() *schema.Schema {
		s, _, err := cache.Compile(yangtest.ProbeFiles(), schema.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	root := get().Root()
	runtime.GC()
	if get().Root() != root {
		t.Error("a schema was compiled again while its root was held")
	}
	dropped := weak.Make(get())
	runtime.GC()
	if dropped.Value() != nil {
		t.Error("the cache keeps a schema alive")
	}
	if _, _, err := cache.Compile(nil, schema.Options{}); err == nil || len(cache.compiled)+len(cache.compiling) != 0 {
		t.Errorf("after a failure: got %v, and the cache holds %v", err, cache.compiled)
	}
}
