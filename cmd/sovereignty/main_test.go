package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/sovereignty-go/protocol/internal/fakesecret"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"sovereignty": main}) }

// rewrite makes a script command that changes a file in place.
func rewrite(change func(text string, args []string) []byte) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), change(ts.ReadFile(args[0]), args[1:]), 0o600))
	}
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			return os.CopyFS(filepath.Join(env.WorkDir, "ex"), os.DirFS("../../examples/contracts"))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"secrets": rewrite(func(text string, _ []string) []byte { return []byte(fakesecret.Expand(text)) }),
			"replace": rewrite(func(text string, args []string) []byte { return []byte(strings.NewReplacer(args...).Replace(text)) }),
			"windows": rewrite(func(text string, _ []string) (out []byte) {
				for _, unit := range utf16.Encode([]rune("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"))) {
					out = append(out, byte(unit), byte(unit>>8))
				}
				return out
			}),
			// status N COMMAND... runs the program and checks its exit status.
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				got := 0
				if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("sovereignty", args[1:]...)); ok {
					got = exit.ExitCode()
				}
				if strconv.Itoa(got) != args[0] {
					ts.Fatalf("exit status %d, want %s", got, args[0])
				}
			},
		},
	})
}
