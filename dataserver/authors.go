package dataserver

import (
	"maps"
	"slices"
	"time"

	"github.com/plumb-net/plumb/internal/printable"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/targets"
)

const (
	// mostAuthors bounds the changes that are remembered. The oldest go first.
	mostAuthors = 20_000

	// claimTime is how long after a change was read its notification may come.
	claimTime = 10 * time.Second

	maxUserName = 128
)

// authors remembers who changed what. A notification may name only a subtree,
// so it counts for just the changes that it, or a reading shortly before it,
// brought to light. Where in doubt, nobody is named.
type authors struct {
	at     map[string]authorship // by qualified path
	serial int

	// unclaimed holds the recent changes that no notification has covered.
	unclaimed []sighting

	// claims counts the changes that were given an author.
	claims int
}

type authorship struct {
	user   string
	serial int
}

type sighting struct {
	path   path.Path
	serial int
	when   time.Time
}

// of returns the user who made the last change at or above p, or "".
func (a *authors) of(p path.Path) string {
	var last authorship
	for ; a.claims > 0 && len(p) > 0; p = p.Parent() {
		// A change to an entry may be one of a whole list.
		for _, at := range []path.Path{p, p.Entry(nil)} {
			if found := a.at[at.Qualified()]; found.serial > last.serial {
				last = found
			}
		}
	}
	return last.user
}

// saw notes changes that someone else made.
func (a *authors) saw(changes []tree.Change, now time.Time) {
	a.unclaimed = slices.DeleteFunc(a.unclaimed, func(s sighting) bool { return now.Sub(s.when) > claimTime })
	for _, c := range changes[:min(len(changes), mostAuthors)] {
		a.unclaimed = append(a.unclaimed, sighting{c.Path, a.note(c.Path), now})
	}
	if len(changes) > mostAuthors || len(a.unclaimed) > mostAuthors {
		*a = authors{claims: a.claims}
	}
}

func (a *authors) note(p path.Path) (serial int) {
	if a.at == nil {
		a.at = map[string]authorship{}
	}
	if a.serial++; len(a.at) >= 2*mostAuthors {
		maps.DeleteFunc(a.at, func(_ string, old authorship) bool { return old.serial <= a.serial-mostAuthors })
	}
	a.at[p.Qualified()] = authorship{serial: a.serial}
	return a.serial
}

// claim gives the unclaimed changes that the updates cover to their user, if they agree on one.
func (a *authors) claim(updates []targets.Update, now time.Time) {
	if !slices.ContainsFunc(updates, func(u targets.Update) bool { return u.By != "" }) {
		return
	}
	a.unclaimed = slices.DeleteFunc(a.unclaimed, func(s sighting) bool {
		var users []string
		for _, u := range updates {
			if (u.Path.Contains(s.path) || s.path.Contains(u.Path)) && !slices.Contains(users, u.By) {
				users = append(users, u.By)
			}
		}
		if at := s.path.Qualified(); len(users) == 1 && now.Sub(s.when) <= claimTime && a.at[at].serial == s.serial {
			a.at[at] = authorship{printable.Line(users[0], maxUserName), s.serial}
			a.claims++
		}
		return len(users) > 0
	})
}
