package sqldb

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// openToRead opens a SQLite file that may be in use, or may be a copy beside
// which nothing can be written. SQLite's locks live in side files, so a copy
// that has none is read without locks, and watched for changes.
func (db *DB) openToRead(ctx context.Context) error {
	path, err := filepath.EvalSymlinks(db.path) // the side files are beside the real one
	if err != nil {
		return err
	}
	file, err := os.Stat(path)
	if err != nil {
		return err
	}
	log, err := os.Stat(path + "-wal")
	logged := err == nil && log.Size() > 0
	// Side files take the file's mode, so read-only ones would be left to bar a later writer.
	if logged || file.Mode()&0o200 != 0 {
		if err := db.connect(url.Values{"mode": {"ro"}}); err != nil {
			return err
		}
		err := db.pool.QueryRowContext(ctx, "PRAGMA schema_version").Scan(new(int))
		if failure, ok := errors.AsType[*sqlite.Error](err); !ok || failure.Code()&0xff != codes.SQLITE_READONLY && failure.Code()&0xff != codes.SQLITE_CANTOPEN {
			return nil // any other failure comes again at the first read
		}
		if _ = db.pool.Close(); logged {
			return fmt.Errorf("%[1]s: part of it is in %[1]s-wal, which needs %[1]s-shm or a folder that can be written: %[2]w", db.name, unavailable(err))
		}
	}
	db.unlocked = file
	return db.connect(url.Values{"mode": {"ro"}, "immutable": {"1"}})
}

// checkUnchanged refuses what was read without locks while another process wrote.
func (db *DB) checkUnchanged() error {
	if db.unlocked == nil {
		return nil
	}
	file, err := os.Stat(db.path)
	if err == nil && (file.Size() != db.unlocked.Size() || !file.ModTime().Equal(db.unlocked.ModTime())) {
		err = errors.New("it changed while it was read without locks; try again, or use a copy")
	}
	return unavailable(err)
}
