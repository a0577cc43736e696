package server

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/schemas"
)

// progressEvery keeps clients that time out on silence waiting.
const progressEvery = 5 * time.Second

// tools holds no state: each call finds its client in its context.
var tools = sync.OnceValue(func() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "sbd", Version: "1"}, &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	request, _ := schemas.Source(dispatch.RequestSchema) // it is embedded
	nothing, readOnly := json.RawMessage(`{"type":"object","properties":{},"additionalProperties":false}`), &mcp.ToolAnnotations{ReadOnlyHint: true}
	server.AddTool(&mcp.Tool{
		Name: "dispatch", InputSchema: json.RawMessage(request),
		Description: `Hand a task to another agent, and wait for its answer. Name a target from the agents tool, or give a skill. ` +
			`The answer is in "result". If "ok" is false, "error" says why.`,
	}, callDispatch)
	action, _ := schemas.Source(dispatch.ActionSchema)
	server.AddTool(&mcp.Tool{
		Name: "act", InputSchema: json.RawMessage(action),
		Description: `Carry out one side effect, if the user's mandate allows it. Give a proposal, or a review packet and an effect_id. ` +
			`If the outcome is "needs_approval", tell the user the call_id, and send the same action again once they have approved. It runs at most once.`,
	}, callAct)
	server.AddTool(&mcp.Tool{
		Name: "agents", InputSchema: nothing, Annotations: readOnly,
		Description: "List the agents that you may dispatch to, with their skills, and say who the switchboard takes you for.",
	}, report(agents))
	server.AddTool(&mcp.Tool{
		Name: "health", InputSchema: nothing, Annotations: readOnly,
		Description: "Check the switchboard, and summarize your own dispatches of the last seven days.",
	}, report(health))
	return server
})

func callDispatch(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	request, err := dispatch.ParseRequest(call.Params.Arguments)
	if err != nil {
		return toolError(err), nil
	}
	progress, stop := progressFor(ctx, call)
	defer stop()
	c := clientOf(ctx)
	return toolResult(newResult(c.from.Caller, &request, c.dispatch(ctx, request, progress))), nil
}

// report makes a tool of a function that only reads.
func report[T any](read func(context.Context, *client, *dispatch.Fleet) (T, error)) mcp.ToolHandler {
	return func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		c := clientOf(ctx)
		if fleet, err := c.board.Store().Fleet(ctx); err == nil {
			if value, err := read(ctx, c, fleet); err == nil {
				return toolResult(value), nil
			}
		}
		return toolError(dispatch.ErrUnavailable), nil
	}
}

func toolResult(value any) *mcp.CallToolResult {
	data := encode(value)
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(data)}}, StructuredContent: json.RawMessage(data)}
}

func toolError(err error) *mcp.CallToolResult {
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: err.Error()}}}
}

// progressFor passes on an agent's progress, if the client asked for it, and fills
// its silences. A slow client misses messages, and does not hold the agent up.
func progressFor(ctx context.Context, call *mcp.CallToolRequest) (progress func(string), stop func()) {
	session, token := call.Session, call.Params.GetProgressToken()
	if token == nil {
		return nil, func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	messages := make(chan string, 1)
	var relay sync.WaitGroup
	relay.Go(func() {
		for count, ticks := 1.0, time.Tick(progressEvery); ; count++ {
			message := "waiting for the agent"
			select {
			case <-ctx.Done():
				return
			case message = <-messages:
			case <-ticks:
			}
			_ = session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: count, Message: message})
		}
	})
	progress = func(message string) {
		select {
		case messages <- message:
		default:
		}
	}
	return progress, func() { cancel(); relay.Wait() }
}
