package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/handoff"
	"github.com/sovereignty-go/protocol/dispatch/identity"
	"github.com/sovereignty-go/protocol/internal/sbdtest"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"sbd": main}) }

func TestScripts(t *testing.T) {
	agent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "pong") }))
	t.Cleanup(agent.Close)
	testscript.Run(t, testscript.Params{Dir: "testdata/script", Setup: func(env *testscript.Env) error {
		me, err := identity.Local()
		env.Vars = append(env.Vars, "ME="+me.ID, "AGENT="+agent.URL, "SBD_DB=data/sbd.db", "USER="+os.Getenv("USER"))
		return err
	}})
}

// Each agent passes its work to the next, and C back to A.
func TestHandoffFromAToBToC(t *testing.T) {
	site := sbdtest.New(t, "sbd")
	sbd := site.Serve()
	decisions := make(chan dispatch.Decision, 16)
	post := func(key, token string, request dispatch.Request) {
		answer, _, err := sbdtest.Post(sbd.URL, key, token, request)
		assert.NoError(t, err)
		decisions <- answer.Decision
	}
	for name, next := range map[string]string{"a": "b", "b": "c", "c": "a"} {
		key := site.Run("key-add", name)
		agent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
			assert.Empty(t, r.Header.Get("X-API-Key"))
			post(key, token, dispatch.Request{Target: next, Provenance: handoff.Trusted})
			if name == "c" {
				post(key, token, dispatch.Request{Target: "prod", Provenance: handoff.Trusted})
				post(key, "", dispatch.Request{Target: "prod"})
			}
		}))
		defer agent.Close()
		site.Run("card-add", name, "--http", agent.URL, "--identity", "key:"+name)
		site.Run("card-add", "prod", "--http", agent.URL, "--sensitivity", "prod", "--replace")
	}
	site.Run("policy-add", "--caller", "*", "--target", "*")
	post(site.Run("key-add", "user"), "", dispatch.Request{Target: "a", Provenance: handoff.Tainted})
	close(decisions)

	var got []string
	traces := make(map[string]int)
	for d := range decisions {
		got = append(got, fmt.Sprint(d.Caller, " ", d.Target, " ", d.Depth, " ", d.Provenance, " ", d.Reason))
		traces[d.TraceID]++
	}
	assert.Equal(t, []string{
		"key:c a 3 tainted loop_detected", "key:c prod 3 tainted tainted_sensitive", "key:c prod 0 tainted handoff_required",
		"key:b c 2 tainted allowed", "key:a b 1 tainted allowed", "key:user a 0 tainted allowed",
	}, got)
	assert.Len(t, traces, 2, "one trace, and the refusal that had none")
	assert.True(t, json.Valid([]byte(site.Run("audit-verify", "--json"))))
}
