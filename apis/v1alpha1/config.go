package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A Config is config that one device should have.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=plumb
// +kubebuilder:validation:XValidation:rule="!self.metadata.name.endsWith('.unmanaged')",message="a Config's name may not end in .unmanaged"
// +kubebuilder:selectablefield:JSONPath=`.spec.targetName`
// +kubebuilder:printcolumn:name="Target",type=string,JSONPath=`.spec.targetName`
// +kubebuilder:printcolumn:name="Priority",type=integer,JSONPath=`.spec.priority`,priority=1
// +kubebuilder:printcolumn:name="Mode",type=string,JSONPath=`.status.mode.name`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="InSync",type=string,JSONPath=`.status.conditions[?(@.type=="InSync")].status`
// +kubebuilder:printcolumn:name="Deviations",type=integer,JSONPath=`.status.deviations`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Config struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What the device should have.
	Spec ConfigSpec `json:"spec"`

	// Whether it has. Ready means that this generation is applied, accepted
	// deviations aside. InSync is false while there is any deviation.
	// +kubebuilder:default={observedGeneration:-1,conditions:{{type:"Ready",status:"Unknown",observedGeneration:0,reason:"Progressing",message:"waiting for the operator",lastTransitionTime:"1970-01-01T00:00:00Z"},{type:"Reconciling",status:"True",observedGeneration:0,reason:"Progressing",message:"waiting for the operator",lastTransitionTime:"1970-01-01T00:00:00Z"}}}
	// +optional
	Status ConfigStatus `json:"status,omitzero"`
}

// ConfigList is a list of Configs.
// +kubebuilder:object:root=true
type ConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Config `json:"items"`
}

// ConfigSpec is what a Config asks of its device.
type ConfigSpec struct {
	// The Target to configure.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="targetName cannot be changed"
	TargetName string `json:"targetName"`

	ConfigPolicy `json:",inline"`

	// The config, as values at paths.
	// +kubebuilder:validation:MaxItems=10000
	// +listType=atomic
	Config []ConfigItem `json:"config"`

	// Set by a ConfigSet, on its own Configs only: a keyed digest of the Secrets'
	// values at this Target's last turn. Other values wait for its next turn.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	SecretsDigest string `json:"secretsDigest,omitempty"`
}

// ConfigPolicy says how a Config is applied, kept and removed.
type ConfigPolicy struct {
	// Where Configs set the same leaf, the lowest number wins.
	// +kubebuilder:default=100
	// +kubebuilder:validation:Minimum=0
	// +optional
	Priority *int32 `json:"priority,omitempty"`

	// If true, a change made on the device is reverted at once. If false, it is
	// accepted and recorded in a Deviation. If unset, the Target's label
	// plumb.dev/revertive decides, and then the operator's --revertive flag.
	// +optional
	Revertive *bool `json:"revertive,omitempty"`

	// What happens to drift at and below certain paths. The longest match holds.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	DeviationRules []DeviationRule `json:"deviationRules,omitempty"`

	// How long a new deviation is accepted before it is rejected, such as 4h.
	// If unset, it stands until a user rejects it.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="acceptFor is at least 1s"
	// +optional
	AcceptFor *metav1.Duration `json:"acceptFor,omitempty"`

	// What a change of this Config does to its deviations. KeepDeviations
	// overwrites only those at the leaves that changed. Override overwrites all.
	// +kubebuilder:default=KeepDeviations
	// +optional
	OnChange OnChange `json:"onChange,omitempty"`

	// What happens to a leaf that this Config lets go of. Restore puts back what
	// the device had before. Delete removes it in any case.
	// +kubebuilder:default=Restore
	// +optional
	OnRemove OnRemove `json:"onRemove,omitempty"`

	// What deleting this Config does. Delete lets go of every leaf, as onRemove
	// says. Orphan leaves the device alone. KeepDeviations lets go of all but
	// the accepted deviations and what they need.
	// +kubebuilder:default=Delete
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`

	// Stops all writes for this Config. status.plan shows what waits.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// A DeviationRule says what happens to drift at and below a path.
type DeviationRule struct {
	// A gNMI path. A key may be * or left out, to match every entry.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=16384
	Path string `json:"path"`

	// Revert overwrites drift at once. Accept records it in the Deviation.
	// Ignore does neither: the value is written only when the Config changes it.
	Action Action `json:"action"`
}

// An Action is what happens to drift.
// +kubebuilder:validation:Enum=Revert;Accept;Ignore
type Action string

// The actions.
const (
	ActionRevert Action = "Revert"
	ActionAccept Action = "Accept"
	ActionIgnore Action = "Ignore"
)

// OnChange says what a change of a Config does to its deviations.
// +kubebuilder:validation:Enum=KeepDeviations;Override
type OnChange string

// The values of OnChange.
const (
	OnChangeKeepDeviations OnChange = "KeepDeviations"
	OnChangeOverride       OnChange = "Override"
)

// OnRemove says what happens to a leaf that a Config lets go of.
// +kubebuilder:validation:Enum=Restore;Delete
type OnRemove string

// The values of OnRemove.
const (
	OnRemoveRestore OnRemove = "Restore"
	OnRemoveDelete  OnRemove = "Delete"
)

// A DeletionPolicy says what deleting a Config does to its device.
// +kubebuilder:validation:Enum=Delete;Orphan;KeepDeviations
type DeletionPolicy string

// The deletion policies.
const (
	DeletionDelete         DeletionPolicy = "Delete"
	DeletionOrphan         DeletionPolicy = "Orphan"
	DeletionKeepDeviations DeletionPolicy = "KeepDeviations"
)

// A ConfigItem is a value at a path. It has either value or valueFrom.
type ConfigItem struct {
	// A gNMI path, such as /interface[name=eth0]. It may end at a leaf, a
	// container, a list entry or a whole list. Module prefixes are optional.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=16384
	Path string `json:"path"`

	// How the value meets what the device has. Merge, the default, leaves all else alone.
	// Replace owns the whole subtree, and removes from it what no Config sets.
	// +optional
	Operation Operation `json:"operation,omitempty"`

	// The value at the path: RFC 7951 JSON, written as YAML.
	// +optional
	Value *Value `json:"value,omitempty"`

	// Where the value of the leaf at the path comes from, if it is a secret.
	// +optional
	ValueFrom *ValueSource `json:"valueFrom,omitempty"`

	// The feature of a ConfigSet that the item comes from. Such an item
	// overrides those that name no feature.
	// +optional
	Feature Name `json:"feature,omitempty"`
}

// A ValueSource is where a secret value is kept.
type ValueSource struct {
	// A key of a Secret that holds the value in clear, or as the device stores it.
	SecretKeyRef SecretKeyReference `json:"secretKeyRef"`
}

// A SecretKeyReference names a key of a Secret in the same namespace.
type SecretKeyReference struct {
	Reference `json:",inline"`

	// The key.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[-._a-zA-Z0-9]+$`
	Key string `json:"key"`
}

// An Operation says how much of a subtree a Config owns.
// +kubebuilder:validation:Enum=Merge;Replace
type Operation string

// The operations.
const (
	OperationMerge   Operation = "Merge"
	OperationReplace Operation = "Replace"
)

// ConfigStatus says how a Config stands on its device.
type ConfigStatus struct {
	Status `json:",inline"`

	// What happens to drift, and why.
	// +optional
	Mode *Mode `json:"mode,omitempty"`

	// The number of deviations, accepted or waiting to be reverted.
	// +optional
	Deviations int32 `json:"deviations"`

	// The first 20 paths at which another Config wins with another value.
	// +listType=atomic
	// +optional
	Shadowed []Shadowed `json:"shadowed,omitempty"`

	// The first 20 values that the device reads back otherwise than they were
	// written, or not at all. They are not drift.
	// +listType=atomic
	// +optional
	Pinned []Pinned `json:"pinned,omitempty"`

	// How plumb knows that the device has each secret, for the first 1,000 that
	// have not drifted.
	// +listType=atomic
	// +optional
	Secrets []SecretStatus `json:"secrets,omitempty"`

	// The first 100 changes that wait for the end of a suspension, or for
	// plumb approve. The Ready or InSync condition gives their number.
	// +listType=atomic
	// +optional
	Plan []PlannedChange `json:"plan,omitempty"`

	// When a change of this Config was last applied.
	// +optional
	LastApplied *metav1.Time `json:"lastApplied,omitempty"`

	// When drift from this Config was last reverted.
	// +optional
	LastRevert *metav1.Time `json:"lastRevert,omitempty"`

	// The last value of the annotation plumb.dev/reconcile that was acted on.
	// +optional
	LastHandledReconcile string `json:"lastHandledReconcile,omitempty"`
}

// Mode says what happens to drift, and which setting decided it.
type Mode struct {
	// Revertive or NonRevertive.
	Name ModeName `json:"name"`

	// The setting that decided: Hold, Config, TargetLabel or Flag.
	Source ModeSource `json:"source"`
}

// A ModeName says what happens to drift.
type ModeName string

// The modes.
const (
	ModeRevertive    ModeName = "Revertive"
	ModeNonRevertive ModeName = "NonRevertive"
)

// A ModeSource is a setting that can decide the mode.
type ModeSource string

// The sources of a mode, strongest first.
const (
	ModeFromHold        ModeSource = "Hold"
	ModeFromConfig      ModeSource = "Config"
	ModeFromTargetLabel ModeSource = "TargetLabel"
	ModeFromFlag        ModeSource = "Flag"
)

// A SecretStatus says how plumb knows that a device has a secret.
type SecretStatus struct {
	// The secret's path.
	Path string `json:"path"`

	// Checked: what the device shows was checked against the clear text.
	// Pinned: it is what the device showed after the write. Unverifiable: the
	// device hides it or shows it differently each time, so drift goes unseen.
	Check SecretCheck `json:"check"`
}

// A SecretCheck is a way to know that a device has a secret.
type SecretCheck string

// The checks, strongest first.
const (
	SecretChecked      SecretCheck = "Checked"
	SecretPinned       SecretCheck = "Pinned"
	SecretUnverifiable SecretCheck = "Unverifiable"
)

// Pinned is a value that the device rewrites.
type Pinned struct {
	// The path.
	Path string `json:"path"`

	// What the device reads back. Left out if it drops the value, or if it is over 1 KiB.
	// +optional
	Value *Value `json:"value,omitempty"`
}

// A PlannedChange is a change that would be written.
type PlannedChange struct {
	// The path.
	Path string `json:"path"`

	// create, update or delete.
	Op Op `json:"op"`

	// True if the change is or holds a secret. It then has no values.
	// +optional
	Sensitive bool `json:"sensitive,omitempty"`

	// What the device has. Left out if it is over 1 KiB.
	// +optional
	From *Value `json:"from,omitempty"`

	// What it would get. Left out if it is over 1 KiB.
	// +optional
	To *Value `json:"to,omitempty"`
}

// An Op is a kind of change.
type Op string

// The kinds of change.
const (
	OpCreate Op = "create"
	OpUpdate Op = "update"
	OpDelete Op = "delete"
)

// Shadowed is a path at which another Config wins.
type Shadowed struct {
	// The path.
	Path string `json:"path"`

	// The Config that wins there.
	By string `json:"by"`
}
