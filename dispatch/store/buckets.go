package store

import (
	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/internal/sqldb"
)

func (tx transaction) Bucket(caller string) (*dispatch.Bucket, error) {
	var (
		tokens float64
		at     int64
	)
	found, err := tx.Row("SELECT tokens, at FROM dispatch_bucket WHERE caller = $1", sqldb.Args{caller}, &tokens, &at)
	if !found || err != nil {
		return nil, err
	}
	return &dispatch.Bucket{Tokens: tokens, At: fromMillis(at)}, nil
}

func (tx transaction) PutBucket(caller string, b dispatch.Bucket) error {
	_, err := tx.Exec("INSERT INTO dispatch_bucket VALUES ($1, $2, $3) ON CONFLICT (caller) DO UPDATE SET tokens = $2, at = $3", caller, b.Tokens, toMillis(b.At))
	return err
}
