package dispatch

import (
	"context"
	"time"

	"github.com/sovereignty-go/protocol/mandate"
)

// Finish records how the request ended, even if ctx has, and returns the answer.
// A dry run is not recorded. Work that was not forwarded frees its key.
func (r *Run) Finish(ctx context.Context) Answer {
	if r.step == finished {
		return r.answer
	}
	if r.step != ended {
		r.end(refusal{TargetUnreachable, "the work was withdrawn before it was forwarded"})
	}
	board, d := r.board, &r.answer.Decision
	if r.slot {
		var health Reason
		if r.tried {
			health = d.Reason
		}
		board.targets.release(r.route.card, health)
	}
	if r.kind != "" && !r.request.DryRun {
		r.record(context.WithoutCancel(ctx))
	}
	if r.settled != nil {
		r.settled()
	}
	r.step, d.Timings.TotalMS = finished, milliseconds(time.Since(r.started))
	if board.options.Observe != nil {
		board.options.Observe(*d)
	}
	if r.entered {
		board.active.Done()
	}
	return r.answer
}

func (r *Run) record(ctx context.Context) {
	board, d := r.board, &r.answer.Decision
	stranger := d.Reason == UnknownCaller
	if stranger && !board.strangers.Allow() {
		board.strangersOmitted.Add(1)
		return
	}
	event := r.event(r.kind)
	if stranger {
		event.Omitted = int(board.strangersOmitted.Swap(0))
	}
	err := board.Store().Update(ctx, func(tx Tx) error {
		if r.kind == EventOutcome && r.claim != nil {
			if err := r.settle(tx); err != nil {
				return err
			}
		}
		if r.kind == EventOutcome && r.request.act != nil {
			if err := r.settleAction(tx, event); err != nil {
				return err
			}
		}
		return tx.Append(event)
	})
	switch {
	case err == nil:
		d.EventID = event.ID
	case r.kind == EventOutcome:
		// The forward is on record, and the caller is owed the truth about it.
		if a := r.request.act; a != nil {
			a.prove(mandate.Unknown, "") // it stays charged
		}
		board.options.Logger.Error("could not record an outcome", "decision_id", d.ID, "reason", string(d.Reason), "error", err)
	case !stranger:
		r.unavailable(err)
	}
}

// settle caches the result under the run's key. An unknown outcome never
// expires, and neither does an action, or a key whose lease once lapsed.
func (r *Run) settle(tx Tx) error {
	c, err := tx.Claim(r.claim.Key)
	if c == nil || c.DecisionID != r.claim.DecisionID || c.Reason != "" {
		return err
	}
	if c.Reason = r.answer.Decision.Reason; c.Reason == TargetUnreachable {
		return tx.DeleteClaim(c.Key)
	}
	if c.Reason.outcome() != Unknown && r.request.act == nil {
		c.Output, c.Expires = r.answer.Output, tx.Now().Add(r.board.options.ReplayFor)
	}
	return tx.PutClaim(c)
}
