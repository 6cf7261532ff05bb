package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/plumb-net/plumb/dataserver/api"
)

func TestNoPlanIsNoProofThatNothingIsWritten(t *testing.T) {
	planned := []string{"leaf1"}
	before := &api.PlanResponse{Targets: planned, Changes: []*api.Change{{Op: "update", Path: "/a", To: "1"}}}
	for want, after := range map[string]*api.PlanResponse{
		"<nil>":                    before,
		"device: update /a":        {Targets: planned, Changes: []*api.Change{{Op: "update", Path: "/a", To: "2"}}},
		"could not be applied":     {Targets: planned, Errors: []*api.Problem{{}}},
		"device: it is blocked":    {Unplanned: []*api.Unplanned{{Target: "leaf1", Message: "it is blocked"}}},
		"no plan for Target leaf1": {Notes: []string{"it cannot be read"}},
	} {
		if got := fmt.Sprint(newWrites("leaf1", before, after)); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
