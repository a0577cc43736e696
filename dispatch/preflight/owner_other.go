//go:build !unix

package preflight

import (
	"errors"
	"io/fs"
)

func owner(fs.FileInfo) (int, error) {
	return 0, errors.New("who may use a file cannot be checked on this system")
}
