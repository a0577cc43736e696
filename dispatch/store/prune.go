package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sovereignty-go/protocol/internal/jws"
	"github.com/sovereignty-go/protocol/internal/sqldb"
)

const (
	settingAnchor = "anchor" // signs the last row that was pruned
	settingPruned = "pruned_at"
)

// Progress hears how far long work has come. It may be nil, and must not block.
type Progress func(doing string)

func (p Progress) say(format string, args ...any) {
	if p != nil {
		p(fmt.Sprintf(format, args...))
	}
}

// Prune removes what [Store.RetentionReport] calls eligible, a batch at a time,
// and returns how much went. It can be stopped at any moment.
//
// Each batch of audit rows is verified first, so that pruning never hides an
// edit, and leaves a signed anchor from which the rest still verifies.
func (s *Store) Prune(ctx context.Context, keep Retention, batch int, progress Progress) (removed Counts, err error) {
	if batch < 1 || batch > MaxBatch {
		return removed, fmt.Errorf("a batch is 1 to %d rows", MaxBatch)
	}
	plan, err := s.RetentionReport(ctx, keep)
	if err == nil && plan.Eligible != (Counts{}) {
		// This row and its checkpoint stay, so the log always has a signed head to grow from.
		err = s.noteAndSign(ctx, fmt.Sprintf("prune %d rows from before %s, and %d idempotency keys",
			plan.Eligible.Events, plan.EventCutoff.Format(time.RFC3339), plan.Eligible.Idempotency))
	}
	for n := plan.Eligible.Events; n > 0 && err == nil; removed.Events += n {
		progress.say("pruned %d of %d rows", removed.Events, plan.Eligible.Events)
		n, err = s.pruneEvents(ctx, plan.Pruned+plan.Eligible.Events, plan.EventCutoff, int64(batch))
	}
	spent := "DELETE FROM dispatch_claim WHERE id IN (SELECT id FROM dispatch_claim WHERE " +
		keep.spentClaims(plan.EventCutoff.Add(cmp.Or(keep.Events, DefaultKeepEvents))) + " LIMIT $1)"
	for n := int64(batch); n == int64(batch) && err == nil; {
		progress.say("pruned %d of %d idempotency keys", removed.Idempotency, plan.Eligible.Idempotency)
		err = s.writeAndYield(ctx, func(tx *sqldb.Tx) (err error) {
			n, err = tx.Exec(spent, batch)
			return cmp.Or(err, putSetting(tx, settingPruned, tx.Now().UTC().Format(time.RFC3339)))
		})
		if err == nil {
			removed.Idempotency += n
		}
	}
	return removed, err
}

func (s *Store) noteAndSign(ctx context.Context, message string) error {
	if err := s.write(ctx, func(tx *sqldb.Tx) error { return changer{transaction{tx, s}}.note("", message) }); err != nil {
		return err
	}
	return s.signHead(ctx)
}

// writeAndYield leaves the write lock to others for as long as it had it.
func (s *Store) writeAndYield(ctx context.Context, fn func(*sqldb.Tx) error) error {
	start := time.Now()
	err := s.write(ctx, fn)
	time.Sleep(min(time.Since(start), 100*time.Millisecond))
	return err
}

// pruneEvents verifies one batch without the write lock, and then removes it.
func (s *Store) pruneEvents(ctx context.Context, through int64, cutoff time.Time, batch int64) (removed int64, err error) {
	var (
		v = s.newVerifier(s.secrets.public())
		r row
	)
	err = s.db.Read(ctx, func(tx *sqldb.Tx) error {
		if err := v.begin(tx); err != nil {
			return err
		}
		end := min(through, v.last+batch)
		err := tx.Each("SELECT "+eventColumns+" FROM dispatch_event WHERE id > $1 AND id <= $2 ORDER BY id", sqldb.Args{v.last, end}, r.fields(), func() error {
			if err := v.link(&r); err != nil || r.at < cutoff.UnixMilli() {
				return err
			}
			return tampered("the times of the rows after row %d were edited", r.id)
		})
		if err == nil && v.last < end {
			err = tampered("row %d is missing", v.last+1)
		}
		return err
	})
	if err != nil || r.id == 0 {
		return 0, err
	}
	if err := s.checkSeal(&r); err != nil { // its hash covers all before it
		return 0, err
	}
	err = s.writeAndYield(ctx, func(tx *sqldb.Tx) error {
		if current, err := setting(tx, settingAnchor); err != nil || current != v.anchor {
			return cmp.Or(err, errors.New("another prune is at work on this database"))
		}
		anchor, err := s.attest(anchorType, checkpoint{s.logID, r.id, jws.Encode(r.hash), tx.Now().Unix()})
		if err != nil {
			return err
		}
		_, _ = tx.Exec("DELETE FROM dispatch_event WHERE id <= $1", r.id) // a failure fails the next statement too
		_, _ = tx.Exec("DELETE FROM dispatch_checkpoint WHERE event_id <= $1", r.id)
		return putSetting(tx, settingAnchor, anchor)
	})
	if err != nil {
		return 0, err
	}
	return v.audit.Events, nil
}
