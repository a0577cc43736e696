// Package sqltest gives tests an empty database of each kind.
package sqltest

import (
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // registers "pgx"
	"github.com/stretchr/testify/require"
)

// Each runs a test on an empty SQLite database, and on an empty PostgreSQL one.
func Each(t *testing.T, test func(t *testing.T, location string)) {
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}

// SQLite returns the path of a file that does not exist yet.
func SQLite(t testing.TB) string { return filepath.Join(t.TempDir(), "test.sqlite") }

// Postgres returns the URL of a new schema on the server that
// SOVEREIGNTY_TEST_POSTGRES names. Without one, it skips the test.
func Postgres(t testing.TB) string {
	server := os.Getenv("SOVEREIGNTY_TEST_POSTGRES")
	if server == "" {
		t.Skip("SOVEREIGNTY_TEST_POSTGRES is not set; '. .ci/postgres' starts a server")
	}
	admin, err := sql.Open("pgx", server)
	require.NoError(t, err)
	schema := "test_" + strings.ToLower(rand.Text())
	_, err = admin.Exec("CREATE SCHEMA " + schema)
	require.NoError(t, err)
	t.Cleanup(func() {
		defer admin.Close()
		_, err := admin.Exec("DROP SCHEMA " + schema + " CASCADE")
		require.NoError(t, err)
	})
	location, err := url.Parse(server)
	require.NoError(t, err)
	query := location.Query()
	query.Set("search_path", schema)
	location.RawQuery = query.Encode()
	return location.String()
}
