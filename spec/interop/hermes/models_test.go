//go:build linux

package hermes_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// serveLocalModel listens where the guide expects Ollama. Like a careless
// model, it quotes the last line that it was given.
func serveLocalModel(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:11434")
	require.NoError(t, err)
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Messages []struct{ Content string } }
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&request))
		lines := strings.Split(strings.TrimSpace(request.Messages[1].Content), "\n")
		answer := fmt.Sprintf(`{"summary":%s,"proposals":[]}`, quote(summary+" "+lines[len(lines)-1]))
		fmt.Fprintf(w, `{"choices":[{"message":{"content":%s},"finish_reason":"stop"}],"usage":{"prompt_tokens":%d,"completion_tokens":30}}`,
			quote(answer), 200*len(request.Messages))
	})
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: mux}}
	server.Start()
	t.Cleanup(server.Close)
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text)
	return quoted
}

// A step is a tool call that the cloud model makes. tool is the end of the
// name under which the agent offers it.
type step struct{ tool, arguments string }

// A script is one agent's conversation with the cloud model.
type script struct {
	steps []step
	// results are the tool results in the latest request, as the cloud received them.
	results []string
}

// cloud stands for the model's API: chat completions for Hermes, and responses for Codex.
type cloud struct {
	t             *testing.T
	mu            sync.Mutex
	received      strings.Builder
	hermes, codex script
}

const lastWords = "The script has ended."

type tool struct {
	Name     string
	Function struct{ Name string }
	Tools    []tool // of a namespace
}

type cloudRequest struct {
	Stream   bool
	Tools    []tool
	Messages []struct {
		Role    string
		Content json.RawMessage
	}
	Input []struct {
		Type   string
		Output json.RawMessage
	}
}

func (c *cloud) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	body, _ := io.ReadAll(r.Body)
	fmt.Fprintln(&c.received, r.URL, r.Header, string(body))
	var request cloudRequest
	switch {
	case json.Unmarshal(body, &request) != nil:
		http.NotFound(w, r)
	case r.URL.Path == "/v1/chat/completions":
		assert.Equal(c.t, "Bearer "+apiKey, r.Header.Get("Authorization"))
		c.chat(w, request)
	case r.URL.Path == "/v1/responses":
		assert.Equal(c.t, "Bearer "+apiKey, r.Header.Get("Authorization"))
		c.respond(w, request)
	default:
		http.NotFound(w, r)
	}
}

// next finds the coming step's tool among those offered. With no name, the model has only words left.
func (c *cloud) next(s *script, offered []tool, results []string) (namespace, name string, arguments []byte) {
	if len(offered) == 0 { // a side task, such as a title for the session
		return "", "", nil
	}
	if s.results = results; len(results) >= len(s.steps) {
		return "", "", nil
	}
	step := s.steps[len(results)]
	var names []string
	for _, outer := range offered {
		if outer.Tools == nil {
			outer = tool{Tools: []tool{outer}}
		}
		for _, inner := range outer.Tools {
			name = inner.Name + inner.Function.Name
			if names = append(names, outer.Name+name); strings.HasSuffix(name, step.tool) {
				return outer.Name, name, quote(step.arguments)
			}
		}
	}
	c.t.Errorf("the agent offers no %s, only %v", step.tool, names)
	return "", "", nil
}

func (c *cloud) chat(w http.ResponseWriter, request cloudRequest) {
	var results []string
	for _, message := range request.Messages {
		if message.Role == "tool" {
			results = append(results, text(message.Content))
		}
	}
	message, finish := fmt.Sprintf(`{"role":"assistant","content":%q}`, lastWords), "stop"
	if _, name, arguments := c.next(&c.hermes, request.Tools, results); name != "" {
		finish, message = "tool_calls", fmt.Sprintf(
			`{"role":"assistant","tool_calls":[{"index":0,"id":"call_%d","type":"function","function":{"name":%q,"arguments":%s}}]}`, len(results), name, arguments)
	}
	const answer = `{"id":"chat","model":"gpt-4.1","choices":[{"index":0,%q:%s,"finish_reason":%q}]}`
	if request.Stream {
		stream(w, fmt.Sprintf(answer, "delta", message, finish), "[DONE]")
		return
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, answer, "message", message, finish)
}

func (c *cloud) respond(w http.ResponseWriter, request cloudRequest) {
	var results []string
	for _, item := range request.Input {
		if item.Type == "function_call_output" {
			results = append(results, text(item.Output))
		}
	}
	item := fmt.Sprintf(`{"type":"message","role":"assistant","content":[{"type":"output_text","text":%q}]}`, lastWords)
	if namespace, name, arguments := c.next(&c.codex, request.Tools, results); name != "" {
		if namespace != "" {
			namespace = fmt.Sprintf(`"namespace":%q,`, namespace)
		}
		item = fmt.Sprintf(`{"type":"function_call","call_id":"call_%d",%s"name":%q,"arguments":%s}`, len(results), namespace, name, arguments)
	}
	stream(w, `{"type":"response.output_item.done","item":`+item+`}`, `{"type":"response.completed","response":{"id":"response"}}`)
}

func stream(w http.ResponseWriter, events ...string) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		fmt.Fprintf(w, "data: %s\n\n", event)
	}
}

// text reads content that is a string or a list of parts.
func text(content json.RawMessage) (whole string) {
	var parts []struct{ Text string }
	if json.Unmarshal(content, &whole) != nil && json.Unmarshal(content, &parts) == nil {
		for _, part := range parts {
			whole += part.Text
		}
	}
	return whole
}
