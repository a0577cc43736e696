// Package lane runs sovereignty prep against a real model behind real servers.
package lane

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/internal/strictjson"
	"github.com/sovereignty-go/protocol/sovereignty/lane"
	"github.com/sovereignty-go/protocol/spec/interop/peers"
)

const policy, incident = "testdata/policy.json", "testdata/incident.md"

// user has the command, a key and the Python reference.
type user struct{ command, python, key, url string }

func newUser(t *testing.T) user {
	u := user{command: peers.Command(t, "cmd/sovereignty"), python: peers.Python(t), key: filepath.Join(t.TempDir(), "k")}
	peers.Run(t, nil, u.command, "keygen", "--out", u.key, "--verifier", "laptop")
	return u
}

// prep returns a packet that has passed the policy, here and in the reference.
func (u user) prep(t *testing.T, args ...string) strictjson.Value {
	packet := peers.Run(t, nil, u.command, append([]string{"prep", "--model-url", u.url, "--model", "smollm2", "--key", u.key, "--policy", policy}, args...)...)
	assert.Contains(t, string(peers.Run(t, packet, u.command, "validate", "--policy", policy, "--keys", u.key+".jwks", "-")), `"verified"`)
	assert.Equal(t, "measured summary\n", string(peers.Run(t, packet, u.python, "reference.py", policy)))
	doc, err := strictjson.Parse(packet, strictjson.Limits{})
	require.NoError(t, err)
	t.Logf("%s %s", doc.Get("local_output").Raw(), doc.Get("side_effects").Raw())
	return doc
}

// refused returns what a command that must fail wrote.
func (u user) refused(t *testing.T, input []byte, args ...string) (stdout, stderr string) {
	var errs bytes.Buffer
	cmd := exec.CommandContext(t.Context(), u.command, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &errs
	out, _ := cmd.Output()
	require.Equal(t, 1, cmd.ProcessState.ExitCode(), "%s\n%s\n%s", input, out, &errs)
	return string(out), errs.String()
}

// longInput fits the context that prep assumes, and not the one that the servers have.
func (u user) longInput(t *testing.T) {
	var text strings.Builder
	for day := range 52 {
		fmt.Fprintf(&text, "On day %d the warehouse shipped %d boxes, and the night shift had no fault to report.\n", day+1, 200+day*7)
	}
	path := filepath.Join(t.TempDir(), "warehouse.txt")
	require.NoError(t, os.WriteFile(path, []byte(text.String()), 0o600))
	assert.Greater(t, u.prep(t, "--timeout", "20m", path).Get("model_metadata").Get("parts").Float(), 1.0)
}

func TestLlamaCpp(t *testing.T) {
	u := newUser(t)
	u.url = startLlamaCpp(t)
	for _, action := range lane.Actions() {
		t.Run(string(action), func(t *testing.T) {
			assert.Equal(t, string(action), u.prep(t, "--action", string(action), incident).Get("action").Str())
		})
	}

	t.Run("any change breaks the signature", func(t *testing.T) {
		packet, changes := u.prep(t, incident), 0
		for value := range packet.Walk() {
			if value.Len() == 0 {
				changes++
				changed := slices.Concat(packet.Raw()[:value.Offset()], another(value), packet.Raw()[value.Offset()+len(value.Raw()):])
				verdict, _ := u.refused(t, changed, "validate", "--keys", u.key+".jwks", "-")
				assert.Contains(t, verdict, `"bad_signature"`, value.Path())
			}
		}
		assert.Greater(t, changes, 25)
	})

	t.Run("too slow", func(t *testing.T) {
		stdout, stderr := u.refused(t, nil, "prep", "--model-url", u.url, "--model", "smollm2", "--timeout", "1ms", incident)
		assert.Empty(t, stdout)
		assert.Contains(t, stderr, `"last_failure_class":"timeout"`)
	})
}

// another returns a different value of the same type.
func another(value strictjson.Value) []byte {
	if value.Kind() == strictjson.String {
		text, _ := json.Marshal("x" + value.Str())
		return text
	}
	if value.Kind() == strictjson.Number {
		return fmt.Append(nil, value.Float()+1)
	}
	return []byte(map[string]string{"true": "false", "false": "true", "null": "0", "[]": `["x"]`, "{}": `{"x":1}`}[string(value.Raw())])
}

func TestOllama(t *testing.T) {
	u := newUser(t)
	var log string
	u.url, log = startOllama(t)
	t.Run("summarize", func(t *testing.T) { u.prep(t, incident) })

	t.Run("long input", func(t *testing.T) {
		u.longInput(t)
		logged, err := os.ReadFile(log)
		require.NoError(t, err)
		assert.Contains(t, string(logged), "truncating input prompt", "Ollama cut the first try")
	})

	t.Run("a remote model under a plain name", func(t *testing.T) {
		remote := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the remote host was reached") }))
		defer remote.Close()
		response, err := http.Post(u.url+"/api/create", "application/json",
			strings.NewReader(`{"model":"plain","from":"big","stream":false,"remote_host":"`+remote.URL+`"}`))
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		_, stderr := u.refused(t, nil, "prep", "--model-url", u.url, "--model", "plain", incident)
		assert.Contains(t, stderr, "on another machine")
	})

	t.Run("an unknown model", func(t *testing.T) {
		_, stderr := u.refused(t, nil, "prep", "--model-url", u.url, "--model", "absent", incident)
		assert.Contains(t, stderr, "check the model's name")
	})
}
