package sovereignty

import (
	"cmp"
	"slices"
	"time"
)

// The reasons that [Decide] gives, besides "<gate>_failed".
const (
	ReasonCheapest     = "selected_cheapest_eligible_after_gates"
	ReasonFallback     = "selected_fallback_after_p95_gate"
	ReasonQueued       = "async_queue_after_p95_gate"
	ReasonOverPrice    = "price_ceiling_exceeded"
	ReasonNoCandidates = "no_candidates"
)

// gates are in the order in which a candidate meets them.
var gates = []struct {
	stage  BrokerStage
	passes func(BrokerRequest, Backend) bool
}{
	{ValidatorGate, func(r BrokerRequest, _ Backend) bool { return r.ValidatorPass || !r.ValidatorRequired }},
	{PrivacyGate, func(r BrokerRequest, b Backend) bool { return b.PrivacyClass.admits(r.ExposureState) }},
	{AuthorityGate, func(_ BrokerRequest, b Backend) bool { return b.AuthorityClass != AuthorityUnknown }},
	{HealthGate, func(_ BrokerRequest, b Backend) bool { return b.Healthy != nil && *b.Healthy }},
	{P95Gate, func(r BrokerRequest, b Backend) bool { return r.Budget.P95MS == nil || b.P95MS <= *r.Budget.P95MS }},
}

func (c PrivacyClass) admits(state ExposureState) bool {
	switch c {
	case PrivacyLocalRaw:
		return state != StateUnknown
	case PrivacyCompactCloud:
		return state == StateCompactCloud || state == StateRawCloudAllowed
	case PrivacyRawCloudAllowed:
		return state == StateRawCloudAllowed
	}
	return false
}

var executionModes = map[BudgetMode]ExecutionMode{ModeSync: ExecuteSync, ModeAsync: ExecuteAsyncQueue, ModeShadowOnly: ExecuteShadowOnly}

// Decide takes each backend through the validator, privacy, authority, health
// and p95 gates, and selects the cheapest one that passes them all within the
// price ceiling. Ties go to the faster backend, then to the earlier. It calls
// no model. A request or backend outside the contract gives an error and no
// decision.
func Decide(request BrokerRequest, backends []Backend) (BrokerDecision, error) {
	if request.DecisionID == "" {
		request.DecisionID = NewID("bd")
	}
	d := BrokerDecision{BrokerRequest: request, ExecutionMode: ExecuteNone, ReasonCode: ReasonNoCandidates, CreatedAt: time.Now().UTC()}

	var eligible, slow []Candidate
	furthest := 0
	for _, backend := range backends {
		c := score(request, backend)
		if len(c.Stage) > furthest && !c.Eligible {
			furthest, d.ReasonCode = len(c.Stage), c.ReasonCodes[0]
		}
		switch {
		case c.Eligible:
			eligible = append(eligible, c)
			d.EligibleBackendIDs = append(d.EligibleBackendIDs, c.BackendID)
		case c.Stage[len(c.Stage)-1] == P95Gate && c.EstimatedCostUSD <= request.Budget.MaxCostUSD:
			slow = append(slow, c)
		}
		d.Candidates = append(d.Candidates, c)
	}
	slices.SortStableFunc(slow, cheaper)

	switch {
	case len(eligible) > 0:
		best := slices.MinFunc(eligible, cheaper)
		d.SelectedBackendID, d.ReasonCode = &best.BackendID, ReasonCheapest
		d.ExecutionMode = cmp.Or(executionModes[request.Budget.Mode], ExecuteNone)
		if len(slow) > 0 && slow[0].EstimatedCostUSD < best.EstimatedCostUSD {
			d.ReasonCode = ReasonFallback
		}
	case len(slow) > 0 && request.Budget.AsyncFallback:
		d.ExecutionMode, d.ReasonCode = ExecuteAsyncQueue, ReasonQueued
		if request.Budget.Mode == ModeShadowOnly {
			d.ExecutionMode = ExecuteShadowOnly
		}
		for _, c := range slow {
			c.Stage = append(slices.Clone(c.Stage), AsyncQueueScored)
			d.AsyncQueueCandidates = append(d.AsyncQueueCandidates, c)
		}
	}
	if err := d.Validate(); err != nil {
		return BrokerDecision{}, err
	}
	return d, nil
}

func score(request BrokerRequest, backend Backend) Candidate {
	c := Candidate{Backend: backend}
	for _, gate := range gates {
		c.Stage = append(c.Stage, gate.stage)
		if !gate.passes(request, backend) {
			c.ReasonCodes = []string{string(gate.stage) + "_failed"}
			return c
		}
	}
	c.Stage = append(c.Stage, PriceScored)
	if c.Eligible = backend.EstimatedCostUSD <= request.Budget.MaxCostUSD; !c.Eligible {
		c.ReasonCodes = []string{ReasonOverPrice}
	}
	return c
}

func cheaper(a, b Candidate) int {
	return cmp.Or(cmp.Compare(a.EstimatedCostUSD, b.EstimatedCostUSD), cmp.Compare(a.P95MS, b.P95MS))
}
