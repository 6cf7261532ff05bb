package manifest

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

const (
	opening        = "$("
	escapedOpening = "$$("
)

// wholeVariable returns NAME if text is $(NAME) and nothing else.
func wholeVariable(text string) (name string, is bool) {
	rest, opens := strings.CutPrefix(text, opening)
	if name, after, closed := strings.Cut(rest, ")"); opens && closed && after == "" {
		return name, true
	}
	return "", false
}

// scalar is text, but for a variable that stands alone, which keeps its type.
func (f *filler) scalar(text string) (any, error) {
	if name, is := wholeVariable(text); is {
		return f.variable(name)
	}
	return f.text(text)
}

func (f *filler) text(text string) (string, error) {
	var out strings.Builder
	for {
		before, rest, opens := strings.Cut(text, opening)
		if out.WriteString(before); !opens {
			return out.String(), nil
		}
		if strings.HasSuffix(before, "$") {
			out.WriteString("(")
			text = rest
			continue
		}
		name, after, closed := strings.Cut(rest, ")")
		if !closed {
			return "", fmt.Errorf("a %s has no closing ); write %s for a literal one", opening, escapedOpening)
		}
		value, err := f.variable(name)
		if err != nil {
			return "", err
		}
		switch value.(type) {
		case []any, map[string]any:
			return "", fmt.Errorf("$(%s) is a list or a map, so it can only be a whole value", name)
		}
		fmt.Fprint(&out, value)
		text = after
	}
}

// variable returns the value of $(name), and notes that it was used.
func (f *filler) variable(name string) (any, error) {
	kind, key, _ := strings.Cut(name, ".")
	switch {
	case name != "target.name" && (kind != "vars" || !isVarName(key)) && (kind != "labels" || validation.IsQualifiedName(key) != nil):
		// The text is not shown unless it looks like a variable: it may be part of a password.
		what := "what follows " + opening
		if slices.Contains([]string{"target", "var", "vars", "label", "labels"}, strings.ToLower(strings.TrimSpace(kind))) {
			what = fmt.Sprintf("%.100q", opening+name+")")
		}
		return nil, fmt.Errorf("%s is not a variable; write $(target.name), $(vars.NAME) or $(labels.KEY), or %s for a literal %s", what, escapedOpening, opening)
	case f.in == nil:
		return "x", nil
	case kind == "target":
		return f.target, f.spend(len(f.target))
	case kind == "labels":
		value, has := f.in.Labels[key]
		if !has {
			return nil, fmt.Errorf("$(%s): the Target has no label %q%s", name, key, schema.DidYouMean(key, slices.Sorted(maps.Keys(f.in.Labels))))
		}
		put(&f.used.Labels, key, value)
		return value, f.spend(len(value))
	}
	return f.targetVar(key)
}

func isVarName(name string) bool {
	return name != "" && len(name) <= validation.DNS1123SubdomainMaxLength &&
		!strings.ContainsFunc(name, func(r rune) bool { return r == '(' || r == '$' || unicode.IsSpace(r) || !unicode.IsPrint(r) })
}

func (f *filler) targetVar(key string) (any, error) {
	stored, has := f.in.Vars[key]
	if !has {
		return nil, fmt.Errorf("$(vars.%s): the Target has no %q in spec.vars%s", key, key, schema.DidYouMean(key, slices.Sorted(maps.Keys(f.in.Vars))))
	}
	if err := f.spend(len(stored.Raw)); err != nil {
		return nil, err
	}
	value, err := decodeExactly(stored.Raw)
	if err != nil {
		return nil, fmt.Errorf("$(vars.%s): %w", key, err)
	}
	canonical, err := json.Marshal(value)
	put(&f.used.Vars, key, v1alpha1.Value{Raw: canonical})
	return value, err
}
