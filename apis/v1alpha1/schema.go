package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A Schema is a set of YANG models, shared by the Targets that name it.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=plumb
// +kubebuilder:printcolumn:name="Modules",type=integer,JSONPath=`.status.modules`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Schema struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Where the models come from.
	Spec SchemaSpec `json:"spec"`

	// Ready means that the models are compiled.
	// +kubebuilder:default={observedGeneration:-1,conditions:{{type:"Ready",status:"Unknown",observedGeneration:0,reason:"Progressing",message:"waiting for the operator",lastTransitionTime:"1970-01-01T00:00:00Z"},{type:"Reconciling",status:"True",observedGeneration:0,reason:"Progressing",message:"waiting for the operator",lastTransitionTime:"1970-01-01T00:00:00Z"}}}
	// +optional
	Status SchemaStatus `json:"status,omitzero"`
}

// SchemaList is a list of Schemas.
// +kubebuilder:object:root=true
type SchemaList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Schema `json:"items"`
}

// SchemaSpec says where models come from.
type SchemaSpec struct {
	// The places that hold .yang files. Imports are found in any of them.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	Sources []SchemaSource `json:"sources"`

	// The YANG features that the devices have, each as module:feature. An empty
	// list means none. Unset means unknown: every node under an if-feature is
	// then allowed, and constraints that hang on one are skipped.
	// +kubebuilder:validation:MaxItems=10000
	// +kubebuilder:validation:items:MaxLength=512
	// +kubebuilder:validation:items:Pattern=`^[A-Za-z_][-.\w]*:[A-Za-z_][-.\w]*$`
	// +listType=atomic
	// +optional
	YANGFeatures []string `json:"yangFeatures,omitzero"`

	// Paths to treat as secrets, besides those that the models mark. A container
	// or list stands for all below it.
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:items:MaxLength=4096
	// +listType=atomic
	// +optional
	Sensitive []string `json:"sensitive,omitempty"`
}

// A SchemaSource is one place that holds .yang files.
// +kubebuilder:validation:XValidation:rule="[has(self.git), has(self.configMap), has(self.directory)].exists_one(set, set)",message="set exactly one of git, configMap and directory"
type SchemaSource struct {
	// A git repository. Its ref is looked up again every 5 minutes, and when
	// the annotation plumb.dev/reconcile changes.
	// +optional
	Git *GitSource `json:"git,omitempty"`

	// A ConfigMap whose keys are the files. It is read again when it changes.
	// +optional
	ConfigMap *Reference `json:"configMap,omitempty"`

	// A folder of the operator's. It is read again when the annotation
	// plumb.dev/reconcile changes.
	// +optional
	Directory *DirectorySource `json:"directory,omitempty"`

	// Globs, such as "**/interfaces/**", of the modules that the device
	// implements. The default is all. Other files only serve imports.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	Include []string `json:"include,omitempty"`

	// Globs of modules that the device does not implement.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	Exclude []string `json:"exclude,omitempty"`
}

// A GitSource is one commit of a git repository.
type GitSource struct {
	// https://host/path, http://host/path, ssh://user@host/path or
	// user@host:path, with no password or token in it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=2048
	URL string `json:"url"`

	// A tag, a branch, or all 40 digits of a commit. Unset means the
	// repository's default branch.
	// +kubebuilder:validation:MaxLength=255
	// +optional
	Ref string `json:"ref,omitempty"`

	// The folder that holds the models, where a repository has several
	// releases. Nothing outside it is read, and globs start from it.
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	Path string `json:"path,omitempty"`

	// A Secret. For HTTPS it has username and password, or token, and may have
	// ca.crt. For SSH it has ssh-privatekey and known_hosts.
	// +optional
	SecretRef *Reference `json:"secretRef,omitempty"`
}

// A DirectorySource is a folder under the operator's --schema-root.
type DirectorySource struct {
	// The folder, relative to --schema-root; "." is the root itself.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	Path string `json:"path"`
}

// SchemaStatus describes the compiled models.
type SchemaStatus struct {
	Status `json:",inline"`

	// A digest of the models in use.
	// +optional
	Digest string `json:"digest,omitempty"`

	// The number of modules that are implemented.
	// +optional
	Modules int32 `json:"modules,omitempty"`

	// The commits that the models in use came from, one for each git source.
	// +listType=atomic
	// +optional
	Commits []SchemaCommit `json:"commits,omitempty"`

	// The number of constraints in the models that plumb leaves to the device.
	// +optional
	SkippedCount int32 `json:"skippedCount,omitempty"`

	// The first 20 of them, each with its file, line and reason.
	// +listType=atomic
	// +optional
	Skipped []string `json:"skipped,omitempty"`

	// The last value of the annotation plumb.dev/reconcile that was acted on.
	// +optional
	LastHandledReconcile string `json:"lastHandledReconcile,omitempty"`
}

// A SchemaCommit is what the ref of a git source resolved to.
type SchemaCommit struct {
	// The repository.
	URL string `json:"url"`

	// The tag, branch or commit that was asked for.
	// +optional
	Ref string `json:"ref,omitempty"`

	// The commit.
	Commit string `json:"commit"`
}
