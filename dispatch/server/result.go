package server

import (
	"cmp"
	"context"
	"strings"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/handoff"
)

// result is the dispatch tool's answer: Positif's members, and the decision. As
// in Positif, a denial is a result and not a tool error.
type result struct {
	OK             bool               `json:"ok"`
	Target         string             `json:"target"`
	Result         *string            `json:"result"`
	DecisionPath   string             `json:"decision_path"`
	Provenance     handoff.Provenance `json:"provenance"`
	Dedup          bool               `json:"dedup"`
	Caller         who                `json:"caller"`
	EventID        *int64             `json:"event_id"`
	IdempotencyKey *string            `json:"idempotency_key"`
	Error          *string            `json:"error"`
	Proposal       *struct{}          `json:"proposal"`
	DryRun         bool               `json:"dry_run,omitzero"`
	WouldDispatch  *bool              `json:"would_dispatch,omitzero"`
	Decision       dispatch.Decision  `json:"decision"`
}

func newResult(caller dispatch.Caller, request *dispatch.Request, answer dispatch.Answer) *result {
	d := &answer.Decision
	r := &result{
		OK: d.OK(), Target: cmp.Or(d.Target, "auto"), Result: orNull(answer.Output), Provenance: d.Provenance, Dedup: d.ReplayOf != "",
		DecisionPath: decisionPath(d.Outcome, d.Reason, d.Rule, request.RoutingSkill()), Caller: describe(caller),
		EventID: orNull(d.EventID), IdempotencyKey: orNull(request.IdempotencyKey), Error: orNull(d.Message), DryRun: request.DryRun, Decision: *d,
	}
	if request.DryRun {
		r.WouldDispatch = &r.OK
	} else if r.OK {
		r.Result = &answer.Output
	}
	return r
}

func orNull[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

// positifDenials are the reasons for which Positif has a word of its own.
var positifDenials = map[dispatch.Reason]string{
	dispatch.UnknownTarget: "no-target", dispatch.NoPolicy: "policy", dispatch.PolicyDenied: "policy",
	dispatch.CapabilityUnenforceable: "capability-bound", dispatch.LoopDetected: "cycle", dispatch.DepthExceeded: "max-depth",
	dispatch.RateLimited: "rate-limit",
}

// decisionPath says a decision in Positif's words.
func decisionPath(outcome dispatch.Outcome, reason dispatch.Reason, rule, skill string) string {
	switch {
	case outcome == dispatch.Replayed:
		return "dedup"
	case reason == dispatch.Allowed && skill != "":
		return "capability:" + skill
	case reason == dispatch.Allowed:
		return "explicit"
	case outcome != dispatch.Denied:
		return "error"
	case reason == dispatch.UnknownTarget && skill != "":
		return "denied:no-capable-target"
	case reason == dispatch.PolicyDenied && strings.HasPrefix(rule, "allow"):
		return "denied:tainted-policy"
	}
	return "denied:" + cmp.Or(positifDenials[reason], strings.ReplaceAll(string(reason), "_", "-"))
}

type who struct {
	ID   string   `json:"id"`
	Node *string  `json:"node"`
	Tags []string `json:"tags"`
	User *string  `json:"user"`
}

func describe(caller dispatch.Caller) who {
	w := who{ID: caller.ID}
	if node, ok := strings.CutPrefix(caller.ID, "node:"); ok {
		w.Node = &node
	}
	for _, group := range caller.Groups {
		if user, ok := strings.CutPrefix(group, "user:"); ok {
			w.User = &user
		} else {
			w.Tags = append(w.Tags, group)
		}
	}
	return w
}

type roster struct {
	OK     bool    `json:"ok"`
	Caller who     `json:"caller"`
	Agents []agent `json:"agents"`
}

// agent is what a caller may know of a card. It does not say where the agent is.
type agent struct {
	ID             string               `json:"agent_id"`
	Description    string               `json:"description"`
	Skills         []dispatch.Skill     `json:"skills"`
	Transport      dispatch.Transport   `json:"transport"`
	Sensitivity    dispatch.Sensitivity `json:"sensitivity"`
	Capability     handoff.Capability   `json:"permission_policy"`
	RequireMandate bool                 `json:"require_mandate"`
	Ready          bool                 `json:"ready"`
}

func agents(_ context.Context, c *client, fleet *dispatch.Fleet) (roster, error) {
	list := roster{OK: true, Caller: describe(c.from.Caller)}
	cards, _ := fleet.Reachable(c.from.Caller)
	for _, card := range cards {
		list.Agents = append(list.Agents, agent{
			card.Name, card.Description, card.Skills, card.Transport, card.Sensitivity, card.Bound(), card.RequireMandate, c.board.Ready(card),
		})
	}
	return list, nil
}
