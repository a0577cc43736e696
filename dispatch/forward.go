package dispatch

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

const maxTools = 1000 // tool decisions in one audit row

// Forward sends claimed work to its agent, and waits for the answer, the card's
// time limit, or the end of ctx.
func (r *Run) Forward(ctx context.Context) {
	if r.step != claimed {
		return
	}
	board, card, d, start := r.board, r.route.card, &r.answer.Decision, time.Now()
	ctx, cancel := context.WithTimeout(ctx, card.TimeLimit())
	defer cancel()
	defer context.AfterFunc(board.life, cancel)()

	token, err := board.options.Secrets.Mint(r.route.hop, start, card.TimeLimit())
	if err = errors.Join(err, ctx.Err()); err != nil {
		r.end(refusal{TargetUnreachable, bounded("nothing was sent: " + err.Error())})
		return
	}
	work := &Work{
		Card: card, Payload: r.request.Payload, Intent: r.request.Intent,
		DecisionID: d.ID, TraceID: d.TraceID, Token: token, Capability: d.Capability, Provenance: d.Provenance,
		MaxOutput: board.options.MaxOutput, OnTool: r.noteTool, OnProgress: r.from.Progress,
	}
	if card.Transport.Spawns() && card.Handoff && board.options.Callback != nil {
		work.Callback = board.options.Callback(ctx, board, Origin{Caller: Caller{ID: agentPrefix + card.Name}, Token: token})
	}
	if a := r.request.act; a != nil {
		if err := a.describe(work); err != nil {
			r.end(refusal{TargetUnreachable, bounded("nothing was sent: " + err.Error())})
			return
		}
		r.request.Payload = work.Payload + string(work.Arguments) // so that keepable knows it
	}
	r.tried = true
	reply, err := r.send(ctx, work)
	d.Timings.ForwardMS = milliseconds(time.Since(start))
	if len(reply.Output) > work.MaxOutput {
		reply, err = Reply{}, fmt.Errorf("%w: its output is over the limit of %d bytes", ErrFailed, work.MaxOutput)
	}
	r.answer.Output = strings.ToValidUTF8(reply.Output, "\uFFFD")
	switch {
	case err == nil:
		r.end(refusal{reason: Allowed})
	case errors.Is(err, ErrNotReached):
		r.tried = ctx.Err() == nil || errors.Is(ctx.Err(), context.DeadlineExceeded) // else it says nothing of the agent's health
		r.end(refusal{TargetUnreachable, r.keepable(err.Error())})
	case errors.Is(err, ErrFailed):
		r.end(refusal{TargetFailed, r.keepable(err.Error())})
	case board.life.Err() != nil:
		r.end(refusal{Interrupted, "the switchboard shut down while the target was at work"})
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		r.end(refusal{Timeout, fmt.Sprintf("the target did not answer in time; its limit is %v", card.TimeLimit())})
	case ctx.Err() != nil:
		r.end(refusal{Cancelled, "the caller gave up while the target was at work"})
	default:
		r.end(refusal{Interrupted, r.keepable(err.Error())})
	}
}

// send turns a forwarder's panic into an unknown outcome, so that the run still
// gives up its slot and settles its claim.
func (r *Run) send(ctx context.Context, work *Work) (reply Reply, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the forwarder panicked with a %T", cause)
		}
	}()
	return r.board.options.Forwarder.Forward(ctx, work)
}

// keepable is [bounded] for what an agent wrote, which may repeat its payload.
func (r *Run) keepable(text string) string {
	const (
		shortest = 8        // a shorter payload is likelier to be there by chance
		window   = 24       // a quote of twice this is always found
		searched = 64 << 10 // of the payload, since an agent may ask for many tools
	)
	payload := strings.TrimSpace(r.request.Payload)
	if len(payload) >= shortest {
		text = strings.ReplaceAll(text, payload, "[payload]")
	}
	text, payload = bounded(text), payload[:min(len(payload), searched)]
	for i := 0; i+window <= len(text); i += window {
		if strings.Contains(payload, text[i:i+window]) {
			return strings.ToValidUTF8(text[:max(0, i-window)], "") + "[payload]"
		}
	}
	return text
}

func (r *Run) noteTool(tool ToolDecision) {
	tool.Kind, tool.Title = r.keepable(tool.Kind), r.keepable(tool.Title)
	r.toolsMu.Lock()
	defer r.toolsMu.Unlock()
	if len(r.tools) < maxTools {
		r.tools = append(r.tools, tool)
	} else {
		r.toolsOmitted++
	}
}
