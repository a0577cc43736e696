// Package mandate tests mandates against OpenSSH, jose and PyJWT.
package mandate

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/internal/jws"
	"github.com/sovereignty-go/protocol/keys"
	"github.com/sovereignty-go/protocol/spec/interop/peers"
)

type question struct {
	Root       jws.JWK  `json:"root"`
	Gate       jws.JWK  `json:"gate"`
	Audience   string   `json:"audience"`
	Call       string   `json:"call"`
	Approval   string   `json:"approval"`
	Revocation string   `json:"revocation"`
	Receipts   []string `json:"receipts"`
}

type answer struct {
	IDs   []string
	Error string
}

// printed is what the gate's commands print.
type printed struct {
	CallID              string `json:"call_id"`
	LinkID              string `json:"link_id"`
	Receipt, Revocation string
}

// keyInAgent makes me.pub, whose private half is only in an ssh-agent of the test's own.
func keyInAgent(t *testing.T) {
	socket, err := filepath.Abs("socket")
	require.NoError(t, err)
	t.Setenv("SSH_AUTH_SOCK", socket)
	agent := exec.CommandContext(t.Context(), "ssh-agent", "-D", "-a", socket)
	output, _ := agent.StdoutPipe()
	require.NoError(t, agent.Start())
	t.Cleanup(func() { _ = agent.Wait() })
	_, err = bufio.NewReader(output).ReadString('\n') // it prints once it listens
	require.NoError(t, err)
	peers.Run(t, nil, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "me@laptop", "-f", "me")
	peers.Run(t, nil, "ssh-add", "me")
	require.NoError(t, os.Remove("me"))
}

func publicKey(t *testing.T, path string) (string, jws.JWK) {
	line, err := os.ReadFile(path)
	require.NoError(t, err)
	key, err := keys.ParsePublic(line)
	require.NoError(t, err)
	return strings.TrimSpace(string(line)), jws.NewJWK(key)
}

func TestAgentSignsAndJOSELibrariesVerify(t *testing.T) {
	here, err := os.Getwd()
	require.NoError(t, err)
	verifiers := map[string]string{peers.Node(t): "verify.js", peers.Python(t): "verify.py"}
	program := peers.Command(t, "cmd/sovereignty")
	t.Chdir(t.TempDir())
	keyInAgent(t)
	// run saves a command's output in a file, and returns it.
	run := func(file, input, command string) string {
		output := peers.Run(t, []byte(input), program, strings.Fields(command)...)
		require.NoError(t, os.WriteFile(file, output, 0o600))
		return strings.TrimSpace(string(output))
	}
	gate := func(command string) (p printed) {
		require.NoError(t, json.Unmarshal([]byte(run("out", "", "mandate "+command+" --ledger db")), &p))
		return p
	}
	me, root := publicKey(t, "me.pub")
	const allow = `"allow":[{"effect_type":"pay","tool":"pay","payload":{"amount":{"decimal":[0.01,500]},"memo":{"any":true}}}]`

	run("out", "", "keygen --out agent")
	run("out", "", "keygen --out helper")
	run("parent", fmt.Sprintf(`{%s,"budgets":[{"sum":"/payload/amount","max":900,"window":"1d"}],"approvals":[{"by":[%q]}],"delegations":1}`, allow, me),
		"mandate grant --key me.pub --to agent.pub --aud bank -")
	run("child", "{"+allow+"}", "mandate attenuate --key agent --to helper.pub --mandate parent -")
	q := question{Root: root, Audience: "bank"}
	q.Call = run("call", `{"amount":12.50,"memo":"café ☕"}`, "mandate call --key helper --mandate child --tool pay -")
	q.Approval = run("approval", "", "mandate approve --key me.pub --yes call")
	allowed := gate("authorize --root me.pub --aud bank --approval approval call")
	q.Receipts = []string{allowed.Receipt, gate("settle " + allowed.CallID + " failed").Receipt}
	revoked := gate("revoke --key me.pub child")
	q.Revocation = revoked.Revocation
	_, q.Gate = publicKey(t, "db.key.pub")

	for interpreter, script := range verifiers {
		got := peers.Ask[answer](t, q, interpreter, filepath.Join(here, script))
		require.Len(t, got.IDs, 7, "%s: %s", script, got.Error)
		assert.Equal(t, []string{revoked.LinkID, allowed.CallID}, got.IDs[1:3], script)

		forged := q
		forged.Gate = q.Root
		assert.Contains(t, strings.ToLower(peers.Ask[answer](t, forged, interpreter, filepath.Join(here, script)).Error), "signature", script)
	}
}
