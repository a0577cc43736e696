package dispatch

import (
	"strings"
	"time"
	"unicode"

	"github.com/sovereignty-go/protocol/dispatch/handoff"
	"github.com/sovereignty-go/protocol/schemas"
	"github.com/sovereignty-go/protocol/sovereignty/redact"
)

// The published schemas.
const (
	RequestSchema  schemas.Name = "dispatch-request"
	DecisionSchema schemas.Name = "dispatch-decision"
	PolicySchema   schemas.Name = "dispatch-policy"
	CardSchema     schemas.Name = "dispatch-card"
)

// Outcome is how a request ended.
type Outcome string

// The outcomes.
const (
	Completed Outcome = "completed"
	Replayed  Outcome = "replayed"
	DryRun    Outcome = "dry_run"
	Denied    Outcome = "denied"
	Failed    Outcome = "failed"
	Unknown   Outcome = "unknown" // the agent may or may not have done the work
)

// Reason is the stable code that explains an outcome.
type Reason string

// Allowed is the reason for [Completed], [Replayed] and [DryRun].
const Allowed Reason = "allowed"

// The reasons for [Denied].
const (
	UnknownCaller           Reason = "unknown_caller"
	UnknownTarget           Reason = "unknown_target"
	NoPolicy                Reason = "no_policy"
	PolicyDenied            Reason = "policy_denied"
	TaintedSensitive        Reason = "tainted_sensitive"
	CapabilityUnenforceable Reason = "capability_unenforceable"
	MandateRequired         Reason = "mandate_required"
	HandoffInvalid                 = Reason(handoff.CodeInvalid)
	HandoffRequired         Reason = "handoff_required"
	LoopDetected                   = Reason(handoff.CodeLoop)
	DepthExceeded                  = Reason(handoff.CodeDepth)
	TraceExhausted                 = Reason(handoff.CodeExhausted)
	RateLimited             Reason = "rate_limited"
	TargetBusy              Reason = "target_busy"
	IdempotencyConflict     Reason = "idempotency_conflict"
	StoreUnavailable        Reason = "store_unavailable"
)

// The reasons for [Failed].
const (
	TargetFailed      Reason = "target_failed"
	TargetUnreachable Reason = "target_unreachable"
)

// The reasons for [Unknown].
const (
	Timeout     Reason = "timeout"
	Cancelled   Reason = "cancelled"
	Interrupted Reason = "interrupted"
)

func (r Reason) outcome() Outcome {
	switch r {
	case Allowed:
		return Completed
	case TargetFailed, TargetUnreachable:
		return Failed
	case Timeout, Cancelled, Interrupted:
		return Unknown
	case ApprovalRequired:
		return NeedsApproval
	}
	return Denied
}

// Decision is what the switchboard decided about a request, and how it ended.
// It holds nothing of the payload or the output. [DecisionSchema] describes
// each member.
type Decision struct {
	ID           string             `json:"decision_id"`
	TraceID      string             `json:"trace_id"`
	Depth        int                `json:"depth"`
	Caller       string             `json:"caller"`
	Target       string             `json:"target"`
	Provenance   handoff.Provenance `json:"provenance"`
	Capability   handoff.Capability `json:"capability"`
	Outcome      Outcome            `json:"outcome"`
	Reason       Reason             `json:"reason"`
	Message      string             `json:"message,omitempty"`
	Rule         string             `json:"rule,omitempty"`
	ReplayOf     string             `json:"replay_of,omitempty"`
	EventID      int64              `json:"event_id,omitzero"`
	RetryAfterMS float64            `json:"retry_after_ms,omitzero"`
	Timings      Timings            `json:"timings"`
}

// OK reports whether the request was allowed, and did not fail.
func (d *Decision) OK() bool { return d.Reason == Allowed }

// Timings says where a request's time went, in milliseconds.
type Timings struct {
	DecideMS  float64 `json:"decide_ms"`
	ForwardMS float64 `json:"forward_ms"`
	TotalMS   float64 `json:"total_ms"`
}

// Answer is what a caller gets. An agent that failed may still have an output.
type Answer struct {
	Decision Decision `json:"decision"`
	Output   string   `json:"output"`
}

// A refusal is a reason that ends a request, and the sentence that goes with it.
type refusal struct {
	reason  Reason
	message string
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

const maxText = 300 // bytes of other people's text in a decision or an audit row

var redactor = redact.New(redact.Options{})

// bounded makes other people's text fit to keep: redacted, on one line, and short.
func bounded(text string) string {
	if text == "" {
		return ""
	}
	if text = redactor.Text(text); len(text) > maxText {
		text = strings.ToValidUTF8(text[:maxText], "") + "…"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
