package boundary

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrTooLarge is the error for a text past a limit on its size.
var ErrTooLarge = errors.New("too large")

// compression names the encoding that data starts like, or is empty.
func compression(data []byte) string {
	switch {
	case bytes.HasPrefix(data, []byte("\x1f\x8b\x08")):
		return "gzip"
	case bytes.HasPrefix(data, []byte("\x28\xb5\x2f\xfd")):
		return "zstd"
	case len(data) > 2 && data[0] == 0x78 && (data[1] == 0x01 || data[1] == 0x9c || data[1] == 0xda):
		return "deflate"
	}
	return ""
}

// decompress undoes one HTTP content coding. Bytes after the end of the stream
// are an error, since they would leave unread.
func decompress(encoding string, data []byte, limit int64) (plain []byte, err error) {
	source := bytes.NewReader(data)
	var reader io.ReadCloser
	switch encoding {
	case "gzip", "x-gzip":
		reader, err = gzip.NewReader(source)
	case "deflate": // HTTP means zlib by this name, but some clients send it bare
		if reader, err = zlib.NewReader(source); err != nil {
			source.Reset(data)
			reader, err = flate.NewReader(source), nil
		}
	case "zstd":
		var decoder *zstd.Decoder
		if decoder, err = zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20)); err == nil {
			reader = decoder.IOReadCloser()
		}
	default:
		err = fmt.Errorf("unknown encoding %q", encoding)
	}
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	if plain, err = readAtMost(reader, 4*int64(len(data)), limit); err == nil && source.Len() > 0 {
		err = errors.New("bytes follow the compressed stream")
	}
	return plain, err
}

func withoutBOM(data []byte) []byte {
	if len(data) == 0 || data[0] < 0xef { // it has none, and needs no copy
		return data
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces what it cannot decode
	return text
}

func isPDF(data []byte) bool { return bytes.HasPrefix(data, []byte("%PDF-")) }

func isText(data []byte) bool {
	return bytes.IndexByte(data, 0) < 0 && utf8.Valid(data) && !isPDF(data)
}

// isMedia reports whether bytes that are not text start like a known kind of file.
func isMedia(data []byte) bool {
	kind := http.DetectContentType(data)
	// A bitmap's mark is two bytes, which any hash can start with.
	return kind != "application/octet-stream" && kind != "image/bmp" && !strings.HasPrefix(kind, "text/")
}
