package offline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

// A placed error has a line.
type placed struct {
	*path.Error
	line int
}

// checkItem gives a line to each error that compiling an item found, and adds what YAML misread.
func (c *config) checkItem(root *schema.Node, i int, errs []*path.Error) (all []placed) {
	spec, source := c.Spec.Config[i], c.item(i)
	if spec.Path == "" {
		return nil // The CRD has refused it.
	}
	p, err := path.Parse(root, spec.Path)
	if err != nil || spec.ValueFrom != nil {
		for _, err := range errs {
			all = append(all, placed{err, source.Field("path").Line})
		}
		return all
	}
	value := c.value(i)
	if !value.Exists() {
		return nil
	}
	suspects := map[string][]*suspect{}
	for _, err := range errs {
		suspects[err.At.Qualified()] = nil
	}
	eachSpot(root, p, value, func(at spot) {
		bad := misread(root, at)
		if bad != nil {
			all = append(all, placed{bad, at.Line})
		}
		if len(errs) == 0 {
			return
		}
		key := at.path.Qualified()
		if others, wanted := suspects[key]; wanted {
			suspects[key] = append(others, &suspect{spot: at, misread: bad != nil})
		}
	})
	for _, err := range errs {
		switch at := blame(err, suspects[err.At.Qualified()]); {
		case at == nil:
			all = append(all, placed{err, value.Line})
		case !at.misread || err.Rule != path.RuleType && err.Rule != path.RuleUnknown:
			all = append(all, placed{err, at.Line})
		}
	}
	return all
}

// A suspect is a spot at the path of an error.
type suspect struct {
	spot
	misread, blamed bool
}

// blame picks the spot that an error is about. Several have one path if they
// are items of a leaf-list, unknown members, entries without a key, or repeats.
func blame(err *path.Error, suspects []*suspect) *suspect {
	seen := map[string]bool{}
	for _, at := range suspects {
		var guilty bool
		switch err.Rule {
		case path.RuleUnknown:
			// A name with no value goes unquoted where it may be a piece of a secret.
			guilty = at.role == stranger && (named(err.Message, at.name) || at.Value == nil && !strings.Contains(err.Message, `"`))
		case path.RuleKey:
			guilty = at.role == entry && at.path.Last().Keys == nil
		case path.RuleType:
			guilty = at.role == scalar && !at.fits() || at.role == entry && typeOf(at.Value) != "object"
		case path.RuleDuplicate:
			identity := at.identity()
			guilty, seen[identity] = seen[identity], true
		default:
		}
		if guilty && !at.blamed {
			at.blamed = true
			return at
		}
	}
	if len(suspects) == 0 {
		return nil
	}
	return suspects[0]
}

// named reports whether the first thing that a message quotes is name.
func named(message, name string) bool {
	_, quoted, _ := strings.Cut(message, `"`)
	return strings.HasPrefix(quoted, fmt.Sprintf("%q", name)[1:])
}

func (at spot) fits() bool {
	text, form, isScalar := spelling(at.Value)
	_, err := at.path.Last().Node.Type().Parse(text, form)
	return isScalar && err == nil
}

// identity is the same for spots of one path that repeat each other.
func (at spot) identity() string {
	if s := at.path.Last().Node; at.role == scalar && s.Kind == schema.LeafList {
		text, form, _ := spelling(at.Value)
		return "=" + s.Type().Canonical(text, form)
	}
	if at.role == stranger {
		return "?" + at.name
	}
	return fmt.Sprint(at.role)
}

// lineOf returns the first line on which the Config names p, or 0.
func (c *config) lineOf(root *schema.Node, p path.Path) int {
	if c.lines == nil {
		c.lines = map[string]int{}
		// A value says more of a node than a path that only leads through it.
		var through []spot
		for i, item := range c.Spec.Config {
			at, err := path.Parse(root, item.Path)
			if err != nil || item.Path == "" {
				continue
			}
			c.record(spot{Source: c.item(i).Field("path"), path: at}, item.ValueFrom != nil || len(at) > 0 && at.Last().Node.Type() == nil)
			eachSpot(root, at, c.value(i), func(at spot) { c.record(at, at.Exists()) })
			through = append(through, spot{Source: c.item(i).Field("path"), path: at})
		}
		for _, at := range through {
			for ; len(at.path) > 0; at.path = at.path.Parent() {
				c.record(at, true)
				c.record(spot{Source: at.Source, path: at.path.Entry(nil)}, true)
			}
		}
	}
	return c.lines[p.Qualified()]
}

func (c *config) record(at spot, wanted bool) {
	if key := at.path.Qualified(); wanted && c.lines[key] == 0 {
		c.lines[key] = at.Line
	}
}

// locate returns the Config and line that are nearest to p. The strongest Config comes first.
func locate(root *schema.Node, configs []*config, p path.Path) (*config, int) {
	for ; len(p) > 0; p = p.Parent() {
		for _, c := range configs {
			if line := c.lineOf(root, p); line != 0 {
				return c, line
			}
		}
	}
	// No Config names it, so one has taken away what it needs.
	c := configs[max(0, slices.IndexFunc(configs, func(c *config) bool { return len(c.compiled.Partial.Replaces) > 0 }))]
	return c, c.doc.Line
}
