package offline

import (
	"slices"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

// A device still holds what the base gave it, so what the base keeps secret
// stays so in a plan, whatever the new files say.

// modelsOf returns a device's models, in which the secrets of both versions are sensitive.
func (s *session) modelsOf(files *objects, d *device) (*schema.Schema, error) {
	options := files.options(d)
	models, err := s.schema(options)
	if err != nil || len(s.Base) == 0 {
		return models, err
	}
	root := models.Root()
	// A path that the models lack has no value to show, and may be the mistake that the files mend.
	more := slices.DeleteFunc(s.sensitiveBefore(files, d), func(text string) bool {
		n, err := root.Descendant(text)
		return err != nil || n.Sensitive() || slices.Contains(options.Sensitive, text)
	})
	for _, text := range s.unrecordedSecrets(root, d) {
		if n, err := root.Descendant(text); err == nil && n.Kind == schema.Leaf && !n.Sensitive() {
			more = append(more, n.String())
		}
	}
	slices.Sort(more)
	options.Sensitive = append(options.Sensitive, slices.Compact(more)...)
	return s.schema(options)
}

// sensitiveBefore returns the paths that the Schemas of either version list for either version of a Target.
func (s *session) sensitiveBefore(files *objects, d *device) []string {
	paths := s.base.sensitive(ref{d.namespace, d.Spec.SchemaName})
	if old, found := s.base.targets[d.ref]; found {
		at := ref{d.namespace, old.Spec.SchemaName}
		paths = slices.Concat(paths, s.base.sensitive(at), files.sensitive(at))
	}
	return paths
}

// unrecordedSecrets returns the paths that the base takes from Secrets in
// Configs that may not count as applied. The assumed ledger masks only the others.
func (s *session) unrecordedSecrets(root *schema.Node, d *device) (paths []string) {
	var (
		configs  = s.base.configsOf[d.ref]
		recorded []string
		intents  []*intent.Intent
		old      = s.base.device(d.ref)
	)
	// The plan compiles them again, so most devices should be spared this.
	if !slices.ContainsFunc(configs, (*config).usesSecrets) {
		configs = nil
	}
	for _, c := range configs {
		list := &paths
		if in := manifest.Compile(root, &c.Config, s.base.secretsIn(c.Namespace)).Intent; in != nil && old.config(c.Name) != nil {
			list, intents = &recorded, append(intents, in)
		}
		for _, item := range c.Spec.Config {
			if item.ValueFrom != nil {
				*list = append(*list, item.Path)
			}
		}
	}
	if len(recorded) > 0 && intent.FindConflict(nil, intents) != nil {
		paths = append(paths, recorded...)
	}
	for _, set := range s.base.sets {
		if set.Namespace == d.namespace && (set.selector == nil || s.base.unrendered[ref{d.namespace, manifest.ConfigName(set.Name, d.name)}] != nil) {
			paths = append(paths, set.secretPaths()...)
		}
	}
	return paths
}

func (c *config) usesSecrets() bool {
	return slices.ContainsFunc(c.Spec.Config, func(item v1alpha1.ConfigItem) bool { return item.ValueFrom != nil })
}

// secretPaths returns the paths that a set takes from Secrets, with any feature on.
func (set *configSet) secretPaths() (paths []string) {
	for _, feature := range append([]v1alpha1.Feature{{}}, set.Spec.Features...) {
		items, _ := set.items(feature.Name)
		for _, item := range items {
			if item.ValueFrom != nil {
				paths = append(paths, item.Path)
			}
		}
	}
	return paths
}
