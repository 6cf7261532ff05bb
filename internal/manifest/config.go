// Package manifest reads objects from files, and turns them into the facts that
// a decision takes. The controllers and the command line share it, so that they
// cannot disagree on what an object means. It holds no state.
package manifest

import (
	"errors"
	"fmt"

	"k8s.io/utils/ptr"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

const defaultPriority = 100

// Compiled is a Config's spec, checked against a schema.
type Compiled struct {
	// Intent is nil if there are errors, and Partial holds the items that have none.
	Intent  *intent.Intent
	Partial intent.Content
	Errors  []Error

	// Unavailable holds the leaves whose Secret could not be had. The content
	// has a placeholder at each, which is good for a dry run only.
	Unavailable []Unavailable

	rules []deviation.Rule

	// badRule says that the rules are incomplete, so no mode is certain.
	badRule bool
}

// An Error is a fault in one element of a list in a Config's spec.
type Error struct {
	*path.Error
	Field string // config or deviationRules
	Index int
}

// Unavailable says why a leaf has no value.
type Unavailable struct {
	Path path.Path
	Err  error
}

// Secrets returns the value of a key of a Secret in the Config's namespace.
type Secrets func(name, key string) (string, error)

var actions = map[v1alpha1.Action]deviation.Action{
	v1alpha1.ActionRevert: deviation.Revert,
	v1alpha1.ActionAccept: deviation.Accept,
	v1alpha1.ActionIgnore: deviation.Ignore,
}

var deletions = map[v1alpha1.DeletionPolicy]deviation.Deletion{
	v1alpha1.DeletionOrphan:         deviation.Orphan,
	v1alpha1.DeletionKeepDeviations: deviation.KeepDeviations,
}

// Compile checks a Config against a schema, and merges its Secrets in.
func Compile(root *schema.Node, c *v1alpha1.Config, secrets Secrets) *Compiled {
	out := &Compiled{}
	out.compileItems(root, c.Spec.Config, secrets)
	out.compileRules(root, c.Spec.DeviationRules)
	if len(out.Errors) == 0 {
		out.Intent = &intent.Intent{
			Name: c.Name, Priority: ptr.Deref(c.Spec.Priority, defaultPriority), Created: c.CreationTimestamp.Time, Content: out.Partial,
		}
	}
	return out
}

func (co *Compiled) compileItems(root *schema.Node, items []v1alpha1.ConfigItem, secrets Secrets) {
	b := intent.Builder{Root: root}
	for i, spec := range items {
		item := intent.Item{Path: spec.Path, Value: []byte("null"), Replace: spec.Operation == v1alpha1.OperationReplace, Feature: string(spec.Feature)}
		var unavailable error
		if from := spec.ValueFrom; from != nil {
			var text string
			if text, unavailable = secrets(from.SecretKeyRef.Name, from.SecretKeyRef.Key); unavailable != nil {
				text = intent.Placeholder
			}
			item.Value, item.Secret = []byte(text), true
		} else if spec.Value != nil {
			item.Value = spec.Value.Raw
		}
		p, errs := b.Add(item)
		for _, err := range errs {
			co.Errors = append(co.Errors, Error{err, "config", i})
		}
		if unavailable != nil && len(errs) == 0 {
			co.Unavailable = append(co.Unavailable, Unavailable{p, unavailable})
		}
	}
	co.Partial = b.Content()
}

func (co *Compiled) compileRules(root *schema.Node, rules []v1alpha1.DeviationRule) {
	for i, rule := range rules {
		pattern, err := parsePattern(root, rule.Path, fmt.Sprintf("deviationRules[%d]", i))
		if err == nil {
			co.rules = append(co.rules, deviation.Rule{Pattern: pattern, Action: actions[rule.Action]})
		} else {
			co.badRule, co.Errors = true, append(co.Errors, Error{err, "deviationRules", i})
		}
	}
}

func parsePattern(root *schema.Node, text, field string) (path.Pattern, *path.Error) {
	pattern, err := path.ParsePattern(root, text)
	if err == nil {
		return pattern, nil
	}
	bad := &path.Error{Rule: path.RuleSyntax, Message: err.Error()}
	errors.As(err, &bad)
	return nil, &path.Error{Path: text, Rule: bad.Rule, Message: fmt.Sprintf("in %s: %s", field, bad.Message)}
}

// Deletion returns the part of a Config's policy that needs no models.
func Deletion(c *v1alpha1.Config) deviation.Deletion { return deletions[c.Spec.DeletionPolicy] }

// Policy returns how the Config wants drift and change handled, in a mode that
// takes no hold into account.
func (co *Compiled) Policy(c *v1alpha1.Config, mode v1alpha1.Mode) deviation.Policy {
	policy := deviation.Policy{
		Override:  c.Spec.OnChange == v1alpha1.OnChangeOverride,
		Purge:     c.Spec.OnRemove == v1alpha1.OnRemoveDelete,
		Deletion:  Deletion(c),
		Suspended: c.Spec.Suspend,
	}
	if mode.Name == v1alpha1.ModeRevertive && !co.badRule {
		policy.Default = deviation.Revert
	}
	for _, rule := range co.rules {
		// The rule that is broken may have been meant to spare any path.
		if !co.badRule || rule.Action != deviation.Revert {
			policy.Rules = append(policy.Rules, rule)
		}
	}
	return policy
}
