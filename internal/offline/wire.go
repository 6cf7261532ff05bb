package offline

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/plumb-net/plumb/dataserver/api"
	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/yang/path"
)

// FromDiff returns a data server's diff of a Target as a Report.
func FromDiff(target string, reply *api.DiffResponse) *Report {
	r := &Report{Deviations: []Deviation{}, Unmanaged: []Unmanaged{}}
	for _, d := range reply.Deviations {
		live := Recorded{ChangedBy: d.ChangedBy, Pending: d.Pending}
		if d.Since != nil {
			live.Since = d.Since.AsTime()
		}
		if d.Expires != nil {
			live.Expires = d.Expires.AsTime()
		}
		r.Deviations = append(r.Deviations, Deviation{target, d.Config, d.Path, d.Reason, []byte(d.Intended), []byte(d.Value), d.Sensitive, live})
	}
	for _, p := range reply.Unmanaged {
		r.Unmanaged = append(r.Unmanaged, Unmanaged{p})
	}
	return r
}

// PlanRequests reads the manifests, and returns a request for each namespace
// that they name. The report holds what was passed over, and the mistakes that
// leave nothing to ask. A file with none of plumb's objects is not sent.
func PlanRequests(r Request, namespace string) ([]*api.PlanRequest, *Report, error) {
	if slices.Contains(r.Files, "-") && slices.Contains(r.Base, "-") {
		return nil, nil, errors.New("stdin can be read once; give - to only one of -f and --base")
	}
	s := &session{Request: r, report: &Report{Changes: []Change{}}}
	requests := map[string]*api.PlanRequest{}
	var errs []error
	for i, paths := range [][]string{r.Files, r.Base} {
		s.noteSubfolders(paths)
		files, err := manifest.ReadFiles(paths, r.Recursive, r.Stdin)
		errs = append(errs, err)
		for _, f := range files {
			namespaces, err := s.namespacesIn(f, namespace)
			errs = append(errs, err)
			for _, name := range namespaces {
				if requests[name] == nil {
					requests[name] = &api.PlanRequest{Namespace: name, DefaultNamespace: namespace}
				}
				list := []*[]*api.File{&requests[name].Files, &requests[name].Base}[i]
				*list = append(*list, &api.File{Name: valid(f.Name), Content: f.Text})
			}
		}
	}
	if err := errors.Join(errs...); err != nil || s.report.refused() {
		return nil, s.report.sorted(), err
	}
	if len(requests) == 0 {
		return nil, nil, s.noConfig()
	}
	return slices.SortedFunc(maps.Values(requests), func(a, b *api.PlanRequest) int { return cmp.Compare(a.Namespace, b.Namespace) }), s.report, nil
}

func (s *session) namespacesIn(f manifest.File, fallback string) (namespaces []string, _ error) {
	docs, faults, err := manifest.Parse(f)
	gather(contents{faults: faults}, fallback, s.report)
	for _, doc := range docs {
		if name := cmp.Or(manifest.Namespace(doc), fallback); isPlanned(doc) && !slices.Contains(namespaces, name) {
			namespaces = append(namespaces, name)
		}
	}
	return namespaces, err
}

// fill puts a plan in a data server's reply.
func (r *Report) fill(reply *api.PlanResponse) *api.PlanResponse {
	problem := func(p Problem) *api.Problem {
		return &api.Problem{File: p.File, Line: int32(p.Line), Path: valid(p.Path), Rule: string(p.Rule), Message: valid(p.Message)}
	}
	reply.Errors, reply.Unchecked, reply.Notes = each(r.Errors, problem), each(r.Unchecked, problem), each(r.Notes, valid)
	reply.Changes = each(r.Changes, func(c Change) *api.Change {
		return &api.Change{
			Target: c.Target, Config: c.Config, Path: valid(c.Path), Op: c.Op,
			From: string(c.From), To: string(c.To), Sensitive: c.Sensitive, Reverts: c.reverts,
		}
	})
	return reply
}

func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// AddPlans adds the replies of a namespace's data servers, with the prefix before each Target's name.
func (r *Report) AddPlans(prefix string, replies []*api.PlanResponse) {
	problem := func(p *api.Problem) Problem {
		return Problem{File: p.File, Line: int(p.Line), Path: p.Path, Rule: path.Rule(p.Rule), Message: p.Message}
	}
	unplanned := map[string]string{}
	for _, reply := range replies {
		r.Errors, r.Unchecked = append(r.Errors, each(reply.Errors, problem)...), append(r.Unchecked, each(reply.Unchecked, problem)...)
		r.Notes = append(r.Notes, reply.Notes...)
		for _, c := range reply.Changes {
			r.Changes = append(r.Changes, Change{prefix + c.Target, c.Config, c.Path, c.Op, []byte(c.From), []byte(c.To), c.Sensitive, c.Reverts})
		}
		for _, u := range reply.Unplanned {
			unplanned[u.Target] = cmp.Or(unplanned[u.Target], u.Message)
		}
	}
	for _, reply := range replies {
		for _, target := range reply.Targets {
			delete(unplanned, target)
		}
	}
	for _, target := range slices.Sorted(maps.Keys(unplanned)) {
		r.Unplanned = append(r.Unplanned, Unplanned{prefix + target, cmp.Or(unplanned[target], "no data server has read the Target "+target)})
	}
	r.refused()
	r.sorted()
}
