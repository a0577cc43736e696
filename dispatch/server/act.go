package server

import (
	"context"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sovereignty-go/protocol/dispatch"
)

// act outlives an HTTP connection, as any request with an idempotency key does.
func (c *client) act(ctx context.Context, action dispatch.Action, progress func(string)) dispatch.ActAnswer {
	from := c.from
	if from.Progress = progress; c.connection != nil {
		ctx = c.scope
	}
	return c.board.Act(ctx, from, action)
}

func serveAct(w http.ResponseWriter, r *http.Request) {
	if action, ok := readRequest(w, r, dispatch.ParseAction); ok {
		answer := clientOf(r.Context()).act(r.Context(), action, nil)
		writeDecided(w, &answer.Decision, &answer)
	}
}

func callAct(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	action, err := dispatch.ParseAction(call.Params.Arguments)
	if err != nil {
		return toolError(err), nil
	}
	progress, stop := progressFor(ctx, call)
	defer stop()
	answer := clientOf(ctx).act(ctx, action, progress)
	return toolResult(struct {
		OK bool `json:"ok"`
		dispatch.ActAnswer
	}{answer.Decision.OK(), answer}), nil
}
