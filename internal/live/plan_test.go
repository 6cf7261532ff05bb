package live

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/dataserver/api"
)

func (r *rig) plan(files, base string) (lines []string) {
	r.t.Helper()
	reply, err := r.client.Plan(r.t.Context(), &api.PlanRequest{
		Namespace: "red", Files: []*api.File{{Name: "new", Content: []byte(files)}}, Base: []*api.File{{Name: "old", Content: []byte(base)}},
	})
	must(r.t, err)
	for _, c := range reply.Changes {
		if c.Sensitive {
			c.From += "sensitive"
		}
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(c.Config, c.Op, c.Path, c.From, c.To)), " "))
	}
	for _, p := range reply.Errors {
		lines = append(lines, fmt.Sprintf("%s:%d: %s %s", p.File, p.Line, p.Path, p.Rule))
	}
	for _, u := range reply.Unplanned {
		if reply.Errors == nil {
			lines = append(lines, "unplanned "+u.Target+u.Message)
		}
	}
	return lines
}

func TestAPlanIsTheSameWhateverTheSecretsAre(t *testing.T) {
	t.Parallel()
	guessed, other := withSecrets(t, "hush-a"), withSecrets(t, "hush-b")
	guess := func(items string) string { return config("guess", "priority: 1, config: ["+items+"]") }
	for _, c := range []struct {
		name, files, base string
		want              []string
	}{
		{"nothing new", config("banner", bannerFromSecret), "", nil},
		{"another Secret", config("banner", strings.Replace(bannerFromSecret, "key: k", "key: l", 1)), "", []string{"banner update /login/banner sensitive"}},
		{"a peer with the same Secret", config("peer", bannerFromSecret), "", nil},
		{"a password", guess(`{path: /login/password, value: hush-a}`), "", []string{"guess update /login/password sensitive"}},
		{"a leaf that has a Secret", guess(`{path: /login/banner, value: hush-a}`), "", []string{"guess update /login/banner sensitive"}},
		{"that leaf, once orphaned", guess(`{path: /login/banner, value: hush-a}`), config("banner", bannerFromSecret), []string{"guess update /login/banner sensitive"}},
		{"a new secret", guess(`{path: "/port[name=c]/description", valueFrom: {secretKeyRef: {name: s, key: k}}}`), "", []string{"guess create /port[name=c]/description sensitive"}},
		{"a leaf-list", guess(`{path: /snmp/psk, value: [hush-a]}`), "", []string{"guess update /snmp/psk sensitive"}},
		{"a key", guess(`{path: "/snmp/community[secret=hush-a]/access", value: ro}`), "", []string{"guess create /snmp/community[secret=digest] sensitive"}},
		{"a reference to a key", guess(`{path: /snmp, value: {traps: hush-a, community: {secret: hush-a}}}`), "", []string{"guess create /snmp/community[secret=digest] sensitive", "guess create /snmp/traps sensitive"}},
		{"a constraint", guess(`{path: /login/locked, value: true}`), "", []string{"guess create /login/locked true"}},
		{"a hash", guess(`{path: "/port[name=a]/description", value: x}`), "", []string{"guess update /port[name=a]/description sensitive"}},
		{"a replacement", guess(`{path: /snmp, operation: Replace, value: {}}`), "", []string{"guess delete /snmp/community[secret=digest] sensitive", "guess delete /snmp/psk sensitive"}},
	} {
		wantLines(t, c.name+", guessed", guessed.plan(c.files, c.base), c.want...)
		wantLines(t, c.name+", not guessed", other.plan(c.files, c.base), c.want...)
	}

	// The digest of a right guess is not the one that Diff shows.
	diff, err := guessed.client.Diff(t.Context(), &api.DiffRequest{Namespace: "red", Target: "leaf1"})
	must(t, err)
	shown := digest.FindString(strings.Join(diff.Unmanaged, " "))
	if plan := guessed.plan(guess(`{path: "/snmp/community[secret=hush-a]/access", value: ro}`), ""); shown == "" || strings.Contains(plan[0], shown) {
		t.Errorf("Diff shows %q, and the plan %q", shown, plan)
	}
}

func TestAPlanStartsFromWhatTheClusterHas(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	r.byHand("/port[name=a]", `{"mtu": 1500}`)
	ports := config("ports", `config: [{path: "/port[name=a]", value: {mtu: 9000, description: up}}]`)
	r.apply(ports)
	r.apply(strings.Replace(config("base.leaf1", `config: [{path: /login/banner, value: old}]`), "}\n", ", labels: {"+v1alpha1.LabelSet+": base}}\n", 1))
	r.byHand("/port[name=a]/description", `"by hand"`)
	writes := r.device.Writes()

	set := func(name, selector string) string {
		return "---\napiVersion: plumb.dev/v1alpha1\nkind: ConfigSet\nmetadata: {name: " + name + "}\n" +
			"spec: {targetSelector: {matchLabels: {role: " + selector + "}}, template: {spec: {config: [{path: /login/banner, value: $(target.name)}]}}}\n"
	}
	target := func(name, labels string) string {
		return "---\napiVersion: plumb.dev/v1alpha1\nkind: Target\nmetadata: {name: " + name + ", labels: {" + labels + "}}\nspec: {address: '192.0.2.1:1', schemaName: s}\n"
	}
	forTarget := func(name string) string {
		return strings.Replace(config("x", `config: [{path: /login/banner, value: x}]`), "leaf1", name, 1)
	}
	r.target.Labels = map[string]string{"role": "leaf"}
	for _, c := range []struct {
		name, files, base string
		want              []string
	}{
		{"no change", ports, ports, nil},
		{"CRLF and a BOM", "\ufeff" + strings.ReplaceAll(strings.Replace(ports, "9000", "1", 1), "\n", "\r\n"), "", []string{"ports update /port[name=a]/mtu 9000 1"}},
		{"a deletion restores what the ledger found", "", ports, []string{`ports delete /port[name=a]/description "by hand"`, "ports update /port[name=a]/mtu 9000 1500"}},
		{"a mode", target("leaf1", v1alpha1.LabelRevertive+": 'true'"), "", []string{`ports update /port[name=a]/description "by hand" "up"`}},
		{"a set", set("base", "leaf"), "", []string{`base.leaf1 update /login/banner "old" "leaf1"`}},
		{"a set that selects no more", set("base", "spine"), "", []string{`base.leaf1 delete /login/banner "old"`}},
		{"a Target that leaves a set", set("base", "leaf") + target("leaf1", "role: spine"), "", []string{`base.leaf1 delete /login/banner "old"`}},
		{"a set that goes", "", set("base", "leaf"), []string{`base.leaf1 delete /login/banner "old"`}},
		{"a conflict", config("rival", `config: [{path: "/port[name=a]/mtu", value: 1}]`), "", []string{"new:5: /port[name=a]/mtu conflict"}},
		{"a constraint", config("link", `config: [{path: "/port[name=a]/peer", value: z}]`), "", []string{"new:5: /port[name=a]/peer leafref"}},
		{"a move", strings.Replace(ports, "leaf1", "elsewhere", 1), "", []string{"new:5: spec.targetName type"}},
		{"a broken base", ports, "a: [", []string{"old:1:  syntax"}},
		{"another namespace", strings.Replace(forTarget("leaf1"), "{name: x", "{namespace: blue, name: x", 1), "", nil},
		{"another server's Target", forTarget("elsewhere"), "", []string{"unplanned elsewhere"}},
		{"a new Target", forTarget("fresh") + target("fresh", ""), "", nil},
		{"no such Target", forTarget("fresh"), "", []string{"new:5: spec.targetName unknown"}},
	} {
		wantLines(t, c.name, r.plan(c.files, c.base), c.want...)
	}
	if r.settle(); r.device.Writes() != writes {
		t.Error("a plan has led to a write")
	}
}

func TestAPlanTakesSDCsObjectsWhereTheirTargetsAre(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	const head, content = "apiVersion: config.sdcio.dev/v1alpha1\n", "config: [{path: /, value: {login: {banner: hello}}}]"
	aimed := func(from, to string) string {
		return head + "kind: Config\nmetadata: {name: a, namespace: " + from +
			", labels: {config.sdcio.dev/targetName: leaf1, config.sdcio.dev/targetNamespace: " + to + "}}\nspec: {" + content + "}\n"
	}
	wantLines(t, "aimed here", r.plan(aimed("blue", "red"), ""), `a create /login/banner "hello"`)
	// The caller's rights were checked for red alone.
	wantLines(t, "aimed elsewhere", r.plan(aimed("red", "blue"), ""))

	set := head + "kind: ConfigSet\nmetadata: {name: all}\nspec: {target: {targetSelector: {matchLabels: {role: spine}}}, " + content + "}\n"
	reply, err := r.client.Plan(t.Context(), &api.PlanRequest{Namespace: "red", Files: []*api.File{{Name: "new", Content: []byte(set)}}})
	must(t, err)
	if len(reply.Errors)+len(reply.Changes)+len(reply.Unplanned) > 0 {
		t.Errorf("a set that selects no Target: got %v", reply)
	}
	wantLines(t, "a set that selects no Target", reply.Notes, "new:1: ConfigSet all selects no Target in namespace red, so it is left out")

	r.apply(config("a", content))
	wantLines(t, "deleted here", r.plan("", aimed("blue", "red")), `a delete /login/banner "hello"`)
	wantLines(t, "deleted elsewhere", r.plan("", aimed("red", "blue")))
}

func TestAPlanRefusesTooMuch(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	aliased := &api.File{Name: "f", Content: []byte("apiVersion: v1\nkind: A\na: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a,", 100) + "]\n")}
	for want, files := range map[codes.Code][]*api.File{
		codes.InvalidArgument:   {aliased, aliased, aliased, aliased, aliased, aliased, aliased},
		codes.ResourceExhausted: {{Name: "f", Content: make([]byte, maxRequest)}},
	} {
		if _, err := r.client.Plan(t.Context(), &api.PlanRequest{Namespace: "red", Files: files}); status.Code(err) != want {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}
