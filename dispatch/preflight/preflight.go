// Package preflight checks that a machine is fit to run a switchboard as a
// service, as the user that it will run as.
//
// Start with [Run].
package preflight

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/transport"
)

// Result is one check of one subject.
type Result struct {
	Check   string `json:"check"`
	Subject string `json:"subject"`
	OK      bool   `json:"ok"`
	Problem string `json:"problem,omitempty"`
}

// Run checks that this user is not root; that the private paths, and each agent's
// home and secrets, are this user's alone; that each card could be used; and that
// only root can change an agent's program. It changes and starts nothing.
func Run(private []string, cards []*dispatch.Card, forwarder *transport.Forwarder) (results []Result) {
	add := func(check, subject string, err error) {
		r := Result{check, subject, err == nil, ""}
		if err != nil {
			r.Problem = err.Error()
		}
		results = append(results, r)
	}
	var asRoot error
	if os.Geteuid() == 0 {
		asRoot = errors.New("sbd and its agents would run as root: use an account of their own")
	}
	add("not_root", fmt.Sprint("uid ", os.Geteuid()), asRoot)
	for _, path := range private {
		add("private", path, checkPrivate(path))
	}
	for _, card := range cards {
		add("card", card.Name, forwarder.Check(card))
		for _, path := range append(slices.Sorted(maps.Values(card.SecretEnv)), card.Env["HOME"]) {
			if path != "" {
				add("private", path, checkPrivate(path))
			}
		}
		if card.Transport.Spawns() {
			add("program", card.Name, checkProgram(card))
		}
	}
	return results
}

func checkPrivate(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	switch uid, err := owner(info); {
	case err != nil:
		return err
	case uid != os.Geteuid():
		return fmt.Errorf("it belongs to uid %d, and not to this user", uid)
	case info.Mode().Perm()&0o077 != 0:
		return fmt.Errorf("its mode is %04o: run `chmod go-rwx` on it", info.Mode().Perm())
	}
	return nil
}

func checkProgram(card *dispatch.Card) error {
	paths, err := transport.ProgramPaths(card)
	if err != nil {
		return err
	}
	for _, path := range paths {
		info, err := os.Lstat(path)
		if err != nil {
			return err
		}
		switch uid, err := owner(info); {
		case err != nil:
			return err
		case uid != 0:
			return fmt.Errorf("%s belongs to uid %d, and not to root", path, uid)
		case info.Mode()&fs.ModeSymlink != 0, info.IsDir() && info.Mode()&fs.ModeSticky != 0:
		case info.Mode().Perm()&0o022 != 0:
			return fmt.Errorf("others than root can write to %s", path)
		}
	}
	return nil
}
