package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A ConfigSet gives each Target that it selects a Config, named <set>.<target>,
// and rolls every change out in turn.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=plumb
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63 && !self.metadata.name.contains('.')",message="a ConfigSet's name has at most 63 characters, and no dot"
// +kubebuilder:printcolumn:name="Targets",type=integer,JSONPath=`.status.targets`
// +kubebuilder:printcolumn:name="Updated",type=integer,JSONPath=`.status.updated`
// +kubebuilder:printcolumn:name="Revision",type=string,JSONPath=`.status.rollout.revision`,priority=1
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.rollout.phase`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type ConfigSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What the Targets should have, and how it gets to them.
	Spec ConfigSetSpec `json:"spec"`

	// How far it has come. Ready means that every Target has it. Otherwise the
	// Ready condition says what the rollout waits for.
	// +kubebuilder:default={observedGeneration:-1,conditions:{{type:"Ready",status:"Unknown",observedGeneration:0,reason:"Progressing",message:"waiting for the operator",lastTransitionTime:"1970-01-01T00:00:00Z"},{type:"Reconciling",status:"True",observedGeneration:0,reason:"Progressing",message:"waiting for the operator",lastTransitionTime:"1970-01-01T00:00:00Z"}}}
	// +optional
	Status ConfigSetStatus `json:"status,omitzero"`
}

// ConfigSetList is a list of ConfigSets.
// +kubebuilder:object:root=true
type ConfigSetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ConfigSet `json:"items"`
}

// ConfigSetSpec is what a ConfigSet asks of its Targets.
// +kubebuilder:validation:XValidation:rule="!has(self.release) || !(has(self.features) || has(self.editions) || has(self.template.spec.config))",message="release takes the place of template.spec.config, features and editions"
// +kubebuilder:validation:XValidation:rule="has(self.release) || has(self.features) || has(self.template.spec.config)",message="give template.spec.config, features or release"
// +kubebuilder:validation:XValidation:rule="!has(self.edition) || has(self.release) || (has(self.editions) && self.editions.exists(e, e.name == self.edition))",message="edition is none of the editions",fieldPath=".edition"
type ConfigSetSpec struct {
	// The Targets, by their labels. An empty selector selects all in the namespace.
	// +kubebuilder:validation:XValidation:rule="!has(self.matchExpressions) || self.matchExpressions.all(e, e.operator in ['In', 'NotIn'] ? has(e.values) && size(e.values) > 0 : !has(e.values) || size(e.values) == 0)",message="In and NotIn need values, and Exists and DoesNotExist take none"
	TargetSelector TargetSelector `json:"targetSelector"`

	// The Config that each Target gets.
	// +kubebuilder:default={}
	// +optional
	Template ConfigTemplate `json:"template,omitzero"`

	// Named snippets of config, which editions and Targets turn on and off.
	// +kubebuilder:validation:MaxItems=256
	// +listType=map
	// +listMapKey=name
	// +optional
	Features []Feature `json:"features,omitempty"`

	// Named sets of features, oldest first. Each includes those before it.
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, a.name == b.name))",message="two editions have the same name"
	// +listType=atomic
	// +optional
	Editions []Edition `json:"editions,omitempty"`

	// The edition of the Targets that name none. By default it is the first.
	// +optional
	Edition Name `json:"edition,omitempty"`

	// Takes the config, features and editions from the releases of a channel.
	// +optional
	Release *ReleaseSource `json:"release,omitempty"`

	// When a change may start.
	// +kubebuilder:default={}
	// +optional
	Updates Updates `json:"updates,omitzero"`

	// How a change spreads. If unset, every Target gets it at once, and none halts another.
	// +optional
	Rollout *Rollout `json:"rollout,omitempty"`

	// Pauses the rollout. Drift is still reverted.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// A TargetSelector is a Kubernetes label selector, with bounds.
// +structType=atomic
type TargetSelector struct {
	// Labels that a Target must all have.
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	MatchLabels map[string]LabelValue `json:"matchLabels,omitempty"`

	// Requirements that a Target must all meet.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	MatchExpressions []LabelRequirement `json:"matchExpressions,omitempty"`
}

// A LabelRequirement is a test of one label.
type LabelRequirement struct {
	// The label.
	Key LabelKey `json:"key"`

	// In, NotIn, Exists or DoesNotExist.
	// +kubebuilder:validation:Enum=In;NotIn;Exists;DoesNotExist
	Operator metav1.LabelSelectorOperator `json:"operator"`

	// The values, for In and NotIn.
	// +kubebuilder:validation:MaxItems=1000
	// +listType=atomic
	// +optional
	Values []LabelValue `json:"values,omitempty"`
}

// A LabelKey is the key of a Kubernetes label.
// +kubebuilder:validation:MaxLength=317
// +kubebuilder:validation:Pattern=`^([a-z0-9]([-.a-z0-9]*[a-z0-9])?/)?[A-Za-z0-9]([-._A-Za-z0-9]{0,61}[A-Za-z0-9])?$`
type LabelKey string

// A LabelValue is the value of a Kubernetes label.
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^([A-Za-z0-9]([-._A-Za-z0-9]*[A-Za-z0-9])?)?$`
type LabelValue string

// A Name is that of a feature or an edition.
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^[A-Za-z0-9]([-._A-Za-z0-9]*[A-Za-z0-9])?$`
type Name string

// A ConfigTemplate is a Config without its Target.
type ConfigTemplate struct {
	// Labels and annotations for each Config.
	// +optional
	Metadata TemplateMetadata `json:"metadata,omitzero"`

	// The spec of each Config.
	// +kubebuilder:default={}
	// +optional
	Spec TemplateSpec `json:"spec,omitzero"`
}

// TemplateMetadata is what a generated Config is marked with.
type TemplateMetadata struct {
	// Its labels.
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	Labels map[string]LabelValue `json:"labels,omitempty"`

	// Its annotations.
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// TemplateSpec is a Config's spec, without targetName.
type TemplateSpec struct {
	ConfigPolicy `json:",inline"`

	// The config that every Target gets. $(target.name), $(vars.NAME) and
	// $(labels.KEY) are filled in, in values, key values and Secret names. $$( is a literal $(.
	// +kubebuilder:validation:MaxItems=10000
	// +listType=atomic
	// +optional
	Config []TemplateItem `json:"config,omitempty"`
}

// A TemplateItem is a value at a path, with variables. It has either value or valueFrom.
type TemplateItem struct {
	// A gNMI path, whose key values may hold variables.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=16384
	Path string `json:"path"`

	// Merge, the default, or Replace, as in a Config.
	// +optional
	Operation Operation `json:"operation,omitempty"`

	// The value at the path. A scalar that is one variable and nothing else takes its JSON whole.
	// +optional
	Value *Value `json:"value,omitempty"`

	// Where the value of the leaf at the path comes from, if it is a secret.
	// +optional
	ValueFrom *TemplateValueSource `json:"valueFrom,omitempty"`
}

// A TemplateValueSource is where a secret value is kept.
type TemplateValueSource struct {
	// A key of a Secret that holds the value in clear, or as the device stores it.
	SecretKeyRef TemplateSecretKeyReference `json:"secretKeyRef"`
}

// A TemplateSecretKeyReference names a key of a Secret in the same namespace.
type TemplateSecretKeyReference struct {
	// The Secret's name, which may hold variables.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^([-.a-z0-9]|\$\((target\.name|(vars|labels)\.[^()]+)\))+$`
	Name string `json:"name"`

	// The key.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[-._a-zA-Z0-9]+$`
	Key string `json:"key"`
}

// A Feature is a named snippet of config.
type Feature struct {
	// Its name.
	Name Name `json:"name"`

	// If set, using the feature gives a warning with this text.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Deprecated string `json:"deprecated,omitempty"`

	// What a Target gets while the feature is on.
	// +kubebuilder:validation:MaxItems=10000
	// +listType=atomic
	Config []TemplateItem `json:"config"`
}

// An Edition is the editions before it, with some features turned on or off.
type Edition struct {
	// Its name.
	Name Name `json:"name"`

	// The features that it turns on.
	// +kubebuilder:validation:MaxItems=256
	// +listType=set
	// +optional
	Enable []Name `json:"enable,omitempty"`

	// The features that it turns off.
	// +kubebuilder:validation:MaxItems=256
	// +listType=set
	// +optional
	Disable []Name `json:"disable,omitempty"`
}

// A ReleaseSource is a channel of an update graph.
type ReleaseSource struct {
	// The graph service, as plumb graph serve prints it.
	GraphURL URL `json:"graphURL"`

	// The channel to follow.
	// +kubebuilder:validation:Pattern=`^[-.a-z0-9]{1,253}$`
	Channel string `json:"channel"`

	// The version to move to. By default it is the newest that can be reached.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^(0|[1-9][0-9]*)(\.(0|[1-9][0-9]*)){2}(-[-.0-9A-Za-z]+)?(\+[-.0-9A-Za-z]+)?$`
	// +optional
	Version string `json:"version,omitempty"`

	// A key of a Secret that holds an Ed25519 public key in PEM. If set, the
	// graph must be signed with it, current, and no older than the last one seen.
	// +optional
	PublicKeyRef *SecretKeyReference `json:"publicKeyRef,omitempty"`

	// A Secret of type kubernetes.io/dockerconfigjson with the registry's login.
	// +optional
	PullSecretRef *Reference `json:"pullSecretRef,omitempty"`
}

// A URL starts with http:// or https://, and holds no login.
// +kubebuilder:validation:MaxLength=2048
// +kubebuilder:validation:Pattern=`^https?://[^/@\s]+(/\S*)?$`
type URL string

// ReleaseContent is what a release holds, as JSON.
type ReleaseContent struct {
	Config   []TemplateItem `json:"config,omitempty"`
	Features []Feature      `json:"features,omitempty"`
	Editions []Edition      `json:"editions,omitempty"`
}
