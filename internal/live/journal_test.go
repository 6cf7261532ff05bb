package live

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/dataserver/api"
)

func pathsOf(records []*api.Record) (paths []string) {
	for _, r := range records {
		paths = append(paths, r.Path)
	}
	return paths
}

func TestEachDeviceHasABoundedHistory(t *testing.T) {
	var j Journal
	busy, wordy := dataserver.ID{Namespace: "red", Name: "busy"}, dataserver.ID{Namespace: "red", Name: "wordy"}
	j.Add(leaf1, &api.Record{Path: "first", From: strings.Repeat("x", maxRecordValue+1), To: "1"})
	for i := range 3 * ringRecords {
		j.Add(wordy, &api.Record{To: strings.Repeat("x", maxRecordValue)})
		j.Add(busy, &api.Record{Path: strconv.Itoa(i)})
	}
	j.Add(leaf1, &api.Record{Path: "last\xff"})
	j.Add(dataserver.ID{Namespace: "blue", Name: leaf1.Name}, &api.Record{Path: "foreign"})

	if got := j.recent(busy, mostRecords); len(got) != ringRecords || got[0].Path != strconv.Itoa(2*ringRecords) {
		t.Errorf("a busy device has %d records, from %s", len(got), got[0].Path)
	}
	if got := len(j.recent(wordy, mostRecords)); got == 0 || got*maxRecordValue > ringBytes {
		t.Errorf("a device with long values has %d records", got)
	}
	if got := j.recent(leaf1, mostRecords); !slices.Equal(pathsOf(got), []string{"first", "last\uFFFD"}) || got[0].From != "" || got[0].To != "1" {
		t.Errorf("a quiet device has %v", got)
	}
	if got := pathsOf(j.recent(dataserver.ID{Namespace: "red"}, 2)); !slices.Equal(got, []string{strconv.Itoa(3*ringRecords - 1), "last\uFFFD"}) {
		t.Errorf("the namespace's newest are %q", got)
	}
	if j.Forget(busy); len(j.recent(busy, mostRecords)) > 0 {
		t.Error("a device that is gone has records")
	}
}

func TestAWatcherHearsOfItsOwnOnce(t *testing.T) {
	var j Journal
	leaf2 := dataserver.ID{Namespace: "red", Name: "leaf2"}
	j.Add(leaf1, &api.Record{Path: "before"})
	all, one := j.watch(dataserver.ID{Namespace: "red"}), j.watch(leaf2)
	j.Add(leaf2, &api.Record{Path: "a"})
	j.Add(dataserver.ID{Namespace: "blue", Name: "leaf2"}, &api.Record{Path: "foreign"})
	j.Add(leaf1, &api.Record{Path: "b"})
	told := func(w *watcher) string {
		news := j.news(w)
		return fmt.Sprint(news.Targets, pathsOf(news.Records))
	}
	got := []string{told(all), told(one), told(all)}
	j.Changed(leaf1)
	if got, want := append(got, told(all), told(one)), []string{"[leaf1 leaf2] [a b]", "[leaf2] [a]", "[] []", "[leaf1] []", "[] []"}; !slices.Equal(got, want) {
		t.Errorf("they are told %q, want %q", got, want)
	}
	for range mostWatchers - 2 {
		j.watch(leaf1)
	}
	if j.watch(leaf1) != nil || j.watch(dataserver.ID{Namespace: "blue"}) == nil {
		t.Error("the limit of watchers is not one for each namespace")
	}
	if j.unwatch(one); j.watch(leaf1) == nil {
		t.Error("a watcher that has left keeps its place")
	}
}

func TestASlowWatcherStallsNoLoop(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	watch, err := r.client.Watch(t.Context(), &api.WatchRequest{Namespace: leaf1.Namespace})
	must(t, err)
	_, err = watch.Recv()
	must(t, err)

	// The watcher reads no more. Its stream is full once the server leaves news untaken over many writes.
	untaken := func() (n uint64) {
		r.journal.mu.Lock()
		defer r.journal.mu.Unlock()
		for w := range r.journal.watchers[leaf1.Namespace] {
			n = r.journal.serial - w.seen
		}
		return n
	}
	const burst = 30
	mtu := 0
	for untaken() < 20*burst {
		if mtu++; mtu > 1000 {
			t.Fatal("the stream never fills")
		}
		for range burst {
			r.journal.Add(leaf1, &api.Record{To: strings.Repeat("x", maxRecordValue)})
		}
		r.apply(config("ports", fmt.Sprintf(`config: [{path: "/port[name=a]/mtu", value: %d}]`, mtu)))
	}
	r.apply(config("ports", fmt.Sprintf(`config: [{path: "/port[name=a]/mtu", value: %d}, {path: /login/banner, value: last}]`, mtu)))
	if got := r.device.Writes(); got != mtu+1 {
		t.Errorf("the device has had %d writes, want %d", got, mtu+1)
	}
	for last := ""; last != "/login/banner"; {
		news, err := watch.Recv()
		if must(t, err); len(news.Records) > 0 {
			last = news.Records[len(news.Records)-1].Path
		}
	}
}
