package surface

import (
	"context"

	"github.com/sovereignty-go/protocol/dispatch/report"
)

const centerAgents = 6

type commandCenter struct {
	heading
	Window report.Window `json:"windowDays"`
}

func (commandCenter) Tables() []Table { return nil }

func (from Source) commandCenter(ctx context.Context, spec *Spec) error {
	stats, err := report.Summarize(ctx, from.Store, from.Window)
	if err != nil {
		return err
	}
	agents, err := from.roster(ctx)
	if err != nil {
		return err
	}
	spec.add("center", "CommandCenter", commandCenter{titled("Switchboard"), from.Window})
	spec.add("metrics", "MetricStrip", newMetricStrip(stats))
	spec.add("agents", "AgentRoster", from.newRoster(agents, centerAgents))
	spec.add("audit", "AuditPanel", newAuditPanel(stats))
	if from.Root == "" {
		return nil
	}
	return from.release(ctx, spec)
}
