//go:build unix

package sandbox

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"
)

// The names under which the executable is started again. Both copies read a
// plan from descriptor 3 and report on descriptor 4.
const (
	wardenName   = "sovereignty-warden"
	launcherName = "sovereignty-launcher"
)

// started is the warden's first report, unless the start failed.
const started = "\n"

// grace is the time between asking a process to end and killing it.
const grace = time.Second

// init takes over before main, so that an importer has no call to remember.
func init() {
	if len(os.Args) != 1 || os.Args[0] != wardenName && os.Args[0] != launcherName ||
		os.Getuid() != os.Geteuid() || os.Getgid() != os.Getegid() {
		return
	}
	runtime.LockOSThread() // confinement and the parent-death signal belong to a thread
	syscall.CloseOnExec(3)
	syscall.CloseOnExec(4)
	orders, reports := os.NewFile(3, "orders"), os.NewFile(4, "reports")
	var p plan
	err := gob.NewDecoder(orders).Decode(&p)
	switch {
	case err != nil:
	case os.Args[0] == wardenName:
		err = watch(p, orders, reports)
	default:
		err = launch(p)
	}
	if err != nil {
		fmt.Fprint(reports, err)
	}
	syscall.Exit(0)
}

// launch becomes the agent. It returns only if it cannot.
func launch(p plan) error {
	if err := os.Chdir(p.Dir); err != nil {
		return err
	}
	if p.Confined {
		if err := confine(p.Grants); err != nil {
			return fmt.Errorf("cannot confine the agent: %w", err)
		}
	}
	err := syscall.Exec(p.Argv[0], p.Argv, p.Env)
	if p.Confined && errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w: if its interpreter is outside the system's folders, let the card read that folder", err)
	}
	return err
}

// watch runs the agent until it exits or the orders end, and then ends every
// descendant. It returns how the agent ended.
func watch(p plan, orders io.Reader, reports io.Writer) error {
	defer removeAll(p.Scratch)
	stop, exits := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)
	signal.Notify(exits, syscall.SIGCHLD)
	go func() {
		_, _ = io.Copy(io.Discard, orders)
		stop <- syscall.SIGTERM
	}()
	agent, err := startLauncher(p)
	if err != nil {
		return err
	}
	fmt.Fprint(reports, started)
	os.Stdin.Close()
	os.Stdout.Close()

	f := family{agent: agent}
	for stopped := false; !stopped && f.reap() && f.status == nil; {
		select {
		case <-exits:
		case <-stop:
			stopped = true
		}
	}
	f.end(exits)
	switch {
	case f.status.Signaled():
		return fmt.Errorf("the agent was ended by a signal: %v", f.status.Signal())
	case f.status.ExitStatus() != 0:
		return fmt.Errorf("the agent exited with status %d", f.status.ExitStatus())
	}
	return nil
}

func startLauncher(p plan) (pid int, err error) {
	attributes, err := adoptOrphans()
	if err != nil {
		return 0, err
	}
	self, err := executable()
	if err != nil {
		return 0, err
	}
	orders, send, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	failure, reports, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	pid, err = syscall.ForkExec(self, []string{launcherName}, &syscall.ProcAttr{
		Files: []uintptr{0, 1, 2, orders.Fd(), reports.Fd()}, Sys: attributes,
	})
	closer(orders, reports)()
	defer closer(send, failure)()
	if err == nil {
		err = gob.NewEncoder(send).Encode(p)
	}
	if why, _ := io.ReadAll(failure); len(why) > 0 { // a successful exec closes the pipe
		err = errors.New(string(why))
		_, _ = syscall.Wait4(pid, nil, 0, nil)
	}
	return pid, err
}

// family is the agent and all that descend from it.
type family struct {
	agent  int
	status *syscall.WaitStatus // the agent's, once it has been reaped
}

// reap collects the dead, and reports whether any child is left.
func (f *family) reap() bool {
	for {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil); {
		case errors.Is(err, syscall.ECHILD):
			return false
		case pid == 0:
			return true
		case pid == f.agent:
			f.status = &status
		}
	}
}

// end signals children and their process groups until none is left. Deeper
// descendants become children as their parents die. A child's id cannot be
// reused before it is reaped, so no stranger is signalled.
func (f *family) end(exits <-chan os.Signal) {
	deadline := time.Now().Add(grace)
	asked := make(map[int]bool)
	for f.reap() || groupOutlives(f.agent) && time.Since(deadline) < grace {
		for _, target := range targets(f.agent) {
			if time.Now().After(deadline) {
				_ = syscall.Kill(target, syscall.SIGKILL)
			} else if !asked[target] {
				asked[target] = true
				_ = syscall.Kill(target, syscall.SIGTERM)
			}
		}
		select {
		case <-exits:
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// removeAll also removes folders that the agent has made read-only.
func removeAll(path string) {
	if os.RemoveAll(path) == nil {
		return
	}
	if info, err := os.Lstat(path); err != nil || !info.IsDir() {
		return
	}
	if root, err := os.OpenRoot(path); err == nil {
		defer root.Close()
		_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.IsDir() {
				_ = root.Chmod(name, 0o700)
			}
			return nil
		})
	}
	_ = os.RemoveAll(path)
}
