package sim

import (
	"fmt"
	"slices"
	"time"

	"github.com/plumb-net/plumb/internal/sim/element"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

const configChange = "netconf-config-change"

// subscribe starts the one stream that there is. It has no replay, and a filter
// only chooses among the kinds of event.
func (s *netconfSession) subscribe(c *call) error {
	if _, err := c.option("stream", "NETCONF"); err != nil {
		return err
	}
	filter := c.Child("filter")
	if filter != nil {
		if err := checkFilter(filter); err != nil {
			return err
		}
	}
	switch {
	case s.subscribed:
		return failure("operation-failed", "this session has a subscription already")
	case s.device.flags().refuseOnChange:
		return unsupported("to subscribe")
	}
	w := &watcher{revisions: make(chan revision, maxBacklog), end: s.hangUp}
	_, stop := s.device.watch(w)
	s.subscribed = true
	c.then = func() {
		s.tasks.Go(func() {
			defer stop()
			s.hangUp(s.follow(w.revisions, filter))
		})
	}
	return nil
}

func (s *netconfSession) follow(revisions <-chan revision, filter *element.Element) error {
	for {
		var r revision
		select {
		case <-s.ctx.Done():
		case r = <-revisions:
		}
		if err := s.device.awaitRelease(s.ctx); err != nil {
			return err
		}
		for _, e := range events(r, s.device.flags()) {
			if filter != nil && filter.Child(e.name) == nil {
				continue
			}
			err := s.send(fmt.Appendf(nil, `%s<notification xmlns=%q>%s<%s xmlns=%q>%s</%[4]s></notification>`,
				xmlHeader, subscriptionNamespace, tagged("eventTime", r.time.UTC().Format(time.RFC3339Nano)), e.name, eventsNamespace, e.content))
			if err != nil {
				return err
			}
		}
	}
}

// An event is a notification of RFC 6470.
type event struct {
	name    string
	content []byte
}

func events(r revision, flags switches) (all []event) {
	var edits [][]byte
	for change := range tree.Changes(visible(r.before, flags.secrets), visible(r.after, flags.secrets)) {
		op := opReplace
		switch {
		case !change.From.Exists():
			op = opCreate
		case !change.To.Exists():
			op = opDelete
		}
		edits = append(edits, editRecord(change.Path, op))
	}
	if r.marked != nil {
		edits = append(edits, editRecord(r.marked, opMerge))
	}
	who := "<server/>"
	if r.by != (author{}) {
		who = tagged("username", r.by.user) + tagged("session-id", fmt.Sprint(r.by.session))
	}
	if flags.streamState {
		all = append(all, event{"netconf-session-start", []byte(tagged("username", "monitor") + tagged("session-id", "0"))})
	}
	size := max(len(edits), 1)
	if flags.splitNotifications {
		size = 1
	}
	head := []byte("<changed-by>" + who + "</changed-by><datastore>running</datastore>")
	for some := range slices.Chunk(edits, size) {
		all = append(all, event{configChange, slices.Concat(head, slices.Concat(some...))})
	}
	return all
}

func editRecord(p path.Path, op verb) []byte {
	target, whole := instanceElement("target", p)
	if !whole {
		op = opReplace // of the nearest ancestor that can be named
	}
	return []byte("<edit>" + target + tagged("operation", string(op)) + "</edit>")
}
