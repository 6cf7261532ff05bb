package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A Target is a device, and how to reach it.
// Deleting a Target never changes the device.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=plumb
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="a Target's name has at most 63 characters"
// +kubebuilder:printcolumn:name="Address",type=string,JSONPath=`.spec.address`
// +kubebuilder:printcolumn:name="Protocol",type=string,JSONPath=`.spec.protocol`,priority=1
// +kubebuilder:printcolumn:name="Profile",type=string,JSONPath=`.status.profile`,priority=1
// +kubebuilder:printcolumn:name="Schema",type=string,JSONPath=`.spec.schemaName`,priority=1
// +kubebuilder:printcolumn:name="Sync",type=string,JSONPath=`.status.syncMode`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Target struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// How to reach the device.
	Spec TargetSpec `json:"spec"`

	// Ready means that the device is connected and has been read in full.
	// +kubebuilder:default={observedGeneration:-1,conditions:{{type:"Ready",status:"Unknown",observedGeneration:0,reason:"Progressing",message:"waiting for the operator",lastTransitionTime:"1970-01-01T00:00:00Z"},{type:"Reconciling",status:"True",observedGeneration:0,reason:"Progressing",message:"waiting for the operator",lastTransitionTime:"1970-01-01T00:00:00Z"}}}
	// +optional
	Status TargetStatus `json:"status,omitzero"`
}

// TargetList is a list of Targets.
// +kubebuilder:object:root=true
type TargetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Target `json:"items"`
}

// TargetSpec says how to reach a device.
// +kubebuilder:validation:XValidation:rule="has(self.schemaName) || self.protocol == 'NETCONF'",message="schemaName is required, since gNMI cannot download a device's models"
// +kubebuilder:validation:XValidation:rule="self.protocol != 'NETCONF' || self.security != 'Plaintext'",message="NETCONF runs over SSH, so security is Verify or SkipVerify"
type TargetSpec struct {
	// The device's host and port, such as 192.0.2.1:57400 or [2001:db8::1]:57400.
	// +kubebuilder:validation:MaxLength=300
	// +kubebuilder:validation:XValidation:rule="self.matches('^([A-Za-z0-9._-]+|[[][0-9A-Za-z:.%]+[]]):[0-9]{1,5}$')",message="write host:port, such as 192.0.2.1:57400 or [2001:db8::1]:57400"
	Address string `json:"address"`

	// The protocol that the device speaks.
	// +kubebuilder:default=gNMI
	// +optional
	Protocol Protocol `json:"protocol,omitempty"`

	// The kind of device, whose quirks plumb then follows. By default it is
	// detected from what the device announces.
	// +optional
	Profile Profile `json:"profile,omitempty"`

	// The Schema that holds the device's YANG models. Over NETCONF it may be
	// left out, and the device's own modules are downloaded.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	// +optional
	SchemaName string `json:"schemaName,omitempty"`

	// Secrets that each hold a login, tried in order. For gNMI: username and
	// password, or tls.crt and tls.key, or all four. For NETCONF: username, with
	// password or ssh-privatekey.
	// +kubebuilder:validation:MaxItems=4
	// +listType=atomic
	// +optional
	CredentialsRefs []Reference `json:"credentialsRefs,omitempty"`

	// A Secret that says whom to trust. For gNMI, ca.crt holds the authorities
	// that the device's certificate may come from; without a Secret, the system's
	// are trusted. For NETCONF, known_hosts holds the device's host key.
	// +optional
	TrustRef *Reference `json:"trustRef,omitempty"`

	// Verify checks the device's certificate or host key. SkipVerify encrypts
	// and does not check. Plaintext, for gNMI only, sends everything in clear,
	// the password too.
	// +kubebuilder:default=Verify
	// +optional
	Security Security `json:"security,omitempty"`

	// How plumb learns of changes on the device.
	// +kubebuilder:default={}
	// +optional
	Sync Sync `json:"sync,omitzero"`

	// Where the models are wrong about the device.
	// +optional
	Validation Validation `json:"validation,omitzero"`

	// What happens on a device that plumb has never written. Apply writes the
	// Configs at once. Hold shows what would be written in each Config's
	// status.plan, and waits for plumb approve.
	// +kubebuilder:default=Apply
	// +optional
	FirstContact FirstContact `json:"firstContact,omitempty"`

	// Makes every write a confirmed commit, which the device rolls back after
	// this time unless plumb can still log in. From 1s to 1h, in whole seconds.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(s|m|h)){1,3}$`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s') && duration(self) <= duration('1h')",message="confirmTimeout is from 1s to 1h"
	// +optional
	ConfirmTimeout *metav1.Duration `json:"confirmTimeout,omitempty"`

	// Saves the running config as the startup config after plumb has written.
	// status.startupConfig says if the device has no way to.
	// +kubebuilder:default=true
	// +optional
	SaveConfig *bool `json:"saveConfig,omitempty"`

	// Stops all writes to the device. Drift is still reported.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// Values for $(vars.NAME) in ConfigSets. Each may be any JSON but null.
	// +kubebuilder:validation:MaxProperties=1000
	// +optional
	Vars map[string]Value `json:"vars,omitempty"`

	// What this Target chooses from each ConfigSet, by the ConfigSet's name.
	// +kubebuilder:validation:MaxProperties=256
	// +optional
	Sets map[string]SetChoice `json:"sets,omitempty"`
}

// A SetChoice is what a Target chooses from a ConfigSet.
type SetChoice struct {
	// The edition. If unset, the ConfigSet's own edition holds.
	// +optional
	Edition Name `json:"edition,omitempty"`

	// Features to turn on or off, whatever the edition says.
	// +kubebuilder:validation:MaxProperties=256
	// +optional
	Features map[string]bool `json:"features,omitempty"`
}

// Validation tunes the checks that come before a write.
type Validation struct {
	// Paths at and below which no constraint is checked: must, when, leafref,
	// mandatory and the like. Types still are. A key may be * or left out.
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=16384
	// +listType=atomic
	// +optional
	Skip []string `json:"skip,omitempty"`
}

// FirstContact says what happens on a device that plumb has never written.
// +kubebuilder:validation:Enum=Apply;Hold
type FirstContact string

// The values of FirstContact.
const (
	FirstContactApply FirstContact = "Apply"
	FirstContactHold  FirstContact = "Hold"
)

// A Protocol is a way to talk to a device.
// +kubebuilder:validation:Enum=gNMI;NETCONF
type Protocol string

// The protocols.
const (
	ProtocolGNMI    Protocol = "gNMI"
	ProtocolNETCONF Protocol = "NETCONF"
)

// A Profile names the quirks of one kind of device.
// +kubebuilder:validation:Enum=generic;srlinux;sros;junos;eos;iosxr;iosxe
type Profile string

// A StartupConfig says what becomes of plumb's writes when a device reboots.
type StartupConfig string

// The values of StartupConfig.
const (
	StartupSaved       StartupConfig = "Saved"
	StartupNotSaved    StartupConfig = "NotSaved"
	StartupUnsupported StartupConfig = "Unsupported"
)

// Security says how a connection is protected.
// +kubebuilder:validation:Enum=Verify;SkipVerify;Plaintext
type Security string

// The levels of security.
const (
	SecurityVerify     Security = "Verify"
	SecuritySkipVerify Security = "SkipVerify"
	SecurityPlaintext  Security = "Plaintext"
)

// Sync says how plumb learns of changes on a device.
type Sync struct {
	// Stream subscribes to changes. Poll reads the device at intervals.
	// Auto streams if the device can, and polls otherwise.
	// +kubebuilder:default=Auto
	// +kubebuilder:validation:Enum=Auto;Stream;Poll
	// +optional
	Mode SyncMode `json:"mode,omitempty"`

	// The time between full reads, such as 30s or 1h30m, and at least 1s.
	// The default is 30s when polling, and 5m when streaming.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="the interval is at least 1s"
	// +optional
	Interval *metav1.Duration `json:"interval,omitempty"`

	// Narrows what is read from a large device to these paths, and to each
	// top-level node in which a Config sets something outside them. Config
	// elsewhere is not reported, and validation does not see it.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=16384
	// +listType=atomic
	// +optional
	Paths []string `json:"paths,omitempty"`
}

// A SyncMode is a way to learn of changes.
type SyncMode string

// The sync modes.
const (
	SyncAuto   SyncMode = "Auto"
	SyncStream SyncMode = "Stream"
	SyncPoll   SyncMode = "Poll"
)

// TargetStatus says how the connection to a device stands.
type TargetStatus struct {
	Status `json:",inline"`

	// The address of the gRPC API that tells about this device.
	// +optional
	DataServer string `json:"dataServer,omitempty"`

	// The SHA-256 digest of that server's public key. A client checks it before
	// it sends a token.
	// +optional
	DataServerKey string `json:"dataServerKey,omitempty"`

	// The Lease, as namespace/name, of the shard that serves the Target. No other
	// shard takes it up until this is cleared or that Lease has run out.
	// +kubebuilder:validation:MaxLength=320
	// +kubebuilder:validation:Pattern=`^[a-z0-9][-a-z0-9]*/[a-z0-9][-.a-z0-9]*$`
	// +optional
	Lease string `json:"lease,omitempty"`

	// The profile in use.
	// +optional
	Profile Profile `json:"profile,omitempty"`

	// Saved: plumb's writes outlast a reboot. NotSaved: saving failed, as the
	// condition SaveFailed says. Unsupported: plumb knows no way to save on this
	// device. Absent if saveConfig is false.
	// +optional
	StartupConfig StartupConfig `json:"startupConfig,omitempty"`

	// The sync mode in use: Stream or Poll.
	// +optional
	SyncMode SyncMode `json:"syncMode,omitempty"`

	// The first 20 models that the device announces in another version than
	// the Schema has.
	// +listType=atomic
	// +optional
	DifferingModels []DifferingModel `json:"differingModels,omitempty"`

	// The number of nodes that the device has and the Schema lacks.
	// plumb leaves them alone.
	// +optional
	UnknownNodes int32 `json:"unknownNodes,omitempty"`

	// The first 20 of their paths.
	// +listType=atomic
	// +optional
	UnknownPaths []string `json:"unknownPaths,omitempty"`

	// How often the ledger has been written. A ledger that is behind this was lost.
	// +optional
	LedgerSequence int64 `json:"ledgerSequence,omitempty"`

	// The last value of the annotation plumb.dev/reconcile that was acted on.
	// +optional
	LastHandledReconcile string `json:"lastHandledReconcile,omitempty"`
}

// A DifferingModel is a YANG module of which the device has another version.
type DifferingModel struct {
	// The module's name.
	Name string `json:"name"`

	// The device's version.
	Device string `json:"device"`

	// The Schema's version.
	Schema string `json:"schema"`
}
