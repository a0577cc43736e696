package peers

import (
	"bufio"
	"io"
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

// Listen starts a server that runs until the test ends, and returns the first
// loopback URL that it prints on standard error.
func Listen(t testing.TB, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	stderr, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the context's end has killed it
	address, said := regexp.MustCompile(`http://127\.0\.0\.1:\d+`), ""
	for lines := bufio.NewScanner(stderr); lines.Scan(); said += lines.Text() + "\n" {
		if url := address.FindString(lines.Text()); url != "" {
			go io.Copy(io.Discard, stderr) //nolint:errcheck // it only keeps the pipe from filling
			return url
		}
	}
	t.Fatalf("%s ended before it listened:\n%s", program, said)
	return ""
}
