package manifest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

func fromYAML[T any](t *testing.T, text string) (out T) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(text), &out); err != nil {
		t.Fatal(err)
	}
	return out
}

func oneItem(t *testing.T, item string) Content {
	return fromYAML[Content](t, "template: {spec: {config: ["+item+"]}}")
}

func asJSON(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func someInputs(t *testing.T) Inputs {
	in := fromYAML[Inputs](t, `
labels: {example.com/zone: b, role: leaf}
vars: {asn: 65001, up: true, vlans: [10, 20], odd: 'a]/b\', again: $(vars.asn), quotes: '", "x": "', star: "*"}`)
	in.Vars["big"] = v1alpha1.Value{Raw: []byte(`{"z": 18446744073709551615, "a": 1.10}`)}
	return in
}

func TestVariables(t *testing.T) {
	for item, want := range map[string]string{
		`{path: /a, value: "$(target.name)"}`:                                        `{"path":"/a","value":"leaf1"}`,
		`{path: /a, value: "$(vars.asn)"}`:                                           `{"path":"/a","value":65001}`,
		`{path: /a, value: {z: ["$(vars.vlans)"], b: "$(vars.up)"}}`:                 `{"path":"/a","value":{"b":true,"z":[[10,20]]}}`,
		`{path: /a, value: "$(vars.asn):$(labels.example.com/zone)"}`:                `{"path":"/a","value":"65001:b"}`,
		`{path: /a, value: "$(vars.big)"}`:                                           `{"path":"/a","value":{"a":1.10,"z":18446744073709551615}}`,
		`{path: /a, value: ["$(vars.again)", "x$(vars.again)"]}`:                     `{"path":"/a","value":["$(vars.asn)","x$(vars.asn)"]}`,
		`{path: /a, value: {d: "$(vars.quotes)."}}`:                                  `{"path":"/a","value":{"d":"\", \"x\": \"."}}`,
		`{path: /a, value: ["$$(vars.asn)", "$6$$x$", "$$$(", ")$$("]}`:              `{"path":"/a","value":["$(vars.asn)","$6$$x$","$$(",")$("]}`,
		`{path: "a[k='$(vars.odd)'][z=$(labels.example.com/zone)]/b", value: 1}`:     `{"path":"/a[k=a\\]/b\\\\][z=b]/b","value":1}`,
		`{path: /a, valueFrom: {secretKeyRef: {name: "pw-$(target.name)", key: k}}}`: `{"path":"/a","valueFrom":{"secretKeyRef":{"name":"pw-leaf1","key":"k"}}}`,

		`{path: /a, value: {b: ["$(vars.vlan)"]}}`:                              `template.spec.config[0].value.b[0]: $(vars.vlan): the Target has no "vlan" in spec.vars; did you mean "vlans"?`,
		`{path: "/a[k=$(labels.site)]", value: 1}`:                              `template.spec.config[0].path: $(labels.site): the Target has no label "site"`,
		`{path: "/a[k=$(vars.vlans)]", value: 1}`:                               `template.spec.config[0].path: $(vars.vlans) is a list or a map, so it can only be a whole value`,
		`{path: "/a[k=$(vars.star)]", value: 1}`:                                `template.spec.config[0].path: $(vars.star) is *, which would match every entry`,
		`{path: /a, valueFrom: {secretKeyRef: {name: "$(vars.star)", key: k}}}`: `template.spec.config[0].valueFrom.secretKeyRef.name: a Secret cannot be called "*"; its name takes small letters, digits, dots and dashes`,
	} {
		c := oneItem(t, item)
		if err := c.Check(); err != nil {
			t.Errorf("%s: Check: %v", item, err)
		}
		r, err := Render("base", "leaf1", c, someInputs(t))
		got := fmt.Sprint(err)
		if err == nil {
			got = asJSON(r.Config.Spec.Config[0])
		}
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", item, got, want)
		}
	}
}

func TestAKeyValueStaysOneKeyValue(t *testing.T) {
	c := oneItem(t, `{path: "/a[k=$(vars.v)][l=x]/b", value: 1}`)
	random, pieces := rand.New(rand.NewPCG(1, 2)), strings.Split("]|[|/|\\|\"|'| |\n|\r|\t|n|=|$(|é", "|")
	for range 2000 {
		var value string
		for range random.IntN(6) {
			value += pieces[random.IntN(len(pieces))]
		}
		r, err := Render("base", "leaf1", c, Inputs{Vars: map[string]v1alpha1.Value{"v": {Raw: []byte(asJSON(value))}}})
		if err != nil {
			t.Fatalf("%q: %v", value, err)
		}
		want := []path.Elem{{Name: "a", Keys: []path.Key{{Name: "k", Value: value}, {Name: "l", Value: "x"}}}, {Name: "b"}}
		if got, err := path.Split(r.Config.Spec.Config[0].Path); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q is read back as %q, %v", value, got, err)
		}
	}
}

const featured = `
template:
  metadata: {labels: {team: core}}
  spec:
    priority: 200
    deviationRules: [{path: "/interface[name=$(labels.role)]", action: Ignore}]
    config: [{path: "/interface[name=e0]", value: {mtu: 1500, description: "AS $(vars.asn)"}}]
features:
- {name: jumbo, config: [{path: "/interface[name=e0]/mtu", value: 9000}]}
- {name: small, deprecated: too slow, config: [{path: /interface, value: [{name: e0, mtu: 576}]}]}
- {name: needy, config: [{path: /system/hostname, value: $(vars.absent)}]}
editions: [{name: old, enable: [small]}, {name: new, enable: [jumbo], disable: [small]}]`

func TestFeaturesOverrideTheTemplateAndNotEachOther(t *testing.T) {
	for choice, want := range map[string]string{
		`{}`:                         `{"interface":[{"name":"e0","description":"AS 65001","mtu":576}]}`,
		`{features: {small: false}}`: `{"interface":[{"name":"e0","description":"AS 65001","mtu":1500}]}`,
		`{edition: new}`:             `{"interface":[{"name":"e0","description":"AS 65001","mtu":9000}]}`,
		`{features: {jumbo: true}}`:  `/interface[name=e0]/mtu: the features jumbo and small disagree, and both are on; turn one off`,
	} {
		in := someInputs(t)
		in.Choice = fromYAML[v1alpha1.SetChoice](t, choice)
		r, err := Render("base", "leaf1", fromYAML[Content](t, featured), in)
		if err != nil {
			t.Fatal(err)
		}
		compiled := Compile(yangtest.Probe(t).Root(), r.Config, nil)
		got := string(codec.EncodePlain(compiled.Partial.Tree))
		if compiled.Errors != nil {
			got = compiled.Errors[0].Error.Error()
		}
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", choice, got, want)
		}
	}
}

func TestWhatWasUsedGivesTheSameConfigOnceStored(t *testing.T) {
	c, in := fromYAML[Content](t, featured), someInputs(t)
	in.Choice = fromYAML[v1alpha1.SetChoice](t, `{edition: old, features: {needy: false, later: true}}`)
	before := asJSON(c)
	first, err := Render("base", "leaf1", c, in)
	if err != nil || asJSON(c) != before {
		t.Fatalf("%v, or the content has changed", err)
	}
	const used = `{"vars":{"asn":65001},"labels":{"role":"leaf"},"choice":{"edition":"old","features":{"needy":false}}}`
	if got := asJSON(first.Used); got != used || len(first.Warnings) != 2 {
		t.Errorf("used %s, and warns of %q", got, first.Warnings)
	}
	const config = `{"kind":"Config","apiVersion":"plumb.dev/v1alpha1","metadata":{"name":"base.leaf1","labels":{"plumb.dev/set":"base","team":"core"}},` +
		`"spec":{"targetName":"leaf1","priority":200,"deviationRules":[{"path":"/interface[name=leaf]","action":"Ignore"}],"config":[` +
		`{"path":"/interface[name=e0]","value":{"description":"AS 65001","mtu":1500}},{"path":"/interface","value":[{"mtu":576,"name":"e0"}],"feature":"small"}]}}`
	second, err := Render("base", "leaf1", fromYAML[Content](t, before), fromYAML[Inputs](t, used))
	if asJSON(first.Config) != config || asJSON(second.Config) != config {
		t.Errorf("got %s\nand %s, %v", asJSON(first.Config), asJSON(second.Config), err)
	}
}

func TestFaultsNameThePlace(t *testing.T) {
	for content, want := range map[string]string{
		`template: {spec: {config: [{path: /a, value: {b: "$(var.x)"}}]}}`:          `template.spec.config[0].value.b: "$(var.x)" is not a variable; write`,
		`template: {spec: {config: [{path: /a, value: "pa$(ss)word"}]}}`:            `template.spec.config[0].value: what follows $( is not a variable`,
		`template: {spec: {config: [{path: /a, value: "$(vars.x"}]}}`:               `template.spec.config[0].value: a $( has no closing )`,
		`template: {spec: {config: [{path: /a, value: "$(vars.$(vars.x))"}]}}`:      `is not a variable`,
		`template: {spec: {config: [{path: "/$(vars.x)/b", value: 1}]}}`:            `template.spec.config[0].path: variables work in`,
		`template: {spec: {config: [{path: /a, value: {$(vars.x): 1}}]}}`:           `variables work in`,
		`template: {spec: {deviationRules: [{path: "/a[k=$(labels.)]"}]}}`:          `template.spec.deviationRules[0].path: "$(labels.)" is not`,
		`features: [{name: f, config: [{path: "/a[k", value: 1}]}]`:                 `features[0].config[0].path: /a[k: a key is written`,
		`features: [{name: f, config: [{path: /a}]}]`:                               `features[0].config[0]: give either value or valueFrom`,
		`features: [{name: f}, {name: f}]`:                                          `features[1].name: "f" is given twice`,
		`{features: [{name: lldp}], editions: [{name: e, disable: [lldq]}]}`:        `editions[0].disable[0]: there is no feature "lldq"; did you mean "lldp"?`,
		`{features: [{name: f}], editions: [{name: e, enable: [f], disable: [f]}]}`: `editions[0].disable[0]: the edition both enables and disables "f"`,
		`template: {metadata: {labels: {"a b": c}}}`:                                `template.metadata.labels.a b: name part must`,
		`template: {metadata: {annotations: {plumb.dev/origin: c}}}`:                `template.metadata.annotations.plumb.dev/origin: keys under plumb.dev/`,
		`template: {metadata: {labels: {argocd.argoproj.io/instance: c}}}`:          `a GitOps tool would`,
	} {
		if err := fromYAML[Content](t, content).Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %v\nwant %s", content, err, want)
		}
	}
}

func TestWithRelease(t *testing.T) {
	base := fromYAML[Content](t, `{template: {spec: {priority: 7}}, edition: e}`)
	c, err := base.WithRelease("1.2.3", []byte(`{"config": [{"path": "/a", "value": 9007199254740993}], "editions": [{"name": "e"}]}`))
	const want = `{"template":{"spec":{"priority":7,"config":[{"path":"/a","value":9007199254740993}]}},"editions":[{"name":"e"}],"edition":"e","version":"1.2.3"}`
	if err != nil || asJSON(c) != want {
		t.Errorf("got %s, %v", asJSON(c), err)
	}
	for _, bad := range []string{
		``, `null`, `[]`, `{} {}`, `{"Config": []}`, `{"config": [], "config": []}`, `{"config": [{"path": "/a", "value": null}]}`,
		`{"config": [{"path": "/a", "value": 1, "operation": "replace"}]}`, `{"features": [{"name": "a b"}]}`,
		`{"config": [{"path": "/a", "value": ` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + `}]}`,
		`{}` + strings.Repeat(" ", MaxContentSize),
	} {
		if _, err := base.WithRelease("1.2.3", []byte(bad)); err == nil || !strings.HasPrefix(err.Error(), "release 1.2.3: ") {
			t.Errorf("%.80s gives %v", bad, err)
		}
	}
}

func TestOutputIsBounded(t *testing.T) {
	in := Inputs{Vars: map[string]v1alpha1.Value{"v": {Raw: []byte(asJSON(strings.Repeat("x", 100_000)))}}}
	for item, want := range map[string]string{
		`{path: /a, value: "` + strings.Repeat("$(vars.v)", 50_000) + `"}`: "over the limit of 1 MiB",
		`{path: "/a[k=$(vars.v)]", value: 1}`:                              "longer than 16384 bytes",
	} {
		if _, err := Render("base", "leaf1", oneItem(t, item), in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEveryTargetGetsAValidConfigName(t *testing.T) {
	seen := map[string]bool{}
	for _, set := range []string{"base", strings.Repeat("s", 243), strings.Repeat("s", 253)} {
		for _, target := range []string{"leaf1", "unmanaged", "a.unmanaged", strings.Repeat("t", 63)} {
			name := ConfigName(set, target)
			if validation.IsDNS1123Subdomain(name) != nil || strings.HasSuffix(name, v1alpha1.UnmanagedSuffix) || seen[name] {
				t.Errorf("%s and %s give %s", set, target, name)
			}
			seen[name] = true
		}
	}
	if !seen["base.leaf1"] {
		t.Error("an ordinary name is changed")
	}
}
