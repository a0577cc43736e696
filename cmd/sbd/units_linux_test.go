package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUnitsVerify(t *testing.T) {
	if _, err := exec.LookPath("systemd-analyze"); err != nil {
		t.Skip("systemd-analyze is not installed")
	}
	program, err := exec.LookPath("sbd")
	require.NoError(t, err)
	args, folder := []string{"verify"}, t.TempDir()
	for _, name := range []string{"sbd.service", "sbd-prune.service", "sbd-prune.timer"} {
		unit, err := os.ReadFile(filepath.Join("../../deploy", name))
		require.NoError(t, err)
		args = append(args, filepath.Join(folder, name))
		require.NoError(t, os.WriteFile(args[len(args)-1], []byte(strings.ReplaceAll(string(unit), "/usr/local/bin/sbd", program)), 0o644))
	}
	output, err := exec.Command("systemd-analyze", args...).CombinedOutput()
	assert.NoError(t, err, "%s", output)
	assert.NotContains(t, string(output), "sbd", "a setting that systemd ignores is only a warning")
}
