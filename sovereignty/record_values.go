package sovereignty

// ReviewDecision is a reviewer's answer to a proposal.
type ReviewDecision string

// The values of [ReviewDecision].
const (
	ReviewApproved   ReviewDecision = "approved"
	ReviewDenied     ReviewDecision = "denied"
	ReviewModified   ReviewDecision = "modified"
	ReviewNeedsHuman ReviewDecision = "needs_human"
)

// ReviewerType says who reviewed a proposal.
type ReviewerType string

// The values of [ReviewerType].
const (
	ReviewerMainAgent ReviewerType = "main_agent"
	ReviewerHuman     ReviewerType = "human"
	ReviewerPolicy    ReviewerType = "policy"
)

// ExecutionStatus says whether a reviewed proposal ran.
type ExecutionStatus string

// The values of [ExecutionStatus].
const (
	NotExecuted     ExecutionStatus = "not_executed"
	Executed        ExecutionStatus = "executed"
	ExecutionFailed ExecutionStatus = "failed"
)

// GuardrailStage says where in the flow a guardrail ran.
type GuardrailStage string

// The values of [GuardrailStage].
const (
	StagePreLocal      GuardrailStage = "pre_local"
	StagePostLocal     GuardrailStage = "post_local"
	StagePreAuthority  GuardrailStage = "pre_authority"
	StagePostAuthority GuardrailStage = "post_authority"
)

// GuardrailStatus says how one guardrail check ended.
type GuardrailStatus string

// The values of [GuardrailStatus].
const (
	GuardrailPassed          GuardrailStatus = "passed"
	GuardrailIntervened      GuardrailStatus = "intervened"
	GuardrailFailedToRespond GuardrailStatus = "failed_to_respond"
	GuardrailNotRun          GuardrailStatus = "not_run"
)

// Intervention says what a guardrail did.
type Intervention string

// The values of [Intervention].
const (
	InterventionNone      Intervention = "none"
	InterventionBlocked   Intervention = "blocked"
	InterventionModified  Intervention = "modified"
	InterventionEscalated Intervention = "escalated"
)

// Health is the state of a lane.
type Health string

// The values of [Health].
const (
	Healthy           Health = "healthy"
	HealthDegraded    Health = "degraded"
	HealthCooldown    Health = "cooldown"
	HealthUnavailable Health = "unavailable"
)

// RunStatus says how a run ended.
type RunStatus string

// The values of [RunStatus].
const (
	RunSuccess       RunStatus = "success"
	RunFailure       RunStatus = "failure"
	RunTimeout       RunStatus = "timeout"
	RunPolicyBlocked RunStatus = "policy_blocked"
)

// LaneStatus says how the local model's part of a run ended.
type LaneStatus string

// The values of [LaneStatus].
const (
	LaneSuccess LaneStatus = "success"
	LaneFailure LaneStatus = "failure"
	LaneTimeout LaneStatus = "timeout"
	LaneNotRun  LaneStatus = "not_run"
)

// GuardrailOutcome says how all the guardrails of a run ended.
type GuardrailOutcome string

// The values of [GuardrailOutcome].
const (
	GuardrailsSuccess         GuardrailOutcome = "success"
	GuardrailsIntervened      GuardrailOutcome = "guardrail_intervened"
	GuardrailsFailedToRespond GuardrailOutcome = "guardrail_failed_to_respond"
	GuardrailsNotRun          GuardrailOutcome = "not_run"
)

// ExposureStatus says how a run's exposure is known.
type ExposureStatus string

// The values of [ExposureStatus].
const (
	ExposureMeasured       ExposureStatus = "measured"
	ExposureCallerAttested ExposureStatus = "caller_attested"
	ExposureNotApplicable  ExposureStatus = "not_applicable"
	ExposureUnknown        ExposureStatus = "unknown"
)

// EffectStatus says where a run's proposals stand.
type EffectStatus string

// The values of [EffectStatus].
const (
	EffectsNone          EffectStatus = "proposed_none"
	EffectsPendingReview EffectStatus = "proposed_pending_review"
	EffectsReviewed      EffectStatus = "reviewed"
	EffectsBlocked       EffectStatus = "blocked"
	EffectsNotApplicable EffectStatus = "not_applicable"
)
