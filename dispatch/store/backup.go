package store

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/sovereignty-go/protocol/internal/sqldb"
	"github.com/sovereignty-go/protocol/keys"
)

const (
	settingAuditKey = "audit_key" // in a backup, so that damage can be found with no other file
	backupSuffix    = ".sqlite"
	stampLayout     = "20060102T150405Z"
)

var errPostgres = errors.New("this works on SQLite files: for PostgreSQL use pg_dump and pg_restore")

// Backup describes a backup file.
type Backup struct {
	Path  string    `json:"path"`
	Bytes int64     `json:"bytes"`
	Time  time.Time `json:"ts"`         // of its last audit row
	Head  int64     `json:"last_event"` // that row's id
}

// The ways to open a file.
const (
	asLive   = "mode=ro&_pragma=busy_timeout(5000)"
	asBackup = "mode=ro&immutable=1" // takes no lock, and makes no side file
)

// Backup writes one snapshot of a SQLite database to a new, private file in a
// folder, while others go on writing. The file gets its name only once it is
// whole and on disk. It does not hold the keys.
func (s *Store) Backup(ctx context.Context, folder string, progress Progress) (b Backup, err error) {
	switch {
	case s.db.Path() == "":
		return b, errPostgres
	case s.secrets == nil || s.readOnly:
		return b, errReadOnly
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return b, err
	}
	stamp := time.Now().UTC().Format(stampLayout)
	file, err := os.CreateTemp(folder, ".partial-*")
	if err != nil {
		return b, err
	}
	defer removeDatabase(file.Name())
	if err := cmp.Or(s.snapshot(ctx, file, progress), file.Close()); err != nil {
		return b, fmt.Errorf("copying %s: %w", s, err)
	}
	if err := s.signCopy(ctx, file.Name()); err != nil {
		return b, err
	}
	path := freeName(filepath.Join(folder, "sbd-"+stamp), backupSuffix)
	if err := moveDurably(file.Name(), path); err != nil {
		return b, err
	}
	state, err := readState(ctx, path, asBackup)
	return state.Backup, err
}

// snapshot flushes as it goes: one large flush would stall the server's commits.
func (s *Store) snapshot(ctx context.Context, to *os.File, progress Progress) error {
	source, err := sqldb.OpenFile(s.db.Path(), asLive)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := filepath.Abs(to.Name())
	if err != nil {
		return err
	}
	done := make(chan error)
	go func() {
		_, err := source.ExecContext(ctx, "VACUUM INTO $1", target)
		done <- err
	}()
	var flushed error
	for ticks := time.Tick(50 * time.Millisecond); ; {
		select {
		case err := <-done:
			return cmp.Or(err, flushed, to.Sync())
		case <-ticks:
			flushed = cmp.Or(flushed, to.Sync())
			if info, err := to.Stat(); err == nil {
				progress.say("copied %d MB", info.Size()/1e6)
			}
		}
	}
}

// signCopy signs the rows that had no checkpoint yet when the copy was made.
func (s *Store) signCopy(ctx context.Context, path string) error {
	copied, err := open(ctx, path, Options{})
	if err != nil {
		return err
	}
	copied.secrets = s.secrets
	err = copied.write(ctx, func(tx *sqldb.Tx) error {
		return putSetting(tx, settingAuditKey, keys.FormatPublic(s.secrets.public()))
	})
	return cmp.Or(err, copied.signHead(ctx), copied.Close())
}

func freeName(start, end string) string {
	name := start + end
	for n := 2; ; n++ {
		if _, err := os.Lstat(name); err != nil {
			return name
		}
		name = fmt.Sprintf("%s_%d%s", start, n, end)
	}
}

func moveDurably(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(to))
	if err != nil {
		return err
	}
	_ = folder.Sync() // Windows cannot
	return folder.Close()
}

func removeDatabase(path string) {
	for _, side := range []string{"", "-wal", "-shm", "-journal"} {
		_ = os.Remove(path + side)
	}
}

// CheckedBackup describes a backup that is whole, and whose audit log verifies.
type CheckedBackup struct {
	Backup
	Audit Audit `json:"audit"`
	// Authentic is false if the log was checked with the key that the backup
	// itself names. That finds damage, but not forgery.
	Authentic bool `json:"authentic"`
}

// CheckBackup tries a restore in a temporary folder, and only reads the backup.
// The key is the audit log's, and may be nil.
func CheckBackup(ctx context.Context, path string, key ed25519.PublicKey, progress Progress) (c CheckedBackup, err error) {
	staged, err := stage(ctx, path, os.TempDir(), "sbd-check", progress)
	if err != nil {
		return c, err
	}
	defer removeDatabase(staged)
	state, err := readState(ctx, path, asBackup)
	if err != nil {
		return c, err
	}
	c.Backup, c.Authentic = state.Backup, key != nil
	if key == nil {
		if key, err = keys.ParsePublic([]byte(state.auditKey)); err != nil {
			return c, fmt.Errorf("%s names no audit key, so give one", path)
		}
	}
	c.Audit, err = verifyCopy(ctx, staged, "", key, progress)
	return c, err
}

// stage copies a backup into a folder, and has SQLite check every page.
func stage(ctx context.Context, path, folder, prefix string, progress Progress) (staged string, err error) {
	if log, err := os.Stat(path + "-wal"); err == nil && log.Size() > 0 {
		return "", fmt.Errorf("%s is a database in use, or was copied from one: part of it is in its -wal file", path)
	}
	if _, err := readState(ctx, path, asBackup); err != nil {
		return "", err
	}
	from, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer from.Close()
	to, err := os.CreateTemp(folder, prefix+".partial-*")
	if err != nil {
		return "", err
	}
	progress.say("checking every page")
	_, err = io.Copy(to, from)
	if err = cmp.Or(err, to.Sync(), to.Close()); err == nil {
		if err = checkPages(ctx, to.Name()); err != nil {
			err = fmt.Errorf("%s is damaged: %w", path, err)
		}
	}
	if err != nil {
		removeDatabase(to.Name())
	}
	return to.Name(), err
}

func checkPages(ctx context.Context, path string) error {
	db, err := sqldb.OpenFile(path, asBackup)
	if err != nil {
		return err
	}
	defer db.Close()
	var verdict string
	if err := db.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return errors.New(verdict)
}

// verifyCopy opens a staged copy as a server would, and verifies its log with the
// keys in a folder, or else with a public key.
func verifyCopy(ctx context.Context, path, folder string, key ed25519.PublicKey, progress Progress) (Audit, error) {
	s, err := open(ctx, path, Options{Keys: folder})
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; a backup holds no keys, so put them back first", err)
	}
	if err != nil {
		return Audit{}, err
	}
	if s.secrets != nil {
		key = s.secrets.public()
	}
	progress.say("verifying the audit log")
	_, unusable := s.Fleet(ctx)
	audit, err := s.Verify(ctx, key)
	return audit, cmp.Or(err, unusable, s.Close())
}
