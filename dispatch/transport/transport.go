// Package transport carries a switchboard's work to agents of every kind.
//
// Start with [New]. To link fewer SDKs, use the packages below this one: each
// is a [dispatch.Forwarder] for one transport.
//
// To confine a spawned agent and clean up after it, the running executable is
// started again under another name, and this package takes over before main.
// Other packages' init functions may run in those copies too.
package transport

import (
	"context"
	"errors"
	"fmt"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/transport/a2aagent"
	"github.com/sovereignty-go/protocol/dispatch/transport/acpagent"
	"github.com/sovereignty-go/protocol/dispatch/transport/cliagent"
	"github.com/sovereignty-go/protocol/dispatch/transport/httpagent"
	"github.com/sovereignty-go/protocol/dispatch/transport/internal/remote"
	"github.com/sovereignty-go/protocol/dispatch/transport/internal/spawn"
	"github.com/sovereignty-go/protocol/dispatch/transport/internal/work"
	"github.com/sovereignty-go/protocol/dispatch/transport/mcpagent"
)

// Forwarder picks a transport by the card. It is safe for concurrent use.
type Forwarder struct {
	private    []string
	mcp        mcpagent.Forwarder
	transports map[dispatch.Transport]dispatch.Forwarder
}

// New returns a Forwarder. Name the database and every key file as private: no
// confined agent can then touch them, or their NAME.* and NAME-* siblings, even
// inside its workspace or a system folder. A private folder hides all that it
// holds, but for a home, workspace or read path inside it. The file named by
// POSITIF_HANDOFF_SECRET_FILE is always private.
func New(private ...string) *Forwarder {
	f := &Forwarder{private: private}
	f.transports = map[dispatch.Transport]dispatch.Forwarder{
		dispatch.HTTP: httpagent.Forwarder{},
		dispatch.ACP:  acpagent.Forwarder{Private: private},
		dispatch.CLI:  cliagent.Forwarder{Private: private},
		dispatch.MCP:  &f.mcp,
		dispatch.A2A:  a2aagent.Forwarder{},
	}
	return f
}

var errUnknown = errors.New("the card's transport must be http, acp, cli, mcp or a2a")

// Forward carries work to its card's agent.
func (f *Forwarder) Forward(ctx context.Context, w *dispatch.Work) (dispatch.Reply, error) {
	transport, ok := f.transports[w.Card.Transport]
	if !ok {
		return dispatch.Reply{}, work.NotReached(errUnknown)
	}
	return transport.Forward(ctx, w)
}

// Enforces reports whether a card's agent can be held to compute. Only acp can.
func (f *Forwarder) Enforces(card *dispatch.Card) bool {
	transport, ok := f.transports[card.Transport]
	return ok && transport.Enforces(card)
}

// Check reports why no work could be sent to a card: a bad URL, a command that
// others can change, a home that holds something private, no Landlock. It starts
// and contacts nothing. Forward makes the same checks each time.
func (f *Forwarder) Check(card *dispatch.Card) (err error) {
	switch {
	case f.transports[card.Transport] == nil:
		err = errUnknown
	case card.Transport.Spawns():
		err = spawn.Check(card, f.private)
	default:
		err = remote.CheckURL(card.URL)
	}
	if err != nil {
		return fmt.Errorf("card %s: %w", card.Name, err)
	}
	return nil
}

// Close ends the connections that are kept between dispatches.
func (f *Forwarder) Close() {
	f.mcp.Close()
	remote.Client.CloseIdleConnections()
}
