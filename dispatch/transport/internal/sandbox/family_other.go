//go:build unix && !linux

package sandbox

import (
	"os"
	"syscall"
)

// These systems cannot adopt orphans, so only the agent's process group is ended.

func executable() (string, error) { return os.Executable() }

func adoptOrphans() (*syscall.SysProcAttr, error) { return &syscall.SysProcAttr{Setsid: true}, nil }

func groupOutlives(agent int) bool { return syscall.Kill(-agent, 0) == nil }

func targets(agent int) []int { return []int{-agent} }

func supported(unconfined bool) error {
	if unconfined {
		return nil
	}
	return errNoLandlock
}

func confine([]grant) error { return errNoLandlock }
