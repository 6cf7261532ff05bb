package dashboard

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/health"
	"github.com/plumb-net/plumb/internal/manifest"
)

//go:embed pages static
var files embed.FS

// A frame is what a template is given: a page, and what surrounds it.
type frame struct {
	Title, Section string
	Notice         string
	Events         string // the address of the page's stream, if it is live
	Page           any

	SignedIn  bool
	User      string
	Confined  bool   // to one namespace at a time
	Namespace string // that links keep

	query url.Values
}

// Query returns a parameter of the page's address.
func (f frame) Query(key string) string { return f.query.Get(key) }

// With returns the page's address with one parameter changed, at its first row.
func (f frame) With(key string, value any) string {
	query := url.Values{}
	maps.Copy(query, f.query)
	query.Del("page")
	if query.Set(key, fmt.Sprint(value)); query.Get(key) == "" {
		query.Del(key)
	}
	return "?" + query.Encode()
}

var stateNames = map[health.State]string{
	health.Unreachable: "Unreachable", health.Failing: "Failing", health.Deviated: "Deviated", health.Progressing: "Progressing", health.InSync: "In sync",
}

var templates = sync.OnceValue(func() map[string]*template.Template {
	layout := template.Must(template.New("layout.html").Funcs(template.FuncMap{
		"devicePath": devicePath,
		"stateName":  func(s health.State) string { return stateNames[s] },
		"counted":    counted,
		"relative":   relative,
		"inline":     inline,
	}).ParseFS(files, "pages/layout.html", "pages/parts.html"))
	all := map[string]*template.Template{}
	for _, name := range []string{"signin", "error", "fleet", "device", "confirm", "blame", "timeline", "rollouts"} {
		all[name] = template.Must(template.Must(layout.Clone()).ParseFS(files, "pages/"+name+".html"))
	}
	return all
})

func (s *Server) render(w http.ResponseWriter, status int, name string, f frame) {
	var page bytes.Buffer
	if err := templates()[name].Execute(&page, f); err != nil {
		s.log.Error("cannot render a page of the dashboard", "page", name, "error", err)
		http.Error(w, "This page cannot be shown. The operator's log says why.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, visible(page.String())) // It fails if the browser has left.
}

// visible spells out the characters that show as nothing or reorder their
// neighbours, and that a terminal would obey if they were pasted into it.
func visible(page string) string {
	var b strings.Builder
	b.Grow(len(page))
	for _, r := range page {
		switch {
		case r >= ' ' && r <= '~', r == '\n', r == '\t', !unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp):
			b.WriteRune(r)
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// relative returns "5m ago" or "in 3h20m".
func relative(t time.Time) string {
	age := time.Since(t)
	if age < -time.Second {
		return "in " + duration.HumanDuration(-age)
	}
	if age < time.Minute {
		return "just now"
	}
	return duration.HumanDuration(age.Truncate(time.Minute)) + " ago"
}

// timeOf returns the zero time for one that is absent or garbled.
func timeOf(stamp *v1alpha1.Timestamp) time.Time {
	if stamp == nil {
		return time.Time{}
	}
	t, _ := manifest.ParseTime(string(*stamp))
	return t
}

// pageSize is the number of rows on a page.
const pageSize = 100

// A pager says which rows a page shows. They count from 1, and a page that is not there is 0.
type pager struct {
	First, Last, Total int
	Previous, Next     int
}

// paged returns the rows of the page that a query asks for, or of the nearest one.
func paged[T any](rows []T, query url.Values) ([]T, pager) {
	pages := max(1, (len(rows)+pageSize-1)/pageSize)
	n, _ := strconv.Atoi(query.Get("page"))
	n = min(max(n, 1), pages)
	p := pager{First: (n-1)*pageSize + 1, Last: min(n*pageSize, len(rows)), Total: len(rows), Previous: n - 1}
	if n < pages {
		p.Next = n + 1
	}
	return rows[p.First-1 : p.Last], p
}

// rowID names a row across updates of its page, whatever its texts hold.
func rowID(texts ...string) string {
	sum := digestOf(strings.Join(texts, "\x00"))
	return fmt.Sprintf("r%x", sum[:8])
}
