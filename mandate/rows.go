package mandate

import "time"

// This file holds a ledger's tables to its receipts. Each row that a receipt
// calls for is looked up and compared. The rows are then counted, which shows
// that there are no others.

// checkCall compares the record of an allowed call with one of its receipts.
func (a *auditor) checkCall(r Receipt, record CallRecord) bool {
	switch {
	case r.Outcome == "":
		if record != (CallRecord{Allowed: r.Sequence}) {
			a.settled[r.Call] = r.Sequence
		}
		return record.Allowed == r.Sequence
	case record.Settled == r.Sequence:
		delete(a.settled, r.Call)
		return record.Outcome == r.Outcome
	}
	return r.Outcome == Unknown && record.Settled > r.Sequence
}

// checkHolds compares each charge that has a window with its hold.
func (a *auditor) checkHolds(tx Tx, r Receipt, outcome Outcome) error {
	for _, charge := range r.Charges {
		if charge.UntilMS == 0 {
			continue
		}
		account, until := r.account(charge), time.UnixMilli(charge.UntilMS)
		holds, err := tx.Holds(account, r.Sequence-1, 1)
		if err != nil {
			return err
		}
		refunded := outcome == Failed && charge.Refundable
		switch t := a.tallies[account]; {
		case len(holds) == 0 || holds[0].Receipt != r.Sequence:
			if !refunded && until.After(a.now) {
				t.unheld = r.Sequence
			}
		case refunded || holds[0].Amount != charge.Amount || !holds[0].Until.Equal(until):
			return failed("a hold, or the record of the call, disagrees with a charge in receipt %d", r.Sequence)
		default:
			a.holds++
		}
	}
	return nil
}

// checkRevoked demands the revocation for which a call was denied.
func checkRevoked(tx Tx, r Receipt) error {
	if r.Reason != Revoked {
		return nil
	}
	link, err := tx.FirstRevoked(r.Links)
	if err == nil && link < 0 {
		return failed("the revocation that denied the call in receipt %d is missing", r.Sequence)
	}
	return err
}

// checkRest finds what no receipt accounts for.
func (a *auditor) checkRest(tx Tx) error {
	for _, sequence := range a.settled {
		return failed("the record of the call in receipt %d is settled, but no receipt says so", sequence)
	}
	links := make(map[ID]bool)
	for _, account := range a.order {
		links[account.Link] = true
	}
	stored, err := tx.Rows()
	if err != nil {
		return err
	}
	last, _, err := tx.LastReceipt()
	for _, table := range []struct {
		what         string
		stored, want int64
	}{
		{"the number of receipts", stored.Receipts, a.Receipts}, {"the last receipt's number", last, a.Receipts},
		{"the number of allowed calls", stored.Calls, a.Allowed}, {"the number of holds", stored.Holds, a.holds},
		{"the number of budgets", stored.Accounts, int64(len(a.order))}, {"the number of links", stored.Links, int64(len(links))},
	} {
		if err == nil && table.stored != table.want {
			return failed("%s is stored as %d, but the receipts say %d: receipts were removed, or rows added", table.what, table.stored, table.want)
		}
	}
	return err
}
