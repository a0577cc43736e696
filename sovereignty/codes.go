package sovereignty

import "github.com/sovereignty-go/protocol/schemas"

// Codes for a document that breaks a rule of its own contract. The schemas
// package has those for malformed JSON and wrong structure.
const (
	CodeReviewRequired          schemas.Code = "review_required"
	CodeExecutionState          schemas.Code = "execution_state"
	CodeDuplicateID             schemas.Code = "duplicate_id"
	CodeEvidenceRequired        schemas.Code = "evidence_required"
	CodeExposureUnderstated     schemas.Code = "exposure_understated"
	CodeReservedName            schemas.Code = "reserved_name"
	CodeCredential              schemas.Code = "credential"
	CodeHostLocalAddress        schemas.Code = "host_local_address"
	CodePrivatePath             schemas.Code = "private_path"
	CodeTimeBackwards           schemas.Code = "time_backwards"
	CodeExecutedWithoutApproval schemas.Code = "executed_without_approval"
	CodeSelectionIneligible     schemas.Code = "selection_ineligible"
	CodeEligibleMismatch        schemas.Code = "eligible_mismatch"
)

// Codes for measured evidence that cannot be believed.
const (
	CodeUnsignedEvidence schemas.Code = "unsigned_evidence"
	CodeBadSignature     schemas.Code = "bad_signature"
	CodeInexactNumber    schemas.Code = "inexact_number"
)

// Codes for a document that breaks a [Policy] or a [Budget].
const (
	CodeExposureUnknown     schemas.Code = "exposure_unknown"
	CodeExposureExceeded    schemas.Code = "exposure_exceeded"
	CodeMeasurementRequired schemas.Code = "measurement_required"
	CodeUntrustedVerifier   schemas.Code = "untrusted_verifier"
	CodeForbiddenMetadata   schemas.Code = "forbidden_metadata"
	CodeForbiddenEffect     schemas.Code = "forbidden_effect"
	CodeRiskBelowFloor      schemas.Code = "risk_below_floor"
	CodeBudgetExceeded      schemas.Code = "budget_exceeded"
	CodeTelemetryMismatch   schemas.Code = "telemetry_mismatch"
)
