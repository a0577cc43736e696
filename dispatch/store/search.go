package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/internal/sqldb"
)

// Query selects audit rows. Each field that is set narrows it.
type Query struct {
	Since   time.Time
	After   int64 // a row's ID
	Kind    dispatch.EventKind
	TraceID string
	Caller  string
	Target  string
	Outcome dispatch.Outcome
	Reason  dispatch.Reason
	// Examples selects the forwards that have an intent.
	Examples bool
	// Limit keeps only this many of the newest matches.
	Limit int64

	within int64 // rows from the end of the log
}

func (q Query) terms() []term {
	like := row{kind: string(q.Kind), trace: q.TraceID, caller: q.Caller, target: q.Target, outcome: string(q.Outcome), reason: string(q.Reason)}
	return like.terms(q.Examples)
}

// from returns the end of a statement that selects the matches in a span.
func (q Query) from(rows span) (string, sqldb.Args) {
	clause, args := " FROM dispatch_event WHERE id BETWEEN $1 AND $2", sqldb.Args{rows.first, rows.last}
	for _, t := range q.terms() {
		if t.column == isExample {
			clause += " AND " + isExample + " = 1"
		} else {
			args = append(args, t.value)
			clause += fmt.Sprintf(" AND %s = $%d", t.column, len(args))
		}
	}
	return clause, args
}

// Search calls fn with the matching rows, oldest first and as they were stored.
// It returns the ID of the log's last row, as the After of a search for news.
func (s *Store) Search(ctx context.Context, q Query, fn func(*dispatch.Event) error) (head int64, err error) {
	err = s.db.Read(ctx, func(tx *sqldb.Tx) error {
		all, err := rowsSince(tx, q.Since)
		if err != nil {
			return err
		}
		if head, all.first = all.last, max(all.first, q.After+1); q.within > 0 {
			all.first = max(all.first, head-q.within+1)
		}
		spans := []span{all}
		if terms := q.terms(); len(terms) > 0 {
			spans, err = unsummarized(tx, all, "marks", func(marks []byte) bool { return !mayHold(marks, terms) })
		}
		if err == nil && q.Limit > 0 {
			spans, err = q.newest(tx, spans)
		}
		var r row
		for i := 0; err == nil && i < len(spans); i++ {
			from, args := q.from(spans[i])
			err = tx.Each("SELECT "+eventColumns+from+" ORDER BY id", args, r.fields(), func() error {
				e, err := r.event()
				if err != nil {
					return err
				}
				return fn(e)
			})
		}
		return err
	})
	return head, err
}

// newest narrows spans to those that hold the last Limit matches.
func (q Query) newest(tx *sqldb.Tx, spans []span) (kept []span, err error) {
	for i, wanted := len(spans)-1, q.Limit; err == nil && i >= 0 && wanted > 0; i-- {
		var (
			found int64
			rows  span
		)
		from, args := q.from(spans[i])
		_, err = tx.Row(fmt.Sprintf("SELECT count(*), COALESCE(min(id), 0), COALESCE(max(id), 0) FROM (SELECT id%s ORDER BY id DESC LIMIT %d) AS matches", from, wanted),
			args, &found, &rows.first, &rows.last)
		if wanted -= found; found > 0 {
			kept = append(kept, rows)
		}
	}
	slices.Reverse(kept)
	return kept, err
}
