package acpagent

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/dispatch"
)

func FuzzAgentOutput(f *testing.F) {
	f.Add([]byte(`{"jsonrpc":"2.0","method":"session/update","params":{"update":{"sessionUpdate":"agent_message_chunk","content":{"text":"a\ud83d"}}}}`))
	f.Add([]byte("log\n" + `{"jsonrpc":"2.0","id":1,"error":{"message":"no"}}`))
	f.Add([]byte(`{"toolCall":{"kind":"read"},"options":[{"kind":"allow_once","optionId":"a"}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		w := &dispatch.Work{Card: &dispatch.Card{}, MaxOutput: 64, OnTool: func(d dispatch.ToolDecision) {
			require.True(t, !d.Allowed || d.Kind == "read" || d.Kind == "search" || d.Kind == "think" || d.Kind == "fetch")
		}}
		var passed bytes.Buffer
		heard := listen(w, bytes.NewReader(data), &passed)
		require.True(t, heard.err != nil || heard.output.Len() <= 64)
		require.LessOrEqual(t, passed.Len(), len(data)+1)
		_, refusal := (&gate{work: w, hide: strings.TrimSpace}).handle(t.Context(), "session/request_permission", data)
		require.Nil(t, refusal, "every request is answered")
	})
}
