package mandate

import "time"

// page is how many holds or receipts are read at a time.
const page = 256

// An account's total includes charges that have left their window, until a
// call needs the room. Each is then taken out once, so the work per call does
// not grow with the ledger.

// A debit is a cost that its account can afford.
type debit struct {
	cost
	account Account
	link    *Link
	spent   Amount
	exists  bool
}

// afford finds room for each cost, or refuses. It charges nothing.
func (r *Request) afford(tx Tx) ([]debit, *Refusal, error) {
	debits := make([]debit, len(r.costs))
	for i, c := range r.costs {
		link := &r.call.mandate.links[c.link]
		d, b := debit{cost: c, account: Account{link.ID, c.index}, link: link}, link.Scope.budgets[c.index]
		var err error
		if d.spent, d.exists, err = tx.Spent(d.account); err != nil {
			return nil, nil, err
		}
		for more := b.window > 0 && c.amount.compare(b.max) <= 0; d.spent.plus(c.amount).compare(b.max) > 0; {
			if !more {
				return nil, refuse(BudgetExceeded, c.link+1, "the budget of %s has too little left", b.words()), nil
			}
			if more, err = d.release(tx); err != nil {
				return nil, nil, err
			}
		}
		debits[i] = d
	}
	return debits, nil, nil
}

// release takes the oldest lapsed charges out of the total, and reports whether
// there were any.
func (d *debit) release(tx Tx) (bool, error) {
	// A budget that is simply spent costs one row to find out.
	holds, err := tx.Holds(d.account, 0, 1)
	if err != nil || len(holds) == 0 || holds[0].Until.After(tx.Now()) {
		return false, err
	}
	if holds, err = tx.Holds(d.account, 0, page); err != nil {
		return false, err
	}
	var last int64
	for _, hold := range holds {
		if hold.Until.After(tx.Now()) {
			break
		}
		d.spent, last = d.spent.minus(hold.Amount), hold.Receipt
	}
	if _, err := tx.DropHolds(d.account, 0, last); err != nil {
		return false, err
	}
	return true, tx.PutSpent(d.account, d.spent)
}

func (d debit) charge(tx Tx, receipt *Receipt) error {
	b := d.link.Scope.budgets[d.index]
	charge := Charge{Link: d.cost.link, Budget: d.index, Amount: d.amount, Refundable: b.sum != ""}
	if b.window > 0 {
		until := tx.Now().Add(b.window)
		charge.UntilMS = until.UnixMilli()
		if err := tx.AddHold(d.account, Hold{receipt.Sequence, time.UnixMilli(charge.UntilMS), d.amount}); err != nil {
			return err
		}
	}
	if !d.exists { // an audit needs the link, to know the budget
		if err := tx.PutLink(d.link.ID, d.link.text); err != nil {
			return err
		}
	}
	receipt.Charges = append(receipt.Charges, charge)
	return tx.PutSpent(d.account, d.spent.plus(d.amount))
}

// refund gives back one charge of an earlier receipt, unless it has already
// been taken out of its window.
func refund(tx Tx, allowed Receipt, charge Charge) (bool, error) {
	account := allowed.account(charge)
	if charge.UntilMS != 0 {
		if dropped, err := tx.DropHolds(account, allowed.Sequence, allowed.Sequence); err != nil || !dropped {
			return false, err
		}
	}
	spent, _, err := tx.Spent(account)
	if err != nil {
		return false, err
	}
	return true, tx.PutSpent(account, spent.minus(charge.Amount))
}

// counting returns what counts against an account at this time.
func counting(tx Tx, account Account, now time.Time) (spent Amount, found bool, err error) {
	spent, found, err = tx.Spent(account)
	for after := int64(0); err == nil; {
		var holds []Hold
		holds, err = tx.Holds(account, after, page)
		for _, hold := range holds {
			if after = hold.Receipt; !hold.Until.After(now) {
				spent = spent.minus(hold.Amount)
			}
		}
		if len(holds) < page {
			break
		}
	}
	return spent, found, err
}
