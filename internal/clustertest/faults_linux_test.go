package clustertest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/sovereignty-go/protocol/dispatch"
)

// A fault begins, at one node or at all, and returns what ends it.
type fault struct {
	name  string
	begin func(*node) (end func())
}

func (c *cluster) faults() []fault {
	faults := []fault{
		{"kill -9", func(n *node) func() {
			c.signal(n, syscall.SIGKILL)
			_, err := n.serving.Load().Wait()
			require.EqualError(c.t, err, "signal: killed")
			return func() { c.start(n) }
		}},
		{"pause", func(n *node) func() {
			c.signal(n, syscall.SIGSTOP)
			return func() { c.signal(n, syscall.SIGCONT) }
		}},
	}
	if c.postgres != nil {
		faults = append(faults,
			fault{"cut", func(n *node) func() { n.link.cut(); return n.link.cut }},
			fault{"lost commit", func(n *node) func() { n.link.loseCommit.Store(true); return func() {} }},
			fault{"silence", func(n *node) func() { n.link.silent.Store(true); return func() { n.link.silent.Store(false) } }},
		)
	}
	if c.server != nil {
		restart := func(signal syscall.Signal) func(*node) func() {
			return func(*node) func() { c.server.stop(signal); return c.server.start }
		}
		return append(faults, fault{"PostgreSQL restart", restart(syscall.SIGINT)}, fault{"PostgreSQL crash", restart(syscall.SIGQUIT)})
	}
	if c.mount != "" {
		faults = append(faults, fault{"full disk", c.fillDisk})
	}
	return append(faults, c.outage())
}

// outage takes the database from every node, and leaves a server that is not the test's alone.
func (c *cluster) outage() fault {
	if c.postgres == nil {
		return fault{"file size limit", func(*node) func() {
			c.limitFiles(0)
			return func() { c.limitFiles(unix.RLIM_INFINITY) }
		}}
	}
	refuse := func(refusing bool) {
		for _, n := range c.nodes {
			if n.link.refusing.Store(refusing); refusing {
				n.link.cut()
			}
		}
	}
	return fault{"outage", func(*node) func() { refuse(true); return func() { refuse(false) } }}
}

func (c *cluster) limitFiles(size uint64) {
	var limit unix.Rlimit
	require.NoError(c.t, unix.Getrlimit(unix.RLIMIT_FSIZE, &limit))
	limit.Cur = min(size, limit.Max)
	for _, n := range c.nodes {
		require.NoError(c.t, unix.Prlimit(n.serving.Load().Process.Pid, unix.RLIMIT_FSIZE, &limit, nil))
	}
}

// fillDisk takes the tmpfs's free space, and holds it until the fault ends. SQLite
// reuses its log's room for a while, so this waits for a write to be refused.
func (c *cluster) fillDisk(*node) func() {
	ballast := must(os.CreateTemp(c.mount, "ballast"))
	require.NoError(c.t, os.Remove(ballast.Name()))
	for size, step := int64(0), int64(tmpfsSize); step >= 4096; step /= 2 {
		if unix.Fallocate(int(ballast.Fd()), 0, size, step) == nil {
			size += step
		}
	}
	for i := 0; i < 20 && c.site.Command("policy-add", "--caller", fmt.Sprint("key:probe", rand.Uint32()), "--target", "echo").Run() == nil; i++ {
		time.Sleep(200 * time.Millisecond)
	}
	return func() { ballast.Close() }
}

// runFaults spreads faults over the load, one at a time and each kind in turn.
// Most last under half a second. Every third pause or silence outlasts a lease.
func (l *load) runFaults(count int, limit time.Duration) findings {
	random, faults, tally, start := rand.New(rand.NewPCG(*seed, 1<<63)), l.faults(), map[string]int{}, time.Now()
	l.drive(48, limit, nil, func(ctx context.Context) {
		for i := 0; i < count && l.reach(ctx, (i+1)*l.requests/(count+1)); i++ {
			if i%len(faults) == 0 {
				random.Shuffle(len(faults), func(a, b int) { faults[a], faults[b] = faults[b], faults[a] })
			}
			f, length := faults[i%len(faults)], time.Duration(50+random.IntN(450))*time.Millisecond
			if tally[f.name]++; tally[f.name]%3 == 0 && (f.name == "pause" || f.name == "silence") {
				length += dispatch.DefaultLease + time.Second
			}
			l.t.Logf("%v, %d requests: %s for %v", time.Since(start).Round(time.Second), l.decided.Load(), f.name, length)
			end := f.begin(l.nodes[random.IntN(len(l.nodes))])
			time.Sleep(length)
			end()
		}
	})
	l.t.Logf("seed %d, %v, faults: %v", *seed, time.Since(start).Round(time.Second), tally)
	for _, n := range l.nodes {
		l.awaitService(n)
	}
	return l.check()
}

// awaitService fails unless the node, left to itself, comes to record a request.
func (l *load) awaitService(n *node) {
	require.Eventually(l.t, func() bool {
		answer, err := l.post(l.t.Context(), n, job{role: outsider, caller: outsider})
		return err == nil && answer.Decision.Reason == dispatch.PolicyDenied
	}, time.Minute, 10*time.Millisecond, "a node did not come back")
}

func threeNodes(t testing.TB, program string, db database, requests, rounds int) *load {
	l := newLoad(newCluster(t, program, db), requests, rounds)
	l.add(3, true)
	return l
}

func TestFaults(t *testing.T) {
	found := threeNodes(t, sbd(), atHand(t), 2000, 2).runFaults(6, 3*time.Minute)
	assert.Zero(t, len(found), found.String())
}

func TestManyFaults(t *testing.T) {
	if !*long {
		t.Skip("-long is not set")
	}
	for name, db := range map[string]func(testing.TB) database{"postgres": postgres, "sqlite": sqlite} {
		t.Run(name, func(t *testing.T) {
			found := threeNodes(t, sbd(), db(t), 100_000, 20).runFaults(100, 30*time.Minute)
			assert.Zero(t, len(found), found.String())
		})
	}
}
