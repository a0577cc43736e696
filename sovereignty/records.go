package sovereignty

import (
	"crypto/sha256"
	"encoding/hex"
	"time"

	"github.com/sovereignty-go/protocol/schemas"
)

// Digest is "sha256:" and 64 lower-case hex digits.
type Digest string

// DigestOf returns the SHA-256 digest of data. Short or predictable data can
// be guessed from its digest, so salt anything private first.
func DigestOf(data []byte) Digest {
	sum := sha256.Sum256(data)
	return Digest("sha256:" + hex.EncodeToString(sum[:]))
}

// Timing says when something ran. Its end and duration are nil until known.
type Timing struct {
	StartedAt  time.Time  `json:"started_at"`
	EndedAt    *time.Time `json:"ended_at"`
	DurationMS *float64   `json:"duration_ms"`
}

// TimingSince returns the timing of something that began at start and ends
// now. It does not run backwards when the wall clock is set back.
func TimingSince(start time.Time) Timing {
	took := max(0, time.Since(start))
	return Timing{start.UTC(), new(start.Add(took).UTC()), new(float64(took.Microseconds()) / 1000)}
}

func timingRules(timing schemas.Value, vs *schemas.Violations) {
	checkOrder(timing.Get("started_at"), timing.Get("ended_at"), vs)
}

func checkOrder(first, second schemas.Value, vs *schemas.Violations) {
	from, badFrom := parseTime(first.Str())
	to, badTo := parseTime(second.Str())
	if badFrom == nil && badTo == nil && to.Before(from) {
		vs.Add(second, CodeTimeBackwards, "is earlier than "+string(first.Name()))
	}
}

// ReviewRecord says what the authority side decided about one proposal, and
// whether it ran.
type ReviewRecord struct {
	ReviewID              string          `json:"review_id"`
	PacketID              string          `json:"packet_id"`
	EffectID              string          `json:"effect_id"`
	ReviewDecision        ReviewDecision  `json:"review_decision"`
	ReviewerType          ReviewerType    `json:"reviewer_type"`
	ReviewedAt            time.Time       `json:"reviewed_at"`
	ExecutionStatus       ExecutionStatus `json:"execution_status"`
	AuthorityTool         string          `json:"authority_tool,omitzero"`
	ModifiedPayloadDigest Digest          `json:"modified_payload_digest,omitzero"`
	ResultDigest          Digest          `json:"result_digest,omitzero"`
	ResultRef             string          `json:"result_ref,omitzero"`
	NotesDigest           Digest          `json:"notes_digest,omitzero"`
}

// GuardrailEvent is metadata about one guardrail check.
type GuardrailEvent struct {
	EventID  string          `json:"event_id"`
	PolicyID string          `json:"policy_id"`
	Stage    GuardrailStage  `json:"stage"`
	Status   GuardrailStatus `json:"status"`
	Timing
	GuardrailName      string           `json:"guardrail_name,omitzero"`
	MaskedEntityCounts map[string]int64 `json:"masked_entity_counts,omitzero"`
	InterventionType   Intervention     `json:"intervention_type,omitzero"`
}

// LaneHealth says whether a local lane can take work.
type LaneHealth struct {
	Lane             string    `json:"lane"`
	Status           Health    `json:"status"`
	CheckedAt        time.Time `json:"checked_at"`
	LatencyMS        *float64  `json:"latency_ms,omitzero"`
	LastSuccessAt    time.Time `json:"last_success_at,omitzero"`
	LastFailureClass string    `json:"last_failure_class,omitzero"`
	CooldownUntil    time.Time `json:"cooldown_until,omitzero"`
	ConcurrencyLimit int64     `json:"concurrency_limit,omitzero"`
}

func healthRules(health schemas.Value, vs *schemas.Violations) {
	checkOrder(health.Get("last_success_at"), health.Get("checked_at"), vs)
	if health.Get("status").Is(string(HealthCooldown)) {
		checkOrder(health.Get("checked_at"), health.Get("cooldown_until"), vs)
	}
}
