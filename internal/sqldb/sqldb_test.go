package sqldb_test

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/internal/sqldb"
	"github.com/sovereignty-go/protocol/internal/sqldb/sqltest"
)

var (
	first = sqldb.Component{Name: "notes", Migrations: []string{
		`CREATE TABLE notes (n {sequence}, body {blob}); CREATE TABLE tags (tag TEXT PRIMARY KEY) {clustered};`,
	}}
	second = sqldb.Component{Name: "notes", Migrations: []string{first.Migrations[0], `INSERT INTO notes (n) VALUES (1);`}}
	other  = sqldb.Component{Name: "other", Migrations: []string{`CREATE TABLE other (n BIGINT);`}}
	create = sqldb.Options{Create: true, Timeout: time.Minute}
)

func open(t *testing.T, location string, options sqldb.Options, components ...sqldb.Component) *sqldb.DB {
	db, err := sqldb.Open(t.Context(), location, options, components...)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	return db
}

func count(t *testing.T, db *sqldb.DB) (n int) {
	require.NoError(t, db.Read(t.Context(), func(tx *sqldb.Tx) error {
		_, err := tx.Row("SELECT count(*) FROM notes", nil, &n)
		return err
	}))
	return n
}

// appendNote is right only if writers take turns.
func appendNote(tx *sqldb.Tx) error {
	var last int64
	_, _ = tx.Row("SELECT coalesce(max(n), 0) FROM notes", nil, &last)
	_, err := tx.Exec("INSERT INTO notes VALUES ($2, $1)", make([]byte, 2000), last+1)
	return err
}

func TestWritersTakeTurnsAndFailAlone(t *testing.T) {
	sqltest.Each(t, func(t *testing.T, location string) {
		dbs := []*sqldb.DB{open(t, location, create, first), open(t, location, create, first)}
		refused := errors.New("refused")
		var group sync.WaitGroup
		for i := range 400 {
			group.Go(func() {
				write := func(then func(*sqldb.Tx) error) error {
					return dbs[i/4%2].Write(t.Context(), func(tx *sqldb.Tx) error { return errors.Join(appendNote(tx), then(tx)) })
				}
				switch i % 4 {
				case 0:
					assert.NoError(t, write(func(*sqldb.Tx) error { return nil }))
				case 1:
					assert.ErrorIs(t, write(func(*sqldb.Tx) error { return refused }), refused)
				case 2:
					assert.Panics(t, func() { _ = write(func(*sqldb.Tx) error { panic("in a job") }) })
				case 3:
					assert.ErrorIs(t, write(func(tx *sqldb.Tx) error {
						_, _ = tx.Exec("INSERT INTO notes (n) VALUES (1)")
						return nil
					}), sqldb.ErrUnavailable, "an ignored error still fails the job")
				}
			})
		}
		group.Wait()
		assert.Equal(t, 100, count(t, dbs[0]))
	})
}

func TestWhatIsRememberedIsNeverStale(t *testing.T) {
	sqltest.Each(t, func(t *testing.T, location string) {
		dbs := []*sqldb.DB{open(t, location, create, first), open(t, location, create, first)}
		var group sync.WaitGroup
		for i := range 300 {
			group.Go(func() {
				err := dbs[i%2].Write(t.Context(), func(tx *sqldb.Tx) error {
					var stored int
					_, _ = tx.Row("SELECT count(*) FROM notes", nil, &stored)
					assert.Contains(t, []any{nil, stored}, tx.Recall("count"))
					tx.Remember("count", stored+1)
					if err := appendNote(tx); err != nil || i%3 != 0 {
						return err
					}
					return errors.New("refused")
				})
				assert.Equal(t, i%3 == 0, err != nil)
			})
		}
		group.Wait()
	})
}

func TestConcurrentStartsMigrateOnce(t *testing.T) {
	sqltest.Each(t, func(t *testing.T, location string) {
		var group sync.WaitGroup
		for range 16 {
			group.Go(func() {
				if db, err := sqldb.Open(t.Context(), location, create, second, other); assert.NoError(t, err) {
					assert.NoError(t, db.Close())
				}
			})
		}
		group.Wait()
		assert.Equal(t, 1, count(t, open(t, location, sqldb.Options{}, second)))
	})
}

func TestNewerDatabaseIsRefusedUntouched(t *testing.T) {
	sqltest.Each(t, func(t *testing.T, location string) {
		running := open(t, location, create, first)
		require.NoError(t, open(t, location, create, second).Close())
		assert.ErrorIs(t, running.Write(t.Context(), appendNote), sqldb.ErrNewer)
		assert.ErrorIs(t, running.Read(t.Context(), appendNote), sqldb.ErrNewer)
		require.NoError(t, running.Close())

		before, _ := os.ReadFile(location)
		_, err := sqldb.Open(t.Context(), location, create, other, first)
		assert.ErrorIs(t, err, sqldb.ErrNewer)
		after, _ := os.ReadFile(location)
		assert.Equal(t, before, after)
		_, err = sqldb.Open(t.Context(), location, sqldb.Options{}, other)
		assert.ErrorIs(t, err, sqldb.ErrMissing)
	})
}

func TestFailedMigrationChangesNothing(t *testing.T) {
	sqltest.Each(t, func(t *testing.T, location string) {
		db := open(t, location, create, first)
		_, err := sqldb.Open(t.Context(), location, create, second, sqldb.Component{Name: "bad", Migrations: []string{"CREATE NONSENSE;"}})
		require.Error(t, err)
		assert.Zero(t, count(t, db))
	})
}

func TestLockedDatabaseFailsAndRecovers(t *testing.T) {
	sqltest.Each(t, func(t *testing.T, location string) {
		holder := open(t, location, create, first)
		var waiter *sqldb.DB
		// On a busy machine, so short a timeout can pass with no lock held.
		eventually := func(try func() error) {
			require.Eventually(t, func() bool { return try() == nil }, time.Minute, time.Millisecond)
		}
		eventually(func() (err error) {
			waiter, err = sqldb.Open(t.Context(), location, sqldb.Options{Timeout: 300 * time.Millisecond}, first)
			return err
		})
		require.NoError(t, holder.Write(t.Context(), func(*sqldb.Tx) error {
			assert.ErrorIs(t, waiter.Write(t.Context(), appendNote), sqldb.ErrUnavailable)
			ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
			defer cancel()
			assert.ErrorIs(t, waiter.Write(ctx, appendNote), context.DeadlineExceeded)
			assert.NoError(t, holder.Read(t.Context(), func(*sqldb.Tx) error { return nil }))
			return nil
		}))
		eventually(func() error { return waiter.Write(t.Context(), func(*sqldb.Tx) error { return nil }) })
		assert.Zero(t, count(t, holder), "a write that gave up never runs")
		require.NoError(t, waiter.Close())
		assert.ErrorIs(t, waiter.Write(t.Context(), appendNote), sqldb.ErrUnavailable)
	})
}

func TestFullDatabaseKeepsWhatItAcknowledged(t *testing.T) {
	db := open(t, sqltest.SQLite(t), create, first)
	require.NoError(t, db.Write(t.Context(), func(tx *sqldb.Tx) error {
		_, err := tx.Exec("PRAGMA max_page_count = 30")
		return err
	}))
	results := make(chan error)
	for range 200 {
		go func() { results <- db.Write(t.Context(), appendNote) }()
	}
	kept := 0
	for range 200 {
		if err := <-results; err == nil {
			kept++
		} else {
			assert.ErrorIs(t, err, sqldb.ErrUnavailable)
		}
	}
	assert.Less(t, kept, 200)
	assert.Equal(t, kept, count(t, db))
}

func TestBrokenConnectionIsReplaced(t *testing.T) {
	location := sqltest.Postgres(t)
	db := open(t, location, create, first)
	var backend int
	require.NoError(t, db.Write(t.Context(), func(tx *sqldb.Tx) error {
		_, err := tx.Row("SELECT pg_backend_pid()", nil, &backend)
		return err
	}))
	require.NoError(t, db.Read(t.Context(), func(tx *sqldb.Tx) error {
		_, err := tx.Row("SELECT pg_terminate_backend($1, 5000)", sqldb.Args{backend}, new(bool))
		return err
	}))
	assert.NoError(t, db.Write(t.Context(), appendNote))
}

func TestMisuseIsRefused(t *testing.T) {
	sqltest.Each(t, func(t *testing.T, location string) {
		db := open(t, location, create, second)
		assert.ErrorContains(t, db.Read(t.Context(), appendNote), "reading transaction")
		var kept *sqldb.Tx
		assert.ErrorContains(t, db.Write(t.Context(), func(tx *sqldb.Tx) error {
			kept = tx
			return tx.Each("SELECT n FROM notes", nil, []any{new(int)}, func() error { return appendNote(tx) })
		}), "inside Each")
		assert.ErrorContains(t, appendNote(kept), "has ended")
		assert.False(t, kept.Now().IsZero())
	})
}

func TestSQLiteFileIsPrivateAndDurable(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a #%20&b.sqlite")
	_, err := sqldb.Open(t.Context(), path, sqldb.Options{}, first)
	require.ErrorIs(t, err, sqldb.ErrMissing)
	require.NoFileExists(t, path)

	var journal, synchronous string
	require.NoError(t, open(t, path, create, first).Write(t.Context(), func(tx *sqldb.Tx) error {
		_, err := tx.Row("SELECT * FROM pragma_journal_mode, pragma_synchronous", nil, &journal, &synchronous)
		return err
	}))
	assert.Equal(t, []string{"wal", "2"}, []string{journal, synchronous})
	for _, suffix := range []string{"", "-wal", "-shm"} {
		info, err := os.Stat(path + suffix)
		require.NoError(t, err)
		assert.True(t, runtime.GOOS == "windows" || info.Mode().Perm() == 0o600, suffix)
	}
}

func TestErrorsHoldNoPassword(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	host := silent.Addr().String()
	for _, location := range []string{
		"postgres://me:hunter2@" + host + "/db", "postgres://" + host + "/db?password=hunter2", "postgres://me:hunter2@" + host + "/db?sslmode=x",
		"postgres://me:1/hunter2@" + host, "postgres://me:a@hunter2@" + host, "postgres://me:%hunter2@" + host,
		"mysql://me:hunter2@" + host, "host=db password=hunter2",
	} {
		_, err := sqldb.Open(t.Context(), location, sqldb.Options{Create: true, Timeout: 50 * time.Millisecond}, first)
		require.Error(t, err)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestConnectionStringsAreNotFileNames(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, location := range []string{
		"", " ", "-", "host=db dbname=gate", "dbname = gate", "host=/run/postgresql", "Data Source=gate.db", "file:au.db", ":memory:",
		"sqlite:gate.db", "postgres:gate", "db:5432", "POSTGRES://db/gate", "gate.db?mode=ro", "./gate.db?_pragma=x",
	} {
		_, err := sqldb.Open(t.Context(), location, create, first)
		assert.ErrorContains(t, err, "no other kind of connection string", location)
	}
	made, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Empty(t, made)
	open(t, "./a=b.db", create, first)
}

func TestReadOnlySeesAWriterAndCannotWrite(t *testing.T) {
	sqltest.Each(t, func(t *testing.T, location string) {
		readOnly := sqldb.Options{ReadOnly: true, Create: true}
		_, err := sqldb.Open(t.Context(), location, readOnly, first)
		require.ErrorIs(t, err, sqldb.ErrMissing)
		writer := open(t, location, create, first)
		reader := open(t, location, readOnly, first)
		require.NoError(t, writer.Write(t.Context(), appendNote))
		assert.ErrorContains(t, reader.Write(t.Context(), appendNote), "reading only")
		assert.Equal(t, 1, count(t, reader))
		_, err = sqldb.Open(t.Context(), location, readOnly, second)
		assert.ErrorContains(t, err, "older format")
	})
}

func TestReadOnlyCopyIsReadAndLeftAlone(t *testing.T) {
	for _, mode := range []os.FileMode{0o400, 0o600} {
		location := sqltest.SQLite(t)
		folder, writer := filepath.Dir(location), open(t, location, create, first)
		require.NoError(t, errors.Join(writer.Write(t.Context(), appendNote), writer.Close(), os.Chmod(location, mode), os.Chmod(folder, 0o500)))
		t.Cleanup(func() { assert.NoError(t, os.Chmod(folder, 0o700)) })
		reader := open(t, location, sqldb.Options{ReadOnly: true}, first)
		assert.Equal(t, 1, count(t, reader))
		if mode == 0o400 {
			assert.NoFileExists(t, location+"-shm")
			require.NoError(t, os.Chtimes(location, time.Time{}, time.Unix(1e9, 0)))
			assert.ErrorContains(t, reader.Read(t.Context(), func(*sqldb.Tx) error { return nil }), "changed while")
		}
	}
}
