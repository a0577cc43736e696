package boundary_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/sovereignty/boundary"
)

const latin = "abcdefghijklmnopqrstuvwxyz"

// prose returns lines of made-up words, different for each seed.
func prose(seed uint64, lines int, alphabet string) string {
	random, runes := rand.New(rand.NewPCG(seed, 0)), []rune(alphabet)
	var text strings.Builder
	for range lines {
		text.WriteString(strings.Repeat("  ", random.IntN(3)))
		for range 2 + random.IntN(10) {
			for range 2 + random.IntN(7) {
				text.WriteRune(runes[random.IntN(len(runes))])
			}
			text.WriteString([]string{" ", " ", " ", ", ", `" `, " <"}[random.IntN(6)])
		}
		text.WriteString("\n")
	}
	return text.String()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func quote(value any) string { return string(must(json.Marshal(value))) }

// ascii writes JSON as Python does, with \u for everything else.
func ascii(text string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < 128 {
			out.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}

func chat(content any) string {
	return `{"model":"gpt-5","messages":[{"role":"user","content":` + quote(content) + `}]}`
}

func numbered(text, format string) string {
	var out strings.Builder
	for i, line := range strings.Split(text, "\n") {
		fmt.Fprintf(&out, format+"%s\n", i+1, line)
	}
	return out.String()
}

func b64(data string) string { return base64.StdEncoding.EncodeToString([]byte(data)) }

func packed[W io.WriteCloser](open func(io.Writer) W, text string) string {
	var out bytes.Buffer
	w := open(&out)
	must(io.WriteString(w, text))
	_ = w.Close()
	return out.String()
}

func noise(size int) string {
	data := make([]byte, size)
	must(rand.NewChaCha8([32]byte{}).Read(data))
	return string(data)
}

var png = "\x89PNG\r\n\x1a\n" + noise(60)

func image(url string) map[string]any {
	return map[string]any{"type": "image_url", "image_url": map[string]string{"url": url}}
}

func folder(t testing.TB, files map[string]string) string {
	root := t.TempDir()
	for name, text := range files {
		write(t, filepath.Join(root, name), text)
	}
	return root
}

func write(t testing.TB, path, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func open(t testing.TB, config boundary.Config) *boundary.Index {
	index, err := boundary.Open(config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = index.Close() })
	return index
}

func private(t testing.TB, files map[string]string) *boundary.Index {
	return open(t, boundary.Config{Private: []string{folder(t, files)}})
}
