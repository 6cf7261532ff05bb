package offline

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

// A shape is an OpenAPI schema, with the keywords that plumb's CRDs use.
type shape struct {
	Type, Format, Pattern string
	Default               any
	Enum                  []string
	Minimum, Maximum      *float64

	MinLength, MinItems, MinProperties int
	MaxLength, MaxItems, MaxProperties *int

	Properties                  map[string]*shape
	Items, AdditionalProperties *shape
	Required                    []string
	OneOf                       []struct{ Required []string }

	Untyped  bool       `json:"x-kubernetes-preserve-unknown-fields"`
	ListType string     `json:"x-kubernetes-list-type"`
	ListKeys []string   `json:"x-kubernetes-list-map-keys"`
	Rules    []*celRule `json:"x-kubernetes-validations"`

	once    sync.Once
	pattern *regexp.Regexp
}

func (s *shape) matches(text string) bool {
	s.once.Do(func() { s.pattern = regexp.MustCompile(s.Pattern) })
	return s.pattern.MatchString(text)
}

// A shapeCheck checks one document.
type shapeCheck struct {
	report *Report
	doc    manifest.Document
	faults int
}

func (c *shapeCheck) fail(at manifest.Source, field string, rule path.Rule, format string, args ...any) {
	if c.faults++; c.faults <= codec.MaxErrors {
		c.report.fail(c.doc, at.Line, field, rule, fmt.Sprintf(format, args...))
	}
}

// check returns what of a value fits its shape, or nil.
func (c *shapeCheck) check(s *shape, field string, at manifest.Source) (kept any) {
	before := c.faults
	if f, ok := at.Value.(float64); ok && s.Type == "integer" && f == float64(int64(f)) {
		at.Value = int64(f) // as kubectl sends 10.0
	}
	switch found := typeOf(at.Value); {
	case s.Untyped && (s.Type == "" || s.Type == found):
		return at.Value
	case s.Type == "string" && at.Typed() != "" && found != "string":
		c.fail(at, field, path.RuleType, "%.80s is %s where text is needed; quote it", at.Typed(), typeWords[found])
	case found == "string" && looksLike(at.Value, s.Type):
		c.fail(at, field, path.RuleType, "this takes %s, not text; drop the quotes", typeWords[s.Type])
	case s.Type != found && (s.Type != "number" || found != "integer"):
		c.fail(at, field, path.RuleType, "this takes %s, not %s", typeWords[s.Type], typeWords[found])
	case found == "object":
		kept = c.object(s, field, at)
	case found == "array":
		kept = c.array(s, field, at)
	default:
		if reason := s.refuses(at.Value); reason != "" {
			c.fail(at, field, path.RuleType, "%s", reason)
		} else {
			kept = at.Value
		}
	}
	for _, rule := range s.Rules {
		// As in the API server, a rule may count on the rest being right.
		if c.faults == before && rule.refuses(kept) {
			c.fail(at.Field(strings.TrimPrefix(rule.FieldPath, ".")), field+rule.FieldPath, path.RuleType, "%s", rule.message())
		}
	}
	return kept
}

var typeWords = map[string]string{
	"object": "a map", "array": "a list", "string": "text", "integer": "a whole number", "number": "a fraction", "boolean": "a boolean", "": "null",
}

// looksLike reports whether text would be a number or a boolean, whichever is wanted, without its quotes.
func looksLike(text any, want string) bool {
	_, notNumber := strconv.Atoi(fmt.Sprint(text))
	return want == "integer" && notNumber == nil || want == "boolean" && (text == "true" || text == "false")
}

func typeOf(value any) string {
	switch value.(type) {
	case map[string]any:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case int64:
		return "integer"
	case float64:
		return "number"
	case bool:
		return "boolean"
	}
	return ""
}

func (c *shapeCheck) object(s *shape, field string, at manifest.Source) map[string]any {
	kept, given := map[string]any{}, map[string]bool{}
	for name, member := range at.Fields() {
		child := s.Properties[name]
		if child == nil {
			child = s.AdditionalProperties
		}
		switch {
		case child == nil:
			c.unknown(s, field, name, member)
		case member.Value == nil && !child.Untyped:
			// The API server drops it.
		default:
			given[name] = true
			if value := c.check(child, fieldBelow(field, name), member); value != nil {
				kept[name] = value
			}
		}
	}
	s.fillDefaults(kept)
	for _, name := range s.Required {
		if !given[name] && kept[name] == nil {
			c.fail(at.Field(name), fieldBelow(field, name), path.RuleMandatory, "this is required, but is not set")
		}
	}
	c.checkOneOf(s, field, at, given)
	c.checkCount(field, at, len(kept), s.MinProperties, s.MaxProperties)
	return kept
}

func (s *shape) fillDefaults(fields map[string]any) {
	for name, child := range s.Properties {
		if fields[name] != nil || child.Default == nil {
			continue
		}
		fields[name] = child.Default
		if members, isMap := child.Default.(map[string]any); isMap {
			members = maps.Clone(members)
			child.fillDefaults(members)
			fields[name] = members
		}
	}
}

func fieldBelow(field, name string) string { return strings.TrimPrefix(field+"."+name, ".") }

func (c *shapeCheck) unknown(s *shape, field, name string, at manifest.Source) {
	known := slices.Sorted(maps.Keys(s.Properties))
	switch advice := schema.DidYouMean(name, known); {
	case advice != "":
		c.fail(at, fieldBelow(field, name), path.RuleUnknown, "there is no field %q%s", name, advice)
	case at.Value == nil:
		// In {value: a,b} the name is the rest of a value, which may be a secret.
		c.fail(at, field, path.RuleUnknown, "an unknown field has no value; quote a value that holds a comma")
	default:
		c.fail(at, fieldBelow(field, name), path.RuleUnknown, "there is no field %.80q, only %s; check the indentation", name, strings.Join(known, ", "))
	}
}

func (c *shapeCheck) checkOneOf(s *shape, field string, at manifest.Source, given map[string]bool) {
	var all, chosen []string
	for _, option := range s.OneOf {
		name := strings.Join(option.Required, " with ")
		if all = append(all, name); !slices.ContainsFunc(option.Required, func(name string) bool { return !given[name] }) {
			chosen = append(chosen, name)
		}
	}
	switch {
	case len(chosen) > 1:
		c.fail(at, field, path.RuleChoice, "this has both %s; keep one", strings.Join(chosen, " and "))
	case len(chosen) == 0 && len(all) > 0:
		c.fail(at, field, path.RuleMandatory, "this needs %s", strings.Join(all, " or "))
	}
}

func (c *shapeCheck) array(s *shape, field string, at manifest.Source) []any {
	items := at.Items()
	kept, seen := make([]any, len(items)), map[string]bool{}
	for i, item := range items {
		below := fmt.Sprintf("%s[%d]", field, i)
		if kept[i] = c.check(s.Items, below, item); s.ListType != "set" && s.ListType != "map" {
			continue
		}
		identity := fmt.Sprint(item.Value)
		if len(s.ListKeys) > 0 {
			identity = ""
		}
		for _, key := range s.ListKeys {
			identity += fmt.Sprintln(item.Field(key).Value)
		}
		if seen[identity] {
			c.fail(item, below, path.RuleDuplicate, "this is given twice; keep one")
		}
		seen[identity] = true
	}
	c.checkCount(field, at, len(items), s.MinItems, s.MaxItems)
	return kept
}

func (c *shapeCheck) checkCount(field string, at manifest.Source, n, least int, most *int) {
	if n < least {
		c.fail(at, field, path.RuleCount, "this has %d items, and needs at least %d", n, least)
	} else if most != nil && n > *most {
		c.fail(at, field, path.RuleCount, "this has %d items, and may have at most %d", n, *most)
	}
}

// durationUnits marks the pattern of a duration, which says little to a reader.
const durationUnits = "(ms|s|m|h)"

// refuses returns why a scalar of the right type does not fit, or "".
func (s *shape) refuses(value any) string {
	switch v := value.(type) {
	case int64:
		if s.Format == "int32" && (v > math.MaxInt32 || v < math.MinInt32) {
			return fmt.Sprintf("%d does not fit in 32 bits", v)
		}
		return s.refuses(float64(v))
	case float64:
		if s.Minimum != nil && v < *s.Minimum {
			return fmt.Sprintf("%v is below the minimum of %v", v, *s.Minimum)
		} else if s.Maximum != nil && v > *s.Maximum {
			return fmt.Sprintf("%v is above the maximum of %v", v, *s.Maximum)
		}
	case string:
		switch length := utf8.RuneCountInString(v); {
		case s.Enum != nil && !slices.Contains(s.Enum, v):
			return fmt.Sprintf("%.80q is not one of %s%s", v, strings.Join(s.Enum, ", "), schema.DidYouMean(v, s.Enum))
		case length < s.MinLength:
			return fmt.Sprintf("this has %d characters, and needs at least %d", length, s.MinLength)
		case s.MaxLength != nil && length > *s.MaxLength:
			return fmt.Sprintf("this has %d characters, and may have at most %d", length, *s.MaxLength)
		case strings.Contains(s.Pattern, durationUnits) && !s.matches(v):
			return fmt.Sprintf("%.80q is not a duration such as 90s, 30m or 48h", v)
		case s.Pattern != "" && !s.matches(v):
			// The text is left out, since a URL may hold a password.
			return fmt.Sprintf("this does not match the pattern '%s'", s.Pattern)
		}
	}
	return ""
}
