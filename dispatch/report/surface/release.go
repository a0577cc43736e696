package surface

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
)

type releaseGate struct {
	heading
	OK bool `json:"ok"`
	// Authorized is always false: only a person can authorize a release.
	Authorized bool    `json:"releaseAuthorized"`
	Root       string  `json:"root"`
	Checks     []check `json:"checks"`
}

type check struct {
	ID     string `json:"id"`
	Status string `json:"status"` // PASS or FAIL
	Detail string `json:"detail"`
}

func (g releaseGate) Tables() []Table {
	t := newTable(g.Title+" of "+g.Root, "CHECK STATUS DETAIL", "")
	for _, c := range g.Checks {
		t.add(c.ID, Cell{c.Status, map[string]Tone{"PASS": Success, "FAIL": Danger}[c.Status]}, c.Detail)
	}
	return []Table{t, newTable("Not authorized", "", "This runs no tests, and only a person can authorize a release.")}
}

// releaseFiles are what a source tree must have to be released.
var releaseFiles = [][2]string{
	{"license", "LICENSE"}, {"readme", "README.md"}, {"changelog", "CHANGELOG.md"},
	{"spec", "SPEC.md"}, {"threat-model", "THREAT_MODEL.md"}, {"module", "go.mod"}, {"lockfile", "go.sum"},
}

func (from Source) release(_ context.Context, spec *Spec) error {
	gate := releaseGate{heading: titled("Release files"), OK: true, Root: cmp.Or(from.Root, ".")}
	if info, err := os.Stat(gate.Root); err != nil || !info.IsDir() {
		return cmp.Or(err, fmt.Errorf("%s is not a folder", gate.Root))
	}
	for _, file := range releaseFiles {
		c := check{file[0], "PASS", file[1] + " is there"}
		if info, err := os.Stat(filepath.Join(gate.Root, file[1])); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
			gate.OK, c.Status, c.Detail = false, "FAIL", file[1]+" is missing or empty"
		}
		gate.Checks = append(gate.Checks, c)
	}
	spec.add("release", "ReleaseGate", gate)
	return nil
}
