package store_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/store"
	"github.com/sovereignty-go/protocol/internal/sqldb/sqltest"
)

func (s *site) restore(backup store.Backup) []store.Stake {
	return must(store.Restore(s.t.Context(), store.RestoreOptions{Backup: backup.Path, Database: s.location, Keys: s.folder, Apply: true})).AtStake
}

func TestALostRevocationIsNotCalledKept(t *testing.T) {
	s := &site{t: t, location: sqltest.SQLite(t), folder: t.TempDir()}
	_, db := s.board(dispatch.Options{})
	older := must(db.Backup(t.Context(), t.TempDir(), nil))
	must(db.AddKey(t.Context(), "ci"))
	grant(t, db, time.Hour)
	id := must(db.Authority(t.Context())).Mandates[0].Last().ID.String()
	newer := must(db.Backup(t.Context(), t.TempDir(), nil))
	require.NoError(t, db.RevokeKey(t.Context(), "ci"))
	require.NoError(t, db.RevokeMandate(t.Context(), id))
	require.NoError(t, db.Close())
	require.NoError(t, os.Remove(s.location))

	s.restore(older)
	const change = "works again, even if it was revoked"
	assert.Subset(t, s.restore(newer), []store.Stake{{What: "key ci", Change: change}, {What: "mandate " + id, Change: change}})
}

func TestADivergedLogIsAtStake(t *testing.T) {
	s, folder := &site{t: t, location: sqltest.SQLite(t), folder: t.TempDir()}, t.TempDir()
	board, db := s.board(dispatch.Options{})
	older := must(db.Backup(t.Context(), t.TempDir(), nil))
	for _, key := range []string{"a", "b", "c"} {
		board.Dispatch(t.Context(), ci, keyed(key))
	}
	newer := must(db.Backup(t.Context(), folder, nil))
	assert.False(t, must(db.Durability(t.Context(), folder)).Diverged)
	require.NoError(t, db.Close())
	s.restore(older)

	db = s.open()
	var d store.Durability
	for rows := range int64(8) { // shorter than the backup's log, as long, and longer
		d = must(db.Durability(t.Context(), folder))
		assert.True(t, d.Diverged)
		assert.Equal(t, rows+1, d.RowsSince)
		assert.Contains(t, d.AtStake[len(d.AtStake)-1].Change, "diverged")
		require.NoError(t, db.Update(t.Context(), func(tx dispatch.Tx) error { return tx.Append(&dispatch.Event{Kind: dispatch.EventChange}) }))
	}
	d = must(db.Durability(t.Context(), folder))
	require.NoError(t, db.Close())
	assert.Equal(t, d.AtStake, s.restore(newer))
}
