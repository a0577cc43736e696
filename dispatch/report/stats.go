// Package report says what a switchboard has done. It only reads, and it redacts
// stored text again on the way out.
//
// Start with [Summarize]. [Events], [Follow] and [Trace] give the rows themselves.
package report

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/store"
)

// Window is how many days a report looks back.
type Window uint16

// The usual windows.
const (
	AllTime Window = 0
	Week    Window = 7
)

// Start returns when the window opens: the zero time for [AllTime].
func (w Window) Start() time.Time {
	if w == AllTime {
		return time.Time{}
	}
	return time.Now().UTC().AddDate(0, 0, -int(w))
}

// Stats describes the audit log within a window.
type Stats struct {
	Window Window    `json:"window_days"`
	Events int64     `json:"total_events"`
	Last   time.Time `json:"last_ts,omitzero"`
	Figures
	Handoffs int64                        `json:"handoffs"`
	Kinds    map[dispatch.EventKind]int64 `json:"by_event_type"`
	Reasons  map[dispatch.Reason]int64    `json:"by_reason"`
	Denials  map[string]int64             `json:"denials_by_caller"`
	// Targets has, under "", the requests that were denied before they had one.
	Targets map[string]Figures `json:"per_target"`
}

// Figures counts the requests that have ended.
type Figures struct {
	Requests int64                      `json:"requests"`
	Outcomes map[dispatch.Outcome]int64 `json:"by_outcome"`
	DenyRate float64                    `json:"deny_rate"`
	Latency  Latency                    `json:"latency_ms"`
}

// Latency is how long forwarded work took, in milliseconds, to within 2%.
type Latency struct {
	P50 float64 `json:"p50,omitzero"`
	P95 float64 `json:"p95,omitzero"`
	N   int64   `json:"n"`
}

// Summarize counts the requests in a window.
func Summarize(ctx context.Context, log *store.Store, window Window) (*Stats, error) {
	tally, err := log.Tally(ctx, window.Start())
	if err != nil {
		return nil, err
	}
	stats := &Stats{
		Window: window, Last: tally.Last, Handoffs: tally.Handoffs,
		Kinds: tally.Kinds, Reasons: tally.Reasons, Denials: tally.Denials, Targets: make(map[string]Figures),
	}
	for _, rows := range tally.Kinds {
		stats.Events += rows
	}
	total, named := store.NewTraffic(), make(map[string]*store.Traffic)
	for target, traffic := range tally.Targets {
		name := dispatch.Excerpt(target) // two names may become one
		named[name] = cmp.Or(named[name], store.NewTraffic())
		named[name].Add(traffic)
		total.Add(traffic)
	}
	for name, traffic := range named {
		stats.Targets[name] = figures(traffic)
	}
	stats.Figures = figures(total)
	return stats, nil
}

func figures(traffic *store.Traffic) Figures {
	percentile := func(p int64) float64 {
		return math.Round(float64(traffic.Latency.Percentile(p))/float64(time.Microsecond)) / 1000
	}
	f := Figures{Outcomes: traffic.Outcomes, Latency: Latency{percentile(50), percentile(95), traffic.Latency.Count()}}
	for _, count := range traffic.Outcomes {
		f.Requests += count
	}
	f.DenyRate = float64(f.Outcomes[dispatch.Denied]) / float64(max(f.Requests, 1))
	return f
}

// Busiest returns the targets' names, those with the most requests first.
func (s *Stats) Busiest() []string {
	return Ranked(s.Targets, func(f Figures) int64 { return f.Requests })
}

// Ranked returns a map's keys by falling size, and then by name.
func Ranked[K ~string, V any](m map[K]V, size func(V) int64) []K {
	return slices.SortedFunc(maps.Keys(m), func(a, b K) int { return cmp.Or(cmp.Compare(size(m[b]), size(m[a])), cmp.Compare(a, b)) })
}

// Of returns a target's figures, which are zero if it had no requests.
func (s *Stats) Of(target string) Figures {
	if f, ok := s.Targets[target]; ok {
		return f
	}
	return figures(store.NewTraffic())
}
