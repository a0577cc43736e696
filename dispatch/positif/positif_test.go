package positif_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/positif"
	"github.com/sovereignty-go/protocol/dispatch/store"
	"github.com/sovereignty-go/protocol/internal/sqldb"
)

// edited returns a copy of the fixture, alone in its folder, after a statement.
func edited(t *testing.T, statement string, args ...any) string {
	t.Helper()
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS("testdata")))
	path := filepath.Join(folder, "positif.db")
	db, err := sqldb.OpenFile(path, "mode=rw&_pragma=journal_mode(WAL)")
	require.NoError(t, err)
	_, err = db.ExecContext(t.Context(), statement, args...)
	require.NoError(t, err)
	require.NoError(t, db.Close())
	return path
}

func TestCallersAreCleaned(t *testing.T) {
	secret := "ghp_" + strings.Repeat("aB3d", 9)
	for node, want := range map[string]string{
		"PC.example.ts.net.":       `^node:pc\.example\.ts\.net$`,
		"pc":                       `^node:pc$`,
		secret:                     `^node:\[REDACTED[^.]*$`,
		secret + ".example.ts.net": `^node:\[REDACTED`,
		"a\x1b[2J\u009b\nb":        `^node:a \[2J  b$`,
		strings.Repeat("a ", 5000): `^node:.{200,301}$`,
	} {
		folder := t.TempDir()
		db, err := store.Open(t.Context(), filepath.Join(folder, "sbd.db"), store.Options{Keys: folder, Create: true})
		require.NoError(t, err)
		_, err = positif.Import(t.Context(), edited(t, "UPDATE event_log SET caller_node = $1", node), db, positif.Options{})
		require.NoError(t, err)
		var callers []string
		require.NoError(t, db.Events(t.Context(), dispatch.EventFilter{}, func(e *dispatch.Event) error { callers = append(callers, e.Caller); return nil }))
		assert.Regexp(t, want, callers[0])
		require.NoError(t, db.Close())
	}
}

func TestRulesAreNamed(t *testing.T) {
	const add = "INSERT INTO policy VALUES (41, 'pc.example.ts.net', NULL, $1, 1, 'any', 1, ''), (42, '*', NULL, '*', 1, 'any', 1, '')"
	r, err := positif.Import(t.Context(), edited(t, add, "__approve__"), nil, positif.Options{})
	require.NoError(t, err)
	var subjects []string
	for _, d := range r.Differences {
		if strings.HasPrefix(d.Subject, "rule ") {
			subjects = append(subjects, d.Subject)
		}
	}
	assert.Equal(t, []string{"rule allow node:pc.example.ts.net to __approve__"}, subjects)

	_, err = positif.Import(t.Context(), edited(t, add, "web"), nil, positif.Options{})
	assert.ErrorContains(t, err, `the row with id 41, for caller "pc.example.ts.net" and target "web"`)
	assert.ErrorContains(t, err, "repeats an earlier rule")
}

func TestNothingIsLeftBesideTheSource(t *testing.T) {
	for _, mode := range []fs.FileMode{0o600, 0o400} {
		path := edited(t, "UPDATE policy SET note = 'x'")
		require.NoError(t, os.Chmod(path, mode))
		before, err := os.ReadFile(path)
		require.NoError(t, err)
		_, err = positif.Import(t.Context(), path, nil, positif.Options{})
		require.NoError(t, err)
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, before, after)
		assert.NoFileExists(t, path+"-wal")
		assert.NoFileExists(t, path+"-shm")
	}
}
