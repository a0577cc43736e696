package store

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"sort"

	"github.com/sovereignty-go/protocol/internal/sqldb"
)

// lastShared returns the last row that a backup's log and a live one have in
// common. A row's hash covers all before it, so it bisects. A row that either
// has pruned counts as shared.
func lastShared(ctx context.Context, backup, live Backup) (id int64, err error) {
	then, err := sqldb.OpenFile(backup.Path, asBackup)
	if err != nil {
		return 0, err
	}
	defer then.Close()
	now, err := sqldb.OpenFile(live.Path, asLive)
	if err != nil {
		return 0, err
	}
	defer now.Close()
	hashAt := func(db *sql.DB, id int) (hash []byte) {
		if failure := db.QueryRowContext(ctx, "SELECT hash FROM dispatch_event WHERE id = $1", id).Scan(&hash); !errors.Is(failure, sql.ErrNoRows) {
			err = cmp.Or(err, failure)
		}
		return hash
	}
	shared := sort.Search(int(min(backup.Head, live.Head)), func(before int) bool {
		a, b := hashAt(then, before+1), hashAt(now, before+1)
		return a != nil && b != nil && !bytes.Equal(a, b)
	})
	return int64(shared), err
}
