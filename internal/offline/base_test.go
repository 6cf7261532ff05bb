package offline

import (
	"fmt"
	"strings"
	"testing"
)

func object(kind, name, spec string) string {
	return fmt.Sprintf("---\napiVersion: plumb.dev/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: {%s}\n", kind, name, spec)
}

func schemaWith(name, sensitive string) string {
	return object("Schema", name, "sources: [{directory: m}], sensitive: ["+sensitive+"]")
}

func targetWith(schemaName string) string {
	return object("Target", "leaf1", "address: '192.0.2.1:57400', schemaName: "+schemaName)
}

func configWith(name, policy, items string) string {
	return object("Config", name, "targetName: leaf1, "+policy+"config: ["+items+"]")
}

func setWith(policy, items string) string {
	return object("ConfigSet", "all", "targetSelector: {}, template: {spec: {"+policy+"config: ["+items+"]}}")
}

const (
	oldCommunity    = `{path: /extra/community, value: hush-old}`
	newCommunity    = `{path: /extra/community, value: hush-new}`
	secretCommunity = `{path: /extra/community, valueFrom: {secretKeyRef: {name: s, key: k}}}`
	unknownItem     = `{path: /extra/nonsense, value: 1}`
	lackingVariable = `{path: /extra/no, value: $(vars.rack)}`
	hostname        = `{path: /system/hostname, value: leaf1}`
	orphaning       = "deletionPolicy: Orphan, "
)

// planOf returns the plan in every format with its remarks, or else why there is none.
func planOf(t *testing.T, files, base string) (output string, planned bool) {
	dir := t.TempDir()
	report, err := Plan(Request{
		Schemas: []string{modelFolder(t)}, Files: []string{write(t, dir, "new.yaml", files)}, Base: []string{write(t, dir, "old.yaml", base)},
		Running: write(t, dir, "leaf1.json", `{"system": {"hostname": "leaf1"}, "extra": {"community": "hush-old", "no": "plain"}}`),
	})
	if err != nil {
		return err.Error(), false
	}
	for _, format := range []Format{Text, JSON, YAML, Markdown} {
		output += printed(t, report, format)
	}
	return output + strings.Join(report.Remarks(), "\n"), len(report.Errors) == 0
}

func wantMasked(t *testing.T, cases map[string][2]string) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			if got, planned := planOf(t, c[0], c[1]); !planned || !strings.Contains(got, "(sensitive)") || strings.Contains(got, "hush") {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestWhatEitherVersionCallsSensitiveIsMasked(t *testing.T) {
	marking, target := schemaWith("lab", "/extra/community"), targetWith("lab")
	before, after := configWith("a", "", oldCommunity), configWith("a", "", newCommunity)
	base := marking + target + before
	wantMasked(t, map[string][2]string{
		"everything goes":                 {"", base},
		"the Schema goes":                 {target + after, base},
		"the path leaves the Schema":      {schemaWith("lab", "") + target + after, base},
		"the Target takes another Schema": {marking + schemaWith("other", "") + targetWith("other") + after, base},
		"the Schemas are given once":      {marking + schemaWith("other", "") + targetWith("other") + after, target + before},
		"there is no Target":              {after, marking + before},
		"the base has only the Schema":    {target + after, marking},
		"the path is new":                 {marking + target + after, schemaWith("lab", "") + target + before},
		"a mistake is mended":             {target + after, schemaWith("lab", `/extra/nonsense, '/extra/trap[secret=a/b]/host', /extra/community`) + target + before},
	})
}

func TestALeafThatTheBaseTakesFromASecretIsMasked(t *testing.T) {
	after, target := configWith("a", "", newCommunity), targetWith("lab")
	const otherKey = "---\n{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {l: x}}\n"
	wantMasked(t, map[string][2]string{
		"a valid Config":              {after, configWith("a", "", secretCommunity)},
		"an invalid Config":           {after, configWith("a", "", secretCommunity+","+unknownItem)},
		"the item is what is invalid": {after, configWith("a", "", oldCommunity+","+secretCommunity)},
		"the Secret lacks the key":    {after, configWith("a", "", secretCommunity) + otherKey},
		"an orphan":                   {after, configWith("b", orphaning, secretCommunity)},
		"an invalid orphan":           {after, configWith("b", orphaning, secretCommunity+","+unknownItem)},
		"the loser of a conflict":     {after, configWith("a", "", oldCommunity) + configWith("b", "", secretCommunity)},
		"a replacement":               {configWith("a", "", `{path: /extra, operation: Replace, value: {mode: "on"}}`), configWith("a", "", secretCommunity+","+unknownItem)},
		"a set that turns to a release": {
			target + after + object("ConfigSet", "all", "targetSelector: {}, release: {graphURL: 'https://example.com/g', channel: stable, publicKeyRef: {name: k, key: k}}"),
			setWith("", secretCommunity),
		},
		"a set that cannot be rendered": {target + setWith("", newCommunity), setWith("", secretCommunity+","+lackingVariable)},
	})
}

func TestTheBaseMasksNoMoreThanItMust(t *testing.T) {
	target, after := targetWith("lab"), configWith("a", "", `{path: /extra/no, value: other}`)
	for name, base := range map[string]string{
		"another device's Schema": schemaWith("lab", "") + schemaWith("other", "/extra/no") + target,
		"another leaf":            configWith("a", "", secretCommunity+","+unknownItem),
	} {
		if got, planned := planOf(t, target+after, base); !planned || !strings.Contains(got, `"plain"`) {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestADeletionThatCannotBePlannedStopsThePlan(t *testing.T) {
	const sdcSet = "---\napiVersion: config.sdcio.dev/v1alpha1\nkind: ConfigSet\nmetadata: {name: all}\n" +
		"spec: {target: {targetSelector: {matchLabels: {role: leaf}}}, config: [{path: /, value: {extra: {community: hush-old}}}]}\n"
	same, target, broken := configWith("same", "", hostname), targetWith("lab"), secretCommunity+","+unknownItem
	for _, c := range []struct {
		name, files, base string
		planned           bool
		want              string
	}{
		{"the last Config", "", configWith("a", "", broken), false, "give --base its last good version"},
		{"one Config of two", same, same + configWith("a", "", broken), false, "leave it out of --base if it was never applied"},
		{"an invalid set", target + same, same + setWith("", broken), false, "give --base its last good version"},
		{"a set that cannot be rendered", target + same, same + setWith("", lackingVariable), false, "give --base its last good version"},
		{"a set with a broken selector", target + same, same + strings.Replace(setWith("", hostname), "{}", "{matchLabels: {a: 'b c'}}", 1), false, "give --base its last good version"},
		{"the loser of a conflict", same, same + configWith("z", "", `{path: /system/hostname, value: z}`), true, "Config z disagrees with another in the base"},
		{"an orphan", same, same + configWith("a", orphaning, broken), true, "counts as never applied"},
		{"a set of orphans", target + same, same + setWith(orphaning, lackingVariable), true, "counts as never applied"},
		{"a set that is mended", target + setWith("", hostname), setWith("", lackingVariable), true, "counts as never applied"},
		{"SDC's set and no Target", same, same + sdcSet, false, "ConfigSet all: it selects Targets by label, and the files hold none"},
		{"plumb's set and no Target", same, same + setWith("", hostname), false, "ConfigSet all: it selects Targets by label, and the files hold none"},
		{"SDC's set that selects none", target + same, same + sdcSet, true, "ConfigSet all selects no Target in the base"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got, planned := planOf(t, c.files, c.base); planned != c.planned || !strings.Contains(got, c.want) || strings.Contains(got, "hush") {
				t.Errorf("planned is %v, with %s\nwant %v, with %q", planned, got, c.planned, c.want)
			}
		})
	}
}
