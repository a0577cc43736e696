package surface

import (
	"context"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/report"
)

type metricStrip struct {
	heading
	Window report.Window `json:"windowDays"`
	Items  []item        `json:"items"`
}

func newMetricStrip(s *report.Stats) metricStrip {
	count := func(label string, outcome dispatch.Outcome, tone Tone) item {
		return item{label, s.Outcomes[outcome], tone.ifAny(s.Outcomes[outcome])}
	}
	return metricStrip{titled("Traffic, " + s.Window.String()), s.Window, []item{
		{"Requests", s.Requests, Neutral},
		count("Completed", dispatch.Completed, Success), count("Failed", dispatch.Failed, Danger),
		count("Unknown", dispatch.Unknown, Danger), count("Denied", dispatch.Denied, Warning),
		{"Deny rate", report.Percent(s.DenyRate), Neutral},
		{"Handoffs", s.Handoffs, Neutral},
		{"p50", report.Milliseconds(s.Latency.P50), Neutral},
		{"p95", report.Milliseconds(s.Latency.P95), Neutral},
	}}
}

func (m metricStrip) Tables() []Table { return []Table{itemTable(m.Title, true, m.Items)} }

type targetTable struct {
	heading
	Targets []targetRow `json:"targets"`
}

type targetRow struct {
	Target string `json:"target"`
	report.Figures
}

func (p targetTable) Tables() []Table {
	t := newTable(p.Title, "TARGET "+report.FigureColumns, "No requests in this window.")
	for _, target := range p.Targets {
		row := []any{target.Target}
		for _, cell := range target.Cells() {
			row = append(row, cell)
		}
		t.add(row...)
	}
	return []Table{t}
}

func (from Source) metrics(ctx context.Context, spec *Spec) error {
	stats, err := report.Summarize(ctx, from.Store, from.Window)
	if err != nil {
		return err
	}
	table := targetTable{titled("By target"), []targetRow{}}
	for _, name := range stats.Busiest() {
		table.Targets = append(table.Targets, targetRow{name, stats.Targets[name]})
	}
	spec.add("metrics", "MetricStrip", newMetricStrip(stats))
	spec.add("targets", "TargetTable", table)
	return nil
}
