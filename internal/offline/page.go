package offline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/plumb-net/plumb/deviation"
)

// A page is a report laid out for people.
type page struct {
	sections []section
	summary  string
}

type section struct {
	title string
	lines []line
}

type line struct {
	color color
	text  string
}

// A color is the parameter of an ANSI escape sequence.
type color string

const (
	uncolored color = ""
	bold      color = "1"
	red       color = "31"
	green     color = "32"
	yellow    color = "33"
)

// widestValue is the length past which a map or a list takes several lines.
const widestValue = 72

func (r *Report) page() *page {
	switch {
	case r.Changes != nil:
		return r.planPage()
	case r.Deviations != nil:
		return r.diffPage()
	}
	p := &page{summary: count(r.configs, "Config") + ", " + count(len(r.Errors), "error")}
	if r.sets > 0 {
		p.summary = count(r.sets, "ConfigSet") + ", " + p.summary
	}
	for _, problem := range slices.SortedFunc(slices.Values(r.Errors), byPosition) {
		p.under("").add(uncolored, "%s", problem)
	}
	return p
}

func (r *Report) diffPage() *page {
	p := &page{summary: count(len(r.Deviations), "deviation") + ", " + count(len(r.Unmanaged), "unmanaged path")}
	for _, d := range slices.SortedStableFunc(slices.Values(r.Deviations), func(a, b Deviation) int { return cmp.Compare(a.Config, b.Config) }) {
		s := p.under(fmt.Sprintf("Config %s (- intended, + on the device)", d.Config))
		s.add(yellow, "  %s %s%s", d.Reason, d.Path, d.aside())
		s.values(d.Intended, d.Value, d.Sensitive)
	}
	for _, u := range r.Unmanaged {
		p.under("Unmanaged").add(uncolored, "  %s", u.Path)
	}
	return p
}

func (r Recorded) aside() string {
	var parts []string
	if r.ChangedBy != "" {
		parts = append(parts, "by "+r.ChangedBy)
	}
	if !r.Since.IsZero() {
		parts = append(parts, "since "+r.Since.Format(time.RFC3339))
	}
	if !r.Expires.IsZero() {
		parts = append(parts, "expires "+r.Expires.Format(time.RFC3339))
	}
	if r.Pending != "" {
		parts = append(parts, "not reverted yet: "+r.Pending)
	}
	if parts == nil {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

func (r *Report) planPage() *page {
	p, ops := &page{}, map[deviation.Op]int{}
	for _, c := range slices.SortedStableFunc(slices.Values(r.Changes), func(a, b Change) int { return cmp.Compare(a.Target, b.Target) }) {
		cause := ""
		if c.reverts {
			cause = ", reverts drift"
		}
		s := p.under("Target " + c.Target)
		s.add(yellow, "  %s %s (Config %s%s)", c.Op, c.Path, c.Config, cause)
		s.values(c.From, c.To, c.Sensitive)
		ops[deviation.Op(c.Op)]++
	}
	if p.summary = "no changes"; len(r.Changes) > 0 {
		p.summary = fmt.Sprintf("%d to create, %d to update, %d to delete, on %s",
			ops[deviation.Create], ops[deviation.Update], ops[deviation.Delete], count(len(p.sections), "Target"))
	}
	for _, u := range r.Unplanned {
		for text := range strings.Lines(u.Message) {
			p.under("Not planned").add(red, "  %s", strings.TrimSuffix(text, "\n"))
		}
	}
	if len(r.Unplanned) > 0 {
		p.summary = fmt.Sprintf("incomplete, with %s not planned; otherwise %s", count(len(r.Unplanned), "Target"), p.summary)
	}
	return p
}

// under returns the last section, which is new unless it has this title.
func (p *page) under(title string) *section {
	if n := len(p.sections); n == 0 || p.sections[n-1].title != title {
		p.sections = append(p.sections, section{title: title})
	}
	return &p.sections[len(p.sections)-1]
}

func (s *section) add(c color, format string, args ...any) {
	s.lines = append(s.lines, line{c, fmt.Sprintf(format, args...)})
}

func (s *section) values(minus, plus []byte, sensitive bool) {
	if sensitive {
		s.add(uncolored, "    (sensitive)")
	}
	s.value(red, '-', minus)
	s.value(green, '+', plus)
}

func (s *section) value(c color, sign rune, value []byte) {
	var indented bytes.Buffer
	if len(value) > widestValue && json.Indent(&indented, value, "", "  ") == nil {
		value = indented.Bytes()
	}
	for text := range strings.Lines(string(value)) {
		s.add(c, "%c   %s", sign, strings.TrimSuffix(text, "\n"))
	}
}

func (p *page) text(colored bool) (out []byte) {
	for _, s := range p.sections {
		if s.title != "" {
			out = line{bold, s.title}.appendTo(out, colored)
		}
		out = append(append(out, s.body(colored)...), '\n')
	}
	return line{bold, p.summary}.appendTo(out, colored)
}

func (s *section) body(colored bool) (out []byte) {
	for _, l := range s.lines {
		out = l.appendTo(out, colored)
	}
	return out
}

func (l line) appendTo(out []byte, colored bool) []byte {
	if colored && l.color != uncolored {
		return fmt.Appendf(out, "\x1b[%sm%s\x1b[0m\n", l.color, Printable(l.text))
	}
	return fmt.Appendln(out, Printable(l.text))
}

func count(n int, noun string) string {
	switch n {
	case 0:
		return "no " + noun + "s"
	case 1:
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
