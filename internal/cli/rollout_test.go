package cli

import (
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/manifest"
)

func objectOf[T any](t *testing.T, text string) *T {
	t.Helper()
	object := new(T)
	if err := yaml.UnmarshalStrict([]byte(text), object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestAWatchEndsOnlyOnAStatusThatIsCurrent(t *testing.T) {
	const ready, stalled = `{type: Ready, status: "True"}`, `{type: Ready, status: "False"}, {type: Stalled, status: "True"}`
	const goesOn = -1
	for _, tc := range []struct {
		metadata, phase, conditions string
		want                        int
	}{
		{``, "Complete", ready, exitFine},
		{`generation: 1`, "Complete", ready, goesOn},
		{``, "Complete", `{type: Ready, status: "False"}`, goesOn},
		{``, "Complete", stalled, exitDiffers},
		{``, "Waiting", stalled, goesOn},
		{``, "Halted", stalled, exitDiffers},
		{`annotations: {plumb.dev/reconcile: x}`, "Halted", stalled, goesOn},
		{``, "RollingBack", stalled, goesOn},
		{``, "RolledBack", stalled, exitDiffers},
	} {
		set := objectOf[v1alpha1.ConfigSet](t, `{metadata: {`+tc.metadata+`}, status: {rollout: {phase: `+tc.phase+`}, conditions: [`+tc.conditions+`]}}`)
		got := goesOn
		if ended, err := rolloutOutcome(set); ended {
			got = report(&strings.Builder{}, err)
		}
		if got != tc.want {
			t.Errorf("%+v gives %d", tc, got)
		}
	}
}

const midRollout = `
metadata: {name: base}
spec: {rollout: {steps: [{percent: 25}, {percent: 100}]}}
status:
  targets: 8
  updated: 2
  conditions: [{type: Ready, status: "False", message: holding}]
  rollout: {revision: abc, version: 1.2.0, phase: Waiting, step: 1, total: 8, done: 2, until: "2030-01-01T01:00:00Z"}
  versions: [{version: 1.2.0, targets: 2}, {version: 1.1.0, targets: 6}]
  warnings: [telnet is deprecated]
  attention: [{name: leaf3, state: Unavailable, message: "no \e[2Jroute to this host, nor to any other host that is near it"}]`

func TestTheRolloutPage(t *testing.T) {
	var page strings.Builder
	if err := printRollout(&page, objectOf[v1alpha1.ConfigSet](t, midRollout), time.Date(2030, 1, 1, 0, 30, 0, 0, time.UTC)); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"abc (release 1.2.0)", "Waiting, step 1 of 2 (25%)", "[#####...............] 2 of 8 done", ", in 30m0s\n",
		"1.2.0 on 2, 1.1.0 on 6", "telnet is deprecated", `leaf3    Unavailable   no \u001b[2Jroute`,
	} {
		if !strings.Contains(page.String(), want) {
			t.Errorf("%q is not in:\n%s", want, &page)
		}
	}
}

func TestATerminalIsDrawnOver(t *testing.T) {
	var screen strings.Builder
	set := objectOf[v1alpha1.ConfigSet](t, midRollout)
	set.Status.Rollout.Until = nil
	show := screenViewer(&screen, func() (int, int) { return 40, 6 })
	for _, last := range []bool{false, false, true} {
		if err := show(set, last); err != nil {
			t.Fatal(err)
		}
	}
	pages := strings.Split(screen.String(), "\r\x1b[5A\x1b[J")
	if len(pages) != 2 || strings.Count(pages[0], "\n") != 5 || !strings.HasSuffix(pages[1], "near it\n") {
		t.Fatalf("got %q", pages)
	}
	for line := range strings.Lines(pages[0]) {
		if len([]rune(line)) > 40 {
			t.Errorf("%q would wrap", line)
		}
	}
}

func TestFeaturesTellWhatATargetHasFromWhatItWouldGet(t *testing.T) {
	set := objectOf[v1alpha1.ConfigSet](t, `
metadata: {name: base}
spec:
  targetSelector: {matchLabels: {role: leaf}}
  features: [{name: lldp, config: [{path: /a, value: 1}]}, {name: ntp, config: [{path: /b, value: 1}]}, {name: bare, config: []}]
  editions: [{name: old, enable: [lldp, bare]}]`)
	config := objectOf[v1alpha1.Config](t, `spec: {config: [{path: /c}, {feature: lldp}, {feature: gone}]}`)
	const leaf = `metadata: {labels: {role: leaf}}`
	for target, want := range map[string]string{
		leaf + "\nspec: {sets: {base: {features: {ntp: true}}}}": `ConfigSet base, edition old
  lldp   on    edition old turns it on
  ntp    on    the Target turns it on; still off until the Target's turn
  bare   on    edition old turns it on
  gone   off   the ConfigSet no longer gives it; still on until the Target's turn
`,
		leaf + "\nspec: {sets: {base: {edition: new}}}": `ConfigSet base
  lldp   on   the Target keeps it
  gone   on   the Target keeps it
  error: the Target keeps what it has: there is no edition "new", only "old"
`,
		"{}": `ConfigSet base
  lldp   off   the ConfigSet no longer gives it; still on until the Target's turn
  gone   off   the ConfigSet no longer gives it; still on until the Target's turn
  note: the ConfigSet is leaving this Target
`,
	} {
		var got strings.Builder
		err := printFeatures(&got, []setFeatures{featuresOf(set, manifest.SetContent(set), objectOf[v1alpha1.Target](t, target), config)})
		if err != nil || got.String() != want {
			t.Errorf("%s gives %v:\n%s", target, err, &got)
		}
	}
}
