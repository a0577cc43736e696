package sovereignty

import (
	"time"

	"github.com/sovereignty-go/protocol/internal/strictjson"
	"github.com/sovereignty-go/protocol/schemas"
)

// BrokerDecision says which backend may take a packet, and why the others may
// not. [Decide] makes one.
type BrokerDecision struct {
	BrokerRequest
	ExecutionMode        ExecutionMode `json:"execution_mode"`
	SelectedBackendID    *string       `json:"selected_backend_id"` // nil if none is eligible
	EligibleBackendIDs   []string      `json:"eligible_backend_ids"`
	Candidates           []Candidate   `json:"candidates"`
	AsyncQueueCandidates []Candidate   `json:"async_queue_candidates,omitzero"`
	ReasonCode           string        `json:"reason_code"`
	CreatedAt            time.Time     `json:"created_at,omitzero"`
}

// BrokerRequest describes the work to be placed.
type BrokerRequest struct {
	DecisionID        string         `json:"decision_id"` // Decide makes one if it is empty
	PacketID          string         `json:"packet_id"`
	TraceID           string         `json:"trace_id,omitzero"`
	Lane              string         `json:"lane"`
	AuthorityLevel    string         `json:"authority_level"` // "A0" to "A6"
	ExposureOrigin    ExposureOrigin `json:"exposure_origin"`
	ExposureState     ExposureState  `json:"exposure_state"`
	ValidatorRequired bool           `json:"validator_required"`
	ValidatorPass     bool           `json:"validator_pass"`
	Budget            BrokerBudget   `json:"budget"`
}

// BrokerBudget limits the time and price of one call.
type BrokerBudget struct {
	Mode          BudgetMode `json:"mode"`
	MaxCostUSD    float64    `json:"max_cost_usd"`
	P95MS         *int64     `json:"p95_ms,omitzero"` // required in sync mode
	P90MS         *int64     `json:"p90_ms,omitzero"` // recorded only: backends state no p90
	AsyncFallback bool       `json:"async_fallback,omitzero"`
}

// Backend is a model that could take the work.
type Backend struct {
	BackendID        string         `json:"backend_id"`
	Provider         string         `json:"provider"`
	Transport        Transport      `json:"transport"`
	Model            string         `json:"model"`
	PrivacyClass     PrivacyClass   `json:"privacy_class"`
	AuthorityClass   AuthorityClass `json:"authority_class"`
	P95MS            int64          `json:"p95_ms"`
	EstimatedCostUSD float64        `json:"estimated_cost_usd"`
	Healthy          *bool          `json:"healthy,omitzero"` // nil is unknown, which fails the health gate
}

// Candidate is a backend and how far it got through the gates.
type Candidate struct {
	Backend
	Eligible    bool          `json:"eligible"`
	Stage       []BrokerStage `json:"stage"`
	ReasonCodes []string      `json:"reason_codes"`
}

func decisionRules(decision schemas.Value, vs *schemas.Violations) {
	candidates, listed := decision.Get("candidates"), decision.Get("eligible_backend_ids")
	checkUnique(candidates, "backend_id", vs)
	if candidates.Kind() != strictjson.Array || listed.Kind() != strictjson.Array {
		return
	}

	unlisted := make(map[string]bool) // has every eligible id; true until the list names it
	for candidate := range candidates.Children() {
		if candidate.Get("eligible").Kind() == strictjson.True {
			unlisted[candidate.Get("backend_id").Str()] = true
		}
	}
	if selected := decision.Get("selected_backend_id"); selected.Kind() == strictjson.String && !unlisted[selected.Str()] {
		vs.Add(selected, CodeSelectionIneligible, "must name an eligible candidate")
	}
	missing := len(unlisted)
	for id := range listed.Children() {
		if !unlisted[id.Str()] {
			vs.Add(id, CodeEligibleMismatch, "must name an eligible candidate, once")
			continue
		}
		unlisted[id.Str()] = false
		missing--
	}
	if missing > 0 {
		vs.Add(listed, CodeEligibleMismatch, "leaves out an eligible candidate")
	}
}
