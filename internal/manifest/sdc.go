package manifest

import (
	stdjson "encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

const (
	sdcGroup           = "config.sdcio.dev"
	sdcVersion         = "v1alpha1"
	sdcTargetName      = sdcGroup + "/targetName"
	sdcTargetNamespace = sdcGroup + "/targetNamespace"
)

// IsSDC reports whether doc is a Config or a ConfigSet of SDC.
func IsSDC(doc Document) bool {
	kind := doc.Object.GroupVersionKind()
	return kind.Group == sdcGroup && (kind.Kind == "Config" || kind.Kind == "ConfigSet")
}

// Namespace returns the namespace in which an object takes effect, or "" if it
// names none. For SDC's Config that is its Target's, where FromSDC puts it.
func Namespace(doc Document) string {
	if IsSDC(doc) && doc.Object.GetKind() == "Config" {
		if aimed, _ := doc.Source.At("metadata", "labels", sdcTargetNamespace).Value.(string); aimed != "" {
			return aimed
		}
	}
	return doc.Object.GetNamespace()
}

// FromSDC converts an SDC Config or ConfigSet, and names in lost whatever does
// not carry over. Each item of spec.config keeps its index. Neither lost nor
// the error says where doc is.
//
// A ConfigSet gives one Config for each of the targets that it selects. If that
// is none it gives one for a stand-in, so that its content can still be checked.
func FromSDC(doc Document, targets []v1alpha1.Target) (configs []v1alpha1.Config, lost []string, err error) {
	c, in, config, err := convert(doc)
	if err != nil {
		return nil, nil, err
	}
	if c.isSet {
		configs = c.expand(&config, in.Spec.Target.TargetSelector, targets)
	} else {
		configs = []v1alpha1.Config{c.aim(config, in.Metadata.Labels)}
	}
	for i := 0; i < len(configs) && len(c.faults) == 0; i++ {
		c.check(&configs[i])
	}
	if err := c.err(); err != nil {
		return nil, nil, err
	}
	return configs, c.lost, nil
}

// convert does what SDC's two kinds have in common. The Config has no Target yet.
func convert(doc Document) (c *conversion, in sdcObject, config v1alpha1.Config, err error) {
	if !IsSDC(doc) || doc.Object.GroupVersionKind().Version != sdcVersion {
		return nil, in, config, fmt.Errorf("only Config and ConfigSet of %s/%s can be converted", sdcGroup, sdcVersion)
	}
	if err := decodeInto(doc.Object.Object, &in); err != nil {
		return nil, in, config, err
	}
	c = &conversion{isSet: doc.Object.GetKind() == "ConfigSet"}
	c.noteUnknown(doc.Object.Object)
	return c, in, v1alpha1.Config{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "Config"},
		ObjectMeta: c.metadata(in.Metadata),
		Spec:       c.spec(in.Spec),
	}, nil
}

func decodeInto(fields, into any) error {
	data, err := json.Marshal(fields)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if wrong, ok := errors.AsType[*stdjson.UnmarshalTypeError](err); ok {
		kind, _, _ := strings.Cut(wrong.Value, " ")
		if wrong.Type.Kind() == reflect.String {
			return fmt.Errorf("%s takes text, and has a value of type %s; quote it", wrong.Field, kind)
		}
		return fmt.Errorf("%s cannot take this %s", wrong.Field, kind)
	}
	return err
}

type sdcObject struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     sdcSpec           `json:"spec"`
}

// A conversion gathers what there is to say about one object.
type conversion struct {
	isSet        bool
	lost, faults []string
}

func (c *conversion) lose(format string, args ...any) {
	c.lost = append(c.lost, fmt.Sprintf(format, args...))
}

func (c *conversion) fail(format string, args ...any) {
	c.faults = append(c.faults, fmt.Sprintf(format, args...))
}

func (c *conversion) err() error {
	if len(c.faults) == 0 {
		return nil
	}
	return errors.New(strings.Join(c.faults, "; "))
}

// trackingKeys tell a GitOps tool that it made an object. On a copy, they may have it pruned.
var trackingKeys = []string{
	"argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance",
	"kustomize.toolkit.fluxcd.io/name", "kustomize.toolkit.fluxcd.io/namespace",
}

func (c *conversion) metadata(in metav1.ObjectMeta) metav1.ObjectMeta {
	if in.Name == "" {
		c.fail("metadata.name is missing")
	}
	for _, owner := range in.OwnerReferences {
		c.lose("metadata.ownerReferences: it no longer belongs to %s %s", owner.Kind, owner.Name)
	}
	for _, finalizer := range in.Finalizers {
		if !strings.Contains(finalizer, "sdcio.dev") {
			c.lose("metadata.finalizers: %s is left out", finalizer)
		}
	}
	if in.DeletionTimestamp != nil {
		c.lose("metadata.deletionTimestamp: the original is being deleted, and the copy is not")
	}
	return metav1.ObjectMeta{
		Name: in.Name, Namespace: in.Namespace,
		Labels: c.ownKeys("labels", in.Labels), Annotations: c.ownKeys("annotations", in.Annotations),
	}
}

// ownKeys returns the labels or annotations that are the user's own.
func (c *conversion) ownKeys(where string, in map[string]string) map[string]string {
	out := maps.Clone(in)
	for _, key := range slices.Sorted(maps.Keys(in)) {
		switch {
		case key == corev1.LastAppliedConfigAnnotation, !c.isSet && where == "labels" && (key == sdcTargetName || key == sdcTargetNamespace):
		case strings.Contains(key, "sdcio.dev/"):
			c.lose("metadata.%s: %s means nothing to plumb, and is left out", where, key)
		case slices.Contains(trackingKeys, key):
			c.lose("metadata.%s: %s tracks the original, and is left out", where, key)
		default:
			continue
		}
		delete(out, key)
	}
	return out
}

// aim gives a Config the Target that SDC's labels name.
func (c *conversion) aim(config v1alpha1.Config, labels map[string]string) v1alpha1.Config {
	if config.Spec.TargetName = labels[sdcTargetName]; config.Spec.TargetName == "" {
		c.fail("the label %s is missing; add it, with the name of the Target", sdcTargetName)
	}
	if namespace := labels[sdcTargetNamespace]; namespace != "" {
		if config.Namespace != "" && config.Namespace != namespace {
			c.lose("metadata.namespace: it moves from %s to %s, since a Config lives beside its Target", config.Namespace, namespace)
		}
		config.Namespace = namespace
	}
	return config
}

// check refuses the names that the API server would.
func (c *conversion) check(config *v1alpha1.Config) {
	c.checkMetadata(&config.ObjectMeta, apivalidation.NameIsDNSSubdomain)
	if strings.HasSuffix(config.Name, ".unmanaged") {
		c.fail("the name %s may not end in .unmanaged; rename it", config.Name)
	}
	if name := config.Spec.TargetName; len(name) > validation.DNS1123LabelMaxLength || validation.IsDNS1123Subdomain(name) != nil {
		c.fail("a Target cannot be called %q; its name takes up to 63 small letters, digits, dots and dashes", name)
	}
}

func (c *conversion) checkMetadata(meta *metav1.ObjectMeta, name apivalidation.ValidateNameFunc) {
	for _, err := range apivalidation.ValidateObjectMeta(meta, meta.Namespace != "", name, field.NewPath("metadata")) {
		c.fail("%v", err)
	}
}
