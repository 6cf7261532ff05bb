package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Updates says when a change may start.
// +kubebuilder:validation:XValidation:rule="(has(self.type) && self.type == 'Scheduled') == has(self.windows)",message="type Scheduled needs windows, and no other type takes them"
type Updates struct {
	// Automatic starts at once. Scheduled starts Targets only inside a window.
	// Manual waits for plumb rollout approve.
	// +kubebuilder:default=Automatic
	// +optional
	Type UpdateType `json:"type,omitempty"`

	// The windows, for Scheduled.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	Windows []Window `json:"windows,omitempty"`
}

// An UpdateType says what starts a change.
// +kubebuilder:validation:Enum=Automatic;Scheduled;Manual
type UpdateType string

// The types of update.
const (
	UpdatesAutomatic UpdateType = "Automatic"
	UpdatesScheduled UpdateType = "Scheduled"
	UpdatesManual    UpdateType = "Manual"
)

// A Window is a span of local time that comes back each week.
type Window struct {
	// The days on which it opens. By default, every day.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=7
	// +listType=set
	// +optional
	Days []Day `json:"days,omitempty"`

	// When it opens, such as "02:00".
	// +kubebuilder:validation:Pattern=`^([01]?[0-9]|2[0-3]):[0-5][0-9]$`
	Start string `json:"start"`

	// How long it stays open by the local clock, from 1m to 168h.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]{1,9})?(s|m|h)){1,3}$`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1m') && duration(self) <= duration('168h')",message="duration is from 1m to 168h"
	Duration metav1.Duration `json:"duration"`

	// The IANA time zone, such as Europe/Brussels.
	// +kubebuilder:default=UTC
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[A-Z][-+_A-Za-z0-9]*(/[A-Z][-+_A-Za-z0-9]*){0,2}$`
	// +optional
	TimeZone string `json:"timeZone,omitempty"`
}

// A Day is a day of the week.
// +kubebuilder:validation:Enum=Mon;Tue;Wed;Thu;Fri;Sat;Sun
type Day string

// Rollout says how a change spreads over the Targets.
// +kubebuilder:validation:XValidation:rule="!has(self.steps) || !has(self.spreadOver)",message="give steps or spreadOver, not both"
type Rollout struct {
	// The waves. Each takes the share of changed Targets up to its percent. By default there is one.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:XValidation:rule="self.map(s, s.percent).isSorted()",message="the percents may not fall"
	// +kubebuilder:validation:XValidation:rule="size(self) == 0 || self[size(self) - 1].percent == 100",message="the last step is 100 percent"
	// +listType=atomic
	// +optional
	Steps []Step `json:"steps,omitempty"`

	// Starts the Targets one by one, evenly over this time, such as 24h.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="spreadOver is at least 1s"
	// +optional
	SpreadOver *metav1.Duration `json:"spreadOver,omitempty"`

	// A label. Targets that have the same value for it never change together.
	// +optional
	OneAtATimeBy LabelKey `json:"oneAtATimeBy,omitempty"`

	// Starts no Target while a critical alert fires.
	// +optional
	AlertGate *AlertGate `json:"alertGate,omitempty"`

	// What happens when a Target refuses the change, or is unreachable after it.
	// Halt starts no more. RollBack also returns the changed ones to what they had.
	// +kubebuilder:default=Halt
	// +optional
	OnFailure OnFailure `json:"onFailure,omitempty"`
}

// A Step is one wave of a rollout.
type Step struct {
	// The share of Targets that have the change after this step. Above 0, it is at least one Target.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	Percent int32 `json:"percent"`

	// How long to wait once they are all Ready, such as 1h.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$`
	// +optional
	Hold *metav1.Duration `json:"hold,omitempty"`
}

// An AlertGate is a Prometheus to ask before Targets start.
type AlertGate struct {
	// The server, such as http://prometheus:9090. While it cannot be asked, no Target starts.
	PrometheusURL URL `json:"prometheusURL"`

	// An instant query. No Target starts while it returns a series. The default
	// is ALERTS{alertstate="firing",severity="critical"}.
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	Query string `json:"query,omitempty"`

	// A Secret with token, or username and password; and ca.crt, if the server needs it.
	// +optional
	SecretRef *Reference `json:"secretRef,omitempty"`
}

// OnFailure says what a Target's failure does to a rollout.
// +kubebuilder:validation:Enum=Halt;RollBack
type OnFailure string

// The values of OnFailure.
const (
	OnFailureHalt     OnFailure = "Halt"
	OnFailureRollBack OnFailure = "RollBack"
)

// ConfigSetStatus says how a ConfigSet stands on its Targets.
type ConfigSetStatus struct {
	Status `json:",inline"`

	// The number of Targets that it selects.
	// +optional
	Targets int32 `json:"targets"`

	// How many of them have what it asks, and are Ready.
	// +optional
	Updated int32 `json:"updated"`

	// The latest rollout.
	// +optional
	Rollout *RolloutStatus `json:"rollout,omitempty"`

	// The first 50 Targets that need attention, or are changing now. Failed ones come first.
	// +listType=atomic
	// +optional
	Attention []TargetNote `json:"attention,omitempty"`

	// The first 20 warnings and notices: deprecated features in use, features
	// that Targets name and the set lacks, and the risks of updates not taken.
	// +listType=atomic
	// +optional
	Warnings []string `json:"warnings,omitempty"`

	// How many Targets have each release, for the 20 newest in use.
	// +listType=atomic
	// +optional
	Versions []VersionCount `json:"versions,omitempty"`

	// The last value of the annotation plumb.dev/reconcile that was acted on.
	// +optional
	LastHandledReconcile string `json:"lastHandledReconcile,omitempty"`
}

// RolloutStatus says how far one revision has come.
type RolloutStatus struct {
	// The revision. Any change in what a Target would get makes a new one.
	Revision string `json:"revision"`

	// The newest release that it leads to.
	// +optional
	Version string `json:"version,omitempty"`

	// Progressing, Waiting, Paused, Halted, RollingBack, RolledBack or Complete.
	Phase RolloutPhase `json:"phase"`

	// When the revision was made.
	Since metav1.Time `json:"since"`

	// The current step, from 1, if there are steps.
	// +optional
	Step int32 `json:"step,omitempty"`

	// The number of Targets that the revision changes, those that it leaves included.
	Total int32 `json:"total"`

	// How many of them are done.
	Done int32 `json:"done"`

	// How many are changing now.
	Changing int32 `json:"changing"`

	// How many have failed.
	Failed int32 `json:"failed"`

	// When the wait that the Ready condition names will end, if that is known.
	// +optional
	Until *metav1.Time `json:"until,omitempty"`
}

// A RolloutPhase is how a rollout stands.
type RolloutPhase string

// The phases.
const (
	PhaseProgressing RolloutPhase = "Progressing"
	PhaseWaiting     RolloutPhase = "Waiting"
	PhasePaused      RolloutPhase = "Paused"
	PhaseHalted      RolloutPhase = "Halted"
	PhaseRollingBack RolloutPhase = "RollingBack"
	PhaseRolledBack  RolloutPhase = "RolledBack"
	PhaseComplete    RolloutPhase = "Complete"
)

// A TargetNote says how one Target stands in a ConfigSet.
type TargetNote struct {
	// The Target.
	Name string `json:"name"`

	// Failed: it did not take the change. Invalid: its Config cannot be made, so
	// it keeps what it has. Unavailable: it cannot have its turn now. Or Changing.
	State TargetState `json:"state"`

	// Why.
	// +optional
	Message string `json:"message,omitempty"`
}

// A TargetState is how a Target stands in a ConfigSet.
type TargetState string

// The states, gravest first.
const (
	TargetFailed      TargetState = "Failed"
	TargetInvalid     TargetState = "Invalid"
	TargetUnavailable TargetState = "Unavailable"
	TargetChanging    TargetState = "Changing"
)

// A VersionCount is the number of Targets that have a release.
type VersionCount struct {
	// The release.
	Version string `json:"version"`

	// The number.
	Targets int32 `json:"targets"`
}
