package sandbox

import (
	"errors"
	"fmt"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// minABI is the first Landlock that can stop a file from being truncated.
const minABI = 3

const (
	readRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	fileRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE |
		unix.LANDLOCK_ACCESS_FS_TRUNCATE | unix.LANDLOCK_ACCESS_FS_IOCTL_DEV | unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
)

var rights = map[access]uint64{
	list:    unix.LANDLOCK_ACCESS_FS_READ_DIR,
	read:    readRights,
	connect: readRights | unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX,
	write:   ^uint64(unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK),
}

func supported(unconfined bool) error {
	if abi, err := ll.LandlockGetABIVersion(); !unconfined && (err != nil || abi < minABI) {
		return errNoLandlock
	}
	return nil
}

// ruleset restricts all that a kernel can, but for the network.
func ruleset(abi int) ll.RulesetAttr {
	attr := ll.RulesetAttr{HandledAccessFS: unix.LANDLOCK_ACCESS_FS_TRUNCATE<<1 - 1}
	if abi >= 5 {
		attr.HandledAccessFS |= unix.LANDLOCK_ACCESS_FS_IOCTL_DEV
	}
	if abi >= 6 {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	if abi >= 9 {
		attr.HandledAccessFS |= unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	}
	return attr
}

// confine restricts the calling thread for good, and drops its capabilities.
func confine(grants []grant) error {
	abi, err := ll.LandlockGetABIVersion()
	if err != nil || abi < minABI {
		return errNoLandlock
	}
	attr := ruleset(abi)
	fd, err := ll.LandlockCreateRuleset(&attr, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	for _, g := range grants {
		if err := allow(fd, g.Path, rights[g.Access]&attr.HandledAccessFS); err != nil {
			return fmt.Errorf("%s: %w", g.Path, err)
		}
	}
	var none [2]unix.CapUserData
	return errors.Join(
		unix.CloseRange(3, ^uint(0), unix.CLOSE_RANGE_CLOEXEC), // Landlock does not see files that are open already
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
		unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]),
		ll.LandlockRestrictSelf(fd, 0),
	)
}

// allow follows no link: the path was resolved when it was checked, so a link
// in it now was put there since.
func allow(ruleset int, path string, rights uint64) error {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.EACCES) {
		return nil
	} else if err != nil {
		return err
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	return ll.LandlockAddPathBeneathRule(ruleset, &ll.PathBeneathAttr{AllowedAccess: rights, ParentFd: fd}, 0)
}
