package store_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/store"
)

// Whatever the summaries leave unread, the answers are those of the rows.
func TestSummariesAgreeWithTheRows(t *testing.T) {
	each(t, func(t *testing.T, s *site) {
		_, db := s.board(dispatch.Options{})
		random := rand.New(rand.NewPCG(1, 2))
		require.NoError(t, db.Update(t.Context(), func(tx dispatch.Tx) (err error) {
			for i := 0; err == nil && i < 6500; i++ {
				e := &dispatch.Event{Kind: dispatch.EventForward, TraceID: fmt.Sprint(i / 3), Caller: fmt.Sprint("key:", i/1500), Target: fmt.Sprint("t", random.IntN(4))}
				switch random.IntN(3) {
				case 0:
					e.Kind, e.Outcome, e.Reason, e.Message = dispatch.EventDenial, dispatch.Denied, dispatch.NoPolicy, `"intent":`
				case 1:
					e.Kind, e.Outcome, e.Reason, e.LatencyUS = dispatch.EventOutcome, dispatch.Completed, dispatch.Allowed, 100+random.Int64N(1e7)
				default:
					e.Intent = []string{"", "ask"}[i/3000%2]
				}
				err = tx.Append(e)
			}
			return err
		}))
		s.exec("UPDATE dispatch_event SET at = id * 1000")
		search := func(q store.Query) (rows []*dispatch.Event) {
			must(db.Search(t.Context(), q, func(e *dispatch.Event) error { rows = append(rows, e); return nil }))
			return rows
		}
		for _, pruned := range []int{0, 2100} {
			s.exec(fmt.Sprint("DELETE FROM dispatch_event WHERE id <= ", pruned))
			all := search(store.Query{})
			for _, first := range []int64{1, 2049, 2050, 6145, 9000} {
				since := time.Unix(first, 0)
				rows := slices.DeleteFunc(slices.Clone(all), func(e *dispatch.Event) bool { return e.ID < first })
				checkTally(t, must(db.Tally(t.Context(), since)), rows)
				for _, q := range []store.Query{{TraceID: "1365"}, {Caller: "key:1", Target: "t2"}, {Examples: true, Limit: 40}, {Reason: dispatch.NoPolicy, Caller: "key:2", Limit: 300}, {Target: "none"}} {
					var want, got []int64
					for _, e := range rows {
						if (q.TraceID == "" || q.TraceID == e.TraceID) && (q.Caller == "" || q.Caller == e.Caller) && (q.Target == "" || q.Target == e.Target) &&
							(q.Reason == "" || q.Reason == e.Reason) && (!q.Examples || e.Intent != "") {
							want = append(want, e.ID)
						}
					}
					if q.Since = since; q.Limit > 0 {
						want = want[max(0, len(want)-int(q.Limit)):]
					}
					for _, e := range search(q) {
						got = append(got, e.ID)
					}
					assert.Equal(t, want, got, "%+v", q)
				}
			}
		}
	})
}

func checkTally(t *testing.T, tally *store.Tally, rows []*dispatch.Event) {
	t.Helper()
	kinds, denials := make(map[dispatch.EventKind]int64), make(map[string]int64)
	var latencies []int64
	for _, e := range rows {
		if kinds[e.Kind]++; e.Kind == dispatch.EventDenial {
			denials[e.Caller]++
		} else if e.Kind == dispatch.EventOutcome && e.Target == "t0" {
			latencies = append(latencies, e.LatencyUS)
		}
	}
	assert.Equal(t, kinds, tally.Kinds)
	assert.Equal(t, denials, tally.Denials)
	if slices.Sort(latencies); len(latencies) > 0 {
		assert.InEpsilon(t, latencies[(len(latencies)*95+99)/100-1], tally.Targets["t0"].Latency.Percentile(95).Microseconds(), 0.02)
		assert.Equal(t, rows[len(rows)-1].Time, tally.Last)
	}
}
