package sovereignty

import (
	"fmt"
	"sync"
	"time"

	"github.com/sovereignty-go/protocol/internal/strictjson"
	"github.com/sovereignty-go/protocol/schemas"
)

// Budget limits what runs may expose. A nil limit does not apply; zero is a
// limit. Give it to a [Validator] through [NewTracker].
type Budget struct {
	BudgetID            string   `json:"budget_id"`
	MaxExposure         Class    `json:"max_cloud_exposure_classification"`
	MaxExposedTokens    *int64   `json:"max_exposed_tokens_estimated,omitzero"`
	MaxRawTokensPerRun  *int64   `json:"max_raw_cloud_tokens_per_run,omitzero"`
	MaxUnmeasuredPerDay *int64   `json:"max_unmeasured_packets_per_day,omitzero"`
	MaxProposals        *int64   `json:"max_side_effect_proposals_per_packet,omitzero"`
	MaxLocalLatencyMS   *float64 `json:"max_local_latency_ms,omitzero"`
	RequireMeasured     bool     `json:"require_measured_for_privacy_claims,omitzero"`
}

// Tracker is a budget together with its count of the day's unmeasured packets.
// The count is held in memory. A Tracker is safe for concurrent use.
type Tracker struct {
	budget Budget
	now    func() time.Time

	mu         sync.Mutex
	day        time.Time
	unmeasured int64
}

// NewTracker starts a day's count at zero. A nil clock is [time.Now].
func NewTracker(budget Budget, clock func() time.Time) *Tracker {
	if clock == nil {
		clock = time.Now
	}
	return &Tracker{budget: budget, now: clock}
}

// A budgetCheck is one run being held to a budget. Either part may be absent.
type budgetCheck struct {
	packet, telemetry schemas.Value
	violations        *schemas.Violations
	unchecked         []string
}

// check applies every limit that the given parts of a run can show, and names
// those that they cannot. Only a packet with no other violation uses up the
// daily allowance.
func (t *Tracker) check(packet, telemetry schemas.Value, vs *schemas.Violations) (unchecked []string) {
	b, c := t.budget, budgetCheck{packet: packet, telemetry: telemetry, violations: vs}
	exposure, proposals := packet.Get("exposure"), packet.Get("side_effects")
	if c.can("max_cloud_exposure_classification", packet.Exists()) {
		checkClaim(exposure, b.MaxExposure, b.RequireMeasured, "budget", vs)
	} else if b.RequireMeasured {
		requireMeasured(telemetry.Get("status_fields").Get("exposure_status"), "budget", vs)
	}
	if name, most := "max_side_effect_proposals_per_packet", b.MaxProposals; most != nil && c.can(name, packet.Exists()) && int64(proposals.Len()) > *most {
		vs.Add(proposals, CodeBudgetExceeded, over(name, *most))
	}
	c.tokens(b)
	if name, most := "max_local_latency_ms", b.MaxLocalLatencyMS; most != nil {
		if at, ms := duration(telemetry.Get("timing")); c.can(name, at.Exists()) && ms > *most {
			c.runExceeds(at, over(name, *most))
		}
	}
	trust := exposure.Get("trust_model")
	if name, most := "max_unmeasured_packets_per_day", b.MaxUnmeasuredPerDay; most != nil && c.can(name, packet.Exists()) &&
		trust.Exists() && !trust.Is(string(Measured)) && !t.admitUnmeasured(*most, len(*vs) == 0) {
		vs.Add(trust, CodeBudgetExceeded, "is not measured, and one more such packet "+over(name, *most))
	}
	return c.unchecked
}

func (c *budgetCheck) tokens(b Budget) {
	exposed := c.telemetry.Get("token_accounting").Get("exposed_to_cloud_tokens_estimated")
	if name, most := "max_exposed_tokens_estimated", b.MaxExposedTokens; most != nil && c.can(name, exposed.Exists()) && exposed.Float() > float64(*most) {
		c.runExceeds(exposed, over(name, *most))
	}

	name, most := "max_raw_cloud_tokens_per_run", b.MaxRawTokensPerRun
	switch class := c.packet.Get("exposure").Get("classification"); {
	case most == nil, class.Exists() && !class.Is(string(ClassRaw)):
	case class.Exists() && *most == 0: // a raw run exposes something, whatever its telemetry says
		c.violations.Add(class, CodeBudgetExceeded, "is raw, which "+over(name, *most))
	case exposed.Exists() && exposed.Float() <= float64(*most):
	case c.can(name, class.Exists() && exposed.Exists()):
		c.runExceeds(exposed, over(name, *most))
	}
}

// can notes a limit as unchecked unless what it needs is there.
func (c *budgetCheck) can(limit string, known bool) bool {
	if !known {
		c.unchecked = append(c.unchecked, limit)
	}
	return known
}

// runExceeds points at a figure in the telemetry, or at the packet's id when
// the packet is the document being checked.
func (c *budgetCheck) runExceeds(figure schemas.Value, predicate string) {
	if c.packet.Exists() {
		figure, predicate = c.packet.Get("packet_id"), "names a run that "+predicate
	}
	c.violations.Add(figure, CodeBudgetExceeded, predicate)
}

func over[N int64 | float64](limit string, most N) string {
	return fmt.Sprintf("is over the budget's %s of %v", limit, most)
}

func (t *Tracker) admitUnmeasured(most int64, charge bool) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	// A clock that is set back does not start a day again.
	if today := t.now().UTC().Truncate(24 * time.Hour); today.After(t.day) {
		t.day, t.unmeasured = today, 0
	}
	if t.unmeasured >= most {
		return false
	}
	if charge {
		t.unmeasured++
	}
	return true
}

// duration returns a run's stated duration in milliseconds, or else the time
// between its start and its end, and the member that shows it.
func duration(timing schemas.Value) (at schemas.Value, ms float64) {
	if stated := timing.Get("duration_ms"); stated.Kind() == strictjson.Number {
		return stated, stated.Float()
	}
	from, badFrom := parseTime(timing.Get("started_at").Str())
	to, badTo := parseTime(timing.Get("ended_at").Str())
	if badFrom != nil || badTo != nil {
		return schemas.Value{}, 0
	}
	return timing.Get("ended_at"), to.Sub(from).Seconds() * 1000
}
