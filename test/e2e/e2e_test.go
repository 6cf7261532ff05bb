package e2e

import (
	"flag"
	"testing"

	"github.com/plumb-net/plumb/internal/lab"
	"github.com/plumb-net/plumb/internal/sim"
)

var (
	protocol = flag.String("protocol", "", "run every script over this protocol: gnmi or netconf")
	profile  = flag.String("profile", "", "run every script with devices that imitate this profile")
	matrix   = flag.Bool("matrix", false, "run every script over each protocol and under each profile that is not given")
)

func TestMain(m *testing.M) { Main(m) }

// Without flags, every script runs over generic gNMI, and once more with one of
// the other families in turn.
func TestScriptsOnTheLab(t *testing.T) {
	all, chosen := scripts(t, "test/e2e/testdata/*.txtar"), families(t)
	shared := !*matrix && *protocol == "" && *profile == ""
	if others := len(chosen) - 1; shared && len(all) < others {
		t.Fatalf("%d scripts cannot meet %d families", len(all), others)
	}
	for i, f := range chosen {
		files := all
		if shared && i > 0 {
			files = nil
			for j := i - 1; j < len(all); j += len(chosen) - 1 {
				files = append(files, all[j])
			}
		}
		t.Run(f.Protocol.String()+"-"+f.Vendor.String(), func(t *testing.T) {
			t.Parallel()
			run(t, files, f.Lab)
		})
	}
}

// Rollouts know nothing of protocols.
func TestRollouts(t *testing.T) { Run(t, "test/e2e/testdata/fleet/*.txtar", Lab) }

// Not every vendor has confirmed commits over both protocols.
func TestConfirmedCommits(t *testing.T) {
	for _, p := range []lab.Protocol{lab.GNMI, lab.NETCONF} {
		t.Run(p.String(), func(t *testing.T) {
			t.Parallel()
			run(t, scripts(t, "test/e2e/testdata/confirmed/*.txtar"), Family{Protocol: p}.Lab)
		})
	}
}

// families returns those that the flags leave, the zero one first.
func families(t *testing.T) (chosen []Family) {
	var given Family
	if *protocol != "" {
		must(t, given.Protocol.UnmarshalText([]byte(*protocol)))
	}
	if *profile != "" {
		must(t, given.Vendor.UnmarshalText([]byte(*profile)))
	}
	if !*matrix && *protocol+*profile != "" {
		return []Family{given}
	}
	for _, v := range sim.Vendors() {
		for _, p := range []lab.Protocol{lab.GNMI, lab.NETCONF} {
			if (*protocol == "" || p == given.Protocol) && (*profile == "" || v == given.Vendor) {
				chosen = append(chosen, Family{p, v})
			}
		}
	}
	return chosen
}
