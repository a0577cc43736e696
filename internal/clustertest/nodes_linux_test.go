package clustertest

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/handoff"
	"github.com/sovereignty-go/protocol/internal/sbdtest"
)

func decide(n *node, key, token string, request dispatch.Request) dispatch.Decision {
	answer, _, err := sbdtest.Post(n.url(), key, token, request)
	return must(answer, err).Decision
}

// withAgent adds a card that anyone may reach.
func (c *cluster) withAgent(name string, agent http.HandlerFunc, flags ...string) {
	server := httptest.NewServer(agent)
	c.t.Cleanup(server.Close)
	c.site.Run(append([]string{"card-add", name, "--http", server.URL}, flags...)...)
	c.site.Run("policy-add", "--caller", "*", "--target", name)
}

func idle(http.ResponseWriter, *http.Request) {}

func TestNodesShareOneRateLimit(t *testing.T) {
	c := newCluster(t, sbd(), atHand(t))
	c.flags = []string{"--rate", "0.001", "--burst", "4"}
	c.withAgent("echo", idle)
	c.add(3, false)
	key := c.site.Run("key-add", "user")
	for i := range 9 {
		reason := decide(c.nodes[i%3], key, "", dispatch.Request{Target: "echo"}).Reason
		assert.Equal(t, map[bool]dispatch.Reason{true: dispatch.Allowed, false: dispatch.RateLimited}[i < 4], reason, i)
	}
}

// While one node's work is with its agent, other nodes start and the agent calls back through them.
func TestNewNodesContinueALiveTrace(t *testing.T) {
	c, tokens, done := newCluster(t, sbd(), atHand(t)), make(chan string, 2), make(chan struct{})
	c.withAgent("echo", idle)
	c.withAgent("planner", func(_ http.ResponseWriter, r *http.Request) {
		tokens <- strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		select {
		case <-done:
		case <-t.Context().Done():
		}
	}, "--identity", "key:planner")
	c.add(1, false)
	user, planner, first := c.site.Run("key-add", "user"), c.site.Run("key-add", "planner"), c.nodes[0]
	work, decisions := dispatch.Request{Target: "planner", IdempotencyKey: "plan"}, make(chan dispatch.Decision, 2)
	go func() { decisions <- decide(first, user, "", work) }()
	token := <-tokens
	c.add(2, false)
	go func() { decisions <- decide(c.nodes[2], user, "", work) }()

	reasons := map[dispatch.Reason]int{}
	for i := range handoff.DefaultMaxDispatches + 2 {
		reasons[decide(c.nodes[1+i%2], planner, token, dispatch.Request{Target: "echo"}).Reason]++
	}
	assert.Equal(t, map[dispatch.Reason]int{dispatch.Allowed: handoff.DefaultMaxDispatches - 1, dispatch.TraceExhausted: 3}, reasons)
	close(done)
	assert.ElementsMatch(t, []dispatch.Outcome{dispatch.Completed, dispatch.Replayed}, []dispatch.Outcome{(<-decisions).Outcome, (<-decisions).Outcome})
	assert.Empty(t, tokens)
}

func TestANodeRefusesWhileTheDatabaseIsAwayAndThenReturns(t *testing.T) {
	db := atHand
	if *long {
		db = postgres
	}
	l := newLoad(newCluster(t, sbd(), db(t)), 2, 1)
	l.add(1, true)
	n := l.nodes[0]
	for _, f := range l.faults() {
		if !strings.Contains("outage, file size limit, PostgreSQL crash", f.name) && (f.name != "silence" || !*long) {
			continue
		}
		l.awaitService(n)
		end := f.begin(n)
		var waits []time.Duration
		for number := range 3 {
			start := time.Now()
			answer, err := l.post(t.Context(), n, job{number: number, role: sender, caller: sender})
			require.NoError(t, err)
			assert.Equal(t, dispatch.StoreUnavailable, answer.Decision.Reason)
			waits = append(waits, time.Since(start).Round(time.Millisecond))
		}
		end()
		start := time.Now()
		l.awaitService(n)
		t.Logf("%s: refused after %v, and back after %v", f.name, waits, time.Since(start).Round(time.Millisecond))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	assert.Empty(t, l.arrivals)
}
