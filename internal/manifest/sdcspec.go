package manifest

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

// The bounds of a Config, as its CRD has them.
const (
	maxConfigItems = 10_000
	maxPathLength  = 16_384
)

type sdcSpec struct {
	Target struct {
		TargetSelector *metav1.LabelSelector `json:"targetSelector"`
	} `json:"target"`
	Lifecycle struct {
		DeletionPolicy string `json:"deletionPolicy"`
	} `json:"lifecycle"`
	Priority  int64     `json:"priority"`
	Revertive *bool     `json:"revertive"`
	Config    []sdcItem `json:"config"`
}

type sdcItem struct {
	Path  string `json:"path"`
	Value any    `json:"value"`
}

func (c *conversion) spec(in sdcSpec) v1alpha1.ConfigSpec {
	// SDC removes what it lets go of. Restoring would keep it all, since the
	// device has it already when plumb first sees it.
	out := v1alpha1.ConfigSpec{ConfigPolicy: v1alpha1.ConfigPolicy{Revertive: in.Revertive, OnRemove: v1alpha1.OnRemoveDelete}}
	if in.Priority >= 0 && in.Priority <= math.MaxInt32 {
		out.Priority = new(int32(in.Priority))
	} else {
		c.fail("spec.priority %d is outside 0..%d", in.Priority, math.MaxInt32)
	}
	switch policy := in.Lifecycle.DeletionPolicy; policy {
	case "", "delete":
	case "orphan":
		out.DeletionPolicy = v1alpha1.DeletionOrphan
	default:
		c.fail("spec.lifecycle.deletionPolicy is %q, not delete or orphan", policy)
	}
	switch {
	case in.Config == nil:
		c.fail("spec.config is missing")
	case len(in.Config) > maxConfigItems:
		c.fail("spec.config has more than %d items; split it", maxConfigItems)
	}
	out.Config = make([]v1alpha1.ConfigItem, len(in.Config))
	for i, item := range in.Config {
		out.Config[i] = c.item("spec.config["+strconv.Itoa(i)+"]", item)
	}
	return out
}

// sdcPlaceholder matches what SDC fills in from a Secret. Copied as it is, it
// would become the device's password.
var sdcPlaceholder = regexp.MustCompile(`\$\{vars\.[^}]*\}|secret::[^:"]+::`)

func (c *conversion) item(where string, in sdcItem) v1alpha1.ConfigItem {
	if in.Path == "" {
		in.Path = "/"
	}
	raw, err := json.Marshal(in.Value)
	switch {
	case err != nil || in.Value == nil:
		c.fail("%s has no value", where)
	case len(in.Path) > maxPathLength:
		c.fail("%s.path is longer than %d bytes", where, maxPathLength)
	case sdcPlaceholder.Match(raw) || sdcPlaceholder.MatchString(in.Path):
		c.fail("%s has a placeholder for a Secret; take that leaf out, and afterwards give it an item of its own with valueFrom", where)
	case isRounded(in.Value):
		c.lose("%s.value: a number has more digits than kubectl keeps; quote it in the original", where)
	}
	return v1alpha1.ConfigItem{Path: in.Path, Value: &v1alpha1.Value{Raw: raw}}
}

func isRounded(value any) bool {
	switch v := value.(type) {
	case float64:
		return math.Abs(v) >= 1<<53
	case []any:
		return slices.ContainsFunc(v, isRounded)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(v)), isRounded)
	}
	return false
}

// noteUnknown names the fields that nothing here reads.
func (c *conversion) noteUnknown(object map[string]any) {
	known := []string{"lifecycle", "priority", "revertive", "config"}
	if c.isSet {
		known = append(known, "target")
	}
	otherFields("", object, c.lose, "apiVersion", "kind", "metadata", "spec", "status")
	spec := otherFields("spec.", object["spec"], c.lose, known...)
	otherFields("spec.lifecycle.", spec["lifecycle"], c.lose, "deletionPolicy")
	items, _ := spec["config"].([]any)
	for i, item := range items {
		otherFields("spec.config["+strconv.Itoa(i)+"].", item, c.lose, "path", "value")
	}
	if c.isSet {
		// Without a part of it, a selector would reach more devices.
		target := otherFields("spec.target.", spec["target"], c.fail, "targetSelector")
		otherFields("spec.target.targetSelector.", target["targetSelector"], c.fail, "matchLabels", "matchExpressions")
	}
}

// otherFields reports the fields of a map that are not known, and returns the map.
func otherFields(prefix string, value any, say func(string, ...any), known ...string) map[string]any {
	fields, _ := value.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(known, name) {
			say("%s%s: plumb has no counterpart of this field", prefix, name)
		}
	}
	return fields
}
