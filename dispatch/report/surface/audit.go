package surface

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/report"
	"github.com/sovereignty-go/protocol/dispatch/store"
)

const mostItems = 12 // in one ranking

type auditPanel struct {
	heading
	Window   report.Window `json:"windowDays"`
	Events   int64         `json:"totalEvents"`
	Kinds    []item        `json:"byEventType"`
	Outcomes []item        `json:"byStatus"`
	Denials  []item        `json:"denials"`
	Failures []item        `json:"failures"`
	Callers  []item        `json:"deniedCallers"`
}

// ranking returns the largest counts first.
func ranking[K ~string](counts map[K]int64, tone Tone) []item {
	items := []item{}
	for _, key := range report.Ranked(counts, func(n int64) int64 { return n }) {
		if len(items) < mostItems {
			items = append(items, item{cmp.Or(string(key), "(unidentified)"), counts[key], tone})
		}
	}
	return items
}

// reasons splits the reasons that are not "allowed" into refusals and failures.
func reasons(s *report.Stats) (denials, failures []item) {
	refused, failed := make(map[dispatch.Reason]int64), make(map[dispatch.Reason]int64)
	for reason, count := range s.Reasons {
		switch reason {
		case dispatch.Allowed, dispatch.ApprovalRequired:
		case dispatch.TargetFailed, dispatch.TargetUnreachable, dispatch.Timeout, dispatch.Cancelled, dispatch.Interrupted:
			failed[reason] = count
		default:
			refused[reason] = count
		}
	}
	return ranking(refused, Warning), ranking(failed, Danger)
}

func newAuditPanel(s *report.Stats) auditPanel {
	denials, failures := reasons(s)
	return auditPanel{
		titled("Audit rows, " + s.Window.String()), s.Window, s.Events,
		ranking(s.Kinds, Neutral), ranking(s.Outcomes, Neutral), denials, failures, ranking(s.Denials, Warning),
	}
}

func (p auditPanel) Tables() []Table {
	tables := []Table{itemTable(p.Title, true, p.Kinds)}
	for _, t := range []Table{itemTable("Denials", true, p.Denials), itemTable("Failures", true, p.Failures), itemTable("Callers denied most", true, p.Callers)} {
		if len(t.Rows) > 0 {
			tables = append(tables, t)
		}
	}
	return tables
}

type eventList struct {
	heading
	Events []eventRow `json:"events"`
}

type eventRow struct {
	ID      int64     `json:"eventId"`
	Time    time.Time `json:"time"`
	TraceID string    `json:"traceId"`
	Caller  string    `json:"caller"`
	Target  string    `json:"target"`
	Result  string    `json:"result"` // the reason for a bad outcome, else the outcome, else the kind
	Detail  string    `json:"detail"`
	Tone    Tone      `json:"tone"`
}

var outcomeTones = map[dispatch.Outcome]Tone{dispatch.Completed: Success, dispatch.Denied: Warning, dispatch.Failed: Danger, dispatch.Unknown: Danger}

// addEvents adds a list of the rows that match any query, newest first.
func (from Source) addEvents(ctx context.Context, spec *Spec, key, title string, queries ...store.Query) error {
	list := eventList{titled(title), []eventRow{}}
	for _, query := range queries {
		query.Since = from.Window.Start()
		_, err := report.Events(ctx, from.Store, query, func(e *dispatch.Event) error {
			if e.Reason == dispatch.Allowed {
				e.Reason = ""
			}
			list.Events = append(list.Events, eventRow{
				e.ID, e.Time, e.TraceID, e.Caller, e.Target, cmp.Or(string(e.Reason), string(e.Outcome), string(e.Kind)),
				cmp.Or(e.Message, e.Intent), cmp.Or(outcomeTones[e.Outcome], Neutral),
			})
			return nil
		})
		if err != nil {
			return err
		}
	}
	slices.SortFunc(list.Events, func(a, b eventRow) int { return cmp.Compare(b.ID, a.ID) })
	spec.add(key, "EventList", list)
	return nil
}

func (l eventList) Tables() []Table {
	t := newTable(l.Title, "TIME CALLER TARGET RESULT DETAIL", "None in this window.")
	for _, e := range l.Events {
		t.add(e.Time.UTC().Format("01-02 15:04Z"), e.Caller, e.Target, Cell{e.Result, e.Tone}, e.Detail)
	}
	return []Table{t}
}

func (from Source) audit(ctx context.Context, spec *Spec) error {
	stats, err := report.Summarize(ctx, from.Store, from.Window)
	if err != nil {
		return err
	}
	spec.add("audit", "AuditPanel", newAuditPanel(stats))
	return from.addEvents(ctx, spec, "failures", "Newest failures", store.Query{Outcome: dispatch.Failed, Limit: 5}, store.Query{Outcome: dispatch.Unknown, Limit: 5})
}

func (from Source) auditDetail(ctx context.Context, spec *Spec) error {
	if err := from.addEvents(ctx, spec, "events", "Newest rows, "+from.Window.String(), store.Query{Limit: 100}); err != nil {
		return err
	}
	return from.addEvents(ctx, spec, "changes", "Newest changes", store.Query{Kind: dispatch.EventChange, Limit: 20})
}
