package transport_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/transport"
)

// TestMain lets the test binary play an agent, one of its descendants, or a
// switchboard that is about to be killed.
func TestMain(m *testing.M) {
	switch os.Args[min(1, len(os.Args)-1)] {
	case "cli":
		script, _ := io.ReadAll(os.Stdin)
		play(string(script), func(text string) { fmt.Println(text) })
	case "acp":
		speakACP()
	case "linger":
		linger(os.Args[2])
	case "switchboard":
		_, _ = transport.New().Forward(context.Background(), spawnedWork(dispatch.CLI, os.Args[2], "fork\nhang"))
	default:
		os.Exit(m.Run())
	}
}

// linger leaves the session, ignores SIGTERM, and has a child that does the same.
func linger(generations string) {
	signal.Ignore(syscall.SIGTERM)
	if generations != "" {
		child := exec.Command(os.Args[0], "linger", generations[1:])
		child.Stdout, child.SysProcAttr = os.Stdout, &syscall.SysProcAttr{Setsid: true}
		_ = child.Start()
	} else {
		_ = os.WriteFile(os.Getenv("HOME")+"/forked", nil, 0o600)
	}
	time.Sleep(time.Minute)
}

// play follows a script of one step to a line, and asks no permission.
func play(script string, say func(string)) {
	try := func(err error) { say(map[bool]string{true: "done", false: "denied"}[err == nil]) }
	for line := range strings.Lines(script) {
		step, arg, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch arg = os.ExpandEnv(arg); step {
		case "read":
			_, err := os.ReadFile(arg)
			try(err)
		case "write":
			try(os.WriteFile(arg, []byte("changed"), 0o600))
		case "truncate":
			try(os.Truncate(arg, 0))
		case "remove":
			try(os.Remove(arg))
		case "link":
			try(os.Link(arg, os.Getenv("HOME")+"/link"))
		case "signal-warden":
			try(syscall.Kill(os.Getppid(), 0))
		case "env":
			say(strings.Join(os.Environ(), " "))
		case "config":
			config, _ := os.ReadFile(os.Args[len(os.Args)-1])
			say(string(config))
		case "call":
			say(callBack(os.Getenv("POSITIF_SELF_URL"), "Bearer "+os.Getenv("POSITIF_TOKEN")))
		case "fork":
			child := exec.Command(os.Args[0], "linger", "xx")
			child.Stdout, child.SysProcAttr = os.Stdout, &syscall.SysProcAttr{Setsid: true}
			_ = child.Start()
			await(func() bool { return exists(os.Getenv("HOME") + "/forked") })
		case "hang":
			signal.Ignore(syscall.SIGTERM)
			time.Sleep(time.Minute)
		case "flood":
			for {
				say(strings.Repeat("x", 1000))
			}
		case "noise":
			for {
				fmt.Print(strings.Repeat("log\n", 1000))
			}
		case "chatter":
			for range 5000 {
				say("")
			}
		case "complain":
			fmt.Fprintln(os.Stderr, strings.Repeat("x", 10_000)+"\n"+arg)
		case "exit":
			os.Exit(3)
		case "say":
			say(arg)
		default:
			say(strings.TrimSpace(line))
		}
	}
}

func callBack(url, authorization string) string {
	r, _ := http.NewRequest(http.MethodPost, url, nil)
	r.Header.Set("Authorization", authorization)
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return "unreachable"
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

// speakACP adds two steps: "ask PARAMS" says the client's answer, and "stop
// REASON" sets how the turn ends.
func speakACP() {
	type message struct {
		ID, Result json.RawMessage
		Method     string
		Params     struct {
			Prompt     []struct{ Text string }
			McpServers []struct {
				URL     string
				Headers []struct{ Value string }
			}
		}
	}
	in := json.NewDecoder(bufio.NewReader(os.Stdin))
	say := func(text string) {
		fmt.Printf(`{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":`+
			`{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":%q}}}}`+"\n", text+"\n")
	}
	fmt.Println("starting up\n{\"level\":\"info\",\"id\":1}")
	var session message
	for m := (message{}); in.Decode(&m) == nil; m = (message{}) {
		result := `{"protocolVersion":1}`
		switch m.Method {
		case "session/new":
			if os.Getenv("NO_HTTP") != "" && len(m.Params.McpServers) > 0 {
				fmt.Printf(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32602,"message":"stdio only"}}`+"\n", m.ID)
				continue
			}
			session, result = m, `{"sessionId":"s"}`
		case "session/prompt":
			result = `{"stopReason":"end_turn"}`
			for line := range strings.Lines(m.Params.Prompt[0].Text) {
				switch step, arg, _ := strings.Cut(strings.TrimSpace(line), " "); step {
				case "ask":
					fmt.Printf(`{"jsonrpc":"2.0","id":"q","method":"session/request_permission","params":%s}`+"\n", arg)
					var answer struct {
						Result struct {
							Outcome struct{ Outcome, OptionID string }
						}
					}
					_ = in.Decode(&answer)
					say(answer.Result.Outcome.Outcome + answer.Result.Outcome.OptionID)
				case "stop":
					result = fmt.Sprintf(`{"stopReason":%q}`, arg)
				case "call":
					say(callBack(session.Params.McpServers[0].URL, session.Params.McpServers[0].Headers[0].Value))
				default:
					play(line, say)
				}
			}
		}
		fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":%s}`+"\n", m.ID, result)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func await(condition func() bool) bool {
	for range 6000 {
		if condition() {
			return true
		}
		time.Sleep(5 * time.Millisecond)
	}
	return false
}
