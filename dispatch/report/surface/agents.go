package surface

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/handoff"
	"github.com/sovereignty-go/protocol/dispatch/presence"
	"github.com/sovereignty-go/protocol/dispatch/report"
	"github.com/sovereignty-go/protocol/dispatch/store"
)

// Statuses returns every status of an agent, in the order that a roster has.
func Statuses() []presence.Status {
	return []presence.Status{presence.Error, presence.Stale, presence.Unknown, presence.OK}
}

var statusTones = map[presence.Status]Tone{presence.Error: Danger, presence.Stale: Warning, presence.Unknown: Neutral, presence.OK: Success}

type agent struct {
	ID          string               `json:"id"`
	Status      presence.Status      `json:"status"`
	Transport   dispatch.Transport   `json:"transport"`
	Sensitivity dispatch.Sensitivity `json:"sensitivity"`
	Capability  handoff.Capability   `json:"permissionPolicy"`
	LastSeen    time.Time            `json:"lastSeen,omitzero"`
	Error       string               `json:"error,omitempty"`
}

// roster lists the agents, those in trouble first.
func (from Source) roster(ctx context.Context) ([]agent, error) {
	all, err := presence.Agents(ctx, from.Store, presence.DefaultStaleAfter)
	listed := []agent{}
	for _, status := range Statuses() {
		for _, a := range all {
			if a.Status == status && cmp.Or(from.Status, status) == status {
				listed = append(listed, agent{a.Name, a.Status, a.Transport, a.Sensitivity, a.Capability, a.Last.Time, dispatch.Excerpt(a.Last.Error)})
			}
		}
	}
	return listed, err
}

// Neighbor returns the agent that is this many places from Agent in the roster,
// which wraps around.
func (from Source) Neighbor(ctx context.Context, places int) (string, error) {
	if from.Store == nil {
		return "", nil
	}
	agents, err := from.roster(ctx)
	if len(agents) == 0 {
		return "", err
	}
	at := max(0, slices.IndexFunc(agents, func(a agent) bool { return a.ID == from.Agent }))
	return agents[((at+places)%len(agents)+len(agents))%len(agents)].ID, err
}

type agentRoster struct {
	heading
	Status presence.Status `json:"status,omitempty"`
	Total  int             `json:"total"`
	Agents []agent         `json:"agents"`
}

func (from Source) newRoster(agents []agent, most int) agentRoster {
	r := agentRoster{titled("Agents"), from.Status, len(agents), agents[:min(most, len(agents))]}
	if from.Status != "" {
		r.Title += " with status " + string(from.Status)
	}
	if len(r.Agents) < r.Total {
		r.Title += fmt.Sprintf(", %d of %d", len(r.Agents), r.Total)
	}
	return r
}

const noAgents = "None. 'sbd cards' lists every agent, and 'sbd card-add' adds one."

func (r agentRoster) Tables() []Table {
	t := newTable(r.Title, "AGENT STATUS VIA SENSITIVITY SEEN ERROR", noAgents)
	for _, a := range r.Agents {
		t.add(a.ID, Cell{string(a.Status), statusTones[a.Status]}, a.Transport, a.Sensitivity, a.LastSeen, a.Error)
	}
	return []Table{t}
}

func (from Source) agents(ctx context.Context, spec *Spec) error {
	agents, err := from.roster(ctx)
	spec.add("agents", "AgentRoster", from.newRoster(agents, len(agents)))
	return err
}

type agentDetail struct {
	heading
	Agent   *agent `json:"agent"`
	Details []item `json:"details"`
}

func (d agentDetail) Tables() []Table {
	t := itemTable(d.Title, false, d.Details)
	t.Empty = noAgents
	return []Table{t}
}

func (from Source) agentDetail(ctx context.Context, spec *Spec) error {
	if from.Agent != "" {
		from.Status = ""
	}
	agents, err := from.roster(ctx)
	if err != nil {
		return err
	}
	fleet, err := from.Store.Fleet(ctx)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(agents, func(a agent) bool { return cmp.Or(from.Agent, a.ID) == a.ID && fleet.Card(a.ID) != nil })
	if at < 0 && from.Agent != "" {
		return fmt.Errorf("no card is named %q", from.Agent)
	} else if at < 0 {
		spec.add("agent", "AgentDetail", agentDetail{titled("Agent"), nil, []item{}})
		return nil
	}
	stats, err := report.Summarize(ctx, from.Store, from.Window)
	if err != nil {
		return err
	}
	a, card := &agents[at], fleet.Card(agents[at].ID)
	var skills []string
	for _, skill := range card.Skills {
		skills = append(skills, skill.ID)
	}
	// A card's address, command and environment may hold credentials, so they stay out.
	spec.add("agent", "AgentDetail", agentDetail{titled("Agent " + a.ID), a, []item{
		{"Status", strings.TrimSuffix(string(a.Status)+": "+a.Error, ": "), statusTones[a.Status]},
		{"Last seen", moment(a.LastSeen), Neutral},
		{"Description", dispatch.Excerpt(card.Description), Neutral},
		{"Skills", dispatch.Excerpt(strings.Join(skills, ", ")), Neutral},
		{"Transport", fmt.Sprintf("%s, %d at once, %v each", a.Transport, card.Slots(), card.TimeLimit()), Neutral},
		{"Bounds", fmt.Sprintf("capability %s, sensitivity %s", a.Capability, a.Sensitivity), Neutral},
	}})
	spec.add("traffic", "TargetTable", targetTable{titled("Traffic, " + from.Window.String()), []targetRow{{a.ID, stats.Of(a.ID)}}})
	return from.addEvents(ctx, spec, "events", "Newest rows", store.Query{Target: a.ID, Limit: 20})
}
