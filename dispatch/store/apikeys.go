package store

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/internal/sqldb"
)

// Key describes an API key. The key itself is not stored.
type Key struct {
	Name    string    `json:"name"`
	Created time.Time `json:"created"`
	Revoked time.Time `json:"revoked,omitzero"`
}

// AddKey makes an API key for the caller key:NAME, and returns it. If a key in
// force has this name, the error is [ErrExists].
func (s *Store) AddKey(ctx context.Context, name string) (string, error) {
	if ok, _ := regexp.MatchString(`^[A-Za-z0-9][A-Za-z0-9._@-]{0,63}$`, name); !ok {
		return "", errors.New("a key's name is up to 64 letters, digits, dots, hyphens, underscores and @ signs")
	}
	key := dispatch.NewKey()
	hash := dispatch.HashKey(key)
	err := s.change(ctx, func(c changer) error {
		if found, err := c.Row("SELECT 1 FROM dispatch_key WHERE name = $1 AND revoked_at = 0", sqldb.Args{name}, new(int)); err != nil {
			return err
		} else if found {
			return fmt.Errorf("the key %s %w", name, ErrExists)
		}
		if _, err := c.Exec("INSERT INTO dispatch_key VALUES ($1, $2, $3, 0)", hash[:], name, c.Now().UnixMilli()); err != nil {
			return err
		}
		return c.note("", "add key "+name)
	})
	if err != nil {
		return "", err
	}
	return key, nil
}

// RevokeKey ends a key. Once it returns, no process accepts that key.
func (s *Store) RevokeKey(ctx context.Context, name string) error {
	return s.change(ctx, func(c changer) error {
		err := c.changeOne("a key in force named "+name, "UPDATE dispatch_key SET revoked_at = $2 WHERE name = $1 AND revoked_at = 0", name, c.Now().UnixMilli())
		if err != nil {
			return err
		}
		return c.note("", "revoke key "+name)
	})
}

// Keys lists every API key, revoked ones too.
func (s *Store) Keys(ctx context.Context) (list []Key, err error) {
	var (
		name             string
		created, revoked int64
	)
	err = s.db.Read(ctx, func(tx *sqldb.Tx) error {
		return tx.Each("SELECT name, created_at, revoked_at FROM dispatch_key ORDER BY name, created_at", nil, []any{&name, &created, &revoked}, func() error {
			list = append(list, Key{name, fromMillis(created), fromMillis(revoked)})
			return nil
		})
	})
	return list, err
}
