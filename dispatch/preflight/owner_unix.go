//go:build unix

package preflight

import (
	"io/fs"
	"syscall"
)

func owner(info fs.FileInfo) (int, error) { return int(info.Sys().(*syscall.Stat_t).Uid), nil }
