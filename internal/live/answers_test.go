package live

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plumb-net/plumb/dataserver/api"
)

var digest = regexp.MustCompile(`digest:[-\w]+`)

func wantLines(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(strings.Join(want, "\n"), digest.ReplaceAllString(strings.Join(got, "\n"), "digest")); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

const bannerFromSecret = `config: [{path: /login/banner, valueFrom: {secretKeyRef: {name: s, key: k}}}]`

// withSecrets returns a device that has a secret of each kind, and they are all the same text.
func withSecrets(t *testing.T, secret string) *rig {
	r := newRig(t, nil)
	r.secret = secret
	r.apply(config("banner", "deletionPolicy: Orphan, "+bannerFromSecret))
	r.apply(config("ports", `config: [{path: "/port[name=a]", value: {mtu: 9000}}, {path: "/port[name=b]", value: {mtu: 9000}}]`))
	r.byHand("/", fmt.Sprintf(`{"login": {"password": %q}, "snmp": {"psk": [%[1]q], "community": [{"secret": %[1]q, "access": "ro"}]}}`, secret))
	r.byHand("/port[name=a]", `{"mtu": 1500, "description": "$1$`+secret[len(secret)-1:]+`$0123456789012345678901"}`)
	r.byHand("/port[name=c]", `{}`)
	must(t, r.device.Delete("/port[name=b]"))
	r.settle()
	return r
}

func TestRunningLeavesOutEverySecret(t *testing.T) {
	t.Parallel()
	r := withSecrets(t, "hush-a")
	running := func(paths ...string) (lines []string) {
		reply, err := r.client.Running(t.Context(), &api.RunningRequest{Namespace: "red", Target: "leaf1", Paths: paths})
		if err != nil {
			return []string{status.Code(err).String()}
		}
		for _, s := range reply.Subtrees {
			lines = append(lines, s.Path+" "+s.Value)
		}
		return append(lines, reply.Secrets...)
	}
	wantLines(t, "all", running(), `/ {"port":[{"name":"a","mtu":1500},{"name":"c"}]}`,
		"/login/banner", "/login/password", "/port[name=a]/description", "/snmp/community[secret=digest]", "/snmp/psk")
	wantLines(t, "paths that overlap", running("/port/mtu", "/port[name=*]/mtu", "port[name=c]"), "/port[name=a]/mtu 1500", `/port[name=c] {"name":"c"}`)
	wantLines(t, "inside an entry with a secret key", running("/snmp/community/access"), "/snmp/community[secret=digest]")
	wantLines(t, "what is absent", running("/port[name=b]"))
	for _, bad := range []string{"/snmp/community[secret=hush-a]", "/snmp/community[secret=hush-b]", "/prot", "/port[name="} {
		wantLines(t, bad, running(bad), "InvalidArgument")
	}
	if _, err := r.client.Running(t.Context(), &api.RunningRequest{Namespace: "blue", Target: "leaf1"}); status.Code(err) != codes.NotFound {
		t.Errorf("a namesake in another namespace gives %v", err)
	}
}

func TestBlameNamesTheOwnerOfEachLeaf(t *testing.T) {
	t.Parallel()
	r := withSecrets(t, "hush-a")
	r.apply(config("strong", `priority: 1, config: [{path: "/port[name=d]", value: {mtu: 1}}]`))
	r.apply(config("weak", `priority: 200, config: [{path: "/port[name=d]", value: {mtu: 2, description: mine}}]`))
	blame := func(limit int32, paths ...string) (lines []string) {
		reply, err := r.client.Blame(t.Context(), &api.BlameRequest{Namespace: "red", Target: "leaf1", Paths: paths, Limit: limit})
		must(t, err)
		for _, l := range reply.Leaves {
			lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(l.Path, l.Config, l.Value, l.Sensitive, l.Reason, l.Intended)), " "))
		}
		return append(lines, fmt.Sprint(reply.Omitted, " more"))
	}
	wantLines(t, "all", blame(0),
		"/login/banner banner true",
		"/login/password true",
		"/port[name=a]/description true",
		"/port[name=a]/mtu ports 1500 false Changed 9000",
		"/port[name=b]/mtu ports false Missing 9000",
		`/port[name=c] {"name":"c"} false`,
		`/port[name=d]/description weak "mine" false`,
		"/port[name=d]/mtu strong 1 false",
		"/snmp/community[secret=digest] true",
		"/snmp/psk true",
		"0 more")
	wantLines(t, "one", blame(1, "/port/mtu"), "/port[name=a]/mtu ports 1500 false Changed 9000", "2 more")
}

func TestDiffHasMoreThanADeviationHolds(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	ports := func(mtu int) string {
		entries := make([]string, 1200)
		for i := range entries {
			entries[i] = fmt.Sprintf(`{"name": "%d", "mtu": %d}`, i, mtu)
		}
		return `{"port": [` + strings.Join(entries, ",") + "]}"
	}
	r.apply(config("ports", "config: [{path: /, value: "+ports(1)+"}]"))
	r.byHand("/", ports(2))
	reply, err := r.client.Diff(t.Context(), &api.DiffRequest{Namespace: "red", Target: "leaf1"})
	if must(t, err); len(reply.Deviations) != 1200 || reply.Deviations[1199].Value != "2" {
		t.Errorf("there are %d deviations, from %v", len(reply.Deviations), reply.Deviations[0])
	}
}
