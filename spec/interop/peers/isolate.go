package peers

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

const isolated = "SOVEREIGNTY_ISOLATED"

// Isolate runs a top-level test or benchmark again in a network namespace that
// has only loopback, for a peer that would call its vendor. It returns true
// there, and false in the first run, which should then return. Install
// everything before calling it.
func Isolate(t testing.TB) bool {
	t.Helper()
	if os.Getenv(isolated) != "" {
		Run(t, nil, "ip", "link", "set", "lo", "up")
		return true
	}
	only := []string{"-test.v", "-test.run=^" + t.Name() + "$"}
	if _, ok := t.(*testing.B); ok {
		only = []string{"-test.run=^$", "-test.bench=^" + t.Name() + "$"}
	}
	cmd := exec.CommandContext(t.Context(), "unshare", append([]string{"--map-root-user", "--net", os.Args[0]}, only...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), isolated+"=1"), os.Stdout, os.Stderr
	require.NoError(t, cmd.Run())
	return false
}
