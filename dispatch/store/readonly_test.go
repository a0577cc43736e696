package store_test

import (
	"io/fs"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/store"
	"github.com/sovereignty-go/protocol/internal/sqldb"
	"github.com/sovereignty-go/protocol/internal/sqldb/sqltest"
)

// The file has neither summaries nor a write-ahead log, and gets neither.
func TestReadingChangesNoByte(t *testing.T) {
	s := &site{t: t, location: sqltest.SQLite(t), folder: t.TempDir()}
	db := s.open()
	require.NoError(t, db.Update(t.Context(), func(tx dispatch.Tx) (err error) {
		for i := 0; err == nil && i < 2100; i++ {
			err = tx.Append(&dispatch.Event{Kind: dispatch.EventForward, Target: "echo"})
		}
		return err
	}))
	want := must(db.Tally(t.Context(), time.Time{}))
	require.NoError(t, db.Close())
	file := must(sqldb.OpenFile(s.location, "mode=rw"))
	var summaries int
	require.NoError(t, file.QueryRowContext(t.Context(), "SELECT count(*) FROM dispatch_summary").Scan(&summaries))
	assert.Equal(t, 1, summaries, "a summary is written with its rows")
	must(file.ExecContext(t.Context(), "DROP TABLE dispatch_summary; DELETE FROM sovereignty_format WHERE component = 'dispatch_summary'; PRAGMA journal_mode = DELETE"))
	require.NoError(t, file.Close())
	original := must(os.ReadFile(s.location))

	for mode, options := range map[fs.FileMode]store.Options{0o600: {}, 0o400: {}, 0o640: {Keys: s.folder, ReadOnly: true}} {
		require.NoError(t, os.Chmod(s.location, mode))
		db := must(store.Open(t.Context(), s.location, options))
		assert.Equal(t, want, must(db.Tally(t.Context(), time.Time{})))
		found := 0
		must(db.Search(t.Context(), store.Query{Target: "echo"}, func(*dispatch.Event) error { found++; return nil }))
		assert.Equal(t, 2100, found)
		assert.EqualValues(t, 2100, must(db.Verify(t.Context(), s.public())).Events)
		assert.Error(t, db.PutRule(t.Context(), dispatch.Rule{Caller: "*", Target: "*"}))
		require.NoError(t, db.Close())
		assert.Equal(t, original, must(os.ReadFile(s.location)))
		assert.NoFileExists(t, s.location+"-wal")
	}
}
