package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var errNoLandlock = errors.New("this system cannot confine an agent, which needs Landlock from Linux 6.2 or later: " +
	"to run it with all of your own access, add the card with --unconfined")

type access int

const (
	list    access = iota // see the names in a folder
	read                  // and read and run files
	connect               // and use sockets
	write                 // and change anything
)

// grant allows access to a path that holds no link, and to all beneath it.
type grant struct {
	Path   string
	Access access
}

var system = map[access][]string{
	read: {
		"/bin", "/sbin", "/lib", "/lib32", "/lib64", "/usr", "/etc", "/etc/resolv.conf", "/nix/store",
		"/proc", "/sys/devices/system/cpu", "/sys/fs/cgroup", "/sys/kernel/mm", "/dev/random", "/dev/urandom",
	},
	connect: {"/run/systemd/resolve", "/run/nscd"}, // to look up names
	write:   {"/dev/null", "/dev/zero", "/dev/full"},
}

// grants lists what a confined agent may touch.
func (s Spec) grants(searchPath string) ([]grant, error) {
	writable := s.writable()
	for _, folder := range writable {
		for _, path := range slices.Concat([]string{s.Argv[0], s.Home, s.Workspace}, s.Read) {
			if passesThrough(path, folder) {
				return nil, fmt.Errorf("%s is inside %s, where the agent could replace it: move one of them", path, folder)
			}
		}
	}
	private, err := s.privatePaths()
	if err != nil {
		return nil, err
	}
	for _, folder := range writable {
		if i := slices.IndexFunc(private, func(path string) bool { return within(path, folder) }); i >= 0 {
			return nil, fmt.Errorf("the agent could change %s, which is private: give it a home and a workspace that do not hold it", private[i])
		}
	}
	program, err := programFiles(s.Argv, searchPath, writable)
	if err != nil {
		return nil, err
	}

	var grants []grant
	add := func(how access, paths ...string) {
		for _, path := range paths {
			if path = resolve(path); path != "" {
				grants = carve(grants, grant{path, how}, private)
			}
		}
	}
	for how, paths := range system {
		add(how, paths...)
	}
	add(read, slices.Concat(program, s.Read, []string{s.Workspace})...)
	add(write, s.Home)
	if s.Write {
		add(write, s.Workspace)
	}
	return grants, nil
}

// writable returns the folders that some run of the agent can change.
func (s Spec) writable() []string {
	folders := []string{resolve(s.Home)}
	if s.Write || s.EverWrite {
		folders = append(folders, resolve(s.Workspace))
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return folder == "" })
}

// privatePaths gives each private path as it is named and as it resolves. One
// that does not exist yet is kept private too.
func (s Spec) privatePaths() (paths []string, err error) {
	for _, path := range s.Private {
		if path == "" {
			continue
		}
		if path, err = filepath.Abs(path); err != nil {
			return nil, err
		}
		if folder := resolve(filepath.Dir(path)); folder != "" {
			paths = append(paths, filepath.Join(folder, filepath.Base(path)))
		}
		if target := resolve(path); target != "" {
			paths = append(paths, target)
		}
	}
	return paths, nil
}

// carve grants all of a path but what is private. Landlock can only allow, so
// a folder that holds something private is granted entry by entry.
func carve(grants []grant, g grant, private []string) []grant {
	holds := false
	for _, path := range private {
		rest, related := strings.CutPrefix(g.Path, path)
		if related && (rest == "" || (rest[0] == '.' || rest[0] == '-') && isFile(g.Path) && !strings.Contains(rest, "/")) {
			return grants
		}
		holds = holds || within(path, g.Path)
	}
	if !holds {
		return append(grants, g)
	}
	grants = append(grants, grant{g.Path, list})
	entries, _ := os.ReadDir(g.Path) // what cannot be listed is not granted
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 {
			grants = carve(grants, grant{filepath.Join(g.Path, entry.Name()), g.Access}, private)
		}
	}
	return grants
}
