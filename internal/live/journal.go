package live

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/dataserver/api"
)

const (
	// Each device has a ring of its own, so a busy one costs no other its history.
	ringRecords = 500
	ringBytes   = 128 << 10

	// maxRecordValue is the size in bytes of the longest value that a record keeps.
	maxRecordValue = 4 << 10

	mostWatchers = 1000 // of one namespace
)

// A Journal keeps the recent audit records, and tells watchers what is new.
// The zero Journal is empty and ready.
type Journal struct {
	mu       sync.Mutex
	serial   uint64
	rings    map[dataserver.ID]*ring
	watchers map[string]map[*watcher]bool // by namespace
}

// A ring never overwrites an element, so a slice of it may be read without the lock.
type ring struct {
	entries []entry
	bytes   int
}

type entry struct {
	serial uint64
	size   int
	record *api.Record
}

// A watcher has no queue, only a place in the rings. So it costs the same however slow it is.
type watcher struct {
	dataserver.ID // with no name for all of the namespace
	signal        chan struct{}

	// These are under the Journal's lock.
	changed map[string]bool
	seen    uint64
}

// Add notes a record of a device's. The record is the Journal's from then on.
func (j *Journal) Add(id dataserver.ID, r *api.Record) {
	r.Target, r.Path = id.Name, valid(r.Path)
	for _, value := range []*string{&r.From, &r.To} {
		if len(*value) > maxRecordValue {
			*value = ""
		}
	}
	size := proto.Size(r)

	j.mu.Lock()
	defer j.mu.Unlock()
	if j.rings == nil {
		j.rings = map[dataserver.ID]*ring{}
	}
	g := j.rings[id]
	if g == nil {
		g = &ring{}
		j.rings[id] = g
	}
	j.serial++
	g.entries, g.bytes = append(g.entries, entry{j.serial, size, r}), g.bytes+size
	for len(g.entries) > ringRecords || g.bytes > ringBytes {
		g.entries, g.bytes = g.entries[1:], g.bytes-g.entries[0].size
	}
	j.tell(id)
}

// Changed notes that a device has a new report.
func (j *Journal) Changed(id dataserver.ID) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.tell(id)
}

// Forget drops the records of a device that is no longer served.
func (j *Journal) Forget(id dataserver.ID) {
	j.mu.Lock()
	defer j.mu.Unlock()
	delete(j.rings, id)
	j.tell(id)
}

func (j *Journal) tell(id dataserver.ID) {
	for w := range j.watchers[id.Namespace] {
		if w.Name == "" || w.Name == id.Name {
			w.changed[id.Name] = true
			select {
			case w.signal <- struct{}{}:
			default:
			}
		}
	}
}

// recent returns the newest records of a device or, if id has no name, of a namespace.
func (j *Journal) recent(id dataserver.ID, limit int) []*api.Record {
	var parts [][]entry
	j.mu.Lock()
	for of, g := range j.rings {
		if of.Namespace == id.Namespace && (id.Name == "" || of.Name == id.Name) {
			parts = append(parts, g.entries[max(len(g.entries)-limit, 0):])
		}
	}
	j.mu.Unlock()
	records := inOrder(parts)
	return records[max(len(records)-limit, 0):]
}

func inOrder(parts [][]entry) []*api.Record {
	entries := slices.Concat(parts...)
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.serial, b.serial) })
	records := make([]*api.Record, len(entries))
	for i, e := range entries {
		records[i] = e.record
	}
	return records
}

// watch returns nil if the namespace has too many watchers.
func (j *Journal) watch(id dataserver.ID) *watcher {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.watchers == nil {
		j.watchers = map[string]map[*watcher]bool{}
	}
	if j.watchers[id.Namespace] == nil {
		j.watchers[id.Namespace] = map[*watcher]bool{}
	}
	if len(j.watchers[id.Namespace]) >= mostWatchers {
		return nil
	}
	w := &watcher{ID: id, signal: make(chan struct{}, 1), changed: map[string]bool{}, seen: j.serial}
	j.watchers[id.Namespace][w] = true
	return w
}

func (j *Journal) unwatch(w *watcher) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if delete(j.watchers[w.Namespace], w); len(j.watchers[w.Namespace]) == 0 {
		delete(j.watchers, w.Namespace)
	}
}

// news returns what the watcher has not been told.
func (j *Journal) news(w *watcher) *api.WatchResponse {
	var parts [][]entry
	j.mu.Lock()
	changed := w.changed
	for name := range changed {
		if g := j.rings[dataserver.ID{Namespace: w.Namespace, Name: name}]; g != nil {
			first, _ := slices.BinarySearchFunc(g.entries, w.seen+1, func(e entry, serial uint64) int { return cmp.Compare(e.serial, serial) })
			parts = append(parts, g.entries[first:])
		}
	}
	w.changed, w.seen = map[string]bool{}, j.serial
	j.mu.Unlock()
	return &api.WatchResponse{Targets: slices.Sorted(maps.Keys(changed)), Records: inOrder(parts)}
}

// valid makes a device's text fit for a protobuf string.
func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
