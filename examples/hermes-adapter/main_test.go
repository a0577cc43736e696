package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/sovereignty"
	"github.com/sovereignty-go/protocol/sovereignty/hermes"
)

func TestMain(m *testing.M) {
	if os.Getenv("RUN_ADAPTER") != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func adapter(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env = append(os.Environ(), "RUN_ADAPTER=1", "HERMES_ADAPTER_TOKEN=")
	return cmd
}

func TestDemoAndConvert(t *testing.T) {
	result := filepath.Join(t.TempDir(), "result.json")
	document, err := json.Marshal(triage(incident))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(result, append([]byte("\ufeff"), document...), 0o600))
	for _, args := range [][]string{{"-demo"}, {"-convert", result, "incident.log"}} {
		out, err := adapter(t, args...).Output()
		require.NoError(t, err)
		var report hermes.Report
		require.NoError(t, json.Unmarshal(out, &report))
		assert.Contains(t, string(report.Packet.LocalOutput), "19 errors")
		assert.Contains(t, string(report.Packet.ModelMetadata), "lane_model_map")
		assert.Equal(t, sovereignty.ClassSummary, report.Measured.Classification)
		assert.Equal(t, sovereignty.EffectsPendingReview, report.Telemetry.StatusFields.SideEffect)
		assert.Positive(t, report.Compatibility.Actual)
		assert.NotRegexp(t, `Harbor|127\.0\.0\.1|/srv/`, string(out))
	}
}

// model is never dialled.
var model = []string{"-model-url", "http://127.0.0.1:1", "-model", "m"}

func TestStandardInput(t *testing.T) {
	server := adapter(t, append(model, "-allow", t.TempDir())...)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	require.NoError(t, err)
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: hermes.ToolName, Arguments: hermes.Call{Path: "incident.log"}})
	require.NoError(t, err)
	assert.Equal(t, hermes.ErrNotAllowed.Error(), result.Content[0].(*mcp.TextContent).Text, "the working folder is not allowed")
	assert.NoError(t, session.Close())
}

func TestRefusalsNameNoPath(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "okonkwo", "absent")
	for says, args := range map[string][]string{
		"at least one allowed folder": nil,
		"allowed folder 1":            {"-allow", absent},
		"-key":                        {"-key", absent},
		"-policy":                     {"-policy", ""},
		"-telemetry":                  {"-telemetry", absent},
		"-convert":                    {"-convert", absent},
		"HERMES_ADAPTER_TOKEN":        {"-allow", ".", "-port", "0"},
	} {
		out, err := adapter(t, append(model, args...)...).CombinedOutput()
		require.Error(t, err)
		assert.Contains(t, string(out), says)
		assert.NotContains(t, string(out), "okonkwo")
	}
}
