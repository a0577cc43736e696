package server

import (
	"context"
	"slices"
	"time"

	"github.com/sovereignty-go/protocol/dispatch"
)

const (
	windowDays = 7
	windowRows = 20_000 // of the whole log, so that no caller can ask for a long scan
)

// condition is the health tool's answer, in Positif's members. It covers only
// the caller's own targets, rules and dispatches.
type condition struct {
	OK         bool     `json:"ok"`
	Targets    []string `json:"targets"`
	PolicyRows int      `json:"policy_rows"`
	Stats      stats    `json:"stats"`
}

type stats struct {
	WindowDays  int                       `json:"window_days"`
	TotalEvents int                       `json:"total_events"`
	ByEventType map[string]int            `json:"by_event_type"`
	ByDecision  map[string]int            `json:"by_decision"`
	PerTarget   map[string]map[string]int `json:"per_target"`
	Latency     struct {
		P50 *int64 `json:"p50"`
		P95 *int64 `json:"p95"`
		N   int    `json:"n"`
	} `json:"latency_ms"`
	Shadow struct {
		N        int      `json:"n"`
		Correct  int      `json:"correct"`
		Accuracy *float64 `json:"accuracy"`
		Model    *string  `json:"model"`
	} `json:"classifier_shadow"`
	Last *time.Time `json:"last_ts"`

	latencies []int64
	skills    map[string]string // by decision
}

func health(ctx context.Context, c *client, fleet *dispatch.Fleet) (condition, error) {
	cards, rules := fleet.Reachable(c.from.Caller)
	h := condition{OK: true, PolicyRows: rules, Stats: stats{
		WindowDays: windowDays, ByEventType: map[string]int{}, ByDecision: map[string]int{}, PerTarget: map[string]map[string]int{}, skills: map[string]string{},
	}}
	for _, card := range cards {
		h.Targets = append(h.Targets, card.Name)
	}
	s := &h.Stats
	err := c.board.Store().Events(ctx, dispatch.EventFilter{Newest: windowRows, Since: time.Now().AddDate(0, 0, -windowDays), Caller: c.from.Caller.ID}, s.add)
	if s.Latency.N = len(s.latencies); s.Latency.N > 0 {
		slices.Sort(s.latencies)
		s.Latency.P50, s.Latency.P95 = &s.latencies[s.Latency.N/2], &s.latencies[s.Latency.N*95/100]
	}
	if s.Shadow.N > 0 {
		s.Shadow.Accuracy = new(float64(s.Shadow.Correct) / float64(s.Shadow.N))
	}
	return h, err
}

func (s *stats) add(e *dispatch.Event) error {
	if e.Skill != "" {
		s.skills[e.DecisionID] = e.Skill
	}
	kind := "deny"
	switch e.Kind {
	case dispatch.EventChange:
		return nil
	case dispatch.EventForward:
		if guess := e.Prediction; guess.Target != "" {
			if s.Shadow.N, s.Shadow.Model = s.Shadow.N+1, &guess.Model; guess.Target == e.Target {
				s.Shadow.Correct++
			}
		}
		return nil
	case dispatch.EventReplay:
		kind = "dedup"
	case dispatch.EventOutcome:
		status := "ok"
		if kind = "dispatch"; e.Reason != dispatch.Allowed {
			kind, status = "error", "error"
		}
		if s.PerTarget[e.Target] == nil {
			s.PerTarget[e.Target] = map[string]int{}
		}
		s.PerTarget[e.Target][status]++
		s.latencies = append(s.latencies, e.LatencyUS/1000)
	}
	s.TotalEvents, s.Last = s.TotalEvents+1, &e.Time
	s.ByEventType[kind]++
	s.ByDecision[decisionPath(e.Outcome, e.Reason, e.Rule, s.skills[e.DecisionID])]++
	return nil
}
