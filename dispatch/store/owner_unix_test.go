//go:build unix

package store_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/internal/sqldb/sqltest"
)

func TestRestoreByRootKeepsTheOwner(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file away")
	}
	s := &site{t: t, location: sqltest.SQLite(t), folder: t.TempDir()}
	db := s.open()
	backup := must(db.Backup(t.Context(), t.TempDir(), nil))
	require.NoError(t, db.Close())
	owner := func() [2]uint32 {
		s.restore(backup)
		stat := must(os.Stat(s.location)).Sys().(*syscall.Stat_t)
		return [2]uint32{stat.Uid, stat.Gid}
	}
	require.NoError(t, os.Chown(s.location, 1234, 2345))
	require.NoError(t, os.Chown(filepath.Dir(s.location), 3456, 4567))
	assert.Equal(t, [2]uint32{1234, 2345}, owner())
	require.NoError(t, os.Remove(s.location))
	assert.Equal(t, [2]uint32{3456, 4567}, owner())
}
