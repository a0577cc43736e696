package hermes

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/sovereignty-go/protocol/sovereignty/boundary"
	"github.com/sovereignty-go/protocol/sovereignty/lane"
)

// ErrNotAllowed is the error for a path that leads to no file in an allowed
// folder. It is the same whether or not there is such a file elsewhere.
var ErrNotAllowed = errors.New("there is no such file in the allowed folders; a symbolic link must be relative, and stay in its folder")

type folder struct {
	root *os.Root
	// spellings are its absolute path as given, and with links resolved.
	spellings []string
}

type folders []folder

func openFolders(paths []string) (opened folders, err error) {
	if len(paths) == 0 {
		return nil, errors.New("the adapter needs at least one allowed folder")
	}
	for i, path := range paths {
		next, err := openFolder(path)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("allowed folder %d: %w", i+1, withoutPath(err)), opened.close())
		}
		opened = append(opened, next)
	}
	return opened, nil
}

func openFolder(path string) (folder, error) {
	if path == "" { // an unset variable must not allow the working folder
		return folder{}, errors.New("its name is empty")
	}
	absolute, err := filepath.Abs(underHome(path))
	if err != nil {
		return folder{}, err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return folder{}, err
	}
	root, err := os.OpenRoot(resolved)
	return folder{root, []string{absolute, resolved}}, err
}

func (all folders) close() (err error) {
	for _, f := range all {
		err = errors.Join(err, f.root.Close())
	}
	return err
}

// underHome expands a leading ~/, since no shell stands between an agent and the adapter.
func underHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return home + path[1:]
	}
	return path
}

// open only proposes a name. That it stays in the folder is the root's doing,
// at the moment of opening, so no link can be swapped in after a check.
func (f folder) open(path string) (*os.File, error) {
	if filepath.IsAbs(path) {
		for _, spelling := range f.spellings {
			if name, err := filepath.Rel(spelling, path); err == nil && filepath.IsLocal(name) {
				path = name
				break
			}
		}
	}
	return f.root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a named pipe would wait for a writer
}

// read returns the text of the one regular file that a path names.
func (all folders) read(path string, limit int64) (lane.Input, error) {
	var files []*os.File
	var found []fs.FileInfo
	refusal := ErrNotAllowed
	for _, f := range all {
		file, err := f.open(underHome(path))
		if errors.Is(err, fs.ErrPermission) {
			refusal = errors.New("the adapter has no permission to read that path")
		}
		if err != nil {
			continue
		}
		defer file.Close()
		if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
			refusal = errors.New("the path is a folder or a special file; name one regular file")
		} else if !slices.ContainsFunc(found, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
			files, found = append(files, file), append(found, info)
		}
	}
	if len(files) == 0 {
		return lane.Input{}, refusal
	} else if len(files) > 1 {
		return lane.Input{}, errors.New("more than one allowed folder has a file of that name; give its absolute path")
	}

	text, err := boundary.ReadSourceFile(files[0], path, limit)
	if _, unindexed := errors.AsType[*boundary.UnindexedError](err); unindexed {
		err = errors.New("the file is a PDF or Office document; it must be saved as text first")
	} else if errors.Is(err, boundary.ErrTooLarge) {
		err = fmt.Errorf("the file is larger than the limit of %d bytes", limit)
	} else if err != nil {
		err = fmt.Errorf("the file cannot be read: %w", withoutPath(err))
	}
	return lane.Input{Name: filepath.Base(path), Text: text}, err
}

func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
