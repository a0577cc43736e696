// Package sbdtest runs the sbd program for tests and benchmarks.
package sbdtest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/dispatch"
)

// Site is an installation in a temporary folder.
type Site struct {
	t           testing.TB
	Program, DB string
}

// New runs "sbd init".
func New(t testing.TB, program string, flags ...string) *Site {
	s := &Site{t, program, filepath.Join(t.TempDir(), "sbd.db")}
	s.Run(append([]string{"init"}, flags...)...)
	return s
}

// Command returns a command of this installation.
func (s *Site) Command(args ...string) *exec.Cmd {
	return exec.Command(s.Program, append(args, "--db", s.DB)...)
}

// Run returns a command's output. A failure ends the test.
func (s *Site) Run(args ...string) string {
	s.t.Helper()
	var stderr bytes.Buffer
	cmd := s.Command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(s.t, err, "sbd %v: %s", args, &stderr)
	return strings.TrimSpace(string(out))
}

// Server is a running "sbd serve".
type Server struct {
	URL     string
	Process *os.Process
	// Wait returns what the server logged, once it has exited.
	Wait func() (string, error)
}

// Serve starts a server with key identity on a free port, until the test ends.
func (s *Site) Serve(flags ...string) *Server {
	s.t.Helper()
	cmd := s.Command(append([]string{"serve", "--identity", "key", "--port", "0", "--rate", "1e9", "--burst", "1000000"}, flags...)...)
	pipe, err := cmd.StderrPipe()
	require.NoError(s.t, err)
	require.NoError(s.t, cmd.Start())
	log := bufio.NewReader(pipe)
	first, _ := log.ReadString('\n')
	server := &Server{regexp.MustCompile(`https?://[^,]+`).FindString(first), cmd.Process, sync.OnceValues(func() (string, error) {
		rest, _ := io.ReadAll(log)
		return first + string(rest), cmd.Wait()
	})}
	go server.Wait() //nolint:errcheck // it keeps the pipe drained
	s.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_, _ = server.Wait()
	})
	require.NotEmpty(s.t, server.URL, first)
	return server
}

// Post sends a request to the REST interface under a base URL. The key and the
// token may be empty.
func Post(base, key, token string, request dispatch.Request) (answer dispatch.Answer, status int, err error) {
	body, _ := json.Marshal(request)
	r, err := http.NewRequest(http.MethodPost, base+"/v1/dispatch", bytes.NewReader(body))
	if err != nil {
		return answer, 0, err
	}
	if r.Header.Set("X-API-Key", key); token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return answer, 0, err
	}
	defer response.Body.Close()
	return answer, response.StatusCode, json.NewDecoder(response.Body).Decode(&answer)
}
