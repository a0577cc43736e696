package main

import (
	"bufio"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/internal/sbdtest"
)

func TestEventsFollowsAHandoffAndDrawsItsTree(t *testing.T) {
	site := sbdtest.New(t, "sbd")
	sbd := site.Serve()
	for name, next := range map[string]string{"a": "b", "b": "a"} {
		key := site.Run("key-add", name)
		agent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			_, _, err := sbdtest.Post(sbd.URL, key, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), dispatch.Request{Target: next})
			assert.NoError(t, err)
		}))
		defer agent.Close()
		site.Run("card-add", name, "--http", agent.URL, "--identity", "key:"+name)
	}
	site.Run("policy-add", "--caller", "*", "--target", "*")

	follow := site.Command("events", "--follow", "--json", "--limit", "1")
	pipe, err := follow.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, follow.Start())
	defer func() { _, _ = follow.Process.Kill(), follow.Wait() }()
	lines := bufio.NewScanner(pipe)
	next := func() (e dispatch.Event) {
		require.True(t, lines.Scan())
		require.NoError(t, json.Unmarshal(lines.Bytes(), &e))
		return e
	}
	assert.Equal(t, dispatch.EventChange, next().Kind)
	site.Run("dispatch", "--target", "a", "hi")
	first := next()
	assert.Equal(t, dispatch.EventForward, first.Kind)

	assert.Regexp(t, `\na +local:.* completed .*\n└─ b +key:a .* completed .*\n   └─ a +key:b .* denied +loop_detected `,
		site.Run("events", "--trace", first.TraceID, "--tree"))
}
