//go:build unix

package store

import (
	"os"
	"syscall"
)

// copyOwner gives a file that root made the owner of another, so that the
// service's own user can open it.
func copyOwner(path, model string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	info, err := os.Stat(model)
	if err != nil {
		return err
	}
	stat := info.Sys().(*syscall.Stat_t)
	return os.Lchown(path, int(stat.Uid), int(stat.Gid))
}
