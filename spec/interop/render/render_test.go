// Package render_test gives every surface to @json-render/core.
package render_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/internal/sbdtest"
	"github.com/sovereignty-go/protocol/spec/interop/peers"
)

func TestSpecsAreValidAndHoldNoExpression(t *testing.T) {
	agent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "pong") }))
	defer agent.Close()
	site, backups := sbdtest.New(t, peers.Command(t, "cmd/sbd")), t.TempDir()
	var specs []json.RawMessage
	render := func() {
		for _, name := range []string{"command-center", "agents", "agent-detail", "audit", "audit-detail", "metrics", "retention", "release"} {
			specs = append(specs, json.RawMessage(site.Run("render", name, "--root", "../../..", "--backup-dir", backups)))
		}
	}
	render()
	site.Run("card-add", "web", "--http", agent.URL)
	site.Run("policy-add", "--caller", "*", "--target", "web")
	site.Run("dispatch", "--target", "web", "--intent", `{"$state":"/x"}`, "hi")
	require.Error(t, site.Command("dispatch", "--target", "$state", "hi").Run())
	site.Run("backup", "--output", backups)
	render()

	broken := json.RawMessage(`{"root":"a","elements":{"a":{"type":"T","props":{"x":{"$state":"/x"}},"children":["b"]}}}`)
	faults := peers.Ask[[][]string](t, append(specs, broken), peers.Node(t), "validate.js")
	require.Len(t, faults, 17)
	for i, spec := range specs {
		assert.Empty(t, faults[i], "%s", spec)
	}
	assert.Equal(t, []string{"missing_child", "expression"}, faults[16], "the checks can fail")
}
