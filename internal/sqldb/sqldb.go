// Package sqldb runs one body of SQL on SQLite or PostgreSQL. Several
// components can share a database, and a transaction.
//
// Start with [Open], then [DB.Write] and [DB.Read]. Write statements with $1,
// $2 and so on, and keep to what both databases understand.
package sqldb

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"time"
)

// DefaultTimeout is how long a transaction waits for its turn.
const DefaultTimeout = 5 * time.Second

var (
	// ErrUnavailable is in every error that comes from the database, and not
	// from the function that a transaction ran.
	ErrUnavailable = errors.New("the database is unavailable")
	// ErrNewer is the error for a database that a later version has migrated.
	ErrNewer = errors.New("the database was written by a newer version")
	// ErrMissing is the error for a database that [Options.Create] would have set up.
	ErrMissing = errors.New("the database has not been set up")
)

// Options says how to open a database.
type Options struct {
	// Create makes the SQLite file, and the tables of a component that has none.
	Create bool
	// ReadOnly needs no write access. Nothing is created or migrated, and [DB.Write] fails.
	ReadOnly bool
	// Timeout bounds the wait for a connection or a lock. Zero means [DefaultTimeout].
	Timeout time.Duration
}

// A dialect is what differs between the two databases.
type dialect interface {
	// begin starts a transaction, and returns the database's time. A writing
	// one holds the database's one write lock, and reads the time under it.
	begin(ctx context.Context, conn *sql.Conn, write bool) (time.Time, error)
	// prepare makes the lasting settings, once the format is known to be ours.
	prepare(ctx context.Context, pool *sql.DB) error
	// hasTable is a query that counts the tables named $1.
	hasTable() string
	types() *strings.Replacer
}

// DB is an open database. It is safe for concurrent use, and other processes
// may have the same database open.
type DB struct {
	pool       *sql.DB
	dialect    dialect
	name, path string
	timeout    time.Duration
	readOnly   bool
	unlocked   fs.FileInfo // the SQLite file as it was, if it is read without locks
	components []Component

	jobs            chan *job
	closing, closed chan struct{}
	close           sync.Once
}

// Open opens a SQLite file, or PostgreSQL for a postgres:// URL, and brings
// each component's tables up to date. If any component is newer in the database
// than here, nothing is changed and the error is [ErrNewer]. No error repeats a
// password.
func Open(ctx context.Context, location string, options Options, components ...Component) (*DB, error) {
	db := &DB{
		timeout: cmp.Or(options.Timeout, DefaultTimeout), readOnly: options.ReadOnly, components: components,
		jobs: make(chan *job, maxGroup), closing: make(chan struct{}), closed: make(chan struct{}),
	}
	create := options.Create && !options.ReadOnly
	var err error
	switch {
	case IsPostgres(location):
		err = db.openPostgres(location)
	case notAPath.MatchString(location):
		err = errors.New("a database is the path of a SQLite file, or a postgres:// URL, and no other kind of connection string; put ./ before a file name with : or = in it")
	default:
		err = db.openSQLite(ctx, location, create)
	}
	if err != nil {
		return nil, err
	}
	db.pool.SetMaxOpenConns(maxConnections)
	db.pool.SetMaxIdleConns(maxConnections)
	if err := db.migrate(ctx, create); err != nil {
		_ = db.pool.Close()
		return nil, fmt.Errorf("%s: %w", db.name, err)
	}
	go db.writer()
	return db, nil
}

const maxConnections = 8

// String names the database, without any password.
func (db *DB) String() string { return db.name }

// Path returns the SQLite file's absolute path, or "" for PostgreSQL.
func (db *DB) Path() string { return db.path }

// Close lets the transaction in progress end, and refuses any more.
func (db *DB) Close() error {
	db.close.Do(func() { close(db.closing) })
	<-db.closed
	return db.pool.Close()
}

// Read runs fn on one snapshot of the database. It does not hold up writers.
// Once it has begun, only ctx bounds it.
func (db *DB) Read(ctx context.Context, fn func(*Tx) error) error {
	err := db.alone(ctx, false, func(tx *Tx) error {
		if _, err := db.versions(tx); err != nil {
			return err
		}
		return fn(tx)
	})
	return cmp.Or(db.checkUnchanged(), err)
}

// alone runs fn in a transaction that it shares with nothing else.
func (db *DB) alone(ctx context.Context, write bool, fn func(*Tx) error) error {
	s := session{db: db}
	defer s.release()
	tx, err := s.begin(ctx, time.Now().Add(db.timeout), write)
	if err != nil {
		return err
	}
	if err := tx.run(fn); err != nil {
		return err
	}
	return s.commit(ctx)
}

func unavailable(err error) error {
	if err == nil || errors.Is(err, ErrUnavailable) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}
