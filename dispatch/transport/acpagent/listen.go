package acpagent

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"

	acp "github.com/coder/acp-go-sdk"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/transport/internal/work"
)

// Limits on one turn, besides that on its output.
const (
	maxLineBytes    = 10<<20 - 1 // what the SDK can read
	maxStreamBytes  = 256 << 20
	maxLines        = 2 << 20
	maxRequests     = 4096
	maxRequestBytes = 64 << 20 // in all; each is held until it is answered
)

// transcript is what an agent said.
type transcript struct {
	output  bytes.Buffer
	refusal string // the message of an error response, if that came last
	stop    acp.StopReason
	err     error // a limit that the agent passed
}

// message is the little that is needed to sort a line. It decides no permission.
type message struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id"`
	Method  string         `json:"method"`
	Error   *struct {
		Message string `json:"message"`
	} `json:"error"`
	Result struct {
		StopReason acp.StopReason `json:"stopReason"`
	} `json:"result"`
	Params struct {
		Update struct {
			Kind    string         `json:"sessionUpdate"`
			Content jsontext.Value `json:"content"`
		} `json:"update"`
	} `json:"params"`
}

var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// listen gathers the agent's messages, drops its log lines, and passes only
// requests and responses on. The SDK would queue notifications, and hang up on
// an agent that writes faster than they are handled.
func listen(w *dispatch.Work, agent io.Reader, sdk io.Writer) (t transcript) {
	var lines, streamBytes, requests, requestBytes int
	scanner := bufio.NewScanner(agent)
	scanner.Buffer(make([]byte, 64<<10), maxLineBytes)
	for t.err == nil && scanner.Scan() {
		line := bytes.TrimSpace(scanner.Bytes())
		lines, streamBytes = lines+1, streamBytes+len(scanner.Bytes())
		var m message
		if bytes.HasPrefix(line, []byte("{")) {
			// A member of another shape stops the decoder, but leaves a request
			// that must be answered.
			if _, wrongShape := errors.AsType[*json.SemanticError](json.Unmarshal(line, &m, lenient)); wrongShape {
				m.Version = "2.0"
			}
		}
		switch {
		case lines > maxLines || streamBytes > maxStreamBytes:
			t.err = work.Failed("it wrote more than the limit of %d lines or %d bytes", maxLines, maxStreamBytes)
		case m.Version != "2.0":
		case m.ID == nil && m.Method == acp.ClientMethodSessionUpdate:
			t.update(w, m.Params.Update.Kind, m.Params.Update.Content)
		case m.ID == nil:
		case requests >= maxRequests || requestBytes > maxRequestBytes:
			t.err = work.Failed("it made more than the limit of %d requests or %d bytes of them", maxRequests, maxRequestBytes)
		default:
			requests, requestBytes = requests+1, requestBytes+len(line)
			t.stop = cmp.Or(m.Result.StopReason, t.stop)
			if t.refusal = ""; m.Error != nil {
				t.refusal = m.Error.Message
			}
			if _, err := sdk.Write(append(bytes.Clone(line), '\n')); err != nil {
				return t
			}
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		t.err = work.TooLarge(maxLineBytes)
	}
	return t
}

func (t *transcript) update(w *dispatch.Work, kind string, content jsontext.Value) {
	switch kind {
	case "tool_call":
		w.ReportProgress("the agent is using a tool")
	case "agent_message_chunk":
		var block struct {
			Text string `json:"text"`
		}
		if json.Unmarshal(content, &block, lenient) == nil {
			t.output.WriteString(block.Text)
		}
		if t.output.Len() > work.Limit(w) {
			t.err = work.TooLarge(work.Limit(w))
		}
	}
}
