package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/dispatch"
)

// clockedTx is a transaction at a chosen time.
type clockedTx struct {
	dispatch.Tx
	now time.Time
}

func (tx clockedTx) Now() time.Time { return tx.now }

func TestABucketIsSharedAndRefills(t *testing.T) {
	each(t, func(t *testing.T, s *site) {
		nodes, start := []dispatch.Store{s.open(), s.open()}, time.Unix(1e9, 0)
		for i, step := range []struct {
			caller   string
			at, wait time.Duration
		}{
			{"a", 0, 0}, {"a", 0, 0}, {"a", 0, time.Minute}, {"b", 0, 0},
			{"a", 30 * time.Second, 30 * time.Second}, {"a", time.Minute, 0},
			{"a", time.Hour, 0}, {"a", time.Hour, 0}, {"a", time.Hour, time.Minute}, // no more than the burst
			{"a", 0, time.Minute}, {"a", time.Minute, 0}, // a clock that is set back gives nothing, and blocks nobody
		} {
			require.NoError(t, nodes[i%2].Update(t.Context(), func(tx dispatch.Tx) error {
				wait, err := dispatch.NewSharedLimiter(1, 2).Take(clockedTx{tx, start.Add(step.at)}, step.caller)
				assert.Equal(t, step.wait, wait, "step %d", i)
				return err
			}))
		}
	})
}
