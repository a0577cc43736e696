package sandbox

import (
	"cmp"
	"os"
	"slices"
)

// ProgramSteps returns every file, link and folder on the way to a command's
// program, its interpreter and their library folders.
func ProgramSteps(argv []string, searchPath string) (entries []string, err error) {
	if err := checkProgram(argv[0]); err != nil {
		return nil, err
	}
	files, err := programFiles(argv, cmp.Or(searchPath, defaultPath), nil)
	for _, file := range files {
		if _, missing := os.Stat(file); missing == nil {
			entries = append(entries, steps(file)...)
		}
	}
	slices.Sort(entries)
	return slices.Compact(entries), err
}
