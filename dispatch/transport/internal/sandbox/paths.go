package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// resolve follows every link in a path. It returns "" if there is no such file.
func resolve(path string) string {
	if path == "" {
		return ""
	}
	target, _ := filepath.EvalSymlinks(path)
	return target
}

// within reports whether a path is a folder, or lies beneath it.
func within(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// steps returns every entry that the kernel looks up on the way to a path,
// links included. Whoever can replace one of them decides where it leads.
func steps(path string) (entries []string) {
	const maxSteps = 1024 // ends a cycle of links
	at, rest := "/", strings.Split(path, "/")
	for len(rest) > 0 && len(entries) < maxSteps {
		next := filepath.Join(at, rest[0])
		entries, rest = append(entries, next), rest[1:]
		target, err := os.Readlink(next)
		if err != nil {
			at = next
			continue
		}
		if rest = append(strings.Split(target, "/"), rest...); filepath.IsAbs(target) {
			at = "/"
		}
	}
	return entries
}

// passesThrough reports whether the way to a path uses an entry inside a folder.
func passesThrough(path, folder string) bool {
	return slices.ContainsFunc(steps(path), func(entry string) bool { return entry != folder && within(entry, folder) })
}
