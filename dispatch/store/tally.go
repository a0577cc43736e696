package store

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/sovereignty-go/protocol/dispatch"
)

// OtherTargets stands in a [Tally] for the names past the first thousand that
// were only ever denied. Callers can make up any number of those.
const OtherTargets = "(others)"

const maxDeniedNames = 1000

// Tally counts the rows of a stretch of the audit log.
type Tally struct {
	Last    time.Time                    `json:"-"` // the time of the newest row
	Kinds   map[dispatch.EventKind]int64 `json:"kinds"`
	Reasons map[dispatch.Reason]int64    `json:"reasons"`
	Denials map[string]int64             `json:"denials"` // by caller
	Targets map[string]*Traffic          `json:"targets"`
	// Handoffs counts the forwards that continued a trace.
	Handoffs int64 `json:"handoffs"`
}

// Traffic is how the requests for one target ended.
type Traffic struct {
	Forwards int64                      `json:"f,omitzero"`
	Outcomes map[dispatch.Outcome]int64 `json:"o"`
	Latency  Histogram                  `json:"l,omitempty"` // of forwarded work
}

// NewTraffic returns a Traffic with nothing counted.
func NewTraffic() *Traffic {
	return &Traffic{Outcomes: make(map[dispatch.Outcome]int64), Latency: make(Histogram)}
}

// Add counts other's requests too.
func (t *Traffic) Add(other *Traffic) {
	t.Forwards += other.Forwards
	addCounts(t.Outcomes, other.Outcomes)
	addCounts(t.Latency, other.Latency)
}

// Histogram counts durations in buckets that are each 4% wider than the last.
type Histogram map[int]int64

const bucketGrowth = 1.04

func (h Histogram) add(microseconds int64) {
	h[int(math.Round(math.Log(float64(max(microseconds, 1)))/math.Log(bucketGrowth)))]++
}

// Count returns how many durations there are.
func (h Histogram) Count() (n int64) {
	for _, count := range h {
		n += count
	}
	return n
}

// Percentile returns the duration of nearest rank, to within 2%, or 0 if there is none.
func (h Histogram) Percentile(percent int64) time.Duration {
	rank := (h.Count()*percent + 99) / 100
	for _, bucket := range slices.Sorted(maps.Keys(h)) {
		if rank -= h[bucket]; rank <= 0 {
			return time.Duration(math.Pow(bucketGrowth, float64(bucket)) * float64(time.Microsecond))
		}
	}
	return 0
}

func newTally() *Tally {
	return &Tally{
		Kinds: make(map[dispatch.EventKind]int64), Reasons: make(map[dispatch.Reason]int64),
		Denials: make(map[string]int64), Targets: make(map[string]*Traffic),
	}
}

func (t *Tally) traffic(target string, forwarded bool) *Traffic {
	if t.Targets[target] == nil && !forwarded && len(t.Targets) >= maxDeniedNames {
		target = OtherTargets
	}
	if t.Targets[target] == nil {
		t.Targets[target] = NewTraffic()
	}
	return t.Targets[target]
}

func (t *Tally) count(r *row) {
	kind := dispatch.EventKind(r.kind)
	t.Kinds[kind]++
	if kind == dispatch.EventForward {
		t.traffic(r.target, true).Forwards++
		t.Handoffs += min(r.depth, 1)
	}
	if r.outcome == "" {
		return
	}
	outcome := dispatch.Outcome(r.outcome)
	traffic := t.traffic(r.target, outcome != dispatch.Denied)
	traffic.Outcomes[outcome]++
	t.Reasons[dispatch.Reason(r.reason)]++
	if outcome == dispatch.Denied {
		t.Denials[r.caller]++
	} else if kind == dispatch.EventOutcome {
		traffic.Latency.add(r.latency)
	}
}

// add counts a later stretch too.
func (t *Tally) add(later *Tally) {
	t.Handoffs += later.Handoffs
	addCounts(t.Kinds, later.Kinds)
	addCounts(t.Reasons, later.Reasons)
	addCounts(t.Denials, later.Denials)
	for target, traffic := range later.Targets {
		if traffic != nil {
			t.traffic(target, traffic.Forwards > 0 || len(traffic.Latency) > 0).Add(traffic)
		}
	}
}

func addCounts[K comparable](to, from map[K]int64) {
	for key, count := range from {
		to[key] += count
	}
}
