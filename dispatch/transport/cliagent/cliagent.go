// Package cliagent forwards work to a program that reads it on standard input,
// and answers on standard output.
//
// Use [Forwarder], or the transport package for cards of every kind.
package cliagent

import (
	"context"
	"io"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/transport/internal/spawn"
	"github.com/sovereignty-go/protocol/dispatch/transport/internal/work"
)

// Forwarder is the cli transport.
type Forwarder struct {
	// Private lists files and folders that no confined agent may touch.
	Private []string
}

// Enforces is false: the program asks no permission, so nothing stops it from
// running commands or fetching.
func (Forwarder) Enforces(*dispatch.Card) bool { return false }

// Forward runs the card's command, with no shell. Any exit status but 0 is a
// failure. It returns once the program and all its descendants are gone.
func (f Forwarder) Forward(ctx context.Context, w *dispatch.Work) (dispatch.Reply, error) {
	agent, err := spawn.Start(ctx, w, f.Private)
	if err != nil {
		return dispatch.Reply{}, err
	}
	defer agent.Stop()
	go func() {
		defer agent.Stdin.Close()
		_, _ = io.WriteString(agent.Stdin, work.Text(w)) // a program need not read it all
	}()
	output, err := io.ReadAll(io.LimitReader(agent.Stdout, int64(work.Limit(w))+1))
	if err == nil && len(output) <= work.Limit(w) {
		if err = agent.Wait(); err != nil {
			output, err = append(output, agent.LastWords()...), work.Failed("%w", err)
		}
	}
	if ctx.Err() != nil { // it may have exited with 0 when it was told to stop
		return dispatch.Reply{}, ctx.Err()
	}
	return work.Reply(w, string(output), err)
}
