package dispatch

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/sovereignty-go/protocol/dispatch/handoff"
)

// MaxBytes is the default limit on a request, and on an agent's output.
const MaxBytes = 4 << 20

// A Forwarder carries work to an agent.
type Forwarder interface {
	// Forward returns once the agent has answered or ctx has ended, and nothing
	// that it started is left. The card's time limit is in ctx.
	//
	// An error wraps [ErrNotReached] or [ErrFailed] when that is certain. Any
	// other error leaves the outcome unknown. Errors are audited, so they hold
	// nothing of the payload or the output: what a failing agent said belongs in
	// the Reply, which only the caller sees.
	Forward(ctx context.Context, work *Work) (Reply, error)
	// Enforces reports whether this card's agent can be held to compute.
	Enforces(card *Card) bool
}

var (
	// ErrNotReached means that the agent certainly did not get the work, so it
	// is safe to send again.
	ErrNotReached = errors.New("the target was not reached")
	// ErrFailed means that the agent got the work, and ended in failure.
	ErrFailed = errors.New("the target failed")
)

// Work is one admitted dispatch. A Forwarder must not change it.
type Work struct {
	Card    *Card
	Payload string
	Intent  string
	// Tool and Arguments, a JSON object, are set for an action. They stand in
	// for the card's tool and for Payload.
	Tool      string
	Arguments json.RawMessage

	DecisionID string
	TraceID    string
	Token      string // the pos1 token for this hop
	// Capability and Provenance bound the agent's tools: ask [Work.Allows].
	Capability handoff.Capability
	Provenance handoff.Provenance
	MaxOutput  int // in bytes; zero means MaxBytes

	// Callback is the channel on which a spawned agent dispatches onward, or
	// nil. Serve it on loopback until Forward returns. It answers MCP at /mcp/
	// and REST at /v1/dispatch, to requests with "Authorization: Bearer " + Token.
	Callback http.Handler

	// OnTool and OnProgress may be nil: call them through [Work.ReportTool] and
	// [Work.ReportProgress].
	OnTool     func(ToolDecision)
	OnProgress func(message string)
}

// Allows reports whether the agent may use a tool of this kind, as the Agent
// Client Protocol names kinds.
func (w *Work) Allows(kind string) bool {
	return w.Capability.Allows(kind, w.Provenance) && (kind != "fetch" || !w.Card.NoFetch)
}

// ReportTool audits a tool decision. It does no I/O, and is safe for
// concurrent use until Forward returns.
func (w *Work) ReportTool(decision ToolDecision) {
	if w.OnTool != nil {
		w.OnTool(decision)
	}
}

// ReportProgress tells the caller that the agent is still at work. It does not
// block, and is safe for concurrent use until Forward returns.
func (w *Work) ReportProgress(message string) {
	if w.OnProgress != nil {
		w.OnProgress(message)
	}
}

// ToolDecision is the answer to an agent that asked to use a tool. The
// switchboard redacts and cuts the texts before it stores them.
type ToolDecision struct {
	Kind    string `json:"kind"`
	Title   string `json:"title"`
	Allowed bool   `json:"allowed"`
}

// Reply is what an agent answered.
type Reply struct {
	Output string
}
