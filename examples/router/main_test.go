package main

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheWholeFlow(t *testing.T) {
	out, err := exec.Command("go", "run", ".").CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Regexp(t, `(?s)rules stand in.*5 of them from export.*Exposure: summary.*verified.*cheap-cloud: privacy_gate_failed.*`+
		`denied \(out_of_scope\).*needs_approval.*so far: 0.*completed.*so far: 1.*replayed.*so far: 1.*verifies: allow.*4 of 5`, string(out))
	assert.NotRegexp(t, "Halvorsen|10.20|5521", string(out))
}
