package clustertest

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/store"
)

// What the checker can find.
const (
	forwardedTwice = "a key was forwarded twice"
	unrecorded     = "work reached the agent with no row in the log"
	missingAnswer  = "an answered request is missing from the log"
	wrongOutput    = "a caller got an output that is not its job's"
	overspent      = "a budget was overspent"
	revokedActed   = "a revoked mandate acted"
	deniedActed    = "a denied caller reached the agent"
	brokenChain    = "the audit log or the receipts do not verify"
)

// findings holds the cases of each broken promise.
type findings map[string][]string

func (f findings) addIf(broken bool, promise, format string, args ...any) {
	if broken {
		f[promise] = append(f[promise], fmt.Sprintf(format, args...))
	}
}

func (f findings) String() (text string) {
	for promise, cases := range f {
		text += fmt.Sprintf("\n%s (%d), such as: %s", promise, len(cases), cases[0])
	}
	return text
}

// check stops the nodes, and compares what the agent got, what the callers were
// told, and what the log says. It takes spending from the agent, not from the ledger.
func (l *load) check() findings {
	l.stop()
	l.mu.Lock()
	defer l.mu.Unlock()
	found := findings{}
	rows, forwards := l.readLog(found)
	l.checkArrivals(found, forwards)
	l.checkReplies(found, rows, forwards)
	for _, command := range [][]string{{"audit-verify"}, {"mandate-audit"}, {"audit-verify", "--key", filepath.Join(l.keys, store.AuditPublicFile)}} {
		out, err := l.site.Command(command...).CombinedOutput()
		found.addIf(err != nil, brokenChain, "%s", out)
	}
	return found
}

// readLog returns the rows by id, and the jobs' names by the decision that forwarded them.
func (l *load) readLog(found findings) (rows map[int64]string, forwards map[string]string) {
	db := l.open()
	defer db.Close()
	rows, forwards = map[int64]string{}, map[string]string{}
	revoked := map[string]bool{}
	require.NoError(l.t, db.Events(l.t.Context(), dispatch.EventFilter{}, func(e *dispatch.Event) error {
		rows[e.ID] = fmt.Sprintln(e.DecisionID, e.Outcome, e.Reason)
		if id, ok := strings.CutPrefix(e.Message, "revoke mandate "); ok && e.Kind == dispatch.EventChange {
			revoked[id] = true
		} else if e.Kind == dispatch.EventForward {
			forwards[e.DecisionID] = e.Intent
			found.addIf(revoked[l.mandates[strings.TrimPrefix(e.Caller, "key:")].String()], revokedActed, "row %d follows the revocation", e.ID)
		}
		return nil
	}))
	assert.Len(l.t, revoked, l.rounds, "revocations in the log")
	return rows, forwards
}

func (l *load) checkArrivals(found findings, forwards map[string]string) {
	recorded, spent := map[string]bool{}, map[string]int{}
	for _, name := range forwards {
		recorded[name] = true
	}
	for number, count := range l.arrivals {
		j := l.job(number)
		found.addIf(count > 1, forwardedTwice, "%s arrived %d times", j.name(), count)
		found.addIf(!recorded[j.name()], unrecorded, "%s", j.name())
		found.addIf(l.tooLate[number], revokedActed, "%s was first sent after the revocation", j.name())
		found.addIf(j.role == outsider, deniedActed, "%s", j.name())
		if j.role == payer {
			spent[j.caller] += count * j.amount
		}
	}
	most := 0
	for caller, amount := range spent {
		found.addIf(amount > l.budget, overspent, "%s spent %d of %d", caller, amount, l.budget)
		most = max(most, amount)
	}
	l.t.Logf("%d jobs reached the agent; the most spent of %d budgets was %d of %d", len(l.arrivals), len(spent), most, l.budget)
}

func (l *load) checkReplies(found findings, rows map[int64]string, forwards map[string]string) {
	tally, onlyForward := map[string]int{}, 0
	for _, r := range l.replies {
		d := r.Decision
		tally[fmt.Sprint(d.Outcome, "/", d.Reason)]++
		switch {
		case d.Reason == dispatch.StoreUnavailable: // it could not be recorded, and says so
		case d.EventID != 0:
			found.addIf(rows[d.EventID] != fmt.Sprintln(d.ID, d.Outcome, d.Reason), missingAnswer, "row %d is not decision %s", d.EventID, d.ID)
		default: // the database went away while the agent was at work
			onlyForward++
			found.addIf(forwards[d.ID] == "", missingAnswer, "decision %s has no row", d.ID)
		}
		found.addIf(d.OK() && r.Output != output(r.job, 1), wrongOutput, "job %d got %q", r.job, r.Output)
	}
	l.t.Logf("%d requests decided, %d attempts unanswered, %d answers whose outcome row was not confirmed, %d rows; answers: %v",
		l.decided.Load(), l.unanswered, onlyForward, len(rows), tally)
	if len(found) == 0 { // a run that never met a limit has shown nothing
		for _, answer := range []string{"completed/allowed", "replayed/allowed", "denied/budget_exceeded", "denied/revoked", "denied/policy_denied"} {
			assert.Positive(l.t, tally[answer], answer)
		}
	}
}
