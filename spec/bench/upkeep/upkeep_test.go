// Package upkeep_test times the operator's commands on a large log, and what a
// caller of a live server sees meanwhile.
package upkeep_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/store"
	"github.com/sovereignty-go/protocol/internal/sbdtest"
)

const rows = 1_000_000

// history gives a million rows over the last six days.
func history(add func(*dispatch.Event) error) (err error) {
	for i, now := 0, time.Now(); i < rows/2 && err == nil; i++ {
		first := dispatch.Event{
			Time: now.Add(-time.Duration(rows/2-i) * time.Second), Kind: dispatch.EventForward, DecisionID: rand.Text(), TraceID: rand.Text(),
			Caller: fmt.Sprint("key:caller", i%97), Target: "web",
		}
		last := first
		first.EventDetail = dispatch.EventDetail{Provenance: "trusted", Capability: "compute", Intent: "review this patch", Rule: "allow * to web", PayloadBytes: i}
		last.Kind, last.Outcome, last.Reason, last.LatencyUS = dispatch.EventOutcome, dispatch.Completed, dispatch.Allowed, int64(i)
		if err = add(&first); err == nil {
			err = add(&last)
		}
	}
	return err
}

func BenchmarkUpkeep(b *testing.B) {
	agent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "pong") }))
	defer agent.Close()
	site, backups := sbdtest.New(b, "sbd"), b.TempDir()
	db, err := store.Open(b.Context(), site.DB, store.Options{Keys: filepath.Dir(site.DB), Timeout: time.Hour})
	require.NoError(b, err)
	require.NoError(b, db.Import(b.Context(), "a benchmark", []*dispatch.Card{{Name: "web", Transport: dispatch.HTTP, URL: agent.URL}},
		[]dispatch.Rule{{Caller: "*", Target: "web"}}, history))
	require.NoError(b, db.Close())
	policy := filepath.Join(backups, "policy.json")
	require.NoError(b, os.WriteFile(policy, []byte("[]"), 0o600))
	key, server := site.Run("key-add", "ci"), site.Serve("--rate", "1000000", "--burst", "1000000")

	for _, args := range [][]string{
		{"backup", "--output", backups}, {"agents"}, {"retention-report", "--events-days", "3"},
		{"durability-report", "--backup-dir", backups}, {"policy-diff", "--policy", policy}, {"prune", "--events-days", "0.001"}, {"audit-verify"},
	} {
		command, output, done, start := site.Command(args...), new(strings.Builder), make(chan error, 1), time.Now()
		command.Stdout, command.Stderr = output, output
		go func() { done <- command.Run() }()
		var waits []time.Duration
		for len(done) == 0 || len(waits) == 0 {
			sent := time.Now()
			answer, _, err := sbdtest.Post(server.URL, key, "", dispatch.Request{Target: "web"})
			require.NoError(b, err)
			require.Equal(b, dispatch.Completed, answer.Decision.Outcome)
			waits = append(waits, time.Since(sent))
			time.Sleep(5 * time.Millisecond)
		}
		require.NoError(b, <-done, output.String())
		slices.Sort(waits)
		fmt.Printf("%-18s %6.2f s; %d dispatches: median %v, p99 %v, worst %v\n", args[0], time.Since(start).Seconds(), len(waits),
			waits[len(waits)/2], waits[len(waits)*99/100], waits[len(waits)-1])
	}
}
