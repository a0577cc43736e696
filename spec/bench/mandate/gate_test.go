package mandate

import (
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"flag"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/internal/sqldb/sqltest"
	"github.com/sovereignty-go/protocol/mandate"
	"github.com/sovereignty-go/protocol/mandate/ledger"
)

var history = flag.Int64("history", 1_000_000, "how many receipts BenchmarkHistory puts behind the gate")

const callers, round = 64, 5000

func openLedger(b *testing.B, location string) mandate.Ledger {
	l, err := ledger.Open(b.Context(), location, ledger.Options{Timeout: time.Minute})
	require.NoError(b, err)
	b.Cleanup(func() { assert.NoError(b, l.Close()) })
	return l
}

// rate signs a round of calls, and then times concurrent callers who have them
// allowed: verified, charged to two budgets, receipted and committed.
func rate(b *testing.B, gate *mandate.Gate, m *mandate.Mandate, callers int) float64 {
	calls := make(chan string, round)
	for range round {
		calls <- call(b, m, "Invoice 41")
	}
	close(calls)
	var group sync.WaitGroup
	start := time.Now()
	for range callers {
		group.Go(func() {
			for c := range calls {
				assert.NoError(b, gate.Authorize(b.Context(), c).Err())
			}
		})
	}
	group.Wait()
	return round / time.Since(start).Seconds()
}

func report(b *testing.B, name string, rates []float64) {
	slices.Sort(rates)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(rates[len(rates)/2], name+"median-calls/s")
	b.ReportMetric(rates[len(rates)-1], name+"best-calls/s")
}

func BenchmarkGate(b *testing.B) {
	run := func(name string, callers int, open func(*testing.B) mandate.Ledger) {
		b.Run(name, func(b *testing.B) {
			gate, m := newGate(b, open(b)), chain(b)
			var rates []float64
			for b.Loop() {
				rates = append(rates, rate(b, gate, m, callers))
			}
			report(b, "", rates)
		})
	}
	sqlite := func(b *testing.B) mandate.Ledger { return openLedger(b, sqltest.SQLite(b)) }
	run("memory", callers, func(*testing.B) mandate.Ledger { return new(mandate.MemoryLedger) })
	run("sqlite", callers, sqlite)
	run("sqlite-one-caller", 1, sqlite)
	run("postgres", callers, func(b *testing.B) mandate.Ledger { return openLedger(b, sqltest.Postgres(b)) })
}

// fill gives a ledger the rows of a long history under one mandate, all inside
// one window: for each call a receipt, a random id and a hold. The receipts are
// copies of a real one, since signing a million would take minutes.
func fill(b *testing.B, l mandate.Ledger, m *mandate.Mandate) {
	receipt := newGate(b, l).Authorize(b.Context(), call(b, m, "")).Receipt
	account := mandate.Account{Link: m.Links()[0].ID, Budget: 1}
	for sequence := int64(2); sequence <= *history; {
		require.NoError(b, l.Update(b.Context(), func(tx mandate.Tx) (err error) {
			for end := min(sequence+50_000, *history+1); sequence < end && err == nil; sequence++ {
				var id mandate.ID
				_, _ = rand.Read(id[:])
				err = errors.Join(tx.AddReceipt(sequence, receipt), tx.PutCall(id, mandate.CallRecord{Allowed: sequence}),
					tx.AddHold(account, mandate.Hold{Receipt: sequence, Until: tx.Now().Add(24 * time.Hour)}))
			}
			return err
		}))
	}
}

// BenchmarkHistory has a full SQLite ledger take turns with a new one.
func BenchmarkHistory(b *testing.B) {
	full, m := openLedger(b, sqltest.SQLite(b)), chain(b)
	fill(b, full, m)
	fullGate, newerGate := newGate(b, full), newGate(b, openLedger(b, sqltest.SQLite(b)))
	var fullRates, newRates []float64
	for b.Loop() {
		fullRates = append(fullRates, rate(b, fullGate, m, callers))
		newRates = append(newRates, rate(b, newerGate, m, callers))
	}
	report(b, "full-", fullRates)
	report(b, "new-", newRates)
}

func BenchmarkAudit(b *testing.B) {
	l := openLedger(b, sqltest.SQLite(b))
	rate(b, newGate(b, l), chain(b), callers)
	for b.Loop() {
		_, err := mandate.Audit(b.Context(), l, []ed25519.PublicKey{public(0)})
		require.NoError(b, err)
	}
	b.ReportMetric(float64(round*b.N)/b.Elapsed().Seconds(), "receipts/s")
}
