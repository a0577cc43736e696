// Package presence says which of a switchboard's agents are alive.
//
// Start with [Agents], which only reads. [Heartbeat] probes them.
package presence

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/handoff"
	"github.com/sovereignty-go/protocol/dispatch/store"
	"github.com/sovereignty-go/protocol/sovereignty/redact"
)

// The defaults of the commands.
const (
	DefaultTimeout    = 1500 * time.Millisecond
	DefaultStaleAfter = 5 * time.Minute
)

const (
	probesAtOnce = 128
	maxError     = 300 // characters
)

// Status sums up what was last seen of an agent.
type Status string

// The statuses.
const (
	OK      Status = "ok"
	Error   Status = "error"
	Stale   Status = "stale"   // it was well, but not lately
	Unknown Status = "unknown" // its card has not been probed or used
)

// Agent is a card, and what was last seen of its agent.
type Agent struct {
	Name        string               `json:"agent_id"`
	Transport   dispatch.Transport   `json:"transport"`
	Capability  handoff.Capability   `json:"capability"`
	Sensitivity dispatch.Sensitivity `json:"sensitivity"`
	Status      Status               `json:"status"`
	Last        store.Sighting       `json:"last,omitzero"`
}

func describe(card *dispatch.Card, last store.Sighting, staleAfter time.Duration) Agent {
	a := Agent{card.Name, card.Transport, card.Bound(), card.Sensitivity, OK, last}
	switch {
	case last.Time.IsZero():
		a.Status = Unknown
	case last.Error != "":
		a.Status = Error
	case staleAfter > 0 && time.Since(last.Time) > staleAfter:
		a.Status = Stale
	}
	return a
}

// Agents lists every agent by name. With a staleAfter of zero, none is stale.
func Agents(ctx context.Context, db *store.Store, staleAfter time.Duration) ([]Agent, error) {
	fleet, err := db.Fleet(ctx)
	if err != nil {
		return nil, err
	}
	seen, err := db.Sightings(ctx)
	var agents []Agent
	for _, card := range fleet.Cards() {
		agents = append(agents, describe(card, seen[card.Name], staleAfter))
	}
	slices.SortFunc(agents, func(a, b Agent) int { return cmp.Compare(a.Name, b.Name) })
	return agents, err
}

// A Prober looks for a sign of life, as transport.Forwarder does.
type Prober interface {
	Probe(ctx context.Context, card *dispatch.Card) (method string, err error)
}

// Heartbeat probes cards side by side, each for at most the timeout, and stores
// what it found. An agent that is down is a result, and not an error.
func Heartbeat(ctx context.Context, db *store.Store, prober Prober, cards []*dispatch.Card, timeout time.Duration) ([]Agent, error) {
	var (
		agents   = make([]Agent, len(cards))
		slots    = make(chan struct{}, probesAtOnce)
		redactor = redact.New(redact.Options{})
		running  sync.WaitGroup
	)
	for i, card := range cards {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			start := time.Now()
			ctx, cancel := context.WithTimeout(ctx, timeout)
			defer cancel()
			method, err := prober.Probe(ctx, card)
			seen := store.Sighting{Time: time.Now().UTC().Truncate(time.Millisecond), Method: method, LatencyMS: float64(time.Since(start).Microseconds()) / 1000}
			if err != nil && time.Since(start) >= timeout {
				seen.Error = fmt.Sprintf("no answer within %v", timeout)
			} else if err != nil {
				seen.Error = fmt.Sprintf("%.*s", maxError, strings.ToValidUTF8(redactor.Text(err.Error()), ""))
			}
			agents[i] = describe(card, seen, 0)
		})
	}
	running.Wait()
	probes := make(map[string]store.Sighting)
	for _, a := range agents {
		probes[a.Name] = a.Last
	}
	return agents, db.PutProbes(ctx, probes)
}
