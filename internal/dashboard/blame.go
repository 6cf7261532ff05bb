package dashboard

import (
	"context"
	"slices"
	"strings"

	"github.com/plumb-net/plumb/dataserver/api"
)

// maxBlamed bounds the leaves that are fetched, and so searched, for one page.
const maxBlamed = 20_000

// unowned is the value of the parameter owner that no Config can have.
const unowned = "-"

type blamePage struct {
	Head    deviceHead
	Trouble string
	Rows    []*api.Leaf
	Pager   pager
	Omitted int
}

func (v *visit) blame() (err error) {
	var p blamePage
	if p.Head, err = v.head("blame"); err != nil {
		return err
	}
	ask := &api.BlameRequest{Namespace: v.namespace, Target: v.name, Limit: maxBlamed}
	if under := strings.TrimSpace(v.query.Get("under")); under != "" {
		ask.Paths = []string{under}
	}
	ctx, cancel := context.WithTimeout(v.ctx, callTimeout)
	defer cancel()
	var answer *api.BlameResponse
	server := v.serverOf(p.Head.Target)
	p.Trouble, err = server.trouble(server.call(v.session.token, func(c *api.Client) (err error) {
		answer, err = c.Blame(ctx, ask)
		return err
	}))
	if err != nil {
		return err
	}
	words, owner := v.search(), v.query.Get("owner")
	p.Omitted = int(answer.GetOmitted())
	p.Rows, p.Pager = paged(slices.DeleteFunc(answer.GetLeaves(), func(l *api.Leaf) bool {
		owned := owner == "" || owner == l.Config || owner == unowned && l.Config == ""
		return !owned || !words.finds(l.Path, l.Value, l.Config, l.Reason)
	}), v.query)
	return v.showLive("blame", v.name+": blame", "fleet", p)
}
