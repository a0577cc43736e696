package acpagent

import (
	"context"
	"encoding/json"
	"sync"

	acp "github.com/coder/acp-go-sdk"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/internal/strictjson"
)

// gate answers an agent's requests for permission, and audits each answer
// before the agent hears it.
type gate struct {
	work *dispatch.Work
	hide func(string) string // takes the card's secrets out

	mu     sync.Mutex
	closed bool
}

func (g *gate) close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed = true
}

func (g *gate) handle(_ context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	if method != acp.ClientMethodSessionRequestPermission {
		return nil, acp.NewMethodNotFound(method)
	}
	request, _ := strictjson.Parse(params, strictjson.Limits{}) // an unreadable request offers no option
	call, options := request.Get("toolCall"), request.Get("options")
	decision := dispatch.ToolDecision{Kind: call.Get("kind").Str(), Title: call.Get("title").Str()}

	outcome, found := choose(options, acp.PermissionOptionKindAllowOnce)
	if decision.Allowed = found && g.work.Allows(decision.Kind); !decision.Allowed {
		outcome, _ = choose(options, acp.PermissionOptionKindRejectOnce)
	}

	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return nil, acp.NewRequestCancelled(nil)
	}
	decision.Kind, decision.Title = g.hide(decision.Kind), g.hide(decision.Title)
	g.work.ReportTool(decision)
	return acp.RequestPermissionResponse{Outcome: outcome}, nil
}

// choose picks an option by its kind, since ids vary between agents. With none
// of that kind, or one whose id also stands for another, it cancels the turn.
func choose(options strictjson.Value, kind acp.PermissionOptionKind) (acp.RequestPermissionOutcome, bool) {
	var id string
	uses := make(map[string]int)
	for option := range options.Children() {
		uses[option.Get("optionId").Str()]++
		if id == "" && option.Get("kind").Is(string(kind)) {
			id = option.Get("optionId").Str()
		}
	}
	if id == "" || uses[id] > 1 {
		return acp.NewRequestPermissionOutcomeCancelled(), false
	}
	return acp.NewRequestPermissionOutcomeSelected(acp.PermissionOptionId(id)), true
}
