package v1alpha1

// Labels, annotations and finalizers.
const (
	// LabelRevertive on a Target, "true" or "false", sets the mode of its
	// Configs that do not set their own.
	LabelRevertive = "plumb.dev/revertive"

	// LabelShard on a Target names the shard that serves it. Without it, the default shard does.
	LabelShard = "plumb.dev/shard"

	// LabelTarget names the Target of a Deviation or a ledger. It stands in
	// for an owner reference, so that garbage collection never deletes them.
	LabelTarget = "plumb.dev/target"

	// LabelSet names the ConfigSet of a generated Config, a revision or a set's
	// ledger. It too stands in for an owner reference.
	LabelSet = "plumb.dev/set"

	// AnnotationReconcile forces a fresh read and a retry when its value changes.
	AnnotationReconcile = "plumb.dev/reconcile"

	// AnnotationHoldUntil on a Target, a time in the form of RFC 3339, accepts
	// all drift until then. AnnotationHoldReason says why.
	AnnotationHoldUntil  = "plumb.dev/hold-until"
	AnnotationHoldReason = "plumb.dev/hold-reason"

	// AnnotationApprove on a Target approves its first contact. The value is the
	// Target's UID, so that a copy is not approved, and may end in KeepRunningSuffix.
	AnnotationApprove = "plumb.dev/approve"

	// KeepRunningSuffix approves without a write: differences count as drift.
	KeepRunningSuffix = "/keep-running"

	// AnnotationReprovision on a Target has everything written again, once for
	// each value. The value is the Target's UID, a slash, and any text.
	AnnotationReprovision = "plumb.dev/reprovision"

	// AnnotationPause on a ConfigSet, with any value, pauses its rollout as
	// spec.suspend does, outside the fields that GitOps manages.
	AnnotationPause = "plumb.dev/pause"

	// AnnotationApproveRevision on a ConfigSet approves one revision, which
	// the value names as status.rollout.revision does.
	AnnotationApproveRevision = "plumb.dev/approve-revision"

	// AnnotationForce on a ConfigSet takes one revision past windows, steps and
	// gates. The value is the revision, and for some Targets only, a slash and
	// their names with commas between.
	AnnotationForce = "plumb.dev/force"

	// AnnotationResume on a ConfigSet ends a halt, and AnnotationUndo rolls a
	// revision back, once for each value: the revision, a slash, and any text.
	AnnotationResume = "plumb.dev/resume"
	AnnotationUndo   = "plumb.dev/undo"

	// AnnotationOrigin on a generated Config says what it was rendered from.
	// Its format is plumb's own.
	AnnotationOrigin = "plumb.dev/origin"

	// AnnotationRecorded holds digests of a Deviation's entries as plumb wrote them.
	AnnotationRecorded = "plumb.dev/recorded"

	// FinalizerReject holds a Deviation until its entries are reverted.
	FinalizerReject = "plumb.dev/reject"

	// FinalizerRelease holds a Config until its config is off the device.
	FinalizerRelease = "plumb.dev/release"

	// FinalizerLedger holds a Target until its ledger and Deviations are deleted.
	FinalizerLedger = "plumb.dev/ledger"

	// FinalizerRollout holds a ConfigSet until it has left its Targets.
	FinalizerRollout = "plumb.dev/rollout"

	// SecretTypeLedger is the type of the Secrets that hold ledgers.
	SecretTypeLedger = "plumb.dev/ledger"

	// UnmanagedSuffix follows a Target's name in the name of the Deviation
	// that reports its unmanaged config.
	UnmanagedSuffix = ".unmanaged"
)

// Types of condition. Reconciling and Stalled are present only while true.
const (
	ConditionReady       = "Ready"
	ConditionReconciling = "Reconciling"
	ConditionStalled     = "Stalled"
	ConditionInSync      = "InSync"

	// These are on a Target, and only while they are true.
	ConditionHeld             = "Held"
	ConditionModeUnknown      = "ModeUnknown"
	ConditionAwaitingApproval = "AwaitingApproval"
	ConditionLedgerLost       = "LedgerLost"
	ConditionSkipIgnored      = "SkipIgnored"
	ConditionConfigLost       = "ConfigLost"
	ConditionSaveFailed       = "SaveFailed"
)

// Reasons of conditions. The troubleshooting page of the docs explains each.
const (
	ReasonProgressing = "Progressing"

	ReasonLoaded         = "Loaded"
	ReasonSourceNotFound = "SourceNotFound"
	ReasonFetchFailed    = "FetchFailed"
	ReasonInvalidModels  = "InvalidModels"

	ReasonConnected         = "Connected"
	ReasonSchemaNotFound    = "SchemaNotFound"
	ReasonSchemaNotReady    = "SchemaNotReady"
	ReasonSecretNotFound    = "SecretNotFound"
	ReasonInvalidSecret     = "InvalidSecret"
	ReasonUnreachable       = "Unreachable"
	ReasonLoginFailed       = "LoginFailed"
	ReasonUntrusted         = "Untrusted"
	ReasonReadFailed        = "ReadFailed"
	ReasonDownloadFailed    = "DownloadFailed"
	ReasonUnconfirmed       = "Unconfirmed"
	ReasonInternalError     = "InternalError"
	ReasonSaveFailed        = "SaveFailed"
	ReasonLedgerUnavailable = "LedgerUnavailable"
	ReasonLedgerCorrupt     = "LedgerCorrupt"
	ReasonLedgerLost        = "LedgerLost"
	ReasonConfigLost        = "ConfigLost"
	ReasonInvalidLabel      = "InvalidLabel"
	ReasonInvalidPath       = "InvalidPath"
	ReasonInvalidHold       = "InvalidHold"
	ReasonShardNotRunning   = "ShardNotRunning"
	ReasonHeld              = "Held"

	ReasonApplied          = "Applied"
	ReasonTargetNotFound   = "TargetNotFound"
	ReasonInvalid          = "Invalid"
	ReasonConflict         = "Conflict"
	ReasonBlocked          = "Blocked"
	ReasonRefused          = "Refused"
	ReasonBusy             = "Busy"
	ReasonRolledBack       = "RolledBack"
	ReasonNotApplied       = "NotApplied"
	ReasonSuspended        = "Suspended"
	ReasonAwaitingApproval = "AwaitingApproval"

	ReasonInSync   = "InSync"
	ReasonDeviated = "Deviated"

	ReasonConfigNotFound = "ConfigNotFound"
	ReasonRecorded       = "Recorded"
	ReasonFlapping       = "Flapping"

	ReasonRolledOut          = "RolledOut"
	ReasonRollingOut         = "RollingOut"
	ReasonHolding            = "Holding"
	ReasonOutsideWindow      = "OutsideWindow"
	ReasonAlertFiring        = "AlertFiring"
	ReasonGateUnavailable    = "GateUnavailable"
	ReasonTargetsUnavailable = "TargetsUnavailable"
	ReasonTargetsFailing     = "TargetsFailing"
	ReasonAwaitingSet        = "AwaitingSet"
	ReasonHalted             = "Halted"
	ReasonRollingBack        = "RollingBack"
	ReasonReleaseUnavailable = "ReleaseUnavailable"
	ReasonSecretChanged      = "SecretChanged"
)
