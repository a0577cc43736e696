package ledger_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/internal/sqldb/sqltest"
	"github.com/sovereignty-go/protocol/mandate"
	"github.com/sovereignty-go/protocol/mandate/internal/kit"
	"github.com/sovereignty-go/protocol/mandate/ledger"
)

const workerVariable = "LEDGER_TEST_WORKER"

func TestMain(m *testing.M) {
	if location := os.Getenv(workerVariable); location != "" {
		work(location)
		return
	}
	os.Exit(m.Run())
}

type fatal struct{}

func (fatal) Errorf(format string, args ...any) { log.Printf(format, args...) }
func (fatal) FailNow()                          { os.Exit(1) }

// work is another process's gate. It answers each line of its input, 16 at a time.
func work(location string) {
	l, err := ledger.Open(context.Background(), location, ledger.Options{Timeout: time.Minute})
	require.NoError(fatal{}, err)
	defer l.Close()
	gate, calls := kit.Gate(fatal{}, l), make(chan string)
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() {
			for call := range calls {
				decision := gate.Authorize(context.Background(), call)
				fmt.Println(decision.CallID, decision.Reason)
			}
		})
	}
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		calls <- input.Text()
	}
	close(calls)
	group.Wait()
}

// answers counts, over several processes, how often each call was allowed.
type answers struct {
	sync.Mutex
	allowed map[string]int
	reasons map[mandate.Reason]int
}

func newAnswers() *answers {
	return &answers{allowed: make(map[string]int), reasons: make(map[mandate.Reason]int)}
}

// run gives calls to a new process. kill is told how many have been allowed by
// it so far, first with 0, and says whether to kill it now.
func (a *answers) run(t *testing.T, location string, calls []string, kill func(allowed int) bool) {
	worker := exec.Command(os.Args[0])
	worker.Env, worker.Stdin, worker.Stderr = append(os.Environ(), workerVariable+"="+location), strings.NewReader(strings.Join(calls, "\n")), os.Stderr
	output, _ := worker.StdoutPipe()
	if !assert.NoError(t, worker.Start()) {
		return
	}
	killed := false
	for allowed := 0; ; {
		if !killed && kill != nil && kill(allowed) {
			killed = worker.Process.Kill() == nil
		}
		var id string
		var reason mandate.Reason
		if _, err := fmt.Fscanln(output, &id, &reason); err != nil {
			assert.ErrorIs(t, err, io.EOF)
			break
		}
		a.Lock()
		if a.reasons[reason]++; reason == mandate.Allowed {
			a.allowed[id]++
			allowed++
		}
		a.Unlock()
	}
	assert.True(t, worker.Wait() == nil || killed)
}

func siblingCalls(t *testing.T, budget, count int) []string {
	parent := kit.Grant(t, "a", fmt.Sprintf(`{%s,"budgets":[{"sum":"/payload/n","max":%d,"window":"1h"}],"delegations":1}`, kit.AnyAct, budget))
	calls := make([]string, 0, count)
	for sibling := range 10 {
		name := fmt.Sprint("sibling ", sibling)
		child := kit.Child(t, parent, "a", name, `{`+kit.AnyAct+`,"budgets":[{"max":1000}]}`)
		for range count / 10 {
			calls = append(calls, kit.Call(t, child, name, `{"n":3}`).String())
		}
	}
	return calls
}

func TestRacingProcessesNeverOverspend(t *testing.T) {
	sqltest.Each(t, func(t *testing.T, location string) {
		calls, got := siblingCalls(t, 2000, 1000), newAnswers()
		var group sync.WaitGroup
		for i := range 4 { // each call goes to two of them, and all four race to create the ledger
			group.Go(func() { got.run(t, location, calls[i%2*500:][:500], nil) })
		}
		group.Wait()
		assert.Equal(t, map[mandate.Reason]int{mandate.Allowed: 666, mandate.Replayed: 666, mandate.BudgetExceeded: 668}, got.reasons)
		assert.Len(t, got.allowed, 666)
		assert.Equal(t, "1998", kit.Audit(t, open(t, location)).Budgets[0].Spent.String())
	})
}

func TestKillLosesNoChargeAndGrantsNothingTwice(t *testing.T) {
	sqltest.Each(t, func(t *testing.T, location string) {
		calls, got, random := siblingCalls(t, 3*1400, 1500), newAnswers(), rand.New(rand.NewPCG(3, 4))
		for round := range 24 {
			// The first rounds die while they start, or create the ledger; the others amid commits.
			after, delay := 0, time.Duration(round)*3*time.Millisecond
			if round >= 10 {
				after, delay = 1+random.IntN(20), time.Duration(random.IntN(3000))*time.Microsecond
			}
			random.Shuffle(len(calls), func(i, j int) { calls[i], calls[j] = calls[j], calls[i] })
			got.run(t, location, calls, func(allowed int) bool {
				if allowed >= after {
					time.Sleep(delay)
				}
				return allowed >= after
			})
		}
		require.NotEmpty(t, got.allowed)
		got.run(t, location, calls, nil)

		l := open(t, location)
		require.NoError(t, l.View(t.Context(), func(tx mandate.Tx) error {
			for text, times := range got.allowed {
				var id mandate.ID
				require.NoError(t, id.UnmarshalText([]byte(text)))
				_, charged, err := tx.Call(id)
				assert.True(t, times == 1 && charged && err == nil, "allowed %d times, charged %v: %v", times, charged, err)
			}
			return nil
		}))
		report := kit.Audit(t, l)
		assert.Equal(t, []any{int64(1400), "0"}, []any{report.Allowed, report.Budgets[0].Left.String()})
		assert.Zero(t, got.reasons[mandate.LedgerUnavailable])
	})
}
