//go:build unix

package sandbox

import (
	"bufio"
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// Start runs the agent. After an error, none of the agent's code has run.
func Start(spec Spec) (*Process, error) {
	p, err := spec.plan()
	if err != nil {
		return nil, err
	}
	self, err := executable()
	if err != nil {
		return nil, err
	}
	var reads, writes [4]*os.File
	const stdin, stdout, orders, reports = 0, 1, 2, 3
	for i := range reads {
		if reads[i], writes[i], err = os.Pipe(); err != nil {
			closer(append(reads[:], writes[:]...)...)()
			return nil, err
		}
	}
	theirs := closer(reads[stdin], writes[stdout], reads[orders], writes[reports])
	defer theirs()
	process := &Process{
		Stdin: writes[stdin], Stdout: reads[stdout], done: make(chan struct{}),
		release: closer(writes[orders]),
		close:   closer(writes[stdin], reads[stdout], writes[orders], reads[reports]),
	}
	if p.Scratch, err = os.MkdirTemp(spec.Home, "sbd-tmp-"); err != nil {
		process.close()
		return nil, err
	}
	home := cmp.Or(spec.Home, p.Scratch)
	p.Dir, p.Env = cmp.Or(p.Dir, home), withDefault(withDefault(p.Env, "TMPDIR", p.Scratch), "HOME", home)
	process.Dir = p.Dir
	if spec.Home == "" {
		p.Grants = append(p.Grants, grant{resolve(home), write})
	}

	warden := &exec.Cmd{
		Path: self, Args: []string{wardenName}, Env: []string{},
		Stdin: reads[stdin], Stdout: writes[stdout], Stderr: spec.Stderr, WaitDelay: grace,
		ExtraFiles:  []*os.File{reads[orders], writes[reports]},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true}, // a signal to our group must not reach it
	}
	if err := warden.Start(); err != nil {
		process.close()
		return nil, errors.Join(err, os.Remove(p.Scratch))
	}
	theirs()
	sendErr := gob.NewEncoder(writes[orders]).Encode(p)
	report := bufio.NewReader(reads[reports])
	first, _ := report.ReadString('\n')
	go func() {
		defer close(process.done)
		status, _ := io.ReadAll(report)
		if err := warden.Wait(); err != nil {
			process.err = fmt.Errorf("the agent's warden ended early: %w", err)
		} else if len(status) > 0 {
			process.err = errors.New(string(status))
		}
	}()
	if first != started {
		process.Stop()
		return nil, fmt.Errorf("cannot start %s: %s", spec.Argv[0], cmp.Or(strings.TrimSpace(first), fmt.Sprint(errors.Join(sendErr, process.err))))
	}
	return process, nil
}
