package report

import (
	"context"
	"regexp"
	"sync"
	"time"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/store"
)

const followEvery = 250 * time.Millisecond

// Events is [store.Store.Search] with each row redacted again.
func Events(ctx context.Context, log *store.Store, query store.Query, fn func(*dispatch.Event) error) (head int64, err error) {
	return log.Search(ctx, query, func(e *dispatch.Event) error {
		redactRow(e)
		return fn(e)
	})
}

// ruleChange splits the store's own message about a rule after the rule's caller.
var ruleChange = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((?:set|remove) rule: (?:allow|deny) (?:node|tag|user|key|local|agent):[^\pC\pZ]{1,256})( .*)$`)
})

// redactRow spares a changed rule's caller, which is an identity as the row's own is.
func redactRow(e *dispatch.Event) {
	var parts []string
	if e.Kind == dispatch.EventChange {
		parts = ruleChange().FindStringSubmatch(e.Message)
	}
	if e.Redact(); parts != nil {
		e.Message = parts[1] + dispatch.Excerpt(parts[2])
	}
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
