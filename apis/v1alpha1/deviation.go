package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A Deviation records where a device differs from the Config of the same name.
// plumb makes it. Remove an entry to reject that entry, or delete the Deviation
// to reject them all: the device goes back to what the Config says.
// One named TARGET.unmanaged lists config that no Config owns. It is a report
// only, and editing or deleting it never changes the device.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=plumb
// +kubebuilder:selectablefield:JSONPath=`.spec.targetName`
// +kubebuilder:printcolumn:name="Target",type=string,JSONPath=`.spec.targetName`
// +kubebuilder:printcolumn:name="Config",type=string,JSONPath=`.spec.configName`
// +kubebuilder:printcolumn:name="Count",type=integer,JSONPath=`.status.count`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Deviation struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// The differences that are accepted.
	Spec DeviationSpec `json:"spec"`

	// The differences that are not listed in the spec.
	// +kubebuilder:default={observedGeneration:-1,conditions:{{type:"Ready",status:"Unknown",observedGeneration:0,reason:"Progressing",message:"waiting for the operator",lastTransitionTime:"1970-01-01T00:00:00Z"},{type:"Reconciling",status:"True",observedGeneration:0,reason:"Progressing",message:"waiting for the operator",lastTransitionTime:"1970-01-01T00:00:00Z"}}}
	// +optional
	Status DeviationStatus `json:"status,omitzero"`
}

// DeviationList is a list of Deviations.
// +kubebuilder:object:root=true
type DeviationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Deviation `json:"items"`
}

// DeviationSpec lists accepted differences.
type DeviationSpec struct {
	// The Target whose device differs.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="targetName cannot be changed"
	TargetName string `json:"targetName"`

	// The Config that it differs from. Absent in a report of unmanaged config.
	// +optional
	ConfigName string `json:"configName,omitempty"`

	// The differences, by path. Remove one to reject it, or edit its value
	// to have that written.
	Deviations map[string]DeviationEntry `json:"deviations"`
}

// A DeviationEntry is one difference. A whole list entry or presence container
// that is missing, extra or unmanaged counts as one.
type DeviationEntry struct {
	// Changed: the device has another value, or another order. Missing: the
	// device lacks it. Extra: the device has it, in a subtree that the Config
	// replaces. Unmanaged: the device has it, and no Config owns it.
	Reason DeviationReason `json:"reason"`

	// True if the difference is or holds a secret. It then has no values.
	// +optional
	Sensitive bool `json:"sensitive,omitempty"`

	// What the Config says. Left out if it is over 16 KiB.
	// +optional
	Intended *Value `json:"intended,omitempty"`

	// What the device has. Left out if it is over 16 KiB.
	// +optional
	Value *Value `json:"value,omitempty"`

	// When plumb first recorded a difference here.
	// +optional
	Since *Timestamp `json:"since,omitempty"`

	// When the entry is rejected. It may be edited or removed.
	// +optional
	Expires *Timestamp `json:"expires,omitempty"`

	// The user who made the change, where the device tells.
	// +optional
	ChangedBy string `json:"changedBy,omitempty"`
}

// A Timestamp is a time in the form of RFC 3339. It is text, so that no edit
// can make a Deviation unreadable.
// +kubebuilder:validation:Format=date-time
type Timestamp string

// A DeviationReason says how a device differs.
// +kubebuilder:validation:Enum=Changed;Missing;Extra;Unmanaged
type DeviationReason string

// The ways in which a device can differ.
const (
	DeviationChanged   DeviationReason = "Changed"
	DeviationMissing   DeviationReason = "Missing"
	DeviationExtra     DeviationReason = "Extra"
	DeviationUnmanaged DeviationReason = "Unmanaged"
)

// DeviationStatus counts the differences, and lists those that wait for a revert.
type DeviationStatus struct {
	Status `json:",inline"`

	// The number of differences: listed, omitted and pending.
	// +optional
	Count int32 `json:"count"`

	// The number that did not fit: an object holds 1,000 entries or 256 KiB.
	// +optional
	Omitted int32 `json:"omitted,omitempty"`

	// Drift that should be reverted and cannot be now, by path.
	// +optional
	Pending map[string]PendingEntry `json:"pending,omitempty"`
}

// A PendingEntry is drift that waits for a revert.
type PendingEntry struct {
	DeviationEntry `json:",inline"`

	// Why it is not reverted yet.
	Cause string `json:"cause"`
}
