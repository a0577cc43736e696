package mandate

import (
	"context"
	"time"
)

// Ledger is where a gate keeps what it has allowed. It only stores: every rule
// is in this package.
type Ledger interface {
	// Update runs fn while nothing else writes. If it returns nil, all that fn
	// wrote is durable; if fn fails, none of it is kept.
	Update(ctx context.Context, fn func(Tx) error) error
	// View runs fn on one snapshot, for reading only.
	View(ctx context.Context, fn func(Tx) error) error
}

// Tx is a transaction on a [Ledger]. Only those who write a ledger need its methods.
type Tx interface {
	// Now returns the ledger's time, which is fixed for the transaction.
	Now() time.Time

	// FirstRevoked returns the index of the first revoked link, or -1.
	FirstRevoked(links []ID) (int, error)
	// PutRevocation keeps the first revocation of each link.
	PutRevocation(link ID, revocation string) error

	// Link returns a stored link, or "".
	Link(id ID) (string, error)
	PutLink(id ID, link string) error

	Call(id ID) (record CallRecord, found bool, err error)
	PutCall(id ID, record CallRecord) error

	// Spent returns an account's total, which includes all its holds.
	Spent(account Account) (total Amount, found bool, err error)
	PutSpent(account Account, total Amount) error

	// Holds returns up to limit holds from receipts after this one, oldest first.
	Holds(account Account, after int64, limit int) ([]Hold, error)
	AddHold(account Account, hold Hold) error
	// DropHolds deletes the holds of receipts first to last, and reports whether there were any.
	DropHolds(account Account, first, last int64) (bool, error)

	// LastReceipt returns the sequence number 0 if there is none.
	LastReceipt() (sequence int64, receipt string, err error)
	// Receipts returns up to limit receipts, in order, from this sequence number on.
	Receipts(first int64, limit int) ([]string, error)
	AddReceipt(sequence int64, receipt string) error

	// Rows counts what is stored, for an audit.
	Rows() (Rows, error)
}

// Rows is how many of each thing a ledger stores.
type Rows struct{ Receipts, Calls, Links, Accounts, Holds int64 }

// Account names one budget of one link.
type Account struct {
	Link   ID
	Budget int
}

// Hold is a charge to a budget that has a window.
type Hold struct {
	Receipt int64 // the sequence number of the receipt that made it
	Until   time.Time
	Amount  Amount
}

// CallRecord is what a ledger keeps of a call that was allowed.
type CallRecord struct {
	Allowed, Settled int64   // the sequence numbers of its receipts; Settled may be 0
	Outcome          Outcome // "" until it is settled
}
