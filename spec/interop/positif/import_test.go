package positif_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/store"
	"github.com/sovereignty-go/protocol/internal/sbdtest"
	"github.com/sovereignty-go/protocol/spec/interop/peers"
)

type logged struct {
	TS             time.Time
	Status, Target string
}

func record(t *testing.T, init []string, cases []request) (db string, log []logged) {
	db = filepath.Join(t.TempDir(), "positif.db")
	return db, peers.Ask[[]logged](t, object{"db": db, "init": init, "cases": cases}, peers.Python(t), "history.py")
}

func TestImport(t *testing.T) {
	agent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/broken" {
			w.WriteHeader(http.StatusInternalServerError)
		}
		fmt.Fprint(w, "pong")
	}))
	defer agent.Close()
	program, folder := peers.Command(t, "cmd/sbd"), t.TempDir()
	author := sbdtest.New(t, program)
	author.Run("card-add", "web", "--http", agent.URL, "--capability", "full")
	author.Run("card-add", "broken", "--http", agent.URL+"/broken", "--capability", "full", "--sensitivity", "prod")
	author.Run("policy-add", "--caller", "tag:ci", "--target", "*")
	author.Run("policy-add", "--caller", "node:b.example", "--target", "web", "--deny")
	author.Run("card-export", "--output", filepath.Join(folder, "cards"))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "policy.json"), []byte(author.Run("policy-export")), 0o600))
	ask := func(name, target, provenance string) request {
		return request{node{name, []string{"tag:ci"}}, object{"target": target, "payload": "x", "provenance": provenance, "intent": "say it"}}
	}
	db, log := record(t, []string{"--policy", filepath.Join(folder, "policy.json"), "--cards", filepath.Join(folder, "cards")}, []request{
		ask("a.example", "web", "trusted"), ask("a.example", "web", "trusted"), ask("b.example", "web", "trusted"),
		ask("a.example", "broken", "trusted"), ask("a.example", "broken", "tainted"), ask("a.example", "nobody", "trusted"),
	})

	site := sbdtest.New(t, program)
	assert.Contains(t, site.Run("import", db), "Imported 2 cards, 2 rules and 6 events")
	assert.Equal(t, author.Run("policy-export"), site.Run("policy-export"))
	assert.JSONEq(t, author.Run("card-export", "broken"), site.Run("card-export", "broken"))
	site.Run("audit-verify")
	imported := must(store.Open(t.Context(), site.DB, store.Options{}))
	defer imported.Close()
	var endings []string
	require.NoError(t, imported.Events(t.Context(), dispatch.EventFilter{}, func(e *dispatch.Event) error {
		if e.Outcome != "" {
			assert.Equal(t, log[len(endings)].TS, e.Time)
			endings = append(endings, fmt.Sprint(e.Caller, " ", e.Target, " ", e.Outcome, " ", e.Reason))
		}
		return nil
	}))
	assert.Equal(t, []string{
		"node:a.example web completed allowed", "node:a.example web replayed allowed", "node:b.example web denied policy_denied",
		"node:a.example broken failed target_failed", "node:a.example broken denied tainted_sensitive", "node:a.example nobody denied unknown_target",
	}, endings)

	samples, _ := record(t, []string{}, []request{})
	report := sbdtest.New(t, program).Run("import", samples)
	assert.True(t, strings.HasPrefix(report, "Imported 6 cards, 28 rules"), report)
}
