package offline

import (
	"slices"
	"testing"

	"github.com/plumb-net/plumb/dataserver/api"
)

const aimedAtNet = `apiVersion: config.sdcio.dev/v1alpha1
kind: Config
metadata: {name: a, namespace: default, labels: {config.sdcio.dev/targetName: leaf1, config.sdcio.dev/targetNamespace: net}}
spec: {config: [{path: /, value: {extra: {community: hush-new}}}]}
`

func TestAnSDCConfigIsSentToItsTargetsNamespace(t *testing.T) {
	requests, _, err := PlanRequests(Request{Files: []string{write(t, t.TempDir(), "a.yaml", aimedAtNet)}}, "default")
	must(t, err)
	if got := each(requests, (*api.PlanRequest).GetNamespace); !slices.Equal(got, []string{"net"}) {
		t.Errorf("got requests for %q", got)
	}
}

func TestObjectsWithNoNamespaceJoinAnSDCConfigInItsTargets(t *testing.T) {
	report, err := diffOf(t, aimedAtNet+configWith("b", "", newCommunity), `{"extra": {"community": "hush-new"}}`)
	if must(t, err); report.Differs() {
		t.Errorf("got %s", printed(t, report, Text))
	}
}
