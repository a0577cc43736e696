// Package positif_test gives Positif and the switchboard the same files and requests.
package positif_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/handoff"
	"github.com/sovereignty-go/protocol/dispatch/server"
	"github.com/sovereignty-go/protocol/dispatch/store"
	"github.com/sovereignty-go/protocol/dispatch/transport/httpagent"
	"github.com/sovereignty-go/protocol/internal/sbdtest"
	"github.com/sovereignty-go/protocol/spec/interop/peers"
)

type object = map[string]any // the members are what is under test

// node stands for the tailnet, which has a test of its own.
type node struct {
	Name string   `json:"node"`
	Tags []string `json:"tags"`
}

func (n node) Identify(*http.Request) (dispatch.Caller, error) {
	return dispatch.Caller{ID: "node:" + n.Name, Groups: n.Tags}, nil
}

type request struct {
	Caller    node   `json:"caller"`
	Arguments object `json:"arguments"`
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestPositif(t *testing.T) {
	agent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "pong") }))
	defer agent.Close()
	program := peers.Command(t, "cmd/sbd")
	site, folder := sbdtest.New(t, program), t.TempDir()
	site.Run("card-add", "open", "--http", agent.URL, "--capability", "full", "--skill", "chat")
	site.Run("card-add", "prod", "--http", agent.URL, "--capability", "full", "--sensitivity", "prod")
	for _, rule := range []string{"node:a *", "node:b open --trusted-only", "node:c prod --taint", "tag:ci *", "tag:ci prod --deny", "node:d open --tag tag:x", "key:k *"} {
		words := strings.Fields(rule)
		site.Run(append([]string{"policy-add", "--caller", words[0], "--target"}, words[1:]...)...)
	}
	site.Run("card-export", "--output", filepath.Join(folder, "cards"))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "policy.json"), []byte(site.Run("policy-export")), 0o600))

	var cases []request
	for _, caller := range []node{{"a", []string{}}, {"b", []string{}}, {"c", []string{}}, {"d", []string{}}, {"d", []string{"tag:x"}}, {"e", []string{"tag:ci"}}, {"k", []string{}}} {
		for _, target := range []string{"open", "prod"} {
			for _, provenance := range []string{"trusted", "tainted"} {
				cases = append(cases, request{caller, object{"target": target, "payload": "x", "provenance": provenance, "idempotency_key": "k"}})
			}
		}
	}
	cases = append(cases, cases[0])
	for _, more := range []object{{"target": "nobody"}, {"capability": "chat"}, {"capability": "none"}, {"target": "open", "max_capability": "compute"}} {
		arguments := object{"target": "auto", "payload": "y", "provenance": "trusted"}
		maps.Copy(arguments, more)
		cases = append(cases, request{cases[0].Caller, arguments})
	}
	theirs := peers.Ask[struct {
		Results          []object
		Defaults, Health object
		Samples          string
	}](t, object{"folder": folder, "cases": cases}, peers.Python(t), "ask.py")

	keys := filepath.Dir(site.DB)
	db := must(store.Open(t.Context(), site.DB, store.Options{Keys: keys}))
	defer db.Close()
	board := must(dispatch.New(dispatch.Options{Store: db, Forwarder: httpagent.Forwarder{}, Secrets: must(handoff.LoadSecrets(filepath.Join(keys, "handoff.secret")))}))
	call := func(caller node, tool string, arguments object) object {
		body := must(json.Marshal(object{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": object{"name": tool, "arguments": arguments}}))
		r, w := httptest.NewRequest(http.MethodPost, "/mcp/", strings.NewReader(string(body))), httptest.NewRecorder()
		r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		server.Handler(board, caller, nil).ServeHTTP(w, r)
		var reply struct {
			Result struct{ StructuredContent object }
		}
		require.NoError(t, json.Unmarshal([]byte(w.Body.String()[strings.Index(w.Body.String(), "{"):]), &reply))
		return reply.Result.StructuredContent
	}
	members := func(o any) []string { return slices.Collect(maps.Keys(o.(object))) }

	for i, c := range cases {
		arguments := maps.Clone(theirs.Defaults) // every argument that Positif's tool has
		maps.Copy(arguments, c.Arguments)
		got, want := call(c.Caller, "dispatch", arguments), theirs.Results[i]
		assert.Subset(t, members(got), members(want), "%v", c)
		assert.Subset(t, members(got["caller"]), members(want["caller"]))
		for _, member := range []string{"ok", "target", "result", "decision_path", "dedup"} {
			assert.Equal(t, want[member], got[member], "%s of %v", member, c)
		}
	}
	health := call(cases[0].Caller, "health", object{})
	assert.ElementsMatch(t, members(theirs.Health), members(health))
	assert.ElementsMatch(t, members(theirs.Health["stats"]), members(health["stats"]))

	samples := sbdtest.New(t, program, "--policy", filepath.Join(theirs.Samples, "policy.seed.json"), "--cards", filepath.Join(theirs.Samples, "cards"))
	assert.Equal(t, 6, strings.Count(samples.Run("cards", "--json"), "agent_id"))
	assert.Equal(t, 28, strings.Count(samples.Run("policy-list", "--json"), "effect"))
}
