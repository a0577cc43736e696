package mandate

import (
	"cmp"
	"crypto"
	"time"
)

// skew is how far ahead of the gate's clock a signer's may be.
const skew = 30 * time.Second

// Request is a call that a gate has verified, but not yet decided. It never
// changes, so it can be decided again, as when a transaction is retried.
type Request struct {
	key       crypto.Signer
	call      *Call    // nil unless its signatures lead back to a root
	refusal   *Refusal // one that neither time nor the ledger can change
	costs     []cost
	needs     []need
	approvals []approval
	ignored   string // why an approval does not count
}

// A cost is what a call would spend of one budget.
type cost struct {
	link, index int // both from 0
	amount      Amount
}

// examine applies each link to the call on its own, and works out the costs.
func (r *Request) examine(audience string) *Refusal {
	c, links := r.call, r.call.mandate.links
	for i := range links {
		if links[i].Audience != audience {
			return refuse(WrongAudience, i+1, "it is for another gate")
		}
	}
	if c.audience != audience {
		return refuse(WrongAudience, 0, "the call is for another gate")
	}
	for i := range links {
		switch link := &links[i]; {
		case link.Subject != "" && link.Subject != c.subject:
			return refuse(WrongSubject, i+1, "it is for a caller that the call does not name")
		case len(links)-1-i > link.Scope.delegations:
			return refuse(TooDeep, i+1, "it allows %d more links, and %d follow", link.Scope.delegations, len(links)-1-i)
		}
	}
	t := c.trial()
	for i := range links {
		switch problem := r.apply(t, i); {
		case t.spent():
			return refuse(OutOfScope, i+1, "the call needs more than the limit of %d constraint checks", c.mandate.limits.checks())
		case problem != "":
			return refuse(OutOfScope, i+1, "%s", problem)
		}
	}
	return nil
}

// apply notes what one link asks of the call, or says why it does not allow it.
func (r *Request) apply(t *trial, link int) (problem string) {
	scope := r.call.mandate.links[link].Scope
	if problem := t.admit(scope); problem != "" {
		return problem
	}
	for i, b := range scope.budgets {
		if b.selects(t.effect) {
			amount, problem := t.cost(b)
			if problem != "" {
				return problem
			}
			r.costs = append(r.costs, cost{link, i, amount})
		}
	}
	r.needs = append(r.needs, t.needs(link+1, scope)...)
	return ""
}

// recorded reports whether the answer gets a receipt. Strangers get none, so
// that they cannot fill the ledger.
func (r *Request) recorded() bool {
	return r.call != nil && (r.refusal == nil || r.refusal.Reason != WrongAudience && r.refusal.Reason != Malformed)
}

// Check returns the [*Refusal] that the call would get at this time, as far as
// that is known without a ledger. A nil result allows nothing: the call may
// still be revoked, replayed or over budget.
func (r *Request) Check(now time.Time) error {
	refusal := r.refusal
	if refusal == nil {
		refusal = r.call.current(now)
	}
	if refusal == nil {
		_, refusal = r.approved(now)
	}
	return refusal.orNil()
}

func (c *Call) current(now time.Time) *Refusal {
	check := func(link int, what string, issued, notBefore, expires time.Time) *Refusal {
		if notBefore.After(issued) {
			issued = notBefore
		}
		switch {
		case !now.Before(expires):
			return refuse(Expired, link, "%s expired at %s", what, stamp(expires))
		case now.Add(skew).Before(issued):
			return refuse(NotYetValid, link, "%s starts at %s", what, stamp(issued))
		}
		return nil
	}
	for i := range c.mandate.links {
		link := &c.mandate.links[i]
		if refusal := check(i+1, "it", link.IssuedAt, link.NotBefore, link.Expires); refusal != nil {
			return refusal
		}
	}
	return check(0, "the call", c.issued, time.Time{}, c.expires)
}

// Decide answers inside a writing transaction on the gate's ledger, so that
// the caller can commit other changes with it. The decision holds only once
// the transaction has committed. If it does not, or Decide returns an error,
// roll back and answer with [Request.Unavailable].
func (r *Request) Decide(tx Tx) (Decision, error) {
	if !r.recorded() {
		return r.decision(r.refusal), nil
	}
	receipt := Receipt{Call: r.call.id, Links: r.call.mandate.ids}
	refusal, err := r.spend(tx, &receipt)
	if err != nil {
		return r.Unavailable(err), err
	}
	d := r.decision(refusal)
	receipt.Verdict, receipt.Reason = d.Verdict, d.Reason
	if d.Receipt, err = receipt.append(tx, r.key); err != nil {
		return r.Unavailable(err), err
	}
	d.at, d.allowed, d.approved = tx.Now(), refusal == nil, len(receipt.Approvals) > 0
	return d, nil
}

// spend uses up the call and its costs, unless it refuses. Approval comes last,
// so that nobody is asked about a call that would be denied anyway.
func (r *Request) spend(tx Tx, receipt *Receipt) (*Refusal, error) {
	if err := receipt.place(tx); err != nil {
		return nil, err
	}
	if refusal := cmp.Or(r.refusal, r.call.current(tx.Now())); refusal != nil {
		return refusal, nil
	}
	if link, err := tx.FirstRevoked(receipt.Links); err != nil || link >= 0 {
		return refuse(Revoked, link+1, "it has been revoked"), err
	}
	if _, used, err := tx.Call(r.call.id); err != nil || used {
		return refuse(Replayed, 0, "the call has been allowed before"), err
	}
	accounts, refusal, err := r.afford(tx)
	if refusal != nil || err != nil {
		return refusal, err
	}
	if receipt.Approvals, refusal = r.approved(tx.Now()); refusal != nil {
		return refusal, nil
	}
	for _, a := range accounts {
		if err := a.charge(tx, receipt); err != nil {
			return nil, err
		}
	}
	return nil, tx.PutCall(r.call.id, CallRecord{Allowed: receipt.Sequence})
}

// Unavailable returns the denial for a call whose ledger failed with err.
func (r *Request) Unavailable(err error) Decision {
	d := r.decision(refuse(LedgerUnavailable, 0, "the ledger could not record the call"))
	d.cause = err
	return d
}

func (r *Request) decision(refusal *Refusal) Decision {
	d := Decision{Verdict: Allow, Reason: Allowed, call: r.call}
	if r.call != nil {
		d.CallID = r.call.id
	}
	if refusal != nil {
		d.Verdict, d.Reason, d.Link, d.Message = Deny, refusal.Reason, refusal.Link, refusal.Message
	}
	if d.Reason == ApprovalRequired {
		d.Verdict = NeedsApproval
	}
	return d
}
