// Package litellm times the proxy beside LiteLLM's, on the same requests.
package litellm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/build"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/spec/interop/peers"
)

const completion = `{"id":"a","object":"chat.completion","created":1,"model":"m","choices":[{"index":0,"message":{"role":"assistant","content":"pong"},` +
	`"finish_reason":"stop"}],"usage":{"prompt_tokens":1,"completion_tokens":1,"total_tokens":2}}`

// conversation is Go source with line numbers, in messages of up to 8 KB.
func conversation(b *testing.B, size int) []byte {
	paths, _ := filepath.Glob(filepath.Join(build.Default.GOROOT, "src/go/types/[a-z]*.go"))
	var messages []map[string]string
	for _, path := range paths {
		source, err := os.ReadFile(path)
		require.NoError(b, err)
		var text strings.Builder
		for i, line := range strings.Split(string(source), "\n") {
			if text.Len() < min(size, 8000) {
				fmt.Fprintf(&text, "%6d\t%s\n", i+1, line)
			}
		}
		messages = append(messages, map[string]string{"role": "user", "content": text.String()})
		if size -= text.Len() * 9 / 8; size <= 0 { // escapes add about an eighth
			break
		}
	}
	body, _ := json.Marshal(map[string]any{"model": "m", "messages": messages})
	return body
}

func call(url string, body []byte) (time.Duration, error) {
	start := time.Now()
	response, err := http.Post(url+"/v1/chat/completions", "application/json", bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if answer, _ := io.ReadAll(response.Body); !bytes.Contains(answer, []byte(`"pong"`)) {
		return 0, fmt.Errorf("wrong answer: %.200s", answer)
	}
	return time.Since(start), nil
}

func BenchmarkAddedLatency(b *testing.B) {
	python, program := peers.Python(b), peers.Command(b, "cmd/sovereignty")
	if !peers.Isolate(b) {
		b.SkipNow()
	}
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); !bytes.Contains(body, []byte("Withheld")) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, completion)
		}
	}))
	defer upstream.Close()

	folder := b.TempDir()
	config := filepath.Join(folder, "config.yaml")
	require.NoError(b, os.WriteFile(config, fmt.Appendf(nil, "model_list: [{model_name: m, litellm_params: {model: openai/m, api_base: %q, api_key: none}}]", upstream.URL+"/v1"), 0o600))
	peer := exec.CommandContext(b.Context(), filepath.Join(filepath.Dir(python), "litellm"), "--config", config, "--host", "127.0.0.1", "--port", "4000", "--telemetry", "False")
	peer.Env = append(os.Environ(), "LITELLM_LOCAL_MODEL_COST_MAP=True", "LITELLM_LOG=ERROR")
	require.NoError(b, peer.Start())
	b.Cleanup(func() { _ = peer.Wait() })

	private := filepath.Join(build.Default.GOROOT, "src/encoding/xml")
	urls := []string{upstream.URL, "http://127.0.0.1:4000", peers.Listen(b, program, "proxy", "--listen", "127.0.0.1:0", "--upstream", upstream.URL,
		"--private", private, "--private", filepath.Join(build.Default.GOROOT, "doc/go_mem.html"), "--reports", filepath.Join(folder, "reports"))}
	require.Eventually(b, func() bool { _, err := call(urls[1], conversation(b, 100)); return err == nil }, 5*time.Minute, time.Second)

	for _, size := range []int{4e3, 4e5} {
		body := conversation(b, size)
		b.Run(fmt.Sprintf("%dKB", len(body)/1000), func(b *testing.B) {
			took := make([][]time.Duration, len(urls))
			for b.Loop() {
				for i, url := range urls { // in turn, so that all three meet the same noise
					one, err := call(url, body)
					require.NoError(b, err)
					took[i] = append(took[i], one)
					time.Sleep(2 * time.Millisecond) // LiteLLM logs after it has answered
				}
			}
			median := func(i int) float64 { return slices.Sorted(slices.Values(took[i]))[len(took[i])/2].Seconds() * 1000 }
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(1)-median(0), "litellm-ms")
			b.ReportMetric(median(2)-median(0), "ours-ms")
		})
	}
}
