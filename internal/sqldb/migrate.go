package sqldb

import (
	"context"
	"errors"
	"fmt"
)

// Component is one owner of tables, with a format version of its own.
type Component struct {
	Name string
	// Migrations lead from each version to the next; their number is the
	// current version. Each holds statements that end in semicolons. One that
	// has been released never changes. Three words stand for what differs:
	//
	//	{blob}       the type of bytes
	//	{sequence}   a 64-bit primary key, whose values the caller gives
	//	{clustered}  after a table's ")": store its rows in its primary key
	Migrations []string
	// Additive tables are made whenever they are missing, without [Options.Create].
	Additive bool
}

const formatTable = "sovereignty_format"

// versions reads the version of each component, and refuses a newer one. Every
// transaction does so, since another process may migrate at any time.
func (db *DB) versions(tx *Tx) (map[string]int, error) {
	var (
		name    string
		version int
	)
	stored := make(map[string]int)
	err := tx.Each("SELECT component, version FROM "+formatTable, nil, []any{&name, &version}, func() error {
		stored[name] = version
		return nil
	})
	for _, c := range db.components {
		if known := len(c.Migrations); stored[c.Name] > known || stored[c.Name] < 0 {
			return nil, fmt.Errorf("%w: its %s format is %d, and this program knows up to %d; upgrade the program", ErrNewer, c.Name, stored[c.Name], known)
		}
	}
	return stored, err
}

// survey is versions for a database that may be empty. It reports whether
// anything is left to migrate.
func (db *DB) survey(tx *Tx, create bool) (stored map[string]int, behind bool, err error) {
	var tables int
	if _, err = tx.Row(db.dialect.hasTable(), Args{formatTable}, &tables); err == nil && tables > 0 {
		stored, err = db.versions(tx)
	}
	if err != nil {
		return nil, false, err
	}
	for _, c := range db.components {
		if stored[c.Name] == 0 && !create && !c.Additive {
			return nil, false, fmt.Errorf("%w: it has no %s tables", ErrMissing, c.Name)
		}
		behind = behind || stored[c.Name] < len(c.Migrations)
	}
	return stored, behind || tables == 0, nil
}

// migrate looks before it takes the write lock, and again under it. All the
// migrations are one transaction.
func (db *DB) migrate(ctx context.Context, create bool) error {
	var behind bool
	err := db.alone(ctx, false, func(tx *Tx) (err error) {
		_, behind, err = db.survey(tx, create)
		return err
	})
	if err == nil && behind && db.readOnly {
		return errors.New("it is in an older format: open it, or a copy, for writing once to bring it up to date")
	}
	if err != nil || db.readOnly {
		return err
	}
	preparing, cancel := context.WithTimeout(ctx, db.timeout)
	defer cancel()
	if err := db.dialect.prepare(preparing, db.pool); err != nil || !behind {
		return unavailable(err)
	}
	return db.alone(ctx, true, func(tx *Tx) error {
		stored, _, err := db.survey(tx, create)
		if err != nil {
			return err
		}
		// The transaction keeps its first error, and then runs nothing more.
		_, _ = tx.Exec("CREATE TABLE IF NOT EXISTS " + formatTable + " (component TEXT PRIMARY KEY, version BIGINT NOT NULL)")
		for _, c := range db.components {
			for version := stored[c.Name]; version < len(c.Migrations); version++ {
				_, _ = tx.Exec(db.dialect.types().Replace(c.Migrations[version]))
				_, _ = tx.Exec("INSERT INTO "+formatTable+" VALUES ($1, $2) ON CONFLICT (component) DO UPDATE SET version = $2", c.Name, version+1)
			}
		}
		return nil
	})
}
