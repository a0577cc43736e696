package sandbox

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// programFiles returns what a command needs in order to run: its program, the
// files that its arguments name, its interpreter, and the libraries installed
// with each. Nothing that the agent can write is consulted, or one run could
// widen the next.
func programFiles(argv []string, searchPath string, writable []string) (paths []string, err error) {
	trusted := func(file string) bool {
		return filepath.IsAbs(file) && isFile(file) &&
			!slices.ContainsFunc(writable, func(folder string) bool { return passesThrough(file, folder) })
	}
	for _, file := range slices.Concat(argv, interpreters(argv[0], searchPath)) {
		if !trusted(file) {
			continue
		}
		if err := checkOwners(file); err != nil {
			return nil, err
		}
		paths = append(paths, file)
		for _, name := range []string{file, resolve(file)} {
			paths = append(paths, slices.DeleteFunc(libraries(name), func(path string) bool {
				return slices.ContainsFunc(writable, func(folder string) bool { return passesThrough(path, folder) })
			})...)
		}
	}
	return paths, nil
}

// interpreters reads a script's first line. With env, it names a second program.
func interpreters(script, searchPath string) []string {
	file, err := os.Open(script)
	if err != nil {
		return nil
	}
	defer file.Close()
	line, _ := bufio.NewReader(io.LimitReader(file, 256)).ReadString('\n')
	line, isScript := strings.CutPrefix(line, "#!")
	words := slices.DeleteFunc(strings.Fields(line), func(word string) bool { return word[0] == '-' })
	if !isScript || len(words) == 0 {
		return nil
	}
	if filepath.Base(words[0]) == "env" && len(words) > 1 {
		for _, folder := range filepath.SplitList(searchPath) {
			if program := filepath.Join(folder, words[1]); isFile(program) {
				return []string{words[0], program}
			}
		}
	}
	return words[:1]
}

// libraries knows two layouts: a package in node_modules, and bin beside lib,
// which is also that of a Python virtual environment.
func libraries(file string) []string {
	const modules = "/node_modules/"
	if before, _, found := strings.Cut(file, modules); found {
		return []string{before + strings.TrimSuffix(modules, "/")}
	}
	if bin := filepath.Dir(file); filepath.Base(bin) == "bin" {
		prefix := filepath.Dir(bin)
		return []string{filepath.Join(prefix, "lib"), filepath.Join(prefix, "lib64"), filepath.Join(prefix, "pyvenv.cfg")}
	}
	return nil
}
