package dispatch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const agentPrefix = "agent:"

// Fleet is the cards and the policy at one moment. It does not change, and
// neither must the cards that it gives out.
type Fleet struct {
	policy  *Policy
	rules   []Rule
	cards   []*Card
	named   map[string]*Card
	skilled map[string][]*Card
	tools   map[string][]*Card
	bound   map[string]bool // callers who must present a token
}

// NewFleet indexes cards and rules.
func NewFleet(cards []*Card, rules []Rule) (*Fleet, error) {
	policy, err := NewPolicy(rules)
	if err != nil {
		return nil, err
	}
	f := &Fleet{
		policy: policy, rules: slices.Clone(rules), cards: slices.Clone(cards),
		named: make(map[string]*Card), skilled: make(map[string][]*Card), tools: make(map[string][]*Card), bound: make(map[string]bool),
	}
	slices.SortFunc(f.cards, func(a, b *Card) int {
		return cmp.Or(cmp.Compare(cmp.Or(a.Priority, DefaultPriority), cmp.Or(b.Priority, DefaultPriority)), cmp.Compare(a.Name, b.Name))
	})
	for _, card := range f.cards {
		if f.named[card.Name] != nil {
			return nil, fmt.Errorf("two cards are named %q", card.Name)
		}
		f.named[card.Name] = card
		if card.Tool != "" {
			f.tools[card.Tool] = append(f.tools[card.Tool], card)
		}
		if card.Identity != "" && !card.Originate {
			f.bound[card.Identity] = true
		}
		for _, skill := range card.Skills {
			for _, word := range append([]string{skill.ID}, skill.Tags...) {
				if listed := f.skilled[word]; len(listed) == 0 || listed[len(listed)-1] != card {
					f.skilled[word] = append(listed, card)
				}
			}
		}
	}
	return f, nil
}

// Card returns the card with this name, or nil.
func (f *Fleet) Card(name string) *Card { return f.named[name] }

// Cards returns every card, by priority and then by name.
func (f *Fleet) Cards() []*Card { return slices.Clone(f.cards) }

// Rules returns every rule.
func (f *Fleet) Rules() []Rule { return slices.Clone(f.rules) }

// Reachable returns the cards that the policy lets a caller reach, and the
// number of rules that do so.
func (f *Fleet) Reachable(caller Caller) (cards []*Card, rules int) {
	used := make(map[Rule]bool)
	for _, card := range f.cards {
		if rule, allowed := f.policy.Decide(caller, card.Name); allowed {
			cards, used[rule] = append(cards, card), true
		}
	}
	return cards, len(used)
}

// needsToken reports whether a caller is an agent that may only continue traces.
func (f *Fleet) needsToken(caller Caller) bool {
	return strings.HasPrefix(caller.ID, agentPrefix) || f.bound[caller.ID] ||
		slices.ContainsFunc(caller.Groups, func(group string) bool { return f.bound[group] })
}

// mayPresent reports whether a caller is the agent that a card's tokens go to.
func (f *Fleet) mayPresent(caller Caller, name string) bool {
	card := f.named[name]
	if card != nil && card.Transport.Spawns() {
		return card.Handoff && caller.ID == agentPrefix+name
	}
	return card != nil && caller.Is(card.Identity)
}
