package offline

import "github.com/plumb-net/plumb/dataserver/api"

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
