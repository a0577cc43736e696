package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/internal/vectors"
	"github.com/sovereignty-go/protocol/schemas"
)

// BenchmarkCommand times the built program as a whole process.
func BenchmarkCommand(b *testing.B) {
	folder := b.TempDir()
	program := filepath.Join(folder, "sovereignty.exe")
	out, err := exec.Command("go", "build", "-o", program, ".").CombinedOutput()
	require.NoError(b, err, "%s", out)
	run := func(name string, size int, args ...string) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				require.NoError(b, exec.Command(program, args...).Run())
			}
		})
	}
	run("version", 0, "version")
	run("schema", 0, "schema", "review-packet")

	var line bytes.Buffer
	require.NoError(b, json.Compact(&line, vectors.Example(b, schemas.ReviewPacket)))
	line.WriteByte('\n')
	for name, count := range map[string]int{"one": 1, "100000": 100_000} {
		file := filepath.Join(folder, name)
		require.NoError(b, os.WriteFile(file, bytes.Repeat(line.Bytes(), count), 0o600))
		size := count * line.Len()
		run("validate/"+name, size, "validate", file)
		run("redact/"+name, size, "redact", file)
		run("redact--mask/"+name, size, "redact", "--mask", file)
		run("redact--text/"+name, size, "redact", "--text", file)
	}
}
