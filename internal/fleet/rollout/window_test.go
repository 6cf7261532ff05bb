package rollout

import (
	"strings"
	"testing"
	"time"
)

func window(t *testing.T, days []string, start string, length time.Duration, zone string) Window {
	t.Helper()
	w, err := ParseWindow(days, start, length, zone)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// In Brussels, 02:00 becomes 03:00 on Sunday 29 March 2026, and 03:00 becomes 02:00 on Sunday 25 October.
func TestWhenAWindowOpens(t *testing.T) {
	const open = ""
	brussels := func(day, start string, length time.Duration) []Window {
		return []Window{window(t, []string{day}, start, length, "Europe/Brussels")}
	}
	night, early, brief := brussels("Sat", "23:00", 5*time.Hour), brussels("Sun", "02:00", 2*time.Hour), brussels("Sun", "2:15", 30*time.Minute)
	for _, c := range []struct {
		name      string
		windows   []Window
		now, want string
	}{
		{"no windows", nil, "2026-01-10T12:00:00Z", open},
		{"just before", night, "2026-01-10T22:59:59+01:00", "2026-01-10T23:00:00+01:00"},
		{"at its start", night, "2026-01-10T23:00:00+01:00", open},
		{"past midnight and the end of the week", night, "2026-01-11T03:59:59+01:00", open},
		{"at its end", night, "2026-01-11T04:00:00+01:00", "2026-01-17T23:00:00+01:00"},
		{"the night before is another day's", night, "2026-01-10T01:00:00+01:00", "2026-01-10T23:00:00+01:00"},
		{"spring: it still ends by the clock", night, "2026-03-29T04:00:00+02:00", "2026-04-04T23:00:00+02:00"},
		{"spring: a start that is skipped", early, "2026-03-28T12:00:00+01:00", "2026-03-29T03:00:00+02:00"},
		{"spring: a window that is skipped", brief, "2026-03-28T12:00:00+01:00", "2026-04-05T02:15:00+02:00"},
		{"spring: waiting across the change", brussels("Mon", "02:00", time.Hour), "2026-03-27T12:00:00+01:00", "2026-03-30T02:00:00+02:00"},
		{"autumn: it still ends by the clock", night, "2026-10-25T03:59:59+01:00", open},
		{"autumn: the first of two starts", early, "2026-10-24T12:00:00+02:00", "2026-10-25T02:00:00+02:00"},
		{"autumn: a window that comes twice", brief, "2026-10-25T02:50:00+02:00", "2026-10-25T02:15:00+01:00"},
		{"autumn: waiting across the change", brussels("Mon", "02:00", time.Hour), "2026-10-23T12:00:00+02:00", "2026-10-26T02:00:00+01:00"},
		{"the earlier of two", append(brussels("Fri", "01:00", time.Hour), night...), "2026-01-10T12:00:00Z", "2026-01-10T23:00:00+01:00"},
		{"every day, in UTC", []Window{window(t, nil, "05:00", time.Hour, "")}, "2026-01-13T06:00:00Z", "2026-01-14T05:00:00Z"},
	} {
		now, _ := time.Parse(time.RFC3339, c.now)
		want, _ := time.Parse(time.RFC3339, c.want)
		if c.want == open {
			want = now
		}
		if got := NextOpen(c.windows, now); !got.Equal(want) {
			t.Errorf("%s: it opens at %v, want %v", c.name, got, want)
		}
	}
}

func TestABadWindowSaysWhatIsWrong(t *testing.T) {
	for want, parse := range map[string]func() (Window, error){
		`timeZone "Europe/Brusels"`: func() (Window, error) { return ParseWindow(nil, "02:00", time.Hour, "Europe/Brusels") },
		`timeZone "Local"`:          func() (Window, error) { return ParseWindow(nil, "02:00", time.Hour, "Local") },
		`start "24:00"`:             func() (Window, error) { return ParseWindow(nil, "24:00", time.Hour, "") },
		`day "Saturday"`:            func() (Window, error) { return ParseWindow([]string{"Saturday"}, "02:00", time.Hour, "") },
		`duration 0s`:               func() (Window, error) { return ParseWindow(nil, "02:00", 0, "") },
	} {
		if _, err := parse(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
