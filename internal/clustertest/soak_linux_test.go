package clustertest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// gauges are what must stay flat, and by how much each may wander.
var gauges = map[string]float64{
	"process_resident_memory_bytes": 8 << 20, "go_goroutines": 15, "process_open_fds": 10,
	"go_memstats_next_gc_bytes": 4 << 20, // twice the live heap
}

func (l *load) gauge(n *node, name string) float64 {
	r := must(http.NewRequest(http.MethodGet, n.url()+"/metrics", nil))
	r.Header.Set("X-API-Key", l.apiKeys[sender])
	response, err := client.Do(r)
	require.NoError(l.t, err)
	defer response.Body.Close()
	return must(strconv.ParseFloat(string(regexp.MustCompile(`(?m)^` + name + ` (.+)$`).FindSubmatch(must(io.ReadAll(response.Body)))[1]), 64))
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// The first fifth warms up. The second is compared with the last.
func TestSoak(t *testing.T) {
	if *soak == 0 {
		t.Skip("-soak is not set")
	}
	const perSecond, samples = 100, 50
	l := newLoad(newCluster(t, sbd(), postgres(t)), int(soak.Seconds())*perSecond*9/10, 10)
	l.add(3, false)
	seen := make(map[string][3][]float64)
	l.drive(16, 2**soak, time.Tick(time.Second/perSecond), func(context.Context) {
		ticks := time.Tick(*soak / samples)
		for range samples {
			<-ticks
			for name := range gauges {
				series := seen[name]
				for i, n := range l.nodes {
					series[i] = append(series[i], l.gauge(n, name))
				}
				seen[name] = series
			}
		}
	})
	for name, slack := range gauges {
		for i, series := range seen[name] {
			var fifths []float64
			for fifth := range slices.Chunk(series, samples/5) {
				fifths = append(fifths, median(fifth))
			}
			t.Logf("node %d, median %s in each fifth: %.0f", i+1, name, fifths)
			assert.LessOrEqual(t, fifths[4], fifths[1]+slack, name)
		}
	}
	found := l.check()
	assert.Zero(t, len(found), found.String())
}

// BenchmarkNodes has 48 clients send new work, so that every request is forwarded.
func BenchmarkNodes(b *testing.B) {
	for _, db := range []database{sqlite(b), postgres(b)} {
		l, kind := newLoad(newCluster(b, sbd(), db), 2, 1), "sqlite"
		if l.add(3, false); db.postgres != nil {
			kind = "postgres"
		}
		for _, j := range []job{{role: sender, caller: sender}, {role: holder, caller: holder + "0", amount: 1}} {
			for _, nodes := range []int{1, 3} {
				b.Run(fmt.Sprintf("%s/%s/%d", kind, map[string]string{sender: "dispatch", holder: "act"}[j.role], nodes), func(b *testing.B) {
					var (
						group sync.WaitGroup
						sent  atomic.Int64
					)
					for i := range 48 {
						group.Go(func() {
							for j := j; int(sent.Add(1)) <= b.N; {
								j.number = 4 * int(l.next.Add(1)) // the agent answers these at once
								answer, err := l.post(b.Context(), l.nodes[i%nodes], j)
								assert.True(b, answer.Decision.OK(), "%v %s", err, answer.Decision.Reason)
							}
						})
					}
					group.Wait()
					b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "requests/s")
				})
			}
		}
		l.stop()
	}
}
