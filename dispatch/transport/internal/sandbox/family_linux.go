package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// executable names this program even after an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

// adoptOrphans makes this process the parent of any descendant that loses its
// own, and returns the attributes for the agent.
func adoptOrphans() (*syscall.SysProcAttr, error) {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
}

// groupOutlives is false: with no child left, no descendant is.
func groupOutlives(int) bool { return false }

// targets returns the process group of each child, negated as kill wants it.
// The agent has a session of its own, so these groups hold only descendants.
func targets(int) (groups []int) {
	for _, pid := range children() {
		if group, err := syscall.Getpgid(pid); err == nil && group > 1 {
			groups = append(groups, -group)
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

func children() (pids []int) {
	self := strconv.Itoa(os.Getpid())
	// The main thread started the agent, and is the one that orphans pass to.
	if list, err := os.ReadFile(fmt.Sprintf("/proc/self/task/%s/children", self)); err == nil && len(list) > 0 {
		for field := range bytes.FieldsSeq(list) {
			if pid, err := strconv.Atoi(string(field)); err == nil {
				pids = append(pids, pid)
			}
		}
		return pids
	}
	// Not every kernel is built with that file.
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		afterName := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
		if len(afterName) > 1 && string(afterName[1]) == self {
			pids = append(pids, pid)
		}
	}
	return pids
}
