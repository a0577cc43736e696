package report

import (
	"context"
	"time"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/store"
)

const followEvery = 250 * time.Millisecond

// Events is [store.Store.Search] with each row redacted again.
func Events(ctx context.Context, log *store.Store, query store.Query, fn func(*dispatch.Event) error) (head int64, err error) {
	return log.Search(ctx, query, func(e *dispatch.Event) error {
		e.Redact()
		return fn(e)
	})
}

// Follow is [Events], and then gives each new match until ctx ends, which is no
// error. It calls caughtUp whenever it is about to wait.
func Follow(ctx context.Context, log *store.Store, query store.Query, fn func(*dispatch.Event) error, caughtUp func() error) error {
	for {
		head, err := Events(ctx, log, query, fn)
		if err == nil {
			err = caughtUp()
		}
		if err != nil && ctx.Err() == nil {
			return err
		}
		query.After, query.Limit = head, 0
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(followEvery):
		}
	}
}
