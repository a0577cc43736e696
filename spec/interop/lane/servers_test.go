package lane

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/spec/interop/peers"
)

const (
	serverContext = "1280" // far less than prep assumes by default
	threads       = "1"    // more of them spin on each other when the machine is busy
)

// conda installs one package from conda-forge, and returns one of its programs.
func conda(t *testing.T, spec, program string) string {
	return filepath.Join(peers.Cached(t, spec, func(folder string) {
		peers.Run(t, nil, "micromamba", "create", "--yes", "--quiet", "--prefix", folder, "--override-channels", "--channel", "conda-forge", spec)
	}), "bin", program)
}

// weights returns the model's GGUF file.
func weights(t *testing.T) string {
	script, err := os.ReadFile("convert.py")
	require.NoError(t, err)
	return filepath.Join(peers.Cached(t, string(script), func(folder string) {
		require.NoError(t, os.Mkdir(folder, 0o755))
		peers.Run(t, nil, peers.Python(t), "convert.py", filepath.Join(folder, "model.gguf"))
	}), "model.gguf")
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

// start runs a server until the test ends, and waits until a URL answers. It returns the server's log file.
func start(t *testing.T, ready, program string, args ...string) string {
	log, err := os.Create(filepath.Join(t.TempDir(), "server.log"))
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = log, log, 10*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // so that it stops its own children
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Wait(), log.Close() })
	require.Eventually(t, func() bool {
		response, err := http.Get(ready)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}, 2*time.Minute, 100*time.Millisecond, "%s did not start", program)
	return log.Name()
}

func startLlamaCpp(t *testing.T) (url string) {
	program, model, port := conda(t, "llama.cpp=9222=cpu*", "llama-server"), weights(t), freePort(t)
	url = "http://127.0.0.1:" + port
	start(t, url+"/health", program, "--model", model, "--host", "127.0.0.1", "--port", port, "--ctx-size", serverContext,
		"--threads", threads, "--parallel", "1", "--offline")
	return url
}

func startOllama(t *testing.T) (url, log string) {
	program, model, home := conda(t, "ollama=0.24.0=cpu*", "ollama"), weights(t), t.TempDir()
	url = "http://127.0.0.1:" + freePort(t)
	for name, value := range map[string]string{
		"HOME": home, "OLLAMA_MODELS": home, "OLLAMA_HOST": url, "OLLAMA_NO_CLOUD": "1", "OLLAMA_CONTEXT_LENGTH": serverContext,
	} {
		t.Setenv(name, value)
	}
	log = start(t, url, program, "serve")
	recipe := filepath.Join(home, "Modelfile")
	require.NoError(t, os.WriteFile(recipe, []byte("FROM "+model+"\nPARAMETER num_thread "+threads), 0o600))
	peers.Run(t, nil, program, "create", "smollm2", "--file", recipe)
	return url, log
}
