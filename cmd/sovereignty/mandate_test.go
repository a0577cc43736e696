package main

import (
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/internal/sqldb/sqltest"
	"github.com/sovereignty-go/protocol/internal/vectors"
)

func runShell(t *testing.T, folder, script string, args ...string) (string, error) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands are written for a POSIX shell")
	}
	shell := exec.CommandContext(t.Context(), "sh", append([]string{"-ec", script, "sh"}, args...)...)
	shell.Dir = folder
	output, err := shell.CombinedOutput()
	return string(output), err
}

// TestFirstMandateGuide runs each sh block of the guide. A text block that
// follows is its output, in which … stands for anything. Only a block whose
// output shows an error may fail.
func TestFirstMandateGuide(t *testing.T) {
	folder := t.TempDir()
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?").FindAllStringSubmatch(string(vectors.Read(t, "docs/first-mandate.md")), -1)
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		script, shown := block[1], block[2]
		output, err := runShell(t, folder, script)
		require.Equal(t, strings.Contains(shown, "sovereignty: "), err != nil, "%s\n%s", script, output)
		if shown != "" {
			assert.Regexp(t, "(?s)^"+strings.ReplaceAll(regexp.QuoteMeta(shown), "…", ".*")+"$", output)
		}
	}
}

func TestMandateCommandsOnEachDatabase(t *testing.T) {
	sqltest.Each(t, func(t *testing.T, location string) {
		output, err := runShell(t, t.TempDir(), `
			sovereignty keygen --out me; sovereignty keygen --out agent
			echo '{"allow":[{"effect_type":"pay","tool":"pay","open":true}],"budgets":[{"sum":"/payload/n","max":10}]}' > scope
			sovereignty mandate grant --key me --to agent.pub --aud gate scope > m
			for i in 1 2 3 4 5 6; do
				echo '{"n":2.5}' | sovereignty mandate call --key agent --mandate m --tool pay - |
					sovereignty mandate authorize --ledger "$1" --gate-key gate --root me.pub --aud gate - > decision$i &
			done
			wait
			id=$(grep -h '"allow"' decision* | head -n 1 | cut -d '"' -f 12)
			sovereignty mandate settle --ledger "$1" --gate-key gate $id failed
			if sovereignty mandate settle --ledger "$1" --gate-key gate $id done; then exit 1; fi
			sovereignty mandate revoke --ledger "$1" --key me m
			sovereignty mandate audit --ledger "$1" --gate-key gate.pub --checkpoint decision1`, location)
		require.NoError(t, err, output)
		assert.Regexp(t, `(?s)outcome is final.*"receipts":7,"allowed":4,"denied":2,.*"unsettled":3,.*"left":"2.5",.*"revoked":true`, output)
	})
}
