package mandate

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/sovereignty-go/protocol/internal/jws"
)

// ErrAudit is the error for a ledger that has been altered or damaged.
var ErrAudit = errors.New("the ledger fails its audit")

// Report is what an audit found in a sound ledger.
type Report struct {
	Receipts      int64 `json:"receipts"`
	Allowed       int64 `json:"allowed"`
	Denied        int64 `json:"denied"`
	NeedsApproval int64 `json:"needs_approval"`
	// Unsettled counts allowed calls that are not known to be done or failed.
	Unsettled int64 `json:"unsettled"`
	// Budgets are those that have ever been charged, oldest first.
	Budgets []Balance `json:"budgets"`
	// Checkpoint is the last receipt. Keep it elsewhere, and give it to the next audit.
	Checkpoint string `json:"checkpoint,omitzero"`
}

// Balance is the state of one budget.
type Balance struct {
	Link    ID        `json:"link_id"`
	Budget  int       `json:"budget"` // an index of the link's budgets
	Limit   string    `json:"limit"`  // in plain words
	Max     Amount    `json:"max"`
	Spent   Amount    `json:"spent"`
	Left    Amount    `json:"left"`
	Expires time.Time `json:"expires"`
	Revoked bool      `json:"revoked"`
}

// Audit verifies every receipt and their chain, and that the ledger holds
// exactly the totals, holds and used calls that they account for. It only reads,
// and needs only the gate's public keys. A ledger whose end was cut off, with
// all that those receipts changed, is found only by giving an earlier receipt
// as a checkpoint.
func Audit(ctx context.Context, ledger Ledger, gateKeys []ed25519.PublicKey, checkpoints ...string) (Report, error) {
	a := auditor{keys: gateKeys, expected: make(map[ID]int64), settled: make(map[ID]int64), tallies: make(map[Account]*tally)}
	for i, token := range checkpoints {
		receipt, err := VerifyReceipt(token, gateKeys...)
		if err != nil {
			return Report{}, fmt.Errorf("checkpoint %d: %w", i+1, err)
		}
		a.expected[receipt.ID] = receipt.Sequence
	}
	if err := ledger.View(ctx, func(tx Tx) error { return a.run(ctx, tx) }); err != nil {
		return Report{}, err
	}
	return a.Report, nil
}

type auditor struct {
	Report
	keys     []ed25519.PublicKey
	expected map[ID]int64 // checkpoints not yet seen
	settled  map[ID]int64 // calls stored as settled, whose receipt for that is not yet seen
	holds    int64
	previous ID
	now      time.Time
	latest   int64 // the latest time in any receipt
	tallies  map[Account]*tally
	order    []Account
}

// A tally is what the receipts say of one account.
type tally struct {
	spent  Amount
	chain  []ID  // from the root to the account's link
	unheld int64 // a receipt whose charge still counts, but has no hold
}

func failed(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrAudit, fmt.Sprintf(format, args...))
}

func (a *auditor) run(ctx context.Context, tx Tx) error {
	a.now, a.Budgets = tx.Now(), []Balance{}
	for ctx.Err() == nil {
		tokens, err := tx.Receipts(a.Receipts+1, page)
		if err != nil {
			return err
		}
		receipts, problems := verifyAll(tokens, a.keys)
		for i, receipt := range receipts {
			if problems[i] != nil {
				return failed("receipt %d: %v", a.Receipts+1, problems[i])
			}
			if err := a.follow(tx, receipt); err != nil {
				return err
			}
			a.Checkpoint = tokens[i]
		}
		if len(tokens) < page {
			return a.finish(tx)
		}
	}
	return ctx.Err()
}

func verifyAll(tokens []string, keys []ed25519.PublicKey) ([]Receipt, []error) {
	receipts, problems := make([]Receipt, len(tokens)), make([]error, len(tokens))
	var group sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for first := range workers {
		group.Go(func() {
			for i := first; i < len(tokens); i += workers {
				receipts[i], problems[i] = VerifyReceipt(tokens[i], keys...)
			}
		})
	}
	group.Wait()
	return receipts, problems
}

func (a *auditor) follow(tx Tx, r Receipt) error {
	if a.Receipts++; r.Sequence != a.Receipts || r.Previous != a.previous {
		return failed("receipt %d is missing, replaced or out of order", a.Receipts)
	}
	a.previous, a.latest = r.ID, max(a.latest, r.TimeMS)
	delete(a.expected, r.ID)
	switch r.Verdict {
	case Deny:
		a.Denied++
		return checkRevoked(tx, r)
	case NeedsApproval:
		a.NeedsApproval++
		return nil
	}
	record, found, err := tx.Call(r.Call)
	if err != nil {
		return err
	}
	if !found || !a.checkCall(r, record) {
		return failed("the record of the call in receipt %d is missing or altered", r.Sequence)
	}
	switch r.Outcome {
	case "":
		a.Allowed++
		a.Unsettled++
	case Done, Failed:
		a.Unsettled--
	}
	a.count(r, r.Charges, Amount.plus)
	a.count(r, r.Refunds, Amount.minus)
	return a.checkHolds(tx, r, record.Outcome)
}

func (a *auditor) count(r Receipt, charges []Charge, apply func(Amount, Amount) Amount) {
	for _, charge := range charges {
		account := r.account(charge)
		t := a.tallies[account]
		if t == nil {
			t = &tally{chain: r.Links[:charge.Link+1]}
			a.tallies[account], a.order = t, append(a.order, account)
		}
		if charge.UntilMS == 0 || charge.UntilMS > a.now.UnixMilli() {
			t.spent = apply(t.spent, charge.Amount)
		}
	}
}

func (a *auditor) finish(tx Tx) error {
	for _, sequence := range a.expected {
		return failed("it does not hold the checkpoint, receipt %d: it was cut short or rewritten", sequence)
	}
	for _, account := range a.order {
		balance, err := a.balance(tx, account)
		if err != nil {
			return err
		}
		a.Budgets = append(a.Budgets, balance)
	}
	return a.checkRest(tx)
}

func (a *auditor) balance(tx Tx, account Account) (Balance, error) {
	text, err := tx.Link(account.Link)
	if err != nil {
		return Balance{}, err
	}
	var link Link
	if token, err := split(text, SchemaLink); err == nil && token.ID() == account.Link {
		link, _ = readLink(token, text, jws.CheckKey) // one that cannot be read has no budgets
	}
	if account.Budget >= len(link.Scope.budgets) {
		return Balance{}, failed("link %s is missing or altered", account.Link)
	}
	t, b := a.tallies[account], link.Scope.budgets[account.Budget]
	switch stored, found, err := counting(tx, account, a.now); {
	case err != nil:
		return Balance{}, err
	case !found:
		return Balance{}, failed("budget %d of link %s is missing", account.Budget, account.Link)
	case stored != t.spent && a.latest > a.now.UnixMilli():
		return Balance{}, failed("budget %d of link %s disagrees with the receipts, and the clock is behind the latest of them", account.Budget, account.Link)
	case stored != t.spent:
		return Balance{}, failed("budget %d of link %s is stored as having spent %s, but the receipts say %s", account.Budget, account.Link, stored, t.spent)
	case t.unheld != 0 && a.latest <= a.now.UnixMilli():
		return Balance{}, failed("the hold for a charge in receipt %d is missing", t.unheld)
	}
	revoked, err := tx.FirstRevoked(t.chain)
	return Balance{account.Link, account.Budget, b.words(), b.max, t.spent, b.max.minus(t.spent), link.Expires, revoked >= 0}, err
}
