package manifest

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

// Selector returns what tests a Target's labels for a ConfigSet. With an error, it matches nothing.
func Selector(s v1alpha1.TargetSelector) (labels.Selector, error) {
	kube := &metav1.LabelSelector{MatchLabels: map[string]string{}}
	for key, value := range s.MatchLabels {
		kube.MatchLabels[key] = string(value)
	}
	for _, r := range s.MatchExpressions {
		kube.MatchExpressions = append(kube.MatchExpressions, metav1.LabelSelectorRequirement{Key: string(r.Key), Operator: r.Operator, Values: texts(r.Values)})
	}
	selector, err := metav1.LabelSelectorAsSelector(kube)
	if err != nil {
		return labels.Nothing(), err
	}
	return selector, nil
}
