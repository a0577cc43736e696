package cli

import (
	"bufio"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestJSONIsEscapedForATerminal(t *testing.T) {
	for terminal, want := range map[bool]string{true: `"\u001b\u009b\u202e"`, false: `"\u001b` + "\u009b\u202e\""} {
		var printed strings.Builder
		out := &Output{Stdout: bufio.NewWriter(&printed), terminal: terminal}
		require.NoError(t, out.JSON("\x1b\u009b\u202e"))
		require.NoError(t, out.Stdout.Flush())
		assert.Equal(t, want+"\n", printed.String())
	}
}
