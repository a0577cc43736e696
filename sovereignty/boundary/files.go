package boundary

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// UnindexedError names private files whose text cannot be indexed, so that a
// quote from them would pass unseen.
type UnindexedError struct{ Files []string }

func (e *UnindexedError) Error() string {
	return "the text of PDF and Office files cannot be indexed: " + strings.Join(e.Files, ", ")
}

var officeExtensions = strings.Fields(".pdf .doc .docx .docm .xls .xlsx .xlsm .xlsb .ppt .pptx .pptm .odt .ods .odp .pages .numbers")

// ReadSource returns a private file's text as the index reads it: decompressed
// if it is gzip or zstd, and decoded if it has a byte order mark. A PDF or
// Office file gives an [*UnindexedError].
func ReadSource(path string) ([]byte, error) { return readSource(path, DefaultMaxIndexBytes) }

func readSource(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	var data []byte
	if err = errTooLarge; info.Size() <= limit {
		data, err = readAtMost(file, info.Size(), limit)
	}
	if encoding := compression(data); encoding != "" && err == nil {
		if plain, broken := decompress(encoding, data, limit); broken == nil || errors.Is(broken, errTooLarge) {
			data, err = plain, broken
		}
	}
	switch {
	case errors.Is(err, errTooLarge):
		return nil, fmt.Errorf("%s is larger than the index's limit of %d bytes", path, limit)
	case err != nil:
		return nil, err
	case isPDF(data), isOffice(data), slices.Contains(officeExtensions, strings.ToLower(filepath.Ext(path))) && len(data) > 0:
		return nil, &UnindexedError{[]string{path}}
	}
	return withoutBOM(data), nil
}

func isOffice(data []byte) bool {
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) && bytes.Contains(data[:min(len(data), 64)], []byte("[Content_Types].xml"))
}

// readAtMost reads everything, with room for the expected size.
func readAtMost(r io.Reader, expected, limit int64) ([]byte, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, min(max(expected, 0), limit)+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(r, limit+1)); err != nil {
		return buffer.Bytes(), err
	}
	if int64(buffer.Len()) > limit {
		return nil, errTooLarge
	}
	return buffer.Bytes(), nil
}

// A role is how the user named a path.
type role int

const (
	inFolder role = iota
	byItself
	valueList
	publicText
)

func (x *Index) load() error {
	if x.config.Watch {
		var err error
		if x.watcher, err = newWatcher(x); err != nil {
			return fmt.Errorf("watching the private paths: %w", err)
		}
	}
	var unindexed UnindexedError
	for _, group := range []struct {
		paths []string
		as    role
	}{{x.config.Public, publicText}, {x.config.Private, byItself}, {x.config.PrivateValues, valueList}} {
		for _, path := range group.paths {
			err := x.walk(path, group.as, make(map[string]bool), func(_ string, err error) error {
				if file, ok := errors.AsType[*UnindexedError](err); ok {
					unindexed.Files, err = append(unindexed.Files, file.Files...), nil
				}
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	if unindexed.Files != nil {
		return &unindexed
	}
	x.watcher.start()
	return nil
}

// walk indexes a file, or all the files under a folder, through symbolic
// links. It gives each outcome to done, and stops if done returns an error.
func (x *Index) walk(path string, as role, visited map[string]bool, done func(path string, err error) error) error {
	info, err := os.Stat(path)
	switch {
	case as == inFolder && (errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() && !info.Mode().IsRegular()):
		return done(path, nil) // gone, a dangling link, a socket or a pipe
	case err != nil:
		return done(path, err)
	case !info.IsDir():
		if as == inFolder && x.excluded(info) {
			return nil
		}
		return done(path, cmp.Or(x.watcher.followFile(path, as), x.addFile(path, as)))
	case as == valueList:
		return done(path, fmt.Errorf("%s is a folder, where a file of values is needed", path))
	case as == inFolder && info.Name() == ".git":
		// Its objects are compressed copies of the files, but a remote's URL can hold a password.
		return x.walk(filepath.Join(path, "config"), as, visited, done)
	}

	resolved, err := filepath.EvalSymlinks(path)
	if err == nil && visited[resolved] {
		return nil
	}
	visited[resolved] = true
	if as != publicText {
		// The watch comes before the listing, so that no file falls between them.
		as, err = inFolder, cmp.Or(err, x.watcher.followFolder(path))
	}
	entries, unlisted := os.ReadDir(path)
	if err := done(path, cmp.Or(err, unlisted)); err != nil {
		return err
	}
	for _, entry := range entries {
		if as == publicText && !entry.IsDir() && !entry.Type().IsRegular() {
			continue // a link out of a public folder must not make its target public
		}
		if err := x.walk(filepath.Join(path, entry.Name()), as, visited, done); err != nil {
			return err
		}
	}
	return nil
}

func (x *Index) excluded(file fs.FileInfo) bool {
	return slices.ContainsFunc(x.config.Exclude, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && os.SameFile(info, file)
	})
}

func (x *Index) addFile(path string, as role) error {
	text, err := readSource(path, x.config.MaxIndexBytes)
	_, unindexed := errors.AsType[*UnindexedError](err)
	switch {
	case unindexed && as == publicText, as == inFolder && errors.Is(err, fs.ErrNotExist):
		return nil
	case unindexed && x.config.AllowUnindexed:
		x.config.Log.Warn("not indexed, so a quote from it will pass", "file", path)
		return nil
	case err != nil:
		return err
	case as == publicText:
		return x.AddPublic(text)
	case as == valueList:
		return x.add(analyseValues(path, text), true)
	}
	return x.add(x.analyse(path, text, as == byItself), true)
}
