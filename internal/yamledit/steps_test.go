package yamledit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	kubeyaml "sigs.k8s.io/yaml"
)

// layouts returns an object as people write it.
func layouts(object []byte) []string {
	parsed, _ := parseValue(object)
	var indented bytes.Buffer
	_ = json.Indent(&indented, object, "", "  ")
	return []string{
		strings.Join(style{}.block(parsed), " # c\n") + "\n",
		strings.Join(style{}.block(parsed), "\r\n  # c\r\n"),
		strings.Join(style{}.block(parsed), "\n"),
		style{}.inline(parsed),
		strings.ReplaceAll(indented.String(), "\n", " # c\n"),
	}
}

// again returns an operation like op on the list /v, which has n items.
func (r dice) again(op Op, n int) Op {
	i, item := r.IntN(n), fmt.Appendf(nil, `{"k":%d,"l":[]}`, n)
	switch op.Op {
	case "add":
		return Op{Op: op.Op, Path: fmt.Sprint("/v/", n), Value: item}
	case "move":
		return Op{Op: op.Op, From: fmt.Sprint("/v/", i), Path: fmt.Sprint("/v/", r.IntN(i+1))}
	default:
		return Op{Op: op.Op, Path: fmt.Sprint("/v/", i), Value: item}
	}
}

func TestALongPatchReadsAsThePatchedValue(t *testing.T) {
	for seed := range uint64(500) {
		r := dice{rand.New(rand.NewPCG(seed, 1))}
		items := make([]any, 1+r.IntN(8))
		for i := range items {
			items[i] = map[string]any{"k": r.value(2), "l": r.text(), "m": i}
		}
		want, _ := json.Marshal(map[string]any{"kind": "K", "metadata": map[string]any{"name": "a"}, "v": items})
		file := layouts(want)[seed%5]
		var patch []Op
		for range r.IntN(20) {
			var now struct{ V []any }
			_ = json.Unmarshal(want, &now)
			op := r.op("/v", now.V)
			if len(patch) > 0 && len(now.V) > 0 && r.IntN(2) == 0 {
				op = r.again(patch[len(patch)-1], len(now.V))
			}
			if op.Path == "/v" {
				continue
			}
			text, _ := json.Marshal([]Op{op})
			theirs, err := jsonpatch.DecodePatch(text)
			if err == nil {
				want, err = theirs.Apply(want)
			}
			if patch = append(patch, op); err != nil {
				t.Fatal(err)
			}
		}
		edited, err := Apply([]byte(file), Object{1, "K", "a"}, patch)
		if got, _ := kubeyaml.YAMLToJSON(edited); err != nil || got == nil || !jsonpatch.Equal(got, want) {
			text, _ := json.Marshal(patch)
			t.Fatalf("seed %d: %s: %v\nbefore:\n%s\nafter:\n%s\nwant %s", seed, text, err, file, edited, want)
		}
	}
}

func TestAPatchCostsItsLengthAndTheFileNotTheirProduct(t *testing.T) {
	at := func(format string, args ...any) string { return "/v/" + fmt.Sprintf(format, args...) }
	for name, opsFor := range map[string]func(i, n int) []Op{
		"append":              func(i, n int) []Op { return []Op{{Op: "add", Path: at("%d", n+i), Value: []byte(`{"a":1}`)}} },
		"remove from the top": func(int, int) []Op { return []Op{{Op: "remove", Path: at("0")}} },
		"remove from the end": func(i, n int) []Op { return []Op{{Op: "remove", Path: at("%d", n-1-i)}} },
		"reverse":             func(i, _ int) []Op { return []Op{{Op: "move", From: at("%d", i), Path: at("0")}} },
		"reshape each": func(i, _ int) []Op {
			return []Op{{Op: "remove", Path: at("%d/a", i)}, {Op: "add", Path: at("%d/c", i), Value: []byte(`[1]`)}, {Op: "replace", Path: at("%d/c/0", i), Value: []byte(`2`)}}
		},
	} {
		allocations := func(n int) float64 {
			object, _ := json.Marshal(map[string]any{"kind": "K", "metadata": map[string]any{"name": "a"}, "v": slices.Repeat([]any{map[string]int{"a": 1, "b": 2}}, n)})
			var patch []Op
			for i := range n {
				patch = append(patch, opsFor(i, n)...)
			}
			return testing.AllocsPerRun(1, func() {
				for _, file := range layouts(object) {
					if _, err := Apply([]byte(file), Object{1, "K", "a"}, patch); err != nil {
						t.Fatalf("%s: %v", name, err)
					}
				}
			})
		}
		if small, large := allocations(20), allocations(200); large > 12*small {
			t.Errorf("%s: %v allocations for 200 items, and %v for 20", name, large, small)
		}
	}
}
