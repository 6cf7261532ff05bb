package path_test

import (
	"testing"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

func pattern(t *testing.T, text string) path.Pattern {
	t.Helper()
	pt, err := path.ParsePattern(yangtest.Probe(t).Root(), text)
	if err != nil {
		t.Fatal(err)
	}
	return pt
}

func TestPatternKeysMayBeWildOrLeftOut(t *testing.T) {
	const metric = "/route[prefix=2001:db8::/32][kind=ethernet]/metric"
	for _, c := range []struct {
		pattern, path string
		want          bool
	}{
		{"/", metric, true},
		{"/route", metric, true},
		{"/route/metric", metric, true},
		{"/route[prefix=*][kind=probe:ethernet]", metric, true},
		{"/route[prefix=2001:DB8::/32]/metric", metric, true},
		{"/route[kind=loopback]", metric, false},
		{"/route/source", metric, false},
		{"/route/metric", "/route", false},
		{"/route[kind=ethernet]", "/route", false},
	} {
		if got := pattern(t, c.pattern).Matches(parse(t, c.path)); got != c.want {
			t.Errorf("%s matches %s: %t", c.pattern, c.path, got)
		}
	}
}

func TestLongerPatternsAndThenKeyedOnesAreMoreSpecific(t *testing.T) {
	ascending := []string{"/", "/route[kind=*]", "/route[kind=ethernet]", "/route[kind=ethernet][prefix=::/0]", "/route/metric"}
	for i := range ascending[1:] {
		if a, b := pattern(t, ascending[i]), pattern(t, ascending[i+1]); a.Compare(b) >= 0 || b.Compare(a) <= 0 {
			t.Errorf("%s is not more general than %s", ascending[i], ascending[i+1])
		}
	}
}

func TestBadPatternsAreRefused(t *testing.T) {
	for _, text := range []string{"/route[", "/rout", "/route[id=1]", "/vlan[id=1]", "/system[a=*]", "/system/uptime", "/interface[name=a][name=b]", "/interface[name=*][name=b]"} {
		if _, err := path.ParsePattern(yangtest.Probe(t).Root(), text); err == nil {
			t.Errorf("%s is read", text)
		}
	}
}
