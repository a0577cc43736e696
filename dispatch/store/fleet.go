package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/internal/sqldb"
)

var (
	// ErrNotFound is the error for removing what is not there.
	ErrNotFound = errors.New("does not exist")
	// ErrExists is the error for adding what is there already.
	ErrExists = errors.New("exists already")
)

// AddCard adds a card. If one has its name, the error is [ErrExists].
func (s *Store) AddCard(ctx context.Context, card *dispatch.Card) error {
	return s.change(ctx, func(c changer) error {
		if found, err := c.Row("SELECT 1 FROM dispatch_card WHERE name = $1", sqldb.Args{card.Name}, new(int)); err != nil {
			return err
		} else if found {
			return fmt.Errorf("the card %s %w", card.Name, ErrExists)
		}
		return c.putCard(card)
	})
}

// PutCards adds cards, or replaces those with their names: all of them, or none.
func (s *Store) PutCards(ctx context.Context, cards ...*dispatch.Card) error {
	if _, err := dispatch.NewFleet(cards, nil); err != nil {
		return err
	}
	return s.change(ctx, func(c changer) error {
		for _, card := range cards {
			if err := c.putCard(card); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c changer) putCard(card *dispatch.Card) error {
	document, err := dispatch.FormatCard(card)
	if err != nil {
		return err
	}
	changed, err := c.Exec(`INSERT INTO dispatch_card VALUES ($1, $2, $3)
		ON CONFLICT (name) DO UPDATE SET document = $2, updated_at = $3 WHERE dispatch_card.document <> $2`, card.Name, string(document), c.Now().UnixMilli())
	if err != nil || changed == 0 {
		return err
	}
	return c.note(card.Name, fmt.Sprintf("set card: %s, capability %s, sensitivity %s", card.Transport, card.Bound(), card.Sensitivity))
}

// RemoveCard removes a card. The rules that name it stay.
func (s *Store) RemoveCard(ctx context.Context, name string) error {
	return s.change(ctx, func(c changer) error {
		if err := c.changeOne("the card "+name, "DELETE FROM dispatch_card WHERE name = $1", name); err != nil {
			return err
		}
		return c.note(name, "remove card")
	})
}

func (c changer) changeOne(what, statement string, args ...any) error {
	changed, err := c.Exec(statement, args...)
	if err == nil && changed == 0 {
		err = fmt.Errorf("%s %w", what, ErrNotFound)
	}
	return err
}

func readRules(tx *sqldb.Tx) (rules []dispatch.Rule, err error) {
	var r dispatch.Rule
	err = tx.Each("SELECT caller, tag, target, deny, trusted_only, taints, note FROM dispatch_rule ORDER BY caller, tag, target, deny", nil,
		[]any{&r.Caller, &r.Tag, &r.Target, &r.Deny, &r.TrustedOnly, &r.Taints, &r.Note}, func() error {
			rules = append(rules, r)
			return nil
		})
	return rules, err
}

// PutRule adds a rule, or replaces the settings of the same rule.
func (s *Store) PutRule(ctx context.Context, rule dispatch.Rule) error {
	return s.change(ctx, func(c changer) error { return c.putRule(rule) })
}

// RemoveRule removes a rule.
func (s *Store) RemoveRule(ctx context.Context, rule dispatch.Rule) error {
	return s.change(ctx, func(c changer) error { return c.removeRule(rule) })
}

// SetRules replaces the whole policy in one step. Each difference is audited.
func (s *Store) SetRules(ctx context.Context, rules []dispatch.Rule) error {
	return s.change(ctx, func(c changer) error {
		stored, err := readRules(c.Tx)
		wanted := make(map[string]bool)
		for i := 0; i < len(rules) && err == nil; i++ {
			rule, _ := rules[i].Normal() // putRule reports a bad one
			wanted[rule.String()], err = true, c.putRule(rules[i])
		}
		for _, rule := range stored {
			if err == nil && !wanted[rule.String()] {
				err = c.removeRule(rule)
			}
		}
		return err
	})
}

func (c changer) putRule(rule dispatch.Rule) error {
	r, err := rule.Normal()
	if err != nil {
		return err
	}
	changed, err := c.Exec(`INSERT INTO dispatch_rule VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (caller, tag, target, deny)
		DO UPDATE SET trusted_only = $5, taints = $6, note = $7
		WHERE dispatch_rule.trusted_only <> $5 OR dispatch_rule.taints <> $6 OR dispatch_rule.note <> $7`,
		r.Caller, r.Tag, r.Target, r.Deny, r.TrustedOnly, r.Taints, r.Note)
	if err != nil || changed == 0 {
		return err
	}
	message := "set rule: " + r.String()
	if r.TrustedOnly {
		message += ", trusted work only"
	}
	if r.Taints {
		message += ", as tainted"
	}
	return c.note(r.Target, message)
}

func (c changer) removeRule(rule dispatch.Rule) error {
	r, err := rule.Normal()
	if err == nil {
		err = c.changeOne(fmt.Sprintf("the rule %q", r), "DELETE FROM dispatch_rule WHERE caller = $1 AND tag = $2 AND target = $3 AND deny = $4", r.Caller, r.Tag, r.Target, r.Deny)
	}
	if err != nil {
		return err
	}
	return c.note(r.Target, "remove rule: "+r.String())
}
