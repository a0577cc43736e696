package classifier

import (
	"context"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/handoff"
	"github.com/sovereignty-go/protocol/dispatch/store"
)

// Question is a request that has no target yet.
type Question struct {
	Caller        dispatch.Caller
	Intent        string
	Provenance    handoff.Provenance
	MinConfidence float64
}

// Advice is the answer to a [Question]. Without a recommendation it does not say
// why, since that could show a target that the caller may not reach.
type Advice struct {
	Intent         string               `json:"intent"`
	MinConfidence  float64              `json:"min_confidence"`
	Reason         string               `json:"reason"`
	Recommendation *dispatch.Prediction `json:"recommendation"`
}

// Assist names the likeliest target to which a dry run of the question would be
// allowed. The forwarder is only asked what it can enforce. Nothing is written.
func Assist(ctx context.Context, log *store.Store, forwarder dispatch.Forwarder, q Question) (*Advice, error) {
	var model Model
	if _, err := model.study(ctx, log, Memory); err != nil {
		return nil, err
	}
	fleet, err := log.Fleet(ctx)
	if err != nil {
		return nil, err
	}
	// A dry run without a token neither verifies nor mints one.
	board, err := dispatch.New(dispatch.Options{Store: log, Forwarder: forwarder, Secrets: new(handoff.Secrets)})
	if err != nil {
		return nil, err
	}
	defer board.Close()
	advice := &Advice{Intent: dispatch.Excerpt(q.Intent), MinConfidence: q.MinConfidence, Reason: "no-authorized-recommendation"}
	guesses := model.Rank(advice.Intent)
	if len(guesses) == 0 {
		guesses = append(guesses, dispatch.SkillWords{}.Predict(advice.Intent, fleet))
	}
	for _, guess := range guesses {
		if guess.Target == "" || guess.Confidence < q.MinConfidence {
			break
		}
		answer := board.Dispatch(ctx, dispatch.Origin{Caller: q.Caller}, dispatch.Request{Target: guess.Target, Provenance: q.Provenance, DryRun: true})
		if answer.Decision.Reason == dispatch.StoreUnavailable {
			return nil, dispatch.ErrUnavailable
		} else if answer.Decision.OK() && answer.Decision.Target == guess.Target {
			advice.Reason, advice.Recommendation = "recommended", &guess
			break
		}
	}
	return advice, nil
}
