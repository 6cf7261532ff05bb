package manifest

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

const standInPrefix = "stand-in-target-"

// IsStandIn reports whether FromSDC made up the Target of this name. ConfigSets
// with equal selectors share one, as they would share their devices.
func IsStandIn(targetName string) bool { return strings.HasPrefix(targetName, standInPrefix) }

// SelectableTargets returns the Targets among docs, plumb's and SDC's, with
// only their names, namespaces and labels. Of two with one name, plumb's counts.
func SelectableTargets(docs []Document) ([]v1alpha1.Target, error) {
	var (
		targets []v1alpha1.Target
		errs    []error
		seen    = map[[2]string]bool{}
	)
	for _, group := range []string{v1alpha1.GroupVersion.Group, "inv.sdcio.dev", sdcGroup} {
		for _, doc := range docs {
			if kind := doc.Object.GroupVersionKind(); kind.Group != group || kind.Kind != "Target" {
				continue
			}
			var in metav1.PartialObjectMetadata
			err := decodeInto(doc.Object.Object, &in)
			if err == nil && in.Name == "" {
				err = errors.New("metadata.name is missing")
			}
			if key := [2]string{in.Namespace, in.Name}; err != nil {
				errs = append(errs, fmt.Errorf("%s: Target: %w", doc.Position(), err))
			} else if !seen[key] {
				seen[key] = true
				targets = append(targets, v1alpha1.Target{ObjectMeta: metav1.ObjectMeta{Name: in.Name, Namespace: in.Namespace, Labels: in.Labels}})
			}
		}
	}
	return targets, errors.Join(errs...)
}

// SetFromSDC is FromSDC for a ConfigSet that stays one.
func SetFromSDC(doc Document) (set *v1alpha1.ConfigSet, lost []string, err error) {
	c, in, config, err := convert(doc)
	if err != nil {
		return nil, nil, err
	}
	set = &v1alpha1.ConfigSet{TypeMeta: config.TypeMeta, ObjectMeta: config.ObjectMeta}
	if set.Kind, set.Name = "ConfigSet", strings.ReplaceAll(config.Name, ".", "-"); set.Name != config.Name {
		c.lose("metadata.name: it becomes %s, since a ConfigSet's name has no dot", set.Name)
	}
	if set.Name != "" {
		c.checkMetadata(&set.ObjectMeta, apivalidation.NameIsDNSLabel)
	}
	if by := in.Spec.Target.TargetSelector; c.selector(by) != nil {
		if err := decodeInto(by, &set.Spec.TargetSelector); err != nil {
			return nil, nil, err
		}
	}
	// SDC has no such variables, so what looks like one is text.
	literal := strings.NewReplacer(opening, escapedOpening)
	set.Spec.Template.Spec.ConfigPolicy = config.Spec.ConfigPolicy
	for _, item := range config.Spec.Config {
		set.Spec.Template.Spec.Config = append(set.Spec.Template.Spec.Config,
			v1alpha1.TemplateItem{Path: literal.Replace(item.Path), Value: Value([]byte(literal.Replace(string(item.Value.Raw))))})
	}
	if in.Spec.Config != nil && len(in.Spec.Config) == 0 {
		c.fail("spec.config is empty; leave the ConfigSet out")
	}
	if err := cmp.Or(c.err(), SetContent(set).Check()); err != nil {
		return nil, nil, err
	}
	return set, c.lost, nil
}

// selector returns nil for one that is not valid.
func (c *conversion) selector(by *metav1.LabelSelector) labels.Selector {
	if by == nil {
		c.fail("spec.target.targetSelector is missing")
		return nil
	}
	selector, err := metav1.LabelSelectorAsSelector(by)
	if err != nil {
		c.fail("spec.target.targetSelector: %v", err)
		return nil
	}
	return selector
}

// expand returns a copy of set for each Target that it selects, by name.
func (c *conversion) expand(set *v1alpha1.Config, by *metav1.LabelSelector, targets []v1alpha1.Target) []v1alpha1.Config {
	selector := c.selector(by)
	if selector == nil {
		return nil
	}
	var configs []v1alpha1.Config
	for i := range targets {
		t := &targets[i]
		// An object with no namespace goes wherever it is applied.
		if (t.Namespace == set.Namespace || t.Namespace == "" || set.Namespace == "") && selector.Matches(labels.Set(t.Labels)) {
			configs = append(configs, member(set, t.Namespace, t.Name))
		}
	}
	if configs == nil {
		c.lose("spec.target.targetSelector: no Target among the files matches %q, so the content is checked for a stand-in", selector)
		return []v1alpha1.Config{member(set, "", standInPrefix+shortDigest(selector.String()))}
	}
	slices.SortStableFunc(configs, func(a, b v1alpha1.Config) int { return strings.Compare(a.Name, b.Name) })
	return configs
}

func member(set *v1alpha1.Config, namespace, target string) v1alpha1.Config {
	config := set.DeepCopy()
	config.Name, config.Spec.TargetName = ConfigName(set.Name, target), target
	if namespace != "" {
		config.Namespace = namespace
	}
	return *config
}

func shortDigest(text string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(text))) }
