// Package sandbox runs an agent's program confined, and leaves no process
// behind. Start with [Start].
//
// Three processes take part. The caller starts a second copy of its own
// executable, the warden, and holds a pipe to it. The warden adopts every
// orphan below it, and ends them all when that pipe closes, which it does
// however the caller dies. It starts a third copy, which confines itself and
// then becomes the agent. So no thread of the caller or the warden ever shares
// the agent's Landlock domain, from where it could be signalled or traced.
package sandbox

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Spec describes one run of an agent.
type Spec struct {
	Argv []string // an absolute path and its arguments
	Env  []string // all of the environment, but for defaults for PATH, HOME and TMPDIR

	Stderr io.Writer // may be nil; it is written until Wait returns

	Home      string   // writable; "" is an empty folder that is removed afterwards
	Workspace string   // the working folder; "" is the home
	Read      []string // further files and folders that it may read
	Private   []string // never readable or writable, with their NAME.* and NAME-* siblings

	Write      bool // the workspace is writable in this run
	EverWrite  bool // the workspace is writable in some run
	Unconfined bool // no Landlock
}

const defaultPath = "/usr/local/bin:/usr/bin:/bin"

// plan is what the warden is told.
type plan struct {
	Argv, Env    []string
	Dir, Scratch string
	Confined     bool
	Grants       []grant
}

// Check reports why [Start] would refuse a spec, and starts nothing.
func Check(spec Spec) error {
	_, err := spec.plan()
	return err
}

func (s Spec) plan() (p plan, err error) {
	if err := supported(s.Unconfined); err != nil {
		return p, err
	}
	if len(s.Argv) == 0 {
		return p, errors.New("the card has no command")
	}
	for _, path := range slices.Concat([]string{s.Argv[0], s.Home, s.Workspace}, s.Read) {
		if path != "" && !filepath.IsAbs(path) {
			return p, fmt.Errorf("%s must be an absolute path", path)
		}
	}
	if err := checkProgram(s.Argv[0]); err != nil {
		return p, err
	}
	for _, folder := range []string{s.Home, s.Workspace} {
		if info, err := os.Stat(folder); folder != "" && (err != nil || !info.IsDir()) {
			return p, fmt.Errorf("%s is not a folder: create it, or change the card", folder)
		}
	}
	p = plan{Argv: s.Argv, Env: withDefault(s.Env, "PATH", defaultPath), Dir: s.Workspace, Confined: !s.Unconfined}
	if p.Confined {
		p.Grants, err = s.grants(lookup(p.Env, "PATH"))
	}
	return p, err
}

func lookup(env []string, name string) string {
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

func withDefault(env []string, name, value string) []string {
	if lookup(env, name) != "" {
		return env
	}
	return append([]string{name + "=" + value}, env...)
}

// Process is a running agent. Call Stop on every way out.
type Process struct {
	Stdin  io.WriteCloser
	Dir    string    // the working folder
	Stdout io.Reader // ends when the agent and all its descendants have

	release func() // asks the warden to end everything
	close   func()
	done    chan struct{}
	err     error
}

// Wait returns once the agent has exited and its descendants are gone. The
// error gives an exit status other than 0, and never the agent's own words.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Stop terminates, then kills, the agent and its descendants, waits until they
// are gone, and closes the pipes. It may be called more than once.
func (p *Process) Stop() {
	p.release()
	<-p.done
	p.close()
}

func closer(files ...*os.File) func() {
	return sync.OnceFunc(func() {
		for _, file := range files {
			file.Close()
		}
	})
}
