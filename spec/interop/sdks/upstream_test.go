package sdks

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

// upstream stands in for both providers. Asked to read, it calls the read_file
// tool; otherwise it answers. It keeps every body that reaches it.
type upstream struct {
	file string

	mu     sync.Mutex
	bodies []string
}

func (u *upstream) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	u.mu.Lock()
	u.bodies = append(u.bodies, string(body))
	u.mu.Unlock()
	var request struct {
		Stream   bool
		Messages []json.RawMessage
	}
	if json.Unmarshal(body, &request) != nil || !strings.HasSuffix(r.Header.Get("Authorization")+r.Header.Get("X-Api-Key"), apiKey) {
		http.Error(w, "bad body or key", http.StatusUnauthorized)
		return
	}
	tool := bytes.Contains(request.Messages[len(request.Messages)-1], []byte("please read"))
	arguments := fmt.Sprintf(`{"path":%q}`, u.file)
	w.Header().Set("Content-Type", map[bool]string{true: "text/event-stream", false: "application/json"}[request.Stream])
	if r.URL.Path == "/v1/messages" {
		answerAsAnthropic(w, request.Stream, tool, arguments)
	} else {
		answerAsOpenAI(w, request.Stream, tool, arguments)
	}
}

func answerAsOpenAI(w http.ResponseWriter, stream, tool bool, arguments string) {
	message, reason := `{"role":"assistant","content":"answer"}`, "stop"
	if tool {
		message = fmt.Sprintf(`{"role":"assistant","tool_calls":[{"index":0,"id":"c","type":"function","function":{"name":"read_file","arguments":%q}}]}`, arguments)
		reason = "tool_calls"
	}
	if !stream {
		fmt.Fprintf(w, `{"id":"a","object":"chat.completion","created":1,"model":"m","choices":[{"index":0,"message":%s,"finish_reason":%q}]}`, message, reason)
		return
	}
	for _, choice := range []string{`"delta":` + message, fmt.Sprintf(`"delta":{},"finish_reason":%q`, reason)} {
		fmt.Fprintf(w, `data: {"id":"a","object":"chat.completion.chunk","created":1,"model":"m","choices":[{"index":0,%s}]}`+"\n\n", choice)
		w.(http.Flusher).Flush()
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func answerAsAnthropic(w http.ResponseWriter, stream, tool bool, arguments string) {
	const message = `{"id":"a","type":"message","role":"assistant","model":"m","content":[%s],"stop_reason":%s,"usage":{"input_tokens":1,"output_tokens":1}}`
	block, whole, empty, delta, reason := `{"type":"text","text":%s}`, `"answer"`, `""`, `{"type":"text_delta","text":"answer"}`, `"end_turn"`
	if tool {
		block, whole, empty, reason = `{"type":"tool_use","id":"c","name":"read_file","input":%s}`, arguments, "{}", `"tool_use"`
		delta = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%q}`, arguments)
	}
	if !stream {
		fmt.Fprintf(w, message, fmt.Sprintf(block, whole), reason)
		return
	}
	for _, event := range [][2]string{
		{"message_start", `,"message":` + fmt.Sprintf(message, "", "null")},
		{"content_block_start", `,"index":0,"content_block":` + fmt.Sprintf(block, empty)},
		{"content_block_delta", `,"index":0,"delta":` + delta},
		{"content_block_stop", `,"index":0`},
		{"message_delta", `,"delta":{"stop_reason":` + reason + `},"usage":{"output_tokens":1}`},
		{"message_stop", ""},
	} {
		fmt.Fprintf(w, "event: %[1]s\ndata: {\"type\":%[1]q%s}\n\n", event[0], event[1])
		w.(http.Flusher).Flush()
	}
}
