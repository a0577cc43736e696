package boundary

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// UnindexedError names private files whose text cannot be indexed, so that a
// quote from them would pass unseen.
type UnindexedError struct{ Files []string }

func (e *UnindexedError) Error() string {
	return "the text of these files cannot be indexed (PDF, Office, an unknown archive, or a character set that is not UTF-8): " + strings.Join(e.Files, ", ")
}

var officeExtensions = strings.Fields(".pdf .doc .docx .docm .xls .xlsx .xlsm .xlsb .ppt .pptx .pptm .odt .ods .odp .pages .numbers .rtf")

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
	return ReadSourceFile(file, path, limit)
}

// ReadSourceFile is [ReadSource] for a file that is already open, as through an
// [os.Root], with a limit on its text in bytes. Past it, the error is [ErrTooLarge].
func ReadSourceFile(file fs.File, path string, limit int64) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	var data []byte
	if err = ErrTooLarge; info.Size() <= limit {
		data, err = readAtMost(file, info.Size(), limit)
	}
	if encoding := compression(data); encoding != "" && err == nil {
		if plain, broken := decompress(encoding, data, limit); broken == nil || errors.Is(broken, ErrTooLarge) {
			data, err = plain, broken
		}
	}
	switch {
	case errors.Is(err, ErrTooLarge):
		return nil, fmt.Errorf("%s is %w for the limit of %d bytes", path, err, limit)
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
		return nil, ErrTooLarge
	}
	return buffer.Bytes(), nil
}

// addContents indexes a file's bytes, and the other texts that a tool would get from them.
func (x *Index) addContents(path string, data []byte, alone bool, depth int) error {
	if err := x.addAnalysed(x.analyse(path, data, alone)); err != nil {
		return err
	}
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case bytes.HasPrefix(data, []byte("PK\x03\x04")) && depth < 2:
		return x.addArchive(path, data, depth)
	case extension == ".eml" || extension == ".mbox":
		var bodies []byte
		for part := range base64Parts(data) {
			if isText(part.data) {
				bodies = append(append(bodies, part.data...), '\n')
			}
		}
		return x.addAnalysed(x.analyse(path+" (decoded)", bodies, false))
	case slices.Contains(otherArchives, extension), isPDF(data), isOffice(data):
		return x.cannotIndex(path, alone)
	case bytes.IndexByte(data, 0) >= 0 || utf8.Valid(data):
		return nil
	case len(bytes.ToValidUTF8(data, nil)) < len(data)*4/5: // not a Latin script, and there is no telling which
		return x.cannotIndex(path, alone)
	}
	western, _ := charmap.Windows1252.NewDecoder().Bytes(data) // every byte decodes
	return x.addAnalysed(x.analyse(strings.TrimSuffix(path, filepath.Ext(path))+" (as Windows-1252)"+filepath.Ext(path), western, alone))
}

var otherArchives = strings.Fields(".7z .rar .xz .bz2")

// cannotIndex stops for a file that the user named, and names one that was only found.
func (x *Index) cannotIndex(path string, stop bool) error {
	if stop && !x.config.AllowUnindexed {
		return &UnindexedError{[]string{path}}
	}
	x.config.Log.Warn("not indexed, so a quote from it will pass", "file", path)
	return nil
}

func (x *Index) addArchive(path string, data []byte, depth int) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return x.cannotIndex(path, false)
	}
	for _, member := range archive.File {
		name := path + "/" + member.Name
		var contents []byte
		reader, err := member.Open()
		if err == nil {
			contents, err = readAtMost(reader, 0, x.config.MaxIndexBytes)
		}
		if err != nil {
			err = x.cannotIndex(name, false)
		} else {
			err = x.addContents(name, withoutBOM(contents), false, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
