package mandate

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/sovereignty-go/protocol/sovereignty"
)

// Verdict is a gate's answer.
type Verdict string

// The values of [Verdict].
const (
	Allow         Verdict = "allow"
	Deny          Verdict = "deny"
	NeedsApproval Verdict = "needs_approval"
)

// Reason is the stable name of why a gate answered as it did.
type Reason string

// The values of [Reason].
const (
	Allowed           Reason = "allowed"
	Malformed         Reason = "malformed"
	BadSignature      Reason = "bad_signature"
	UntrustedRoot     Reason = "untrusted_root"
	WrongAudience     Reason = "wrong_audience"
	WrongSubject      Reason = "wrong_subject"
	NotYetValid       Reason = "not_yet_valid"
	Expired           Reason = "expired"
	TooDeep           Reason = "too_deep"
	OutOfScope        Reason = "out_of_scope"
	Revoked           Reason = "revoked"
	Replayed          Reason = "replayed"
	BudgetExceeded    Reason = "budget_exceeded"
	ApprovalRequired  Reason = "approval_required"
	LedgerUnavailable Reason = "ledger_unavailable"
)

// Refusal is the error for a call that is not allowed, or a mandate that
// cannot be read. It repeats none of a proposal's values.
type Refusal struct {
	Reason  Reason
	Link    int // the link that refused, counting the root as 1; 0 if it was no link
	Message string

	cause error
}

func refuse(reason Reason, link int, format string, args ...any) *Refusal {
	message := fmt.Sprintf(format, args...)
	if link > 0 {
		message = fmt.Sprintf("link %d: %s", link, message)
	}
	return &Refusal{Reason: reason, Link: link, Message: message}
}

func (r *Refusal) Error() string {
	if r.cause != nil {
		return fmt.Sprintf("%s: %s: %v", r.Reason, r.Message, r.cause)
	}
	return fmt.Sprintf("%s: %s", r.Reason, r.Message)
}

// Unwrap returns the ledger's error, if that was the cause.
func (r *Refusal) Unwrap() error { return r.cause }

func (r *Refusal) orNil() error {
	if r == nil {
		return nil
	}
	return r
}

// Decision is a gate's answer to one call. The zero Decision denies.
type Decision struct {
	Verdict Verdict `json:"decision"`
	Reason  Reason  `json:"reason"`
	// CallID is zero if the call could not be read or verified.
	CallID ID `json:"call_id,omitzero"`
	// Link is the link that refused, counting the root as 1.
	Link    int    `json:"link,omitzero"`
	Message string `json:"message,omitzero"`
	// Receipt is the gate's signed record. There is none for a call that no
	// trusted root addressed to this gate, or if the ledger failed.
	Receipt string `json:"receipt,omitzero"`

	call     *Call
	at       time.Time
	allowed  bool // only a gate can set this
	approved bool // by a person
	cause    error
}

// Allowed reports whether the call may be carried out.
func (d Decision) Allowed() bool { return d.allowed }

// Err returns nil if the call is allowed, and otherwise a [*Refusal].
func (d Decision) Err() error {
	if d.allowed {
		return nil
	}
	return &Refusal{cmp.Or(d.Reason, Malformed), d.Link, cmp.Or(d.Message, "no gate made this decision"), d.cause}
}

// Proposal returns exactly what was allowed, or else [Decision.Err]. Act on
// this, never on another copy.
func (d Decision) Proposal() (sovereignty.Proposal, error) {
	if !d.allowed {
		return sovereignty.Proposal{}, d.Err()
	}
	return d.call.Proposal(), nil
}

// Outcome says how an allowed call ended.
type Outcome string

// The values of [Outcome]. An allowed call that has not been settled is charged
// as Unknown is.
const (
	// Done is final, and stays charged.
	Done Outcome = "done"
	// Failed means that the action certainly did not happen. It is final, and
	// refunds amounts. The call still counts against a budget of calls.
	Failed Outcome = "failed"
	// Unknown means that it may have happened. It stays charged.
	Unknown Outcome = "unknown"
)

// ReviewRecord returns the decision as a Sovereignty 0.1 record. Give the id of
// the packet that held the proposal, or "" for none, and the outcome, or "" if
// nothing has run. That contract has no word for an unknown outcome, so it is
// recorded as executed, and its result_ref ends in "outcome:unknown".
func (d Decision) ReviewRecord(packetID string, outcome Outcome) (sovereignty.ReviewRecord, error) {
	record := sovereignty.ReviewRecord{
		ReviewID: sovereignty.NewID("review"), PacketID: cmp.Or(packetID, "none"), EffectID: "unknown",
		ReviewDecision: sovereignty.ReviewDenied, ReviewerType: sovereignty.ReviewerPolicy,
		ReviewedAt: cmp.Or(d.at, time.Now()).UTC(), ExecutionStatus: sovereignty.NotExecuted,
	}
	if d.call != nil {
		record.EffectID = d.call.proposal.Get("effect_id").Str()
		record.AuthorityTool = d.call.proposal.Get("tool").Str()
		record.ResultRef = "call:" + d.CallID.String()
	}
	switch {
	case d.approved:
		record.ReviewDecision, record.ReviewerType = sovereignty.ReviewApproved, sovereignty.ReviewerHuman
	case d.allowed:
		record.ReviewDecision = sovereignty.ReviewApproved
	case outcome != "":
		return sovereignty.ReviewRecord{}, errors.New("a call that was not allowed has no outcome")
	case d.Verdict == NeedsApproval:
		record.ReviewDecision = sovereignty.ReviewNeedsHuman
	}
	switch outcome {
	case "":
	case Done:
		record.ExecutionStatus = sovereignty.Executed
	case Failed:
		record.ExecutionStatus = sovereignty.ExecutionFailed
	case Unknown:
		record.ExecutionStatus, record.ResultRef = sovereignty.Executed, record.ResultRef+" outcome:unknown"
	default:
		return sovereignty.ReviewRecord{}, errOutcome
	}
	return record, record.Validate()
}

var errOutcome = errors.New("an outcome is done, failed or unknown")
