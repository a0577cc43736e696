package mandate

import (
	"context"
	"crypto"
	"errors"
	"fmt"

	"github.com/sovereignty-go/protocol/sovereignty"
)

// ErrNotDone marks an error after which the action certainly did not happen.
// Wrap it, as with fmt.Errorf("%w: %w", mandate.ErrNotDone, err), and
// [Guard.Do] settles the call as [Failed].
var ErrNotDone = errors.New("the action did not happen")

// Guard runs a Go program's actions under one mandate.
type Guard struct {
	Gate    *Gate
	Mandate *Mandate
	// Key is the mandate's holder.
	Key crypto.Signer
	// Subject is the caller, for a mandate that names one.
	Subject string
	// Approve, if set, is asked once for the approvals of a call that needs them.
	Approve func(ctx context.Context, call *Call) (approvals []string, err error)
}

// Result is what became of a guarded action.
type Result struct {
	Decision
	// Outcome is "" if the action was not allowed.
	Outcome Outcome `json:"outcome,omitzero"`
}

// Do signs a proposal, has the gate decide it, and only if it is allowed runs
// act, on the proposal that the gate returned. It then settles the call: as
// [Done] if act returns nil, [Failed] for an error that wraps [ErrNotDone], and
// otherwise [Unknown].
//
// The error is a [*Refusal] if the gate refused, and otherwise holds act's own
// and any failure to settle. Look at the Outcome before trying again.
func (g Guard) Do(ctx context.Context, proposal sovereignty.Proposal, act func(context.Context, sovereignty.Proposal) error) (Result, error) {
	if g.Gate == nil || g.Mandate == nil {
		return Result{}, errors.New("a guard needs a gate and a mandate")
	}
	call, err := g.Mandate.Call(g.Key, proposal, CallOptions{Subject: g.Subject})
	if err != nil {
		return Result{}, err
	}
	result := Result{Decision: g.Gate.Authorize(ctx, call.String())}
	if result.Verdict == NeedsApproval && g.Approve != nil {
		approvals, err := g.Approve(ctx, call)
		if err != nil {
			return result, errors.Join(result.Err(), err)
		}
		result.Decision = g.Gate.Authorize(ctx, call.String(), approvals...)
	}
	if proposal, err = result.Proposal(); err != nil {
		return result, err
	}
	switch err = act(ctx, proposal); {
	case err == nil:
		result.Outcome = Done
	case errors.Is(err, ErrNotDone):
		result.Outcome = Failed
	default:
		result.Outcome = Unknown
	}
	if _, unsettled := g.Gate.Settle(context.WithoutCancel(ctx), call.id, result.Outcome); unsettled != nil {
		err = errors.Join(err, fmt.Errorf("the outcome is %s, but recording that failed: %w", result.Outcome, unsettled))
	}
	return result, err
}

// ToolCall returns the proposal for a plain tool call: its tool and effect_type
// are the tool's name, and its payload is the arguments, a JSON object.
func ToolCall(name string, arguments []byte) sovereignty.Proposal {
	return sovereignty.Proposal{
		EffectID: sovereignty.NewID("fx"), EffectType: name, Tool: name,
		Intent: "Call the tool.", Payload: arguments, Risk: sovereignty.RiskHigh,
	}
}
