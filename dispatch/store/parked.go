package store

import (
	"cmp"
	"context"
	"crypto"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/internal/jws"
	"github.com/sovereignty-go/protocol/internal/sqldb"
	"github.com/sovereignty-go/protocol/mandate"
)

func (tx transaction) readParked(where string, args ...any) (list []*dispatch.Parked, err error) {
	var (
		p           dispatch.Parked
		key, sealed []byte
		callID      string
		expires     int64
	)
	err = tx.Each("SELECT id, call_id, caller, target, rejected, expires_at, content FROM dispatch_parked WHERE "+where, args,
		[]any{&key, &callID, &p.Caller, &p.Target, &p.Rejected, &expires, &sealed}, func() error {
			one := p
			one.Key, one.Expires = dispatch.Digest(key), fromMillis(expires)
			if len(sealed) > 0 {
				content, err := tx.store.secrets.cache.Open(nil, nil, sealed, append(key, callID...))
				if err != nil {
					return fmt.Errorf("the parked call %s is damaged: %w", callID, err)
				}
				lines := strings.Split(string(content), "\n")
				one.Call, one.Approvals = lines[0], lines[1:]
			}
			list = append(list, &one)
			return one.CallID.UnmarshalText([]byte(callID))
		})
	return list, err
}

func (tx transaction) Parked(key dispatch.Digest) (*dispatch.Parked, error) {
	list, err := tx.readParked("id = $1", key[:])
	if len(list) == 0 || err != nil {
		return nil, err
	}
	return list[0], nil
}

func (tx transaction) PutParked(p *dispatch.Parked) error {
	var sealed []byte
	if p.Call != "" {
		content := strings.Join(append([]string{p.Call}, p.Approvals...), "\n")
		sealed = tx.store.secrets.cache.Seal(nil, nil, []byte(content), append(p.Key[:], p.CallID.String()...))
	}
	return tx.Queue(`INSERT INTO dispatch_parked VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (id) DO UPDATE SET
		call_id = $2, caller = $3, target = $4, rejected = $5, expires_at = $6, content = $7`,
		p.Key[:], p.CallID.String(), p.Caller, p.Target, p.Rejected, toMillis(p.Expires), sealed)
}

func (tx transaction) DeleteParked(key dispatch.Digest) error {
	return tx.Queue("DELETE FROM dispatch_parked WHERE id = $1", key[:])
}

func (tx transaction) waiting() ([]*dispatch.Parked, error) {
	return tx.readParked("expires_at > $1 ORDER BY expires_at, call_id", tx.Now().UnixMilli())
}

// Waiting returns the calls that are parked, those that expire soonest first.
func (s *Store) Waiting(ctx context.Context) (list []*dispatch.Parked, err error) {
	if s.secrets == nil {
		return nil, errReadOnly
	}
	err = s.db.Read(ctx, func(tx *sqldb.Tx) error {
		list, err = transaction{tx, s}.waiting()
		return err
	})
	return list, err
}

// ParkedCall returns the parked call whose id starts so.
func (s *Store) ParkedCall(ctx context.Context, id string) (*mandate.Call, error) {
	list, err := s.Waiting(ctx)
	if err != nil {
		return nil, err
	}
	p, err := only("the parked call", id, list, func(p *dispatch.Parked) mandate.ID { return p.CallID })
	if err != nil {
		return nil, err
	}
	return mandate.ParseCall(p.Call)
}

// Approve signs a person's approval of a parked call. Show them
// [mandate.Call.Describe] first. The action runs when its caller sends it again.
func (s *Store) Approve(ctx context.Context, call *mandate.Call, approver crypto.Signer) error {
	key, err := jws.PublicKey(approver)
	if err = cmp.Or(err, call.CheckApprover(key)); err != nil {
		return err
	}
	err = s.Ledger().View(ctx, func(tx mandate.Tx) error {
		if revoked, err := isRevoked(tx, call.Mandate()); err != nil || !revoked {
			return err
		}
		return errors.New("the call's mandate has been revoked, so it will not run")
	})
	if err != nil {
		return err
	}
	approval, err := call.Approve(approver)
	if err != nil {
		return err
	}
	return s.answer(ctx, call.ID(), fmt.Sprintf("approve call %s with the key %s", call.ID(), jws.Thumbprint(key)), func(p *dispatch.Parked) {
		if !slices.Contains(p.Approvals, approval) {
			p.Approvals = append(p.Approvals, approval)
		}
	})
}

// Reject refuses a parked call. The same action from the same caller is then refused for good.
func (s *Store) Reject(ctx context.Context, id mandate.ID) error {
	return s.answer(ctx, id, "reject call "+id.String(), func(p *dispatch.Parked) {
		*p = dispatch.Parked{Key: p.Key, CallID: p.CallID, Caller: p.Caller, Target: p.Target, Rejected: true}
	})
}

func (s *Store) answer(ctx context.Context, id mandate.ID, message string, change func(*dispatch.Parked)) error {
	return s.write(ctx, func(tx *sqldb.Tx) error {
		c := changer{transaction{tx, s}}
		list, err := c.readParked("call_id = $1 AND expires_at > $2", id.String(), tx.Now().UnixMilli())
		if len(list) == 0 || err != nil {
			return cmp.Or(err, fmt.Errorf("the parked call %.12s %w any more", id, ErrNotFound))
		}
		change(list[0])
		return cmp.Or(c.PutParked(list[0]), c.note(list[0].Target, message))
	})
}
