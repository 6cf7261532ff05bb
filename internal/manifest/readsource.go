package manifest

import (
	"iter"
	"slices"
	"strings"
)

// A Source is a value in a file, with where and how it was written. Asking for
// a part that is not there gives a Source with no value, on the line of the whole.
type Source struct {
	// Value is what kubectl reads: a map, list, string, int64, float64, bool or nil.
	Value any
	// Line is that of the value's key, or else of the value.
	Line int

	at *position
}

// A position is what the text says of a value beyond its meaning. The uses of
// an anchor share their children.
type position struct {
	line            int
	name, typedName string     // of a member: as read, and as typed if that differs
	typed           string     // of a scalar that is not simply text
	children        []position // of two members with one name, the later holds
}

func (p *position) source(value any) Source { return Source{value, p.line, p} }

// Exists reports whether the file has this value, be it null.
func (s Source) Exists() bool { return s.at != nil }

// Typed returns a number, a boolean or a tagged scalar as it stands in the
// file, such as 010 or on. For anything else it returns "".
func (s Source) Typed() string {
	if s.at == nil {
		return ""
	}
	return s.at.typed
}

// TypedName returns a member's key as it stands in the file, if YAML reads it
// as another: on is read as true. Otherwise it returns "".
func (s Source) TypedName() string {
	if s.at == nil {
		return ""
	}
	return s.at.typedName
}

// Field returns a member of a map.
func (s Source) Field(name string) Source {
	if members, ok := s.Value.(map[string]any); ok && s.at != nil {
		for i := len(s.at.children) - 1; i >= 0; i-- {
			if c := &s.at.children[i]; c.name == name {
				return c.source(members[name])
			}
		}
	}
	return Source{Line: s.Line}
}

// Fields yields the members of a map, in the order of the file.
func (s Source) Fields() iter.Seq2[string, Source] {
	return func(yield func(string, Source) bool) {
		members, ok := s.Value.(map[string]any)
		if !ok || s.at == nil {
			return
		}
		children := s.at.children
		if len(children) > len(members) {
			children = lastOfEachName(children)
		}
		for i := range children {
			if c := &children[i]; !yield(c.name, c.source(members[c.name])) {
				return
			}
		}
	}
}

func lastOfEachName(members []position) (last []position) {
	seen := map[string]bool{}
	for _, m := range slices.Backward(members) {
		if !seen[m.name] {
			seen[m.name], last = true, append(last, m)
		}
	}
	slices.Reverse(last)
	return last
}

// Item returns an item of a list.
func (s Source) Item(i int) Source {
	if items, _ := s.Value.([]any); s.at != nil && i >= 0 && i < min(len(items), len(s.at.children)) {
		return s.at.children[i].source(items[i])
	}
	return Source{Line: s.Line}
}

// Items returns the items of a list.
func (s Source) Items() []Source {
	values, _ := s.Value.([]any)
	items := make([]Source, len(values))
	for i := range items {
		items[i] = s.Item(i)
	}
	return items
}

// At returns the part at a place, as a ContentError has it.
func (s Source) At(place ...any) Source {
	for _, step := range place {
		switch step := step.(type) {
		case int:
			s = s.Item(step)
		case string:
			s = s.Field(step)
		}
	}
	return s
}

// Filled returns s, a part of a template, with the value that rendering made of
// it. Where one of vars stands alone, it keeps its spelling and takes that line.
func (s Source) Filled(value any, vars Source) Source {
	if s.at == nil {
		return Source{Value: value, Line: s.Line}
	}
	at := *s.at
	at.children = slices.Clone(at.children)
	switch template := s.Value.(type) {
	case string:
		name, _ := wholeVariable(template)
		if key, isVar := strings.CutPrefix(name, "vars."); isVar && vars.Field(key).Exists() {
			from := vars.Field(key).at.movedTo(at.line)
			at.typed, at.children = from.typed, from.children
		}
	case []any:
		items, _ := value.([]any)
		for i := range min(len(items), len(template), len(at.children)) {
			at.children[i] = *s.Item(i).Filled(items[i], vars).at
		}
	case map[string]any:
		members, _ := value.(map[string]any)
		for i, c := range at.children {
			at.children[i] = *c.source(template[c.name]).Filled(members[c.name], vars).at
		}
	}
	return at.source(value)
}

func (p position) movedTo(line int) position {
	p.line, p.children = line, slices.Clone(p.children)
	for i, c := range p.children {
		p.children[i] = c.movedTo(line)
	}
	return p
}
