package sovereignty

import (
	"encoding/json"

	"github.com/sovereignty-go/protocol/schemas"
)

// Telemetry is metadata about one run of a local lane.
type Telemetry struct {
	RunID             string          `json:"run_id"`
	PacketID          string          `json:"packet_id"`
	TraceID           string          `json:"trace_id"`
	ConsumerSessionID string          `json:"consumer_session_id,omitzero"`
	Adapter           string          `json:"adapter"`
	Lane              string          `json:"lane"`
	Action            string          `json:"action"`
	Status            RunStatus       `json:"status"`
	StatusFields      StatusFields    `json:"status_fields"`
	Timing            Timing          `json:"timing"`
	TokenAccounting   TokenAccounting `json:"token_accounting"`
	CostAccounting    json.RawMessage `json:"cost_accounting,omitzero"` // an object of scalars
	Error             RunError        `json:"error,omitzero"`
}

// StatusFields says how each part of a run ended.
type StatusFields struct {
	LocalLane  LaneStatus       `json:"local_lane_status"`
	Guardrail  GuardrailOutcome `json:"guardrail_status"`
	Exposure   ExposureStatus   `json:"exposure_status"`
	SideEffect EffectStatus     `json:"side_effect_status"`
}

// RunError says what went wrong in a run, without its text.
type RunError struct {
	Class         string `json:"error_class"`
	MessageDigest Digest `json:"error_message_digest,omitzero"`
}

func telemetryRules(telemetry schemas.Value, vs *schemas.Violations) {
	timingRules(telemetry.Get("timing"), vs)
	checkRedacted(everything.Mask, telemetry.Get("cost_accounting"), vs)
}

// TokenAccounting holds a run's estimated token counts.
type TokenAccounting struct {
	RawInput       int64 `json:"raw_input_tokens_estimated"`
	LocalOutput    int64 `json:"local_output_tokens_estimated"`
	ExposedToCloud int64 `json:"exposed_to_cloud_tokens_estimated"`
	KeptLocal      int64 `json:"kept_local_tokens_estimated"`
}

// CountTokens accounts for a run. What was kept local is the input less what
// was exposed.
func CountTokens(rawInput, localOutput, exposedToCloud int64) TokenAccounting {
	return TokenAccounting{rawInput, localOutput, exposedToCloud, max(0, rawInput-exposedToCloud)}
}

// AvoidedTokens is the saving in cloud tokens. At most one field is not zero.
type AvoidedTokens struct {
	Actual    int64 `json:"actual_avoided_cloud_tokens"`
	Potential int64 `json:"potential_avoided_cloud_tokens"`
}

// Avoided returns the cloud tokens that the run saved. The saving is actual
// only if the cloud is known not to have seen the raw context. If it has, or
// if rawContextSeenByCloud is nil, the saving is only potential.
func (t TokenAccounting) Avoided(rawContextSeenByCloud *bool) AvoidedTokens {
	saved := max(0, t.RawInput-t.ExposedToCloud)
	if rawContextSeenByCloud != nil && !*rawContextSeenByCloud {
		return AvoidedTokens{Actual: saved}
	}
	return AvoidedTokens{Potential: saved}
}
