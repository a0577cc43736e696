package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/internal/vectors"
)

func TestTheActGuide(t *testing.T) {
	needLandlock(t)
	folder := t.TempDir()
	out, err := exec.Command("go", "build", "-o", filepath.Join(folder, "bin", "sovereignty"), "../sovereignty").CombinedOutput()
	require.NoError(t, err, "%s", out)
	_, script, _ := strings.Cut(string(vectors.Read(t, "docs/act.md")), "```sh\n")
	script, _, _ = strings.Cut(script, "```")
	cmd := exec.Command("sh", "-ec", script+`
		sbd mandate-revoke "$(sbd mandate-list | awk 'NR == 2 { print $1 }')"
		sbd mandate-list
		sed -i s/fx_1/fx_2/ proposal.json
		sbd act proposal.json || echo "exit $?"
		sbd packet-policy "$1/policy.json" --keys "$1/verifier-keys.json"
		sbd packet-policy
		sbd act --effect fx_1 "$1/review-packet.json" || sbd audit-verify`, "sh", must(filepath.Abs("../../examples/contracts")))
	cmd.Dir, cmd.Env, cmd.Stderr = folder, []string{"PATH=" + filepath.Join(folder, "bin") + ":" + os.Getenv("PATH"), "HOME=" + folder}, t.Output()
	out, err = cmd.Output()
	require.NoError(t, err, "%s", out)
	assert.Regexp(t, `(?s)"needs_approval".*exit 3: .*"outcome":"completed".*Limit retries.*"execution_status":"executed".*"outcome":"replayed".*"left":"4"`+
		`.* revoked .*"reason":"revoked".*exit 1.*"policy_id":"team".*"reason":"out_of_scope"`, string(out))
}
