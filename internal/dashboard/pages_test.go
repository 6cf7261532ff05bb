package dashboard

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/plumb-net/plumb/dataserver/api"
)

const leaf1 = "/targets/net/leaf1"

// deviate gives leaf1 a Deviation, in place of any that it had.
func (w *world) deviate(recorded, entries, status string) {
	w.change(func() { w.objects["deviations"] = nil })
	w.add("Deviation", "uplinks", `, "finalizers": ["plumb.dev/reject"], "annotations": {"plumb.dev/recorded": "`+recorded+`"}`,
		`"spec": {"targetName": "leaf1", "configName": "uplinks", "deviations": {`+entries+`}}, "status": {`+status+`}`)
}

// addFleet adds Targets of which every hundredth is unreachable, and the tenth deviated.
func (w *world) addFleet(size int) {
	for n := 1; n <= size; n++ {
		name, ready, reason, sync := fmt.Sprint("leaf", n), "True", "Connected", `"True"`
		switch {
		case n%100 == 0:
			ready, reason = "False", "Unreachable"
		case n%10 == 0:
			sync = `"False", "reason": "Deviated"`
			w.add("Deviation", name, "", fmt.Sprintf(`"spec": {"targetName": %q, "configName": %[1]q, "deviations": {"/mtu": {"changedBy": "user%d"}}}`, name, n))
		}
		w.addTarget(name, fmt.Sprintf(`, "labels": {"pod": "p%d"}`, n%4), ready, reason)
		w.add("Config", name, "", fmt.Sprintf(`"spec": {"targetName": %q},
			"status": {"conditions": [{"type": "Ready", "status": "True"}, {"type": "InSync", "status": %s}]}`, name, sync))
	}
}

func TestAThousandTargetsAreCountedSortedSearchedAndPaged(t *testing.T) {
	w := newWorld(t, Options{})
	w.addFleet(1000)
	w.signIn()
	page := w.shows("/", "<b>1000</b>", "<b>10</b>", "Unreachable", "<b>0</b>", "Failing", "<b>90</b>", "Deviated", "<b>900</b>", "In sync",
		">leaf100<", ">leaf200<", ">leaf1000<", ">leaf10<", "user10", ">leaf20<", "1–100 of 1000")
	if rows := strings.Count(page, "data-row"); rows != pageSize {
		t.Errorf("the page has %d rows", rows)
	}
	w.shows("/?state=InSync&page=99", ">leaf999<", "801–900 of 900", "?page=8&amp;state=InSync", `!rel="next"`)
	w.shows("/?page=-1&q=POD%3Dp2+/mtu", "<b>50</b>", ">leaf10<", ">leaf30<", "!>leaf20<")
	w.shows("/?q=user990", "<b>1</b>", ">leaf990<")
	w.shows("/?state=Held", "No device matches")
}

func BenchmarkFleetOfAThousand(b *testing.B) {
	w := newWorld(b, Options{})
	w.addFleet(1000)
	w.signIn()
	size := len(w.shows("/"))
	for b.Loop() {
		w.shows("/")
	}
	b.ReportMetric(float64(size), "B/page")
}

func TestTextStaysTextOnEveryPage(t *testing.T) {
	const (
		text  = "\"><script>x</script>\x1b[2J\u202e"
		shown = `&gt;&lt;script&gt;x&lt;/script&gt;\u001b[2J\u202e`
	)
	w := newWorld(t, Options{})
	fill := strings.NewReplacer("TEXT", quoted(text), "SERVED", w.served).Replace
	w.add("Target", "leaf1", fill(`, "annotations": {"plumb.dev/hold-until": "2100-01-01T00:00:00Z", "plumb.dev/hold-reason": TEXT}`),
		fill(`"spec": {}, "status": {SERVED, "conditions": [{"type": "Ready", "status": "False", "message": TEXT}, {"type": "Held", "status": "True"}]}`))
	w.add("ConfigSet", "base", "", fill(`"status": {"warnings": [TEXT], "attention": [{"name": "leaf1", "state": "Failed", "message": TEXT}]}`))
	w.deviate("1", fill(`TEXT: {"reason": "Changed", "intended": {TEXT: 1}, "value": TEXT, "changedBy": TEXT}`), fill(`"pending": {"/a": {"cause": TEXT}}`))
	w.change(func() {
		w.leaves = []*api.Leaf{{Path: text, Value: quoted(text), Intended: "not JSON" + text}}
		w.records = []*api.Record{{Action: text, Target: "leaf1", Path: text, From: quoted(text), ChangedBy: text}}
	})
	w.signIn()
	for pattern := range routes {
		if path, ok := strings.CutPrefix(strings.NewReplacer(devicePattern, leaf1, "{$}", "").Replace(pattern), "GET "); ok {
			w.shows(path+"?"+url.Values{"config": {"uplinks"}, "path": {text}, "under": {text}}.Encode(), shown, "!<script>", "!\x1b", "!\u202e")
		}
	}
	// The link carries the path as it is, and not as it is shown.
	link := regexp.MustCompile(`href="([^"]*/reject[^"]*)"`).FindStringSubmatch(w.shows(leaf1))
	w.shows(html.UnescapeString(link[1]), "Reject this deviation")
}

var seenField = regexp.MustCompile(`name="seen" value="(\w+)"`)

func (w *world) look(path string, texts ...string) url.Values {
	w.t.Helper()
	return url.Values{"seen": seenField.FindStringSubmatch(w.shows(path, texts...))[1:]}
}

func TestOnlyTheValueThatWasSeenIsRejected(t *testing.T) {
	const (
		reject  = leaf1 + "/reject?config=uplinks&path=/mtu"
		changed = `"/mtu": {"reason": "Changed", "intended": 9000, "value": 1400}`
		secret  = `"/mtu": {"reason": "Changed", "sensitive": true}`
		written = `deviations/uplinks {"metadata":{"resourceVersion":"1"},"spec":{"deviations":{"/mtu":null}}}`
	)
	w := newWorld(t, Options{})
	w.addTarget("leaf1", "", "True", "Connected")
	w.signIn()
	for _, c := range []struct{ seen, shows, now, status, write string }{
		{changed, "1400", changed + `, "/other": {"reason": "Missing"}`, "", written},
		{changed, "1400", strings.Replace(changed, "1400", "1300", 1), "", ""},
		{changed, "1400", "", "", ""},
		{changed, "1400", changed, `"pending": {"/mtu": {"cause": "busy"}}`, ""},
		{secret, "a secret, not shown", secret, "", ""},
	} {
		w.deviate("before", c.seen, "")
		form := w.look(reject, c.shows)
		w.deviate("after", c.now, c.status)
		want := http.StatusConflict
		if c.write != "" {
			want = http.StatusSeeOther
		}
		w.ask(http.StatusConflict, "POST "+reject, nil)
		if w.ask(want, "POST "+reject, form); w.written() != c.write {
			t.Errorf("%+v: another write was sent", c)
		}
	}
	w.ask(http.StatusConflict, "POST /targets/net/leaf2/reject?config=uplinks&path=/mtu", w.look(reject))
}

func TestAHoldIsNeverCutShortUnseen(t *testing.T) {
	w := newWorld(t, Options{})
	heldFor := func(d time.Duration) {
		w.change(func() { w.objects["targets"] = nil })
		w.addTarget("leaf1", `, "annotations": {"plumb.dev/hold-until": "`+time.Now().Add(d).Format(time.RFC3339)+`"}`, "True", "Connected")
	}
	w.addTarget("leaf1", `, "annotations": {"plumb.dev/hold-until": "next week"}`, "True", "Connected")
	w.signIn()
	w.ask(http.StatusConflict, "POST "+leaf1+"/hold", url.Values{"for": {"24 hours"}})
	heldFor(2 * time.Hour)
	w.ask(http.StatusBadRequest, "POST "+leaf1+"/hold", url.Values{"for": {"-1h"}})
	w.ask(http.StatusBadRequest, "POST "+leaf1+"/hold", url.Values{"for": {"4 hours"}, "reason": {strings.Repeat("é", 501)}})
	w.ask(http.StatusConflict, "POST "+leaf1+"/hold", url.Values{"for": {"1 hour"}})
	form := w.look(leaf1 + "/end-hold")
	heldFor(3 * time.Hour)
	w.ask(http.StatusConflict, "POST "+leaf1+"/end-hold", form)
	for _, recorded := range []string{"a new Deviation", "another secret"} {
		form = w.look(leaf1 + "/end-hold")
		w.deviate(recorded, `"/password": {"reason": "Changed", "sensitive": true}`, "")
		w.ask(http.StatusConflict, "POST "+leaf1+"/end-hold", form)
	}
	if writes := w.written(); writes != "" {
		t.Errorf("wrote %s", writes)
	}
	w.ask(http.StatusSeeOther, "POST "+leaf1+"/hold", url.Values{"for": {"4 hours"}, "reason": {"an optic"}})
	w.ask(http.StatusSeeOther, "POST "+leaf1+"/end-hold", w.look(leaf1+"/end-hold"))
	if writes := w.written(); !regexp.MustCompile(`reason":"an optic".*\n.*until":null`).MatchString(writes) {
		t.Errorf("wrote %s", writes)
	}
}

func TestTheTimelineSaysWhichDataServerIsMissing(t *testing.T) {
	w := newWorld(t, Options{})
	w.addTarget("leaf1", "", "True", "Connected")
	w.served = strings.Replace(w.served, "sha256:", "sha256:0", 1)
	w.addTarget("leaf2", "", "True", "Connected")
	w.change(func() {
		for i, action := range []string{"apply", "accept", "reject", "force"} {
			w.records = append(w.records, &api.Record{Time: timestamppb.New(time.Unix(int64(i)*50_000, 0)), Action: action, Target: "leaf1"})
		}
	})
	w.signIn()
	w.shows("/timeline", "Some records are missing", "Friday 2 January", "Rollout forced", "Rejected", "Thursday 1 January", "Drift accepted", "Applied")
	w.shows(leaf1+"/timeline?kind=revert", "Rejected", "!Applied", "!missing")
	w.shows("/targets/net/leaf2/blame", "does not answer")
}

func TestNoTokenGoesToADataServerThatNobodyVouchesFor(t *testing.T) {
	w := newWorld(t, Options{})
	w.addTarget("leaf1", `, "labels": {"plumb.dev/shard": "`+foreignShard+`"}`, "True", "Connected")
	w.signIn()
	for _, page := range []string{"/timeline", leaf1 + "/timeline", leaf1 + "/blame"} {
		w.shows(page, "a stranger")
	}
	if n := w.calls.Load(); n > 0 {
		t.Errorf("it has had %d calls", n)
	}
}

func TestRolloutsThatNeedSomeoneComeFirst(t *testing.T) {
	w := newWorld(t, Options{})
	for name, status := range map[string]string{
		"a": `{"type": "Ready", "status": "True"}], "rollout": {"phase": "Complete"`,
		"b": `{"type": "Ready", "status": "Unknown", "message": "waiting for a window"}], "rollout": {"phase": "Waiting", "step": 1`,
		"c": `{"type": "Ready", "status": "False"}], "rollout": {"phase": "Halted", "step": 2, "failed": 1`,
		"d": `{"type": "Ready", "status": "False", "reason": "Invalid"}], "rollout": {"phase": "Complete"`,
	} {
		w.add("ConfigSet", name, "", `"spec": {"rollout": {"steps": [{"percent": 25, "hold": "1h"}, {"percent": 100}]}},
			"status": {"conditions": [`+status+`, "total": 8, "done": 2, "since": "2026-01-01T00:00:00Z"}}`)
	}
	w.signIn()
	w.shows("/rollouts", `Failing">Halted`, `x="25.00%" width="12.50%"`, "✓ 25%, hold 60m", `aria-current="step">100%`,
		`Failing">Invalid`, `Progressing">Waiting`, "waiting for a window", `InSync">Complete`)
}

func TestValuesAreLinedUp(t *testing.T) {
	got := sideBySide([]byte(`{"b": [1, 18446744073709551615], "a": "\u003c"}`), []byte(`{"a": "<", "b": [18446744073709551615, 3]}`))
	want := []diffRow{
		{"{", "{", true}, {`  "a": "<"`, `  "a": "<"`, true}, {`  "b": [`, `  "b": [`, true},
		{"    1", "", false}, {"    18446744073709551615", "    18446744073709551615", true}, {"", "    3", false},
		{"  ]", "  ]", true}, {"}", "}", true},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}
