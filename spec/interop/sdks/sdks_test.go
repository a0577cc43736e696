// Package sdks drives the official OpenAI and Anthropic SDKs through the proxy.
package sdks

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/spec/interop/peers"
)

const apiKey = "the-client's-own"

func TestConversation(t *testing.T) {
	python, program := peers.Python(t), peers.Command(t, "cmd/sovereignty")
	folder := t.TempDir()
	var text strings.Builder
	for i := range 200 {
		fmt.Fprintf(&text, "zebra%d \"owes\" Zoë %d\n", i*i, i*7919)
	}
	file := filepath.Join(folder, "ledger.txt")
	require.NoError(t, os.WriteFile(file, []byte(text.String()), 0o600))

	for _, sdk := range []string{"openai", "anthropic"} {
		converse := func(t *testing.T, mode string) (answers, bodies []string, reports string) {
			provider := &upstream{file: file}
			server := httptest.NewServer(provider)
			defer server.Close()
			reports = filepath.Join(t.TempDir(), "reports.jsonl")
			proxy := peers.Listen(t, program, "proxy", "--listen", "127.0.0.1:0", "--upstream", server.URL, "--private", folder, "--on-match", mode, "--reports", reports)
			t.Setenv("OPENAI_BASE_URL", proxy+"/v1")
			t.Setenv("ANTHROPIC_BASE_URL", proxy)
			t.Setenv("OPENAI_API_KEY", apiKey)
			t.Setenv("ANTHROPIC_API_KEY", apiKey)
			answers = peers.Ask[[]string](t, nil, python, "agent.py", sdk)
			written, err := os.ReadFile(reports)
			require.NoError(t, err)
			return answers, provider.bodies, string(written)
		}
		t.Run(sdk+"/withhold", func(t *testing.T) {
			answers, bodies, reports := converse(t, "withhold")
			assert.Equal(t, slices.Repeat([]string{"answer"}, 50), answers)
			require.Len(t, bodies, 52)
			assert.NotRegexp(t, "zebra|owes|iVBOR", strings.Join(bodies, ""))
			assert.Equal(t, 3, strings.Count(bodies[51], "Withheld by the local privacy boundary"), "two readings and a picture")
			assert.Equal(t, 52, strings.Count(reports, `"classification":"unknown"`))
		})
		t.Run(sdk+"/refuse", func(t *testing.T) {
			answers, bodies, _ := converse(t, "refuse")
			require.Len(t, answers, 3)
			assert.Regexp(t, "^BadRequestError: .*sent nothing: the request quotes private text.*ask the local lane", answers[2])
			assert.Len(t, bodies, 3)
		})
		t.Run(sdk+"/record", func(t *testing.T) {
			_, bodies, reports := converse(t, "record")
			assert.Contains(t, bodies[3], "zebra", "so the other two would have seen a leak")
			assert.Equal(t, 49, strings.Count(reports, `"classification":"raw"`))
		})
	}
}
