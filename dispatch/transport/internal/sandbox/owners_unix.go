//go:build unix

package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

func checkProgram(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Errorf("cannot find the card's command: %w", err)
	}
	if !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
		return fmt.Errorf("%s is not an executable file", path)
	}
	return checkOwners(path)
}

// checkOwners refuses a file that anyone but this user and root could change,
// or could replace by changing a folder or a link on the way to it.
func checkOwners(path string) error {
	for _, entry := range steps(path) {
		info, err := os.Lstat(entry)
		if err != nil {
			return err
		}
		stat, mode := info.Sys().(*syscall.Stat_t), info.Mode()
		switch {
		case stat.Uid != 0 && int(stat.Uid) != os.Geteuid():
			return fmt.Errorf("another user owns %s, and so could change the command: install it as this user or as root", entry)
		case mode&fs.ModeSymlink != 0, mode.IsDir() && mode&fs.ModeSticky != 0:
		case mode&0o002 != 0, mode&0o020 != 0 && !ownGroup(stat):
			return fmt.Errorf("other users can write to %s, and so could change the command: run `chmod go-w` on it", entry)
		}
	}
	return nil
}

// ownGroup reports whether a file's group is the one that many systems make
// for each user alone, under the user's name.
func ownGroup(stat *syscall.Stat_t) bool {
	owner, err := user.LookupId(strconv.Itoa(int(stat.Uid)))
	if err != nil || owner.Gid != strconv.Itoa(int(stat.Gid)) {
		return false
	}
	group, err := user.LookupGroupId(owner.Gid)
	return err == nil && group.Name == owner.Username
}
