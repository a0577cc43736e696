// Package gateway_test times MCP calls through sbd and through ToolHive, each
// with policy and audit, to one echo server. Run it with ./run.
package gateway_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/internal/sbdtest"
)

const clients = 16

var web = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}

// A route is one way to the echo tool.
type route struct {
	name, url, key string
	params         string // of tools/call, with %q for the payload
	process        *os.Process
}

func (r route) post(session, body string) (reply, newSession string, err error) {
	request, _ := http.NewRequest(http.MethodPost, r.url, strings.NewReader(body))
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		"Mcp-Protocol-Version": {"2025-11-25"}, "X-Api-Key": {r.key},
	}
	if session != "" {
		request.Header.Set("Mcp-Session-Id", session)
	}
	response, err := web.Do(request)
	if err != nil {
		return "", "", err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	return string(data), response.Header.Get("Mcp-Session-Id"), err
}

func (r route) connect() (session string, err error) {
	_, session, err = r.post("", `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`)
	if err == nil {
		_, _, err = r.post(session, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	}
	return session, err
}

func (r route) load(b *testing.B, payload string) {
	var (
		all       sync.WaitGroup
		next      atomic.Int64
		latencies = make([]time.Duration, b.N)
		params    = fmt.Sprintf(r.params, payload)
		sessions  [clients]string
		err       error
	)
	for i := range sessions {
		sessions[i], err = r.connect()
		require.NoError(b, err)
	}
	b.ResetTimer()
	for _, session := range sessions {
		all.Go(func() {
			for i := next.Add(1); i <= int64(b.N); i = next.Add(1) {
				start := time.Now()
				reply, _, err := r.post(session, fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":%s}`, i, params))
				if latencies[i-1] = time.Since(start); err != nil || !strings.Contains(reply, "echoed "+payload) {
					b.Errorf("%v: %.300s", err, reply)
					return
				}
			}
		})
	}
	all.Wait()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "calls/s")
	slices.Sort(latencies)
	b.ReportMetric(latencies[b.N/2].Seconds()*1000, "p50-ms")
	if r.process != nil {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.process.Pid))
		require.NoError(b, err)
		peak, _ := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
		b.ReportMetric(peak*1024/1e6, "peak-MB")
	}
}

func toolHive(b *testing.B, program, backend string) route {
	folder := b.TempDir()
	template, err := os.ReadFile("vmcp.yaml")
	require.NoError(b, err)
	config := filepath.Join(folder, "vmcp.yaml")
	require.NoError(b, os.WriteFile(config, []byte(strings.NewReplacer("${BACKEND}", backend, "${FOLDER}", folder).Replace(string(template))), 0o600))
	cmd := exec.CommandContext(b.Context(), program, "vmcp", "serve", "--config", config, "--port", "4483")
	cmd.Env = []string{"HOME=" + folder, "TOOLHIVE_SKIP_UPDATE_CHECK=true", "TOOLHIVE_USAGE_METRICS_ENABLED=false"}
	var log strings.Builder
	cmd.Stderr = &log
	require.NoError(b, cmd.Start())
	b.Cleanup(func() {
		if _ = cmd.Wait(); b.Failed() {
			b.Logf("%.2000s", &log)
		}
	})
	r := route{"toolhive", "http://127.0.0.1:4483/mcp", "", `{"name":"echo_echo","arguments":{"payload":%q}}`, cmd.Process}
	require.Eventually(b, func() bool { _, err := r.connect(); return err == nil }, 20*time.Second, 100*time.Millisecond)
	return r
}

func BenchmarkGateway(b *testing.B) {
	programs := os.Getenv("GATEWAY_PROGRAMS")
	if programs == "" {
		b.Skip("start it with ./run, which builds both programs and shuts out the network")
	}
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // the clients and the echo server share the cores
	type input struct {
		Payload string `json:"payload"`
	}
	echo := mcp.NewServer(&mcp.Implementation{Name: "echo", Version: "1"}, nil)
	mcp.AddTool(echo, &mcp.Tool{Name: "echo"}, func(_ context.Context, _ *mcp.CallToolRequest, in input) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "echoed " + in.Payload}}}, nil, nil
	})
	backend := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return echo }, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}))
	b.Cleanup(backend.Close)
	site := sbdtest.New(b, filepath.Join(programs, "sbd"))
	site.Run("card-add", "echo", "--mcp", backend.URL, "--tool", "echo")
	site.Run("policy-add", "--caller", "key:bench", "--target", "echo")
	key, sbd := site.Run("key-add", "bench"), site.Serve()
	routes := []route{
		{"direct", backend.URL, "", `{"name":"echo","arguments":{"payload":%q}}`, nil},
		{"sbd", sbd.URL + "/mcp/", key, `{"name":"dispatch","arguments":{"target":"echo","payload":%q}}`, sbd.Process},
		toolHive(b, filepath.Join(programs, "thv"), backend.URL),
	}
	for _, size := range []int{100, 64 << 10} {
		for _, r := range routes {
			b.Run(fmt.Sprintf("%d/%s", size, r.name), func(b *testing.B) { r.load(b, strings.Repeat("word ", size/5)) })
		}
	}
}
