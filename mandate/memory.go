package mandate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// MemoryLedger is a [Ledger] that lasts as long as the process. After a restart
// every budget is whole again and every revocation forgotten, so use it only
// with mandates that are granted anew on each run. The zero value is ready.
type MemoryLedger struct {
	// Clock, if set, replaces time.Now.
	Clock func() time.Time

	mu          sync.RWMutex
	revocations map[ID]string
	links       map[ID]string
	calls       map[ID]CallRecord
	spent       map[Account]Amount
	holds       map[Account][]Hold // a stored slice is only ever appended to
	receipts    []string
}

// Update implements [Ledger].
func (l *MemoryLedger) Update(ctx context.Context, fn func(Tx) error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.run(ctx, true, fn)
}

// View implements [Ledger].
func (l *MemoryLedger) View(ctx context.Context, fn func(Tx) error) error {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.run(ctx, false, fn)
}

func (l *MemoryLedger) run(ctx context.Context, write bool, fn func(Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	tx := &memoryTx{ledger: l, now: time.Now(), write: write}
	if l.Clock != nil {
		tx.now = l.Clock()
	}
	defer func() { // also on a panic
		for _, undo := range slices.Backward(tx.undo) {
			undo()
		}
	}()
	err := fn(tx)
	if err == nil {
		tx.undo = nil
	}
	return err
}

type memoryTx struct {
	ledger *MemoryLedger
	now    time.Time
	write  bool
	undo   []func()
}

var errReadOnly = errors.New("a view of the ledger cannot write")

func put[K comparable, V any](tx *memoryTx, table *map[K]V, key K, value V) error {
	if !tx.write {
		return errReadOnly
	}
	if *table == nil {
		*table = make(map[K]V)
	}
	old, had := (*table)[key]
	(*table)[key] = value
	tx.undo = append(tx.undo, func() {
		if (*table)[key] = old; !had {
			delete(*table, key)
		}
	})
	return nil
}

func (tx *memoryTx) Now() time.Time { return time.UnixMilli(tx.now.UnixMilli()) }

func (tx *memoryTx) FirstRevoked(links []ID) (int, error) {
	return slices.IndexFunc(links, func(id ID) bool { return tx.ledger.revocations[id] != "" }), nil
}

func (tx *memoryTx) PutRevocation(link ID, revocation string) error {
	return put(tx, &tx.ledger.revocations, link, cmp.Or(tx.ledger.revocations[link], revocation))
}

func (tx *memoryTx) Link(id ID) (string, error) { return tx.ledger.links[id], nil }

func (tx *memoryTx) PutLink(id ID, link string) error { return put(tx, &tx.ledger.links, id, link) }

func (tx *memoryTx) Call(id ID) (CallRecord, bool, error) {
	record, found := tx.ledger.calls[id]
	return record, found, nil
}

func (tx *memoryTx) PutCall(id ID, record CallRecord) error {
	return put(tx, &tx.ledger.calls, id, record)
}

func (tx *memoryTx) Spent(account Account) (Amount, bool, error) {
	total, found := tx.ledger.spent[account]
	return total, found, nil
}

func (tx *memoryTx) PutSpent(account Account, total Amount) error {
	return put(tx, &tx.ledger.spent, account, total)
}

// from returns the index of the first hold of this receipt or a later one.
func from(holds []Hold, receipt int64) int {
	i, _ := slices.BinarySearchFunc(holds, receipt, func(h Hold, receipt int64) int { return cmp.Compare(h.Receipt, receipt) })
	return i
}

func (tx *memoryTx) Holds(account Account, after int64, limit int) ([]Hold, error) {
	holds := tx.ledger.holds[account]
	holds = holds[from(holds, after+1):]
	return slices.Clone(holds[:min(limit, len(holds))]), nil
}

func (tx *memoryTx) AddHold(account Account, hold Hold) error {
	if !tx.write {
		return errReadOnly
	}
	return put(tx, &tx.ledger.holds, account, append(tx.ledger.holds[account], hold))
}

func (tx *memoryTx) DropHolds(account Account, first, last int64) (bool, error) {
	holds := tx.ledger.holds[account]
	start, end := from(holds, first), from(holds, last+1)
	kept := holds[end:]
	if start > 0 {
		kept = slices.Concat(holds[:start], kept)
	}
	return start < end, put(tx, &tx.ledger.holds, account, kept)
}

func (tx *memoryTx) LastReceipt() (int64, string, error) {
	if n := len(tx.ledger.receipts); n > 0 {
		return int64(n), tx.ledger.receipts[n-1], nil
	}
	return 0, "", nil
}

func (tx *memoryTx) Receipts(first int64, limit int) ([]string, error) {
	receipts := tx.ledger.receipts
	receipts = receipts[min(max(first-1, 0), int64(len(receipts))):]
	return slices.Clone(receipts[:min(limit, len(receipts))]), nil
}

func (tx *memoryTx) AddReceipt(_ int64, receipt string) error {
	if !tx.write {
		return errReadOnly
	}
	before := tx.ledger.receipts
	tx.ledger.receipts = append(before, receipt)
	tx.undo = append(tx.undo, func() { tx.ledger.receipts = before })
	return nil
}

func (tx *memoryTx) Rows() (Rows, error) {
	l := tx.ledger
	rows := Rows{Receipts: int64(len(l.receipts)), Calls: int64(len(l.calls)), Links: int64(len(l.links)), Accounts: int64(len(l.spent))}
	for _, holds := range l.holds {
		rows.Holds += int64(len(holds))
	}
	return rows, nil
}
