// Package spawn turns a piece of work into a confined process with a callback
// channel. Start with [Start].
package spawn

import (
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/handoff"
	"github.com/sovereignty-go/protocol/dispatch/transport/internal/sandbox"
	"github.com/sovereignty-go/protocol/dispatch/transport/internal/work"
)

// ServerName is the name of the callback channel among an agent's MCP servers.
const ServerName = "positif"

// Agent is a running agent. Call Stop on every way out.
type Agent struct {
	*sandbox.Process
	CallbackURL string // of the MCP endpoint, or ""

	stderr   tail
	secrets  []string
	cleanups []func()
}

// Check reports why a card's agent could not be started.
func Check(card *dispatch.Card, private []string) error {
	spec, err := describe(card, private)
	if err != nil {
		return err
	}
	return sandbox.Check(spec)
}

func describe(card *dispatch.Card, private []string) (sandbox.Spec, error) {
	spec := sandbox.Spec{
		Argv: slices.Clip(card.Command), Home: card.Env["HOME"], Workspace: card.Workspace, Read: slices.Clip(card.ReadPaths),
		Private:   append(slices.Clip(private), os.Getenv(handoff.SecretFileVariable)),
		EverWrite: card.Bound() == handoff.Full, Unconfined: card.Unconfined,
	}
	env := make(map[string]string)
	for name, file := range card.SecretEnv {
		secret, err := work.Secret(file)
		if err != nil {
			return spec, err
		}
		env[name] = secret
	}
	maps.Copy(env, card.Env)
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if name == "" || strings.ContainsAny(name, "=\x00") || strings.Contains(env[name], "\x00") {
			return spec, fmt.Errorf("the card's variable %q cannot be put in an environment", name)
		}
		spec.Env = append(spec.Env, name+"="+env[name])
	}
	return spec, nil
}

// Start runs the work's agent until Stop is called or ctx ends. Any error wraps
// [dispatch.ErrNotReached].
func Start(ctx context.Context, w *dispatch.Work, private []string) (*Agent, error) {
	a := new(Agent)
	spec, err := describe(w.Card, private)
	spec.Stderr, a.secrets = &a.stderr, secretValues(w, spec.Env)
	spec.Write = spec.EverWrite && w.Allows("edit")
	if err == nil && w.Callback != nil {
		err = a.listen(w, &spec)
	}
	if err == nil {
		err = ctx.Err()
	}
	if err == nil {
		a.Process, err = sandbox.Start(spec)
	}
	if err != nil {
		a.Stop()
		return nil, work.NotReached(err)
	}
	forget := context.AfterFunc(ctx, a.Process.Stop)
	a.cleanups = append(a.cleanups, a.Process.Stop, func() { forget() })
	return a, nil
}

// Stop closes the callback channel, and returns once no process is left.
func (a *Agent) Stop() {
	for _, cleanup := range a.cleanups {
		cleanup()
	}
	a.cleanups = nil
}

// listen serves the callback channel, and tells the agent where it is.
func (a *Agent) listen(w *dispatch.Work, spec *sandbox.Spec) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	server := &http.Server{Handler: w.Callback, ReadHeaderTimeout: 10 * time.Second, ErrorLog: log.New(io.Discard, "", 0)}
	go server.Serve(listener) //nolint:errcheck // it ends when it is closed
	a.cleanups = append(a.cleanups, func() { server.Close(); listener.Close() })
	a.CallbackURL = "http://" + listener.Addr().String() + "/mcp/"

	spec.Env = slices.DeleteFunc(spec.Env, func(entry string) bool {
		return strings.HasPrefix(entry, "POSITIF_SELF_URL=") || strings.HasPrefix(entry, "POSITIF_TOKEN=")
	})
	spec.Env = append(spec.Env, "POSITIF_SELF_URL="+a.CallbackURL, "POSITIF_TOKEN="+w.Token)
	if w.Card.Transport != dispatch.CLI || w.Card.HandoffMode != "mcp-config" {
		return nil
	}
	// A file, because every process on the machine can read a command line.
	file, err := os.CreateTemp("", "sbd-mcp-*.json")
	if err != nil {
		return err
	}
	defer file.Close()
	a.cleanups = append(a.cleanups, func() { os.Remove(file.Name()) })
	spec.Argv, spec.Read = append(spec.Argv, "--mcp-config", file.Name()), append(spec.Read, file.Name())
	_, err = fmt.Fprintf(file, `{"mcpServers":{%q:{"type":"http","url":%q,"headers":{"Authorization":%q}}}}`, ServerName, a.CallbackURL, "Bearer "+w.Token)
	return err
}
