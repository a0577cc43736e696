package server_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/handoff"
	"github.com/sovereignty-go/protocol/dispatch/identity"
	"github.com/sovereignty-go/protocol/dispatch/server"
	"github.com/sovereignty-go/protocol/dispatch/store"
	"github.com/sovereignty-go/protocol/dispatch/transport"
	"github.com/sovereignty-go/protocol/internal/fakesecret"
	"github.com/sovereignty-go/protocol/internal/sbdtest"
	"github.com/sovereignty-go/protocol/schemas"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A rig is a switchboard behind HTTP, with agents on loopback.
type rig struct {
	t                       *testing.T
	url, agent, key, folder string
	store                   *store.Store
	board                   *dispatch.Switchboard
	arrived                 chan struct{} // work has reached /hang
	forwards                atomic.Int64
	decided                 chan dispatch.Decision
}

func newRig(t *testing.T, options dispatch.Options) *rig {
	r := &rig{t: t, folder: t.TempDir(), arrived: make(chan struct{}, 9), decided: make(chan dispatch.Decision, 999)}
	agent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, in *http.Request) {
		r.forwards.Add(1)
		body := must(io.ReadAll(in.Body))
		switch in.URL.Path {
		case "/token":
			body = []byte(strings.TrimPrefix(in.Header.Get("Authorization"), "Bearer "))
		case "/fail":
			w.WriteHeader(http.StatusInternalServerError)
		case "/hang":
			r.arrived <- struct{}{}
			<-in.Context().Done()
		}
		_, _ = w.Write(body)
	}))
	options.Logger = slog.New(slog.NewTextHandler(must(os.Create(filepath.Join(r.folder, "log"))), nil))
	r.store = must(store.Open(t.Context(), filepath.Join(r.folder, "sbd.db"), store.Options{Keys: r.folder, Create: true, Timeout: 2 * time.Second, Logger: options.Logger}))
	metrics := server.NewMetrics()
	options.Observe = func(d dispatch.Decision) { metrics.Observe(d); r.decided <- d }
	options.Store, options.Forwarder, options.Secrets = r.store, transport.New(), must(handoff.NewSecrets([]byte(rand.Text()+rand.Text())))
	r.board = must(dispatch.New(options))
	front := httptest.NewServer(server.Handler(r.board, identity.Key(r.store), metrics))
	t.Cleanup(func() { r.board.Close(); front.Close(); agent.Close(); r.store.Close() })
	r.url, r.agent, r.key = front.URL, agent.URL, r.caller("ci")
	r.card("echo", "/", dispatch.Card{})
	return r
}

func (r *rig) caller(name string) (key string) {
	require.NoError(r.t, r.store.PutRule(r.t.Context(), dispatch.Rule{Caller: "key:" + name, Target: "*"}))
	return must(r.store.AddKey(r.t.Context(), name))
}

func (r *rig) card(name, path string, card dispatch.Card) {
	if card.Name, card.Transport = name, dispatch.HTTP; card.URL == "" {
		card.URL = r.agent + path
	}
	require.NoError(r.t, r.store.PutCards(r.t.Context(), &card))
}

func (r *rig) do(ctx context.Context, method, path, body string, headers ...string) (int, string) {
	request := must(http.NewRequestWithContext(ctx, method, r.url+path, strings.NewReader(body)))
	headers = append([]string{"X-API-Key", r.key, "Content-Type", "application/json", "Accept", "application/json, text/event-stream"}, headers...)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, ""
	}
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

// call returns the structured result of an MCP tool, sent with these further parameters.
func (r *rig) call(tool, arguments, more string) (result map[string]any, raw string) {
	_, raw = r.do(r.t.Context(), "POST", "/mcp/", fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s%s}}`, tool, arguments, more))
	var reply struct {
		Result struct{ StructuredContent map[string]any }
	}
	require.NoError(r.t, json.Unmarshal([]byte(raw[strings.LastIndex(raw, `{"jsonrpc"`):]), &reply), raw)
	return reply.Result.StructuredContent, raw
}

func to(target string) dispatch.Request { return dispatch.Request{Target: target} }

func TestEveryReasonOverREST(t *testing.T) {
	t.Parallel()
	r := newRig(t, dispatch.Options{Limits: handoff.Limits{MaxDepth: 2, MaxDispatches: 3}, Limiter: dispatch.NewLimiter(0.001, 20)})
	var seen sync.Map
	expect := func(reason dispatch.Reason, status int, key, token string, request dispatch.Request) dispatch.Answer {
		t.Helper()
		answer, got, err := sbdtest.Post(r.url, key, token, request)
		assert.NoError(t, err)
		assert.Equal(t, []any{reason, status}, []any{answer.Decision.Reason, got}, answer.Decision.Message)
		assert.NoError(t, schemas.Validate(dispatch.DecisionSchema, must(json.Marshal(answer.Decision))))
		seen.Store(string(reason), true)
		return answer
	}
	gone := httptest.NewServer(nil)
	gone.Close()
	r.card("gone", "", dispatch.Card{URL: gone.URL, Skills: []dispatch.Skill{{ID: "s"}}, Priority: 1})
	r.card("full", "/", dispatch.Card{Capability: handoff.Full, Skills: []dispatch.Skill{{ID: "s"}}})
	r.card("gated", "/", dispatch.Card{RequireMandate: true})
	r.card("fail", "/fail", dispatch.Card{})
	r.card("slow", "/hang", dispatch.Card{Timeout: time.Second})
	r.card("hang", "/hang", dispatch.Card{Concurrency: 1})
	r.card("a", "/token", dispatch.Card{Identity: "key:a"})
	r.card("b", "/token", dispatch.Card{Identity: "key:b"})
	r.card("nameless", "/token", dispatch.Card{})
	a, b, greedy := r.caller("a"), r.caller("b"), r.caller("greedy")
	require.NoError(t, r.store.PutRule(t.Context(), dispatch.Rule{Caller: "*", Target: "secret", Deny: true}))

	expect(dispatch.UnknownCaller, 401, "wrong", "", to("echo"))
	expect(dispatch.NoPolicy, 403, must(r.store.AddKey(t.Context(), "guest")), "", to("echo"))
	expect(dispatch.UnknownTarget, 404, r.key, "", to("nobody"))
	expect(dispatch.PolicyDenied, 403, r.key, "", to("secret"))
	expect(dispatch.TaintedSensitive, 403, r.key, "", dispatch.Request{Target: "echo", Provenance: "?"})
	expect(dispatch.CapabilityUnenforceable, 403, r.key, "", dispatch.Request{Target: "full", MaxCapability: "compute"})
	expect(dispatch.MandateRequired, 403, r.key, "", to("gated"))
	assert.Zero(t, r.forwards.Load())
	expect(dispatch.TargetFailed, 502, r.key, "", to("fail"))
	expect(dispatch.TargetUnreachable, 502, r.key, "", dispatch.Request{Skill: "s"})
	assert.Equal(t, "full", expect(dispatch.Allowed, 200, r.key, "", dispatch.Request{Skill: "s"}).Decision.Target, "a healthy card goes first")

	first := expect(dispatch.Allowed, 200, r.key, "", to("a")).Output
	expect(dispatch.HandoffRequired, 403, a, "", to("b"))
	expect(dispatch.HandoffInvalid, 403, a, first+"x", to("b"))
	expect(dispatch.HandoffInvalid, 403, b, first, to("echo"))
	expect(dispatch.HandoffInvalid, 403, r.key, expect(dispatch.Allowed, 200, r.key, "", to("nameless")).Output, to("echo"))
	second := expect(dispatch.Allowed, 200, a, first, to("b")).Output
	expect(dispatch.LoopDetected, 403, a, first, to("a"))
	expect(dispatch.DepthExceeded, 403, b, second, to("echo"))
	expect(dispatch.Allowed, 200, a, first, to("echo"))
	expect(dispatch.TraceExhausted, 403, a, first, to("echo"))

	for i := range 20 {
		expect(dispatch.Allowed, 200, greedy, "", dispatch.Request{Target: "echo", IdempotencyKey: fmt.Sprint(i)})
	}
	assert.Positive(t, expect(dispatch.RateLimited, 429, greedy, "", dispatch.Request{Target: "echo", IdempotencyKey: "new"}).Decision.RetryAfterMS)
	expect(dispatch.RateLimited, 429, greedy, "", dispatch.Request{Target: "echo", IdempotencyKey: "new", Payload: "no key was claimed"})
	expect(dispatch.Allowed, 200, greedy, "", dispatch.Request{Target: "echo", IdempotencyKey: "1"})
	expect(dispatch.IdempotencyConflict, 409, greedy, "", dispatch.Request{Target: "echo", IdempotencyKey: "1", Payload: "other"})

	for range 2 {
		expect(dispatch.Timeout, 504, r.key, "", dispatch.Request{Target: "slow", IdempotencyKey: "k"})
	}
	<-r.arrived
	assert.Empty(t, r.arrived, "a key whose outcome is unknown is not forwarded again")

	ctx, hangUp := context.WithCancel(t.Context())
	go r.do(ctx, "POST", "/v1/dispatch", `{"target":"hang","payload":""}`)
	<-r.arrived
	expect(dispatch.TargetBusy, 429, r.key, "", to("hang"))
	for hangUp(); (<-r.decided).Reason != dispatch.Cancelled; {
		continue
	}
	seen.Store(string(dispatch.Cancelled), true)

	locker, before := must(sql.Open("sqlite", filepath.Join(r.folder, "sbd.db")+"?_txlock=immediate&_pragma=busy_timeout(5000)")), r.forwards.Load()
	defer locker.Close()
	lock := must(locker.Begin())
	expect(dispatch.StoreUnavailable, 503, r.key, "", to("echo"))
	require.NoError(t, lock.Rollback())
	assert.Equal(t, before, r.forwards.Load())

	go func() { <-r.arrived; r.board.Close() }()
	expect(dispatch.Interrupted, 504, r.key, "", to("hang"))

	for _, reason := range actReasons(t) {
		seen.Store(string(reason), true)
	}
	schema, _ := schemas.Read(must(schemas.Source(dispatch.DecisionSchema)), schemas.Limits{})
	for reason := range schema.Get("properties").Get("reason").Get("enum").Children() {
		_, reached := seen.Load(reason.Str())
		assert.True(t, reached, reason.Str())
	}
}

func TestPlantedTextIsKeptNowhere(t *testing.T) {
	t.Parallel()
	r := newRig(t, dispatch.Options{})
	r.card("fail", "/fail", dispatch.Card{})
	payload, secret := "the merger closes on Friday", fakesecret.Expand("«ghp_:36»")
	for _, request := range []dispatch.Request{to("echo"), to("echo"), to("fail"), to(secret), {Skill: secret}} {
		request.Payload, request.Intent, request.IdempotencyKey = payload, "use "+secret+strings.Repeat(" and so on", 1000), secret
		_, _, err := sbdtest.Post(r.url, r.key, "", request)
		require.NoError(t, err)
		_, _, err = sbdtest.Post(r.url, secret, secret, request)
		require.NoError(t, err)
	}
	_, kept := r.do(t.Context(), "GET", "/metrics", "")
	assert.Contains(t, kept, `sbd_decisions_total{outcome="replayed",reason="allowed"} 1`)
	require.NoError(t, r.store.Close())
	for _, file := range must(os.ReadDir(r.folder)) {
		kept += string(must(os.ReadFile(filepath.Join(r.folder, file.Name()))))
	}
	assert.True(t, strings.Contains(kept, "use [REDACTED:credential] and so on"))
	for _, planted := range []string{payload, secret, r.key, strings.Repeat(" and so on", 40)} {
		assert.False(t, strings.Contains(kept, planted), planted)
	}
}

func TestRoutesNeedACallerAndStrangersCannotFillTheLog(t *testing.T) {
	t.Parallel()
	r := newRig(t, dispatch.Options{})
	status := func(method, path, body string, headers ...string) int {
		code, _ := r.do(t.Context(), method, path, body, headers...)
		return code
	}
	for range 20 {
		for _, path := range []string{"/mcp/", "/v1/dispatch", "/metrics", "/openapi.json", "/elsewhere"} {
			assert.Equal(t, 401, status("POST", path, "{}", "X-API-Key", ""))
		}
	}
	rows := 0
	require.NoError(t, r.store.Events(t.Context(), dispatch.EventFilter{}, func(*dispatch.Event) error { rows++; return nil }))
	assert.Less(t, rows, 20)

	const good = `{"target":"echo","payload":""}`
	assert.Equal(t, 200, status("GET", "/healthz", "", "X-API-Key", ""))
	assert.Equal(t, 200, status("GET", "/schemas/dispatch-request.schema.json", ""))
	assert.Equal(t, 403, status("POST", "/v1/dispatch", good, "Origin", "https://site.example"))
	assert.Equal(t, 403, status("POST", "/v1/dispatch", good, "Authorization", "Basic abc"))
	assert.Equal(t, 400, status("POST", "/v1/dispatch", `{"target":"echo","payload":"","target":"x"}`))
	assert.Contains(t, []int{413, 0}, status("POST", "/v1/dispatch", good+strings.Repeat(" ", dispatch.MaxBytes)), "the server may hang up first")
	assert.Zero(t, r.forwards.Load())
	_, answer := r.do(t.Context(), "POST", "/v1/dispatch", good, "X-SBD-Depth", "3", "X-SBD-Path", "echo")
	assert.Contains(t, answer, `"depth":0`)
}

func TestMCPTools(t *testing.T) {
	t.Parallel()
	r := newRig(t, dispatch.Options{})
	r.card("hidden", "/", dispatch.Card{})
	r.card("slow", "/hang", dispatch.Card{Timeout: 6 * time.Second})
	require.NoError(t, r.store.PutRule(t.Context(), dispatch.Rule{Caller: "*", Target: "hidden", Deny: true}))
	const progress = `,"_meta":{"progressToken":"p"}`

	for _, arguments := range []string{`{"target":"echo","payload":"é\"<\n"}`, `{"target":"hidden","payload":"","intent":null}`} {
		direct, _ := r.call("dispatch", arguments, "")
		bySDK, _ := r.call("dispatch", arguments, progress)
		for _, result := range []map[string]any{direct, bySDK} {
			require.Contains(t, result, "decision")
			result["decision"], result["event_id"] = nil, nil
		}
		assert.Equal(t, bySDK, direct)
	}
	_, raw := r.call("dispatch", `{"target":"hidden","target":"echo","payload":""}`, "")
	assert.Contains(t, raw, `"isError":true`)
	_, raw = r.call("agents", "{}", "")
	assert.Contains(t, raw, `"agent_id":"echo"`)
	assert.NotContains(t, raw, "hidden")
	assert.NotContains(t, raw, r.agent)
	_, raw = r.call("health", "{}", "")
	assert.Contains(t, raw, `"by_decision":{"denied:policy":2,"explicit":2}`)
	_, raw = r.call("dispatch", `{"target":"slow","payload":""}`, progress)
	assert.Contains(t, raw, "notifications/progress")
}

func TestACallbackTakesOnlyItsTokenAndClosesWithItsDispatch(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	channel := httptest.NewServer(server.Callback(ctx, newRig(t, dispatch.Options{}).board, dispatch.Origin{Caller: dispatch.Caller{ID: "agent:a"}, Token: "mine"}))
	defer channel.Close()
	caller := func(token string) string {
		answer, _, _ := sbdtest.Post(channel.URL, "", token, to("echo"))
		return answer.Decision.Caller
	}
	assert.Equal(t, []string{"agent:a", "", ""}, []string{caller("mine"), caller(""), caller("other")})
	cancel()
	assert.Empty(t, caller("mine"))
}
