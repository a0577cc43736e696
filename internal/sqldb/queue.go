package sqldb

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// maxQueued bounds the statements that wait to be sent.
const maxQueued = 512

// Queue is [Tx.Exec] for a statement that can fail only if the database does.
// PostgreSQL is sent it with the next query, which saves a round trip under the
// write lock. If it then fails, so does every writer that shares the commit.
func (tx *Tx) Queue(query string, args ...any) error {
	s := tx.session
	if s.db.path != "" || !tx.write || s.queue.Len() >= maxQueued {
		_, err := tx.Exec(query, args...)
		return err
	}
	if err := tx.ready(); err != nil {
		return err
	}
	kept := make(Args, len(args))
	for i, arg := range args {
		if data, ok := arg.([]byte); ok {
			arg = bytes.Clone(data)
		}
		kept[i] = arg
	}
	s.queue.Queue(query, kept...)
	return nil
}

// send sends the queued statements, and with them a query if read is set. The
// writers that queued them may have returned, so their failure stays with the
// session until it rolls back.
func (s *session) send(ctx context.Context, query string, args Args, read func(pgx.Rows)) error {
	batch, queued := s.queue, s.queue.Len()
	if s.queue = (pgx.Batch{}); s.failed != nil || queued == 0 {
		return s.failed
	}
	if read != nil {
		batch.Queue(query, args...)
	}
	sent := false
	err := withPgx(s.conn, func(conn *pgx.Conn) error {
		results := conn.SendBatch(ctx, &batch)
		defer results.Close()
		for range queued {
			if _, err := results.Exec(); err != nil {
				return err
			}
		}
		if sent = true; read == nil {
			return results.Close()
		}
		rows, err := results.Query()
		if err == nil {
			defer rows.Close()
			read(rows)
			rows.Close()
		}
		return cmp.Or(err, results.Close())
	})
	if !sent {
		s.failed = err
	}
	return err
}

func withPgx(conn *sql.Conn, fn func(*pgx.Conn) error) error {
	return conn.Raw(func(driver any) error { return fn(driver.(*stdlib.Conn).Conn()) })
}
