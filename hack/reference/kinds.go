package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/plumb-net/plumb/config"
)

type schema = apiextensionsv1.JSONSchemaProps

func kindsPage() (string, error) {
	files, err := fs.Glob(config.CRDs, "crd/*.yaml")
	if err != nil {
		return "", err
	}
	var links []string
	var b strings.Builder
	for _, file := range files {
		data, err := config.CRDs.ReadFile(file)
		if err != nil {
			return "", err
		}
		var crd apiextensionsv1.CustomResourceDefinition
		if err := yaml.Unmarshal(data, &crd); err != nil {
			return "", fmt.Errorf("%s: %w", file, err)
		}
		kind := crd.Spec.Names.Kind
		links = append(links, fmt.Sprintf("[%s](#%s)", kind, strings.ToLower(kind)))
		for _, v := range crd.Spec.Versions {
			root := v.Schema.OpenAPIV3Schema
			fmt.Fprintf(&b, "\n## %s\n\n`%s/%s`. %s\n", kind, crd.Spec.Group, v.Name, prose(root.Description))
			b.WriteString(header("Field", "Type", "Meaning", "Rules"))
			for _, part := range []string{"spec", "status"} {
				describe(&b, part, root.Properties[part], slices.Contains(root.Required, part))
			}
		}
	}
	return "# Kinds\n\n" + strings.Join(links, ", ") + ". `[]` is each item of a list, and `*` each key of a map.\n" + b.String(), nil
}

// describe writes the row of a field, and those of the fields in it.
func describe(b *strings.Builder, path string, s schema, required bool) {
	b.WriteString(row("`"+path+"`", typeOf(s), s.Description, strings.Join(rules(s, required), "; ")))
	if strings.HasSuffix(path, ".conditions") {
		return // They are Kubernetes' own.
	}
	if inner, step := element(s); inner != nil {
		s, path = *inner, path+step
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		describe(b, path+"."+name, s.Properties[name], slices.Contains(s.Required, name))
	}
}

// element returns what a list or map holds, and the step that leads there.
func element(s schema) (*schema, string) {
	switch {
	case s.Items != nil:
		return s.Items.Schema, "[]"
	case s.AdditionalProperties != nil:
		return s.AdditionalProperties.Schema, ".*"
	}
	return nil, ""
}

func typeOf(s schema) string {
	switch inner, _ := element(s); {
	case inner != nil && s.Type == "array":
		return "list of " + typeOf(*inner)
	case inner != nil:
		return "map of " + typeOf(*inner)
	case len(s.Enum) > 0:
		var values []string
		for _, v := range s.Enum {
			values = append(values, literal(v))
		}
		return strings.Join(values, ", ")
	case s.Format == "date-time":
		return "time"
	}
	return cmp.Or(s.Type, "any")
}

func literal(v apiextensionsv1.JSON) string { return "`" + strings.Trim(string(v.Raw), `"`) + "`" }

func rules(s schema, required bool) (all []string) {
	if required {
		all = append(all, "required")
	}
	if s.Default != nil && s.Type != "object" {
		all = append(all, "default "+literal(*s.Default))
	}
	all = slices.Concat(all, bound("at least %.0f", s.Minimum), bound("at most %.0f", s.Maximum),
		bound("up to %d characters", s.MaxLength), bound("up to %d items", s.MaxItems), bound("up to %d keys", s.MaxProperties))
	for _, rule := range s.XValidations {
		if rule.Message != "" {
			all = append(all, rule.Message)
		}
	}
	return all
}

func bound[N int64 | float64](format string, n *N) []string {
	if n == nil {
		return nil
	}
	return []string{fmt.Sprintf(format, *n)}
}
