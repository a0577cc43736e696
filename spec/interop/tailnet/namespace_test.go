//go:build linux

package tailnet_test

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

const insideVariable = "SOVEREIGNTY_IN_NAMESPACE"

// TestMain runs the tests again in a network namespace of their own: tsnet opens
// ports on every address, and must reach nothing outside.
func TestMain(m *testing.M) {
	run := enterNamespace
	if os.Getenv(insideVariable) != "" {
		run = raiseLoopback
	}
	if err := run(); err != nil {
		fmt.Println("tailnet tests, in a network namespace with only lo:", err)
		os.Exit(1)
	}
	if os.Getenv(insideVariable) != "" {
		os.Exit(m.Run())
	}
}

func enterNamespace() error {
	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Env = []string{insideVariable + "=1", "TMPDIR=" + os.TempDir(), "TS_NO_LOGS_NO_SUPPORT=true", "TS_DISABLE_PORTMAPPER=1", "TS_DISABLE_UPNP=1"}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	return cmd.Run()
}

func raiseLoopback() error {
	if all, err := net.Interfaces(); err != nil || len(all) != 1 || all[0].Name != "lo" {
		return errors.Join(err, fmt.Errorf("the namespace has these interfaces: %v", all))
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
