package sqldb_test

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/internal/sqldb"
	"github.com/sovereignty-go/protocol/internal/sqldb/sqltest"
)

func TestAQueuedWriteIsKeptExactlyIfItsWriterIsToldSo(t *testing.T) {
	sqltest.Each(t, func(t *testing.T, location string) {
		db := open(t, location, create, sqldb.Component{Name: "queue", Migrations: []string{"CREATE TABLE numbers (n BIGINT PRIMARY KEY);"}})
		var kept [400]atomic.Bool
		for wave := range 40 {
			var group sync.WaitGroup
			for n := wave * 10; n < wave*10+10; n++ {
				group.Go(func() {
					kept[n].Store(nil == db.Write(t.Context(), func(tx *sqldb.Tx) error {
						_ = tx.Queue("INSERT INTO numbers VALUES ($1)", n)
						switch {
						case n%23 == 0: // it fails after its writer has returned
							return tx.Queue("INSERT INTO numbers VALUES ($1)", n)
						case n%5 == 0:
							return errors.New("refused")
						case n%3 == 0:
							found, err := tx.Row("SELECT n FROM numbers WHERE n = $1", sqldb.Args{n}, new(int))
							assert.Equal(t, err == nil, found)
						}
						return nil
					}))
				})
			}
			group.Wait()
		}
		require.NoError(t, db.Read(t.Context(), func(tx *sqldb.Tx) error {
			for n := range kept {
				found, _ := tx.Row("SELECT n FROM numbers WHERE n = $1", sqldb.Args{n}, new(int))
				assert.Equal(t, kept[n].Load(), found, n)
				assert.False(t, found && (n%23 == 0 || n%5 == 0), n)
			}
			return nil
		}))
		assert.True(t, kept[11].Load(), "its wave has no failing statement")
	})
}
