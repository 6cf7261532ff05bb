package rollout

import (
	"fmt"
	"slices"
	"time"
	_ "time/tzdata" // A container has no zone files.
)

const (
	day  = 24 * time.Hour
	week = 7 * day
)

var dayNames = []string{"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"}

// A Window is a weekly span of a local clock. It is open whenever that clock
// reads a time inside it, so on the night that the clock changes it may be an
// hour shorter or longer.
type Window struct {
	starts []time.Duration // since the start of Sunday
	length time.Duration
	zone   *time.Location
}

// ParseWindow returns the window that opens at start, such as 02:00, on the
// given days, or else on all. The zone is UTC if empty.
func ParseWindow(days []string, start string, length time.Duration, zone string) (Window, error) {
	clock, err := time.Parse("15:04", start)
	if err != nil {
		return Window{}, fmt.Errorf("start %q is not a time of day, such as 02:00", start)
	}
	if length <= 0 || length > week {
		return Window{}, fmt.Errorf("duration %v is not above zero and at most a week", length)
	}
	w := Window{length: length}
	// Local would mean something else in each place that plumb runs.
	if w.zone, err = time.LoadLocation(zone); err != nil || zone == "Local" {
		return Window{}, fmt.Errorf("timeZone %q is not an IANA time zone, such as Europe/Brussels", zone)
	}
	if len(days) == 0 {
		days = dayNames
	}
	for _, name := range days {
		i := slices.Index(dayNames, name)
		if i < 0 {
			return Window{}, fmt.Errorf("day %q is none of %v", name, dayNames)
		}
		w.starts = append(w.starts, time.Duration(i)*day+sinceMidnight(clock))
	}
	return w, nil
}

func sinceMidnight(t time.Time) time.Duration {
	h, m, s := t.Clock()
	return time.Duration(h*3600+m*60+s)*time.Second + time.Duration(t.Nanosecond())
}

// NextOpen returns the first time from t on at which a window is open. With no windows, that is t.
func NextOpen(windows []Window, t time.Time) time.Time {
	first := t
	for i, w := range windows {
		if opens := w.nextOpen(t); i == 0 || opens.Before(first) {
			first = opens
		}
	}
	return first
}

func (w Window) nextOpen(t time.Time) time.Time {
	for {
		local := t.In(w.zone)
		now, wait := time.Duration(local.Weekday())*day+sinceMidnight(local), week
		for _, start := range w.starts {
			since := (now - start + week) % week
			if since < w.length {
				return t
			}
			wait = min(wait, week-since)
		}
		// The wait holds only until the clock next changes.
		_, changes := local.ZoneBounds()
		if !changes.After(t) || t.Add(wait).Before(changes) {
			return t.Add(wait)
		}
		t = changes.In(t.Location())
	}
}
