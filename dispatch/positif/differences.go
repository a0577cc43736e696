package positif

import (
	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/handoff"
)

// compare notes what will behave differently for these cards and their callers.
func (r *Report) compare(from source, cards []*dispatch.Card, check func(*dispatch.Card) error) {
	r.note("requests", "one with no provenance is trusted if its rule has trusted_provenance; Positif took it as tainted")
	r.note("requests", "one with no idempotency_key is never deduplicated; Positif derived a key from the payload")
	r.note("requests", "mode async, nonce and propose_target are refused, and X-SBD-* headers are ignored")
	for _, card := range cards {
		subject := "card " + card.Name
		if check != nil {
			if err := check(card); err != nil {
				r.note(subject, "cannot be reached yet: %v", err)
			}
		}
		if card.Transport.Spawns() {
			r.note(subject, "runs confined: it reads only the system, its program, HOME and cwd, so list anything else in read_paths")
			continue
		}
		r.note(subject, `its whole answer is the output; {"result": ...} is not unwrapped`)
		if card.Bound() == handoff.Compute {
			r.note(subject, "is taken at its word that it only computes; Positif refused it unless it was tool_less")
		}
		if card.Identity == "" {
			r.note(subject, "cannot pass work on with its token until its card names an identity")
		}
	}
	for _, left := range []struct{ table, what string }{
		{"idempotency", "idempotency keys are not imported, so a retry of such a request runs again"},
		{"async_task", "async tasks are not imported"},
		{"proposal", "proposals are not imported"},
		{"proposal_target", "proposal targets are not imported"},
	} {
		var count int
		if from.tx.QueryRowContext(from.ctx, "SELECT count(*) FROM "+left.table).Scan(&count) == nil && count > 0 { // an older Positif lacks some
			r.note("table "+left.table, "%d %s", count, left.what)
		}
	}
}

// noteCardless names the rules that no request can meet, such as those for
// Positif's built-in targets.
func (r *Report) noteCardless(rules []dispatch.Rule, cards []*dispatch.Card) {
	known := map[string]bool{dispatch.Any: true}
	for _, card := range cards {
		known[card.Name] = true
	}
	for _, rule := range rules {
		if !known[rule.Target] {
			r.note("rule "+rule.String(), "has no effect, since no card is named %s", rule.Target)
		}
	}
}
