package store

import (
	"context"
	"fmt"
	"time"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/internal/sqldb"
	"github.com/sovereignty-go/protocol/mandate"
)

// transaction is a [dispatch.Tx].
type transaction struct {
	*sqldb.Tx
	store *Store
}

func (tx transaction) Claim(key dispatch.Digest) (*dispatch.Claim, error) {
	var (
		c                       = &dispatch.Claim{Key: key}
		payload, sealed, callID []byte
		lease, expires          int64
	)
	found, err := tx.Row("SELECT payload, decision_id, trace_id, caller, target, lease_until, reason, expires_at, output, call_id FROM dispatch_claim WHERE id = $1",
		sqldb.Args{key[:]}, &payload, &c.DecisionID, &c.TraceID, &c.Caller, &c.Target, &lease, &c.Reason, &expires, &sealed, &callID)
	if !found || err != nil {
		return nil, err
	}
	copy(c.Payload[:], payload)
	copy(c.CallID[:], callID)
	c.Lease, c.Expires = fromMillis(lease), fromMillis(expires)
	if len(sealed) > 0 {
		output, err := tx.store.secrets.cache.Open(nil, nil, sealed, key[:])
		if err != nil {
			return nil, fmt.Errorf("the cached result of decision %s is damaged: %w", c.DecisionID, err)
		}
		c.Output = string(output)
	}
	return c, nil
}

func (tx transaction) PutClaim(c *dispatch.Claim) error {
	var sealed, callID []byte
	if c.CallID != (mandate.ID{}) {
		callID = c.CallID[:]
	}
	if c.Output != "" {
		sealed = tx.store.secrets.cache.Seal(nil, nil, []byte(c.Output), c.Key[:])
	}
	return tx.Queue(`INSERT INTO dispatch_claim VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) ON CONFLICT (id) DO UPDATE SET
		payload = $2, decision_id = $3, trace_id = $4, caller = $5, target = $6, lease_until = $7, reason = $8, expires_at = $9, output = $10, call_id = $11`,
		c.Key[:], c.Payload[:], c.DecisionID, c.TraceID, c.Caller, c.Target, toMillis(c.Lease), string(c.Reason), toMillis(c.Expires), sealed, callID)
}

func (tx transaction) DeleteClaim(key dispatch.Digest) error {
	return tx.Queue("DELETE FROM dispatch_claim WHERE id = $1", key[:])
}

func (tx transaction) Handoffs(traceID string) (count int, err error) {
	_, err = tx.Row("SELECT handoffs FROM dispatch_trace WHERE id = $1", sqldb.Args{traceID}, &count)
	return count, err
}

func (tx transaction) PutHandoffs(traceID string, count int, expires time.Time) error {
	return tx.Queue("INSERT INTO dispatch_trace VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET handoffs = $2, expires_at = $3", traceID, count, toMillis(expires))
}

// Sweep erases the claims, trace counts and parked calls that have expired, a few at a time so
// that dispatch goes on.
func (s *Store) Sweep(ctx context.Context) error {
	const batch = 200
	for _, table := range []string{"dispatch_claim", "dispatch_trace", "dispatch_parked"} {
		for erased := int64(batch); erased == batch; {
			err := s.write(ctx, func(tx *sqldb.Tx) (err error) {
				erased, err = tx.Exec("DELETE FROM "+table+" WHERE id IN (SELECT id FROM "+table+" WHERE expires_at > 0 AND expires_at < $1 LIMIT $2)", tx.Now().UnixMilli(), batch)
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func toMillis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func fromMillis(ms int64) time.Time {
	if ms == 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms).UTC()
}
