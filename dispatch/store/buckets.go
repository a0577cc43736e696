package store

import (
	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/internal/sqldb"
)

// bucketOf is the key under which a transaction remembers a caller's bucket.
type bucketOf string

func (tx transaction) Bucket(caller string) (*dispatch.Bucket, error) {
	if b, ok := tx.Recall(bucketOf(caller)).(dispatch.Bucket); ok {
		return &b, nil
	}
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
	tx.Remember(bucketOf(caller), b)
	return tx.Queue("INSERT INTO dispatch_bucket VALUES ($1, $2, $3) ON CONFLICT (caller) DO UPDATE SET tokens = $2, at = $3", caller, b.Tokens, toMillis(b.At))
}
