package redact

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"strconv"
	"strings"
	"testing"

	"github.com/sovereignty-go/protocol/internal/fakesecret"
)

const (
	logSample = `2026-03-01T12:00:27.123Z INFO request finished method=GET route=/v1/models status=200 duration=12.5ms bytes=5120
2026-03-01T12:00:27.456Z WARN upstream is slow, retrying attempt=2 run=123e4567-e89b-42d3-a456-426614174000
`
	jsonSample   = `{"id":"run-4711","model":"llama3.2:3b","usage":{"prompt_tokens":812,"total":1024},"message":{"role":"assistant","content":"The quarterly figures rose in every region but the north.\nCosts stayed level, and the board will meet again in May."},"ok":true}`
	sourceSample = `
// flush sends the pending rows and reports how many were written.
func (q *Queue) flush(ctx context.Context) (int, error) {
	for key, row := range q.pending {
		if err := q.store.Put(ctx, key, row); err != nil {
			return 0, fmt.Errorf("cannot store the row: %w", err)
		}
	}
	return len(q.pending), nil
}
`
)

var dirtySample = fakesecret.Expand("dial 10.0.0.7:5432 with «ghp_:36» from /home/dana/app.yaml")

// textMix is logs, JSON and source, with three findings in every 8 KB.
func textMix(size int) []byte {
	unit := strings.Repeat(logSample+jsonSample+sourceSample, 10) + dirtySample + "\n"
	return bytes.Repeat([]byte(unit), size/len(unit)+1)[:size]
}

func jsonMix(size int) []byte {
	unit := strings.Repeat(jsonSample+",", 32) + `"` + dirtySample + `",`
	if size < len(unit) {
		unit = jsonSample + ","
	}
	return []byte(`{"runs":[` + strings.Repeat(unit, size/len(unit)) + `0]}`)
}

func bench(b *testing.B, name string, input []byte, call func([]byte)) {
	b.Run(name, func(b *testing.B) {
		b.SetBytes(int64(len(input)))
		b.ReportAllocs()
		for b.Loop() {
			call(input)
		}
	})
}

func BenchmarkCalls(b *testing.B) {
	r := New(Options{})
	bench(b, "Find/11B", []byte("llama3.2:3b"), func(text []byte) { r.Find(text) })
	for name, size := range map[string]int{"1KB": 1 << 10, "1MB": 1 << 20} {
		text, w := string(textMix(size)), r.NewWriter(io.Discard, nil)
		bench(b, "Find/"+name, textMix(size), func(text []byte) { r.Find(text) })
		bench(b, "Text/"+name, textMix(size), func([]byte) { r.Text(text) })
		bench(b, "Writer/"+name, textMix(size), func(text []byte) { _, _ = w.Write(text) })
		bench(b, "Mask/"+name, jsonMix(size), func(doc []byte) { _, _, _ = r.Mask(doc) })
		bench(b, "MaskSource/"+name, []byte(strconv.Quote(strings.Repeat(sourceSample, size/len(sourceSample)))), func(doc []byte) { _, _, _ = r.Mask(doc) })
		bench(b, "Metadata/"+name, jsonMix(size), func(doc []byte) { _, _, _ = r.Metadata(doc) })
	}
	logger := slog.New(r.NewHandler(slog.NewJSONHandler(io.Discard, nil)))
	bench(b, "Handler", nil, func([]byte) { logger.Info("request finished", "route", "/v1/models", "status", 200) })
	bench(b, "Pointer", nil, func([]byte) { Pointer([]string{"model_metadata", "lanes", "0"}) })
	bench(b, "Tables", nil, func([]byte) { newEngine(Everything, nil) })
	bench(b, "ParseRules", []byte("[[rules]]\nid='a'\nregex='acme-[0-9]{8}'"), func(file []byte) { _, _ = ParseRules(file) })
}

// BenchmarkAwkward shows linear time: each input's rate is the same at both sizes.
func BenchmarkAwkward(b *testing.B) {
	r := New(Options{})
	for i, unit := range []string{
		"a", "token", "token=", "token=a(", "token: a,", `token="`, "token=[", "token:{a:", "sk-", "eyJ-", "eyJa.", "://", "a://b:", "/a", "/a/ B",
		`\`, "%25", "10.", "fd0:", ".lan", "bearer ", "Cookie: a=", "auth: key a", "&sig=", "<token>", " -u", `C:\`, "-----BEGIN PRIVATE KEY-", "'token':'',",
		"curl -u ", "mysql ", "curl-", "'token','", `"value":"`, "IDENTIFIED BY ", "--token ", "8Q~", "MT-", `C:\A `,
	} {
		for _, size := range []int{64 << 10, 512 << 10} {
			bench(b, fmt.Sprintf("%d/%dKB", i, size>>10), bytes.Repeat([]byte(unit), size/len(unit)), func(text []byte) { r.Find(text) })
		}
	}
	for _, size := range []int{64 << 10, 512 << 10} {
		doc := `{"` + strings.Repeat("n", size/2) + `":` + strings.Repeat("[", 120) + strings.Repeat(`"10.0.0.1",`, size/22) + "0" + strings.Repeat("]", 120) + "}"
		bench(b, fmt.Sprintf("long-name/%dKB", size>>10), []byte(doc), func(doc []byte) { _, _, _ = r.Mask(doc) })
	}
}
