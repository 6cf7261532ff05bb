package cli

import (
	"strings"
	"testing"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

func TestRejectFindsAnEntryHoweverItsPathIsSpelled(t *testing.T) {
	const (
		mtu      = "/interface[name=eth0]/mtu"
		protocol = "/protocol[identifier=BGP][name=a/b]/enabled"
	)
	d := &v1alpha1.Deviation{}
	d.Name, d.Spec.Deviations = "uplinks", map[string]v1alpha1.DeviationEntry{}
	for _, path := range []string{mtu, protocol, "/interface[name=eth1]/mtu", "/lag", "/acme:lag", "/acme:led", "/zeta:led", "/garbled["} {
		d.Spec.Deviations[path] = v1alpha1.DeviationEntry{}
	}
	for typed, want := range map[string]string{
		mtu:                                           mtu,
		"interface[name='eth0']/mtu":                  mtu,
		" " + `/interface[name="eth0"]/mtu/`:          mtu,
		"/sw:interface[sw:name=eth0]/sw:mtu":          mtu,
		"/protocol[name=a/b][identifier=BGP]/enabled": protocol,
		"lag":      "/lag",
		"acme:lag": "/acme:lag",
	} {
		if got, err := matchEntries(d, []string{typed, want}); err != nil || len(got) != 1 || got[0] != want {
			t.Errorf("%s: got %q, %v; want %s", typed, got, err, want)
		}
	}
	for typed, want := range map[string]string{
		"/interface[name=eth1]/mut":             "the nearest are:\n  /interface[name=eth1]/mtu\n",
		"/interface[name=eth0]":                 "the nearest are:\n  " + mtu + "\n",
		"/interface[name=ETH0]/mtu":             "no entry at",
		"/interface[name=*]/mtu":                "no entry at",
		"/interface/mtu":                        "no entry at",
		"/protocol[name=a/b][name=a/b]/enabled": "no entry at",
		"/other:led":                            "no entry at",
		"/led":                                  "could mean any of:\n  /acme:led\n  /zeta:led",
		"/interface[name=eth0":                  "no closing ]",
		"":                                      "give no path",
		"/":                                     "give no path",
	} {
		if got, err := matchEntries(d, []string{mtu, typed}); got != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q, %v; want an error with %q", typed, got, err, want)
		}
	}
}

func TestRequestsExplainMistakesBeforeTheyConnect(t *testing.T) {
	for line, want := range map[string]string{
		"hold --for 1h":                   "name one Target",
		"hold leaf1":                      "say how long",
		"hold leaf1 --for 0s":             "at least 1s",
		"hold leaf1 --for 8":              "missing unit",
		"hold leaf1 --for 1h --end":       "--end takes no",
		"approve leaf1 leaf2":             "name one Target",
		"reprovision leaf1 --timeout=-1s": "cannot be negative",
		"reject":                          "name a Config first",
		"reject leaf1.unmanaged":          "never touches",
	} {
		runPlumb(t, "", append(strings.Fields(line), "--kubeconfig", "absent")...).exits(exitFailed, want)
	}
}
