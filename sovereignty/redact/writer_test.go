package redact_test

import (
	"bytes"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/internal/fakesecret"
)

func TestWriterPassesEachLineAtOnce(t *testing.T) {
	var output bytes.Buffer
	w := everything.NewWriter(&output, nil)
	_, err := io.WriteString(w, "one\npassword=abc")
	require.NoError(t, err)
	assert.Equal(t, "one\n", output.String())

	require.NoError(t, w.Close())
	require.NoError(t, w.Close())
	assert.Equal(t, "one\npassword=[REDACTED:credential]", output.String())
	_, err = io.WriteString(w, "late\n")
	assert.ErrorContains(t, err, "closed")
}

func TestWriterKeepsItsError(t *testing.T) {
	reader, broken := io.Pipe()
	require.NoError(t, reader.Close())
	w := everything.NewWriter(broken, nil)
	_, err := io.WriteString(w, "one\n")
	assert.ErrorIs(t, err, io.ErrClosedPipe)
	assert.ErrorIs(t, w.Close(), io.ErrClosedPipe)
}

func TestWriterOnLongLines(t *testing.T) {
	for name, text := range map[string]string{
		"secrets across every cut":     strings.Repeat(fakesecret.Expand(`«ghp_:36» password="a b c" 10.0.0.1 ok `), 12000) + "\nend",
		"one endless value":            "a password=" + strings.Repeat("a1", 400<<10) + "\r\nend 10.0.0.1",
		"a long line after a held one": "- value: abc123\n  name: DB_PASSWORD " + strings.Repeat("a 10.0.0.1 ", 40<<10) + "\n- value: x\n",
		"an endless last value":        "a password=" + strings.Repeat("a1", 400<<10),
	} {
		want := everything.Text(text)
		for _, size := range []int{7, 4099, len(text)} {
			got, findings := stream(t, everything, text, size)
			assert.True(t, want == got, "%s, in writes of %d", name, size)
			assert.Len(t, findings, strings.Count(want, "[REDACTED:"), name)
		}
	}
}

func TestWriterMemoryIsConstant(t *testing.T) {
	w, part := everything.NewWriter(io.Discard, nil), bytes.Repeat([]byte("words and 10.0.0.1 "), 50000)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range 32 {
		_, err := w.Write(part)
		require.NoError(t, err)
	}
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(16*len(part)))
}
