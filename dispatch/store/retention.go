package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sovereignty-go/protocol/internal/sqldb"
)

// The defaults and the limit of pruning.
const (
	DefaultKeepEvents = 30 * 24 * time.Hour
	DefaultBatch      = 1000
	MaxBatch          = 10_000
)

// Retention says how long things are kept.
type Retention struct {
	// Events is how long an audit row is kept. Zero means DefaultKeepEvents.
	Events time.Duration
	// Results ends idempotency keys before they expire, so that a retry runs
	// again. Zero means never. The key of an action or of an unknown outcome is
	// kept whatever this says.
	Results time.Duration
}

// RetentionReport says what is stored, and what [Store.Prune] would remove.
type RetentionReport struct {
	Totals      Counts    `json:"totals"`
	Eligible    Counts    `json:"eligible"`
	Permanent   int64     `json:"permanent_idempotency"` // keys that are never pruned, or are in use
	EventCutoff time.Time `json:"event_cutoff"`
	OldestEvent time.Time `json:"oldest_event_ts,omitzero"`
	Pruned      int64     `json:"pruned_events"` // by all earlier runs
	LastPrune   time.Time `json:"last_prune_ts,omitzero"`
}

// Counts counts audit rows and idempotency keys.
type Counts struct {
	Events      int64 `json:"events"`
	Idempotency int64 `json:"idempotency"`
}

// spentClaims returns the condition on the claims that may go. A claim's lease
// ends within seconds of its result.
func (r Retention) spentClaims(now time.Time) string {
	if r.Results == 0 {
		return fmt.Sprintf("expires_at > 0 AND expires_at < %d", now.UnixMilli())
	}
	return fmt.Sprintf("expires_at > 0 AND (expires_at < %d OR lease_until BETWEEN 1 AND %d)", now.UnixMilli(), now.Add(-r.Results).UnixMilli())
}

// RetentionReport changes nothing. Its time does not grow with the log.
func (s *Store) RetentionReport(ctx context.Context, keep Retention) (r RetentionReport, err error) {
	if keep.Events < 0 || keep.Results < 0 {
		return r, errors.New("a time to keep things cannot be negative")
	}
	err = s.db.Read(ctx, func(tx *sqldb.Tx) error {
		// The transaction keeps its first error, and then runs nothing more.
		var first, last, oldest int64
		r.EventCutoff = tx.Now().Add(-cmp.Or(keep.Events, DefaultKeepEvents)).UTC()
		if found, _ := tx.Row("SELECT id, at, (SELECT max(id) FROM dispatch_event) FROM dispatch_event ORDER BY id LIMIT 1", nil, &first, &oldest, &last); found {
			r.Totals.Events, r.Pruned, r.OldestEvent = last-first+1, first-1, fromMillis(oldest)
			kept, _ := rowsSince(tx, r.EventCutoff)
			r.Eligible.Events = kept.first - first
		}
		const count = "SELECT count(*) FROM dispatch_claim"
		_, _ = tx.Row(count, nil, &r.Totals.Idempotency)
		_, _ = tx.Row(count+" WHERE expires_at = 0", nil, &r.Permanent)
		_, _ = tx.Row(count+" WHERE "+keep.spentClaims(tx.Now()), nil, &r.Eligible.Idempotency)
		if last, _ := setting(tx, settingPruned); last != "" {
			return r.LastPrune.UnmarshalText([]byte(last))
		}
		return nil
	})
	return r, err
}
