package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sovereignty-go/protocol/dispatch"
)

// Import fills a new store from another system's: all of it, or nothing. history
// calls add with each event, oldest first. Events keep their times, which is why
// the log must be empty. It is one transaction: for a long history, open the
// store with a long [Options.Timeout].
func (s *Store) Import(ctx context.Context, source string, cards []*dispatch.Card, rules []dispatch.Rule, history func(add func(*dispatch.Event) error) error) error {
	if _, err := dispatch.NewFleet(cards, rules); err != nil {
		return err
	}
	return s.change(ctx, func(c changer) error {
		if used, err := c.Row("SELECT 1 FROM dispatch_event LIMIT 1", nil, new(int)); used || err != nil {
			return cmp.Or(err, errors.New("this database has been used: import into one straight after 'sbd init'"))
		}
		rows := 0
		err := history(func(e *dispatch.Event) error {
			rows++
			return cmp.Or(ctx.Err(), c.appendAt(e, time.UnixMilli(min(e.Time.UnixMilli(), c.Now().UnixMilli()))))
		})
		if err == nil {
			err = c.note("", fmt.Sprintf("import from %s: the %d rows before this one were made from its log", source, rows))
		}
		for i := 0; i < len(cards) && err == nil; i++ {
			err = c.putCard(cards[i])
		}
		for i := 0; i < len(rules) && err == nil; i++ {
			err = c.putRule(rules[i])
		}
		if err != nil {
			return err
		}
		var head row
		if _, err := c.Row("SELECT id, hash FROM dispatch_event ORDER BY id DESC LIMIT 1", nil, &head.id, &head.hash); err != nil {
			return err
		}
		return s.sign(c.Tx, head.id, head.hash)
	})
}
