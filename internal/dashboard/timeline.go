package dashboard

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/dataserver/api"
)

// maxRecords bounds what is fetched of one namespace from one data server.
const maxRecords = 1000

// An action is how the timeline shows one of the audit log's.
type action struct {
	Label string
	Group string // drift, revert or change: what the page filters and colours by
}

var actions = map[string]action{
	"accept":      {"Drift accepted", "drift"},
	"revert":      {"Drift reverted", "revert"},
	"reject":      {"Rejected", "revert"},
	"expire":      {"Expired", "revert"},
	"apply":       {"Applied", "change"},
	"release":     {"Released", "change"},
	"edit":        {"Edited", "change"},
	"reprovision": {"Reprovisioned", "change"},
	"force":       {"Rollout forced", "change"},
}

// A record is a row of the timeline.
type record struct {
	*api.Record
	Namespace string
	At        time.Time
	NewDay    bool
}

// Kind returns how the record's action is shown. A newer data server may have more of them.
func (r record) Kind() action { return cmp.Or(actions[r.Action], action{r.Action, "change"}) }

// ID names the record on its page.
func (r record) ID() string { return rowID(r.At.String(), r.Namespace, r.Target, r.Config, r.Path) }

type timelinePage struct {
	Head       *deviceHead // nil for the fleet
	Namespaces []string
	Troubles   []string
	Rows       []record
	Pager      pager
}

func (v *visit) deviceTimeline() error {
	head, err := v.head("timeline")
	if err != nil {
		return err
	}
	p := timelinePage{Head: &head}
	if err := v.gather(&p, []*v1alpha1.Target{head.Target}); err != nil {
		return err
	}
	return v.showLive("timeline", v.name+": timeline", "fleet", p)
}

func (v *visit) fleetTimeline() error {
	m, err := v.mirror()
	if err != nil {
		return err
	}
	targets, err := m.targets.list(v.ctx, v.namespace)
	if err != nil {
		return err
	}
	var p timelinePage
	if p.Namespaces, err = v.namespaces(); err != nil {
		return err
	}
	if err := v.gather(&p, targets); err != nil {
		return err
	}
	return v.showLive("timeline", "Timeline", "timeline", p)
}

// gather asks each data server of some Targets, all at once, and merges the answers.
func (v *visit) gather(p *timelinePage, targets []*v1alpha1.Target) error {
	served := map[dataServer][]string{}
	known := map[[3]string]dataServer{}
	for _, t := range targets {
		claim := [3]string{t.Status.DataServer, t.Status.DataServerKey, t.Labels[v1alpha1.LabelShard]}
		if _, asked := known[claim]; !asked {
			known[claim] = v.serverOf(t)
		}
		if s := known[claim]; s.address != "" && !slices.Contains(served[s], t.Namespace) {
			served[s] = append(served[s], t.Namespace)
		}
	}
	var (
		group errgroup.Group
		mu    sync.Mutex
		all   []record
	)
	for server, namespaces := range served {
		group.Go(func() error {
			records, err := v.history(server, namespaces)
			trouble, err := server.trouble(err)
			mu.Lock()
			defer mu.Unlock()
			if all = append(all, records...); trouble != "" {
				p.Troubles = append(p.Troubles, trouble)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	slices.Sort(p.Troubles)
	slices.SortFunc(all, func(a, b record) int {
		return cmp.Or(b.At.Compare(a.At), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Target, b.Target), cmp.Compare(a.Path, b.Path))
	})
	p.Rows, p.Pager = paged(all, v.query)
	for i := range p.Rows {
		p.Rows[i].NewDay = i == 0 || p.Rows[i].At.Format(time.DateOnly) != p.Rows[i-1].At.Format(time.DateOnly)
	}
	return nil
}

// history returns the records of one data server that the query selects.
func (v *visit) history(server dataServer, namespaces []string) (records []record, err error) {
	ctx, cancel := context.WithTimeout(v.ctx, callTimeout)
	defer cancel()
	words, group := v.search(), v.query.Get("kind")
	err = server.call(v.session.token, func(c *api.Client) error {
		for _, namespace := range namespaces {
			answer, err := c.History(ctx, &api.HistoryRequest{Namespace: namespace, Target: v.name, Limit: maxRecords})
			if err != nil {
				return err
			}
			for _, one := range answer.Records {
				r := record{Record: one, Namespace: namespace, At: one.Time.AsTime()}
				if (group == "" || group == r.Kind().Group) && words.finds(r.Kind().Label, r.Target, r.Config, r.Path, r.ChangedBy, r.From, r.To) {
					records = append(records, r)
				}
			}
		}
		return nil
	})
	return records, err
}
