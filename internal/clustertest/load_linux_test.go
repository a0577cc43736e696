package clustertest

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/mandate"
)

// The callers. A load has several rounds, each with a payer and a holder of its own.
const (
	sender   = "sender"   // dispatches, with an idempotency key
	outsider = "outsider" // is denied by the policy
	payer    = "payer"    // acts, and asks for about twice its budget
	holder   = "holder"   // acts, until its mandate is revoked halfway through the round
)

// A job is one piece of work. The load sends most of them several times.
type job struct {
	number       int
	role, caller string
	amount       int
}

func (j job) name() string { return fmt.Sprint("job ", j.number) }

var jobName = regexp.MustCompile(`job (\d+)`)

type reply struct {
	job int
	dispatch.Answer
}

// A load makes requests, plays the agent, and keeps what both saw.
type load struct {
	*cluster
	requests, rounds int
	budget           int
	apiKeys          map[string]string
	mandates         map[string]mandate.ID
	next, decided    atomic.Int64

	mu         sync.Mutex
	arrivals   map[int]int // at the agent, by job
	replies    []reply
	unanswered int
	revoked    map[string]bool // callers whose revocation has returned
	tooLate    map[int]bool    // by job: whether it was first sent after that
}

var client = &http.Client{Timeout: 15 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: 256}}

func newLoad(c *cluster, requests, rounds int) *load {
	l := &load{
		cluster: c, requests: requests, rounds: rounds, apiKeys: map[string]string{}, mandates: map[string]mandate.ID{},
		arrivals: map[int]int{}, revoked: map[string]bool{}, tooLate: map[int]bool{},
	}
	l.budget = l.jobsPerRound() * 5 / 8 // a quarter of the jobs pay, 5 on average
	agent := httptest.NewServer(l)
	c.t.Cleanup(agent.Close)
	c.t.Cleanup(client.CloseIdleConnections)
	c.site.Run("card-add", "echo", "--http", agent.URL)
	c.site.Run("card-add", "bank", "--http", agent.URL, "--require-mandate", "--sensitivity", "spend")
	c.site.Run("policy-add", "--caller", "*", "--target", "*")
	c.site.Run("policy-add", "--caller", "key:"+outsider, "--target", "*", "--deny")
	db := c.open()
	defer db.Close()
	for _, caller := range []string{sender, outsider} {
		l.apiKeys[caller] = must(db.AddKey(c.t.Context(), caller))
	}
	public, person, _ := ed25519.GenerateKey(nil)
	for round := range rounds {
		for role, budget := range map[string]int{payer: l.budget, holder: 1e9} {
			caller := fmt.Sprint(role, round)
			terms := mandate.Terms{Subject: "key:" + caller, TTL: 24 * time.Hour, Scope: must(mandate.ParseScope(fmt.Appendf(nil,
				`{"allow":[{"effect_type":"bank","tool":"bank","open":true}],"budgets":[{"sum":"/payload/amount","max":%d}]}`, budget)))}
			terms.Audience, terms.To = db.Gate()
			m := must(mandate.Grant(person, terms))
			require.NoError(c.t, db.AddMandate(c.t.Context(), m, public))
			l.apiKeys[caller], l.mandates[caller] = must(db.AddKey(c.t.Context(), caller)), m.Last().ID
		}
	}
	return l
}

func (l *load) jobsPerRound() int { return l.requests / 2 / l.rounds }

func (l *load) job(number int) job {
	random := rand.New(rand.NewPCG(*seed, uint64(number)))
	j := job{number: number, role: sender, amount: 1 + random.IntN(9)}
	switch n := random.IntN(100); {
	case n < 25:
		j.role = payer
	case n < 35:
		j.role = holder
	case n < 40:
		j.role = outsider
	}
	if j.caller = j.role; j.role == payer || j.role == holder {
		j.caller += strconv.Itoa(number / l.jobsPerRound() % l.rounds)
	}
	return j
}

// ServeHTTP is the agent. No two of its outputs are alike, and one job in fifty fails.
func (l *load) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	match := jobName.FindSubmatch(body)
	if match == nil { // its node was killed in mid-request
		return
	}
	number := must(strconv.Atoi(string(match[1])))
	l.mu.Lock()
	l.arrivals[number]++
	count := l.arrivals[number]
	l.mu.Unlock()
	if time.Sleep(time.Duration(number%4) * time.Millisecond); number%50 == 49 {
		w.WriteHeader(http.StatusInternalServerError)
	}
	fmt.Fprint(w, output(number, count))
}

func output(job, arrival int) string { return fmt.Sprintf("arrival %d of job %d", arrival, job) }

// post sends a job to one node.
func (l *load) post(ctx context.Context, n *node, j job) (answer dispatch.Answer, err error) {
	route, request := "/v1/dispatch", any(dispatch.Request{Target: "echo", Payload: j.name(), Intent: j.name(), IdempotencyKey: j.name()})
	if j.role == payer || j.role == holder {
		proposal := mandate.ToolCall("bank", fmt.Appendf(nil, `{"amount":%d}`, j.amount))
		proposal.EffectID, proposal.Intent = fmt.Sprint("fx_", j.number), j.name()
		route, request = "/v1/act", dispatch.Action{Proposal: &proposal}
	}
	r := must(http.NewRequestWithContext(ctx, http.MethodPost, n.url()+route, bytes.NewReader(must(json.Marshal(request)))))
	r.Header.Set("X-API-Key", l.apiKeys[j.caller])
	response, err := client.Do(r)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil {
		err = json.Unmarshal(body, &answer)
	}
	return answer, err
}

// request makes the next request, and tries other nodes until one decides it.
// Neighbours share a job, and one request in five repeats an older one.
func (l *load) request(ctx context.Context) {
	index := int(l.next.Add(1) - 1)
	random, number := rand.New(rand.NewPCG(^*seed, uint64(index))), index/2
	if random.IntN(5) == 0 {
		number -= random.IntN(min(number, 2000) + 1)
	}
	j := l.job(number)
	l.mu.Lock()
	if _, sent := l.tooLate[number]; !sent {
		l.tooLate[number] = l.revoked[j.caller]
	}
	l.mu.Unlock()
	for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		patience, cancel := context.WithTimeout(ctx, time.Duration(1+random.IntN(8))*time.Second)
		answer, err := l.post(patience, l.nodes[random.IntN(len(l.nodes))], j)
		cancel()
		l.mu.Lock()
		if err != nil {
			l.unanswered++
		} else {
			l.replies = append(l.replies, reply{number, answer})
		}
		l.mu.Unlock()
		if err == nil && answer.Decision.Reason != dispatch.StoreUnavailable {
			l.decided.Add(1)
			return
		}
	}
}

// reach waits until so many requests have been decided, and reports whether they were.
func (l *load) reach(ctx context.Context, decided int) bool {
	for int(l.decided.Load()) < decided && ctx.Err() == nil {
		time.Sleep(5 * time.Millisecond)
	}
	return ctx.Err() == nil
}

// revoke ends each holder's mandate halfway through its round, as an operator would.
func (l *load) revoke(ctx context.Context) {
	for round := 0; round < l.rounds && l.reach(ctx, (2*round+1)*l.jobsPerRound()); round++ {
		caller := fmt.Sprint(holder, round)
		for l.site.Command("mandate-revoke", l.mandates[caller].String()).Run() != nil {
			if time.Sleep(100 * time.Millisecond); ctx.Err() != nil {
				return
			}
		}
		l.mu.Lock()
		l.revoked[caller] = true
		l.mu.Unlock()
	}
}

// drive keeps clients busy until both meanwhile and the load are done, or the time
// is up. Each client waits for pace, if there is one.
func (l *load) drive(clients int, limit time.Duration, pace <-chan time.Time, meanwhile func(context.Context)) {
	ctx, cancel := context.WithTimeout(l.t.Context(), limit)
	var (
		group  sync.WaitGroup
		enough atomic.Bool
	)
	defer group.Wait()
	defer cancel()
	group.Go(func() { l.revoke(ctx) })
	for range clients {
		group.Go(func() {
			for ctx.Err() == nil && int(l.next.Load()) < 10*l.requests && (!enough.Load() || int(l.next.Load()) < l.requests) {
				if pace != nil {
					<-pace
				}
				l.request(ctx)
			}
		})
	}
	meanwhile(ctx)
	enough.Store(true)
	group.Wait()
	require.NoError(l.t, ctx.Err(), "only %d requests were decided", l.decided.Load())
}
