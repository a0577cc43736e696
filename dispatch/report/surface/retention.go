package surface

import (
	"context"
	"time"

	"github.com/sovereignty-go/protocol/dispatch/store"
)

type retentionPanel struct {
	heading
	EventsDays     int       `json:"eventsDays"`
	EventCutoff    time.Time `json:"eventCutoff"`
	Events         int64     `json:"totalEvents"`
	Keys           int64     `json:"totalIdempotency"`
	EligibleEvents int64     `json:"eligibleEvents"`
	EligibleKeys   int64     `json:"eligibleIdempotency"`
	OldestEvent    time.Time `json:"oldestEvent,omitzero"`
	LastPrune      time.Time `json:"lastPrune,omitzero"`
}

func (p retentionPanel) Tables() []Table {
	counts := newTable(p.Title, "WHAT STORED PRUNABLE", "")
	counts.add("Audit rows", p.Events, p.EligibleEvents)
	counts.add("Idempotency keys", p.Keys, p.EligibleKeys)
	times := newTable("Pruning", "", "")
	times.add("Oldest row", p.OldestEvent)
	times.add("Takes rows before", p.EventCutoff)
	times.add("Last run", p.LastPrune)
	return []Table{counts, times}
}

func (from Source) retention(ctx context.Context, spec *Spec) error {
	r, err := from.Store.RetentionReport(ctx, store.Retention{})
	if err != nil {
		return err
	}
	spec.add("retention", "RetentionPanel", retentionPanel{
		titled("Retention, by prune's defaults"), int(store.DefaultKeepEvents / (24 * time.Hour)), r.EventCutoff,
		r.Totals.Events, r.Totals.Idempotency, r.Eligible.Events, r.Eligible.Idempotency, r.OldestEvent, r.LastPrune,
	})
	if from.BackupDir == "" {
		return nil
	}
	d, err := from.Store.Durability(ctx, from.BackupDir)
	if err != nil {
		return err
	}
	panel := durabilityPanel{titled("Backups in " + from.BackupDir), []item{{"Backups", 0, Danger}}}
	if len(d.Backups) > 0 {
		panel.Items = []item{
			{"Backups", len(d.Backups), Success},
			{"Newest holds rows up to", moment(d.Backups[0].Time), Neutral},
			{"Rows since", d.RowsSince, Neutral},
		}
	}
	if d.Diverged {
		panel.Items = append(panel.Items, item{"Log", "diverged from the newest backup", Danger})
	}
	spec.add("durability", "DurabilityPanel", panel)
	return nil
}

type durabilityPanel struct {
	heading
	Items []item `json:"items"`
}

func (p durabilityPanel) Tables() []Table { return []Table{itemTable(p.Title, false, p.Items)} }
