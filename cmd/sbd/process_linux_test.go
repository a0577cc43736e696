package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/internal/sbdtest"
	"github.com/sovereignty-go/protocol/internal/vectors"
)

func needLandlock(t *testing.T) {
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION); errno != 0 {
		t.Skip("this kernel has no Landlock")
	}
}

// open returns an installation in which a key reaches one agent.
func open(t *testing.T, agent http.HandlerFunc) (site *sbdtest.Site, key string) {
	t.Parallel()
	web := httptest.NewServer(agent)
	t.Cleanup(web.Close)
	site = sbdtest.New(t, "sbd")
	site.Run("card-add", "web", "--http", web.URL)
	site.Run("policy-add", "--caller", "*", "--target", "*")
	return site, site.Run("key-add", "ci")
}

// The guide's first command installs the program under test, and its last gives
// a coding agent the command that starts the server.
func TestTheFirstDispatchGuide(t *testing.T) {
	needLandlock(t)
	block := regexp.MustCompile("(?s)```sh\n(.*?)\n```").FindSubmatch(vectors.Read(t, "docs/first-dispatch.md"))[1]
	commands, env := strings.Split(string(block), "\n"), []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
	require.Len(t, commands, 5)
	require.Equal(t, "go install ./cmd/sbd", commands[0])
	_, serve, _ := strings.Cut(commands[4], " -- ")
	cmd := exec.Command("sh", "-ec", strings.Join(append(commands[1:4], "exec "+serve), "\n"))
	cmd.Env, cmd.Stderr = env, t.Output()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	require.NoError(t, err)
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "dispatch", Arguments: dispatch.Request{Target: "shout", Payload: "hello"}})
	require.NoError(t, err)
	assert.Contains(t, result.Content[0].(*mcp.TextContent).Text, `"result":"HELLO"`)
	assert.NoError(t, session.Close())
}

func TestASpawnedAgentCallsBackButCannotReadTheKeys(t *testing.T) {
	needLandlock(t)
	curl, err := exec.LookPath("curl")
	if err != nil {
		t.Skip("curl is not installed")
	}
	site, key := open(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "pong") })
	site.Run("card-add", "relay", "--workspace", filepath.Dir(site.DB), "--cli", `/bin/sh -c '
		for file in handoff.secret store.key audit.key sbd.db sbd.db-wal; do cat $file || echo closed; done
		for token in "" "$POSITIF_TOKEN"; do `+curl+` -s -H "Authorization: Bearer $token" -d "{\"target\":\"web\",\"payload\":\"\"}" "${POSITIF_SELF_URL%/mcp/}/v1/dispatch"; done'`)
	answer, _, err := sbdtest.Post(site.Serve().URL, key, "", dispatch.Request{Target: "relay", Provenance: "tainted"})
	require.NoError(t, err)
	assert.Regexp(t, `^(closed\n){5}.*unknown_caller.*\n.*"depth":1,"caller":"agent:relay","target":"web","provenance":"tainted".*"pong"`, answer.Output, answer.Decision.Message)
}

// A limit on the size of the server's files makes its writes fail as a full disk does.
func TestAFullDiskForwardsNothingUnrecorded(t *testing.T) {
	var forwards atomic.Int64
	site, key := open(t, func(http.ResponseWriter, *http.Request) { forwards.Add(1) })
	sbd := site.Serve()
	limit := func(bytes uint64) {
		require.NoError(t, unix.Prlimit(sbd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
	}
	send := func() dispatch.Reason {
		answer, _, err := sbdtest.Post(sbd.URL, key, "", dispatch.Request{Target: "web", Payload: "the merger closes on Friday"})
		require.NoError(t, err)
		return answer.Decision.Reason
	}
	limit(100_000)
	reasons := make(map[dispatch.Reason]int64)
	for range 60 {
		reasons[send()]++
	}
	assert.Equal(t, map[dispatch.Reason]int64{dispatch.Allowed: forwards.Load(), dispatch.StoreUnavailable: 60 - forwards.Load()}, reasons)
	limit(unix.RLIM_INFINITY)
	assert.Equal(t, dispatch.Allowed, send())
	require.NoError(t, sbd.Process.Kill())
	log, _ := sbd.Wait()
	assert.Contains(t, log, "could not be recorded")
	assert.NotContains(t, log, "merger")
	assert.EqualValues(t, forwards.Load(), strings.Count(site.Run("events", "--json", "--limit", "0"), `"kind":"forward"`))
	site.Run("audit-verify")
}

func TestStopping(t *testing.T) {
	for name, c := range map[string]struct {
		signal      syscall.Signal
		grace       string
		first, then dispatch.Reason
	}{
		"work ends within the grace period": {syscall.SIGTERM, "1m", dispatch.Allowed, dispatch.Allowed},
		"work outlasts it":                  {syscall.SIGTERM, "0s", dispatch.Interrupted, dispatch.Interrupted},
		"the server is killed":              {syscall.SIGKILL, "1m", "", dispatch.Interrupted},
	} {
		t.Run(name, func(t *testing.T) {
			servers := make(chan *sbdtest.Server, 1)
			site, key := open(t, func(http.ResponseWriter, *http.Request) {
				if !assert.Len(t, servers, 1, "the work was forwarded twice") {
					return
				}
				sbd := <-servers
				assert.NoError(t, sbd.Process.Signal(c.signal))
				for err := error(nil); err == nil; { // until it stops listening
					_, _, err = sbdtest.Post(sbd.URL, "", "", dispatch.Request{})
				}
				if c.first != dispatch.Allowed {
					_, _ = sbd.Wait()
				}
			})
			request, sbd := dispatch.Request{Target: "web", IdempotencyKey: "k"}, site.Serve("--grace", c.grace)
			servers <- sbd
			answer, _, _ := sbdtest.Post(sbd.URL, key, "", request)
			assert.Equal(t, c.first, answer.Decision.Reason)
			_, err := sbd.Wait()
			assert.Equal(t, c.signal == syscall.SIGTERM, err == nil)
			answer, _, _ = sbdtest.Post(site.Serve().URL, key, "", request)
			assert.Equal(t, c.then, answer.Decision.Reason)
			site.Run("audit-verify")
		})
	}
}
