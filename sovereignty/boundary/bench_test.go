package boundary_test

import (
	"fmt"
	"go/build"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/sovereignty/boundary"
)

// conversation returns an agent's request of about this size: real source
// files, with line numbers, as tool results.
func conversation(b *testing.B, size int) string {
	var turns []any
	for _, path := range must(filepath.Glob(filepath.Join(build.Default.GOROOT, "src/*/*/*.go"))) {
		text := numbered(string(must(os.ReadFile(path))), "%6d\t")
		text = strings.ToValidUTF8(text[:min(len(text), size, 20_000)], "")
		turns = append(turns, map[string]string{"type": "tool_result", "content": text})
		if size -= len(text); size <= 3 {
			break
		}
	}
	require.LessOrEqual(b, size, 3)
	return chat(turns)
}

func table(size int) string {
	var csv strings.Builder
	for i := 0; csv.Len() < size; i++ {
		fmt.Fprintf(&csv, "%d,Customer Name,user%x@example.org,+44 7%09d,2026-03-%02d,a note about the account\n", i, i*2654435761%(1<<32), i*7919, 1+i%28)
	}
	return csv.String()
}

var corpora = []struct {
	name string
	text func(size int) string
}{
	{"prose.txt", func(size int) string { return prose(1, size/46, latin) }},
	{"repetitive.log", func(size int) string {
		return repetitiveLog(size/88, "INFO scheduler heartbeat received from the primary worker pool, all queues healthy %d")
	}},
	{"table.csv", table},
}

func BenchmarkIndex(b *testing.B) {
	for _, corpus := range corpora {
		for _, megabytes := range []int{10, 100} {
			b.Run(fmt.Sprintf("%s/%dMB", corpus.name, megabytes), func(b *testing.B) {
				config := boundary.Config{Private: []string{folder(b, map[string]string{corpus.name: corpus.text(megabytes * 1e6)})}}
				b.SetBytes(int64(megabytes) * 1e6)
				var index *boundary.Index
				for b.Loop() {
					index = must(boundary.Open(config))
				}
				var memory runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&memory)
				b.ReportMetric(float64(memory.HeapAlloc)/1e6, "MB-held")
				_ = index.Close()
			})
		}
	}
}

func BenchmarkIndexGoSource(b *testing.B) {
	for b.Loop() {
		must(boundary.Open(boundary.Config{Private: []string{filepath.Join(build.Default.GOROOT, "src")}}))
	}
}

func observe(b *testing.B, name string, index *boundary.Index, body string) {
	b.Run(name, func(b *testing.B) {
		meter, data := boundary.NewMeter(index, boundary.MeterOptions{}), []byte(body)
		b.SetBytes(int64(len(body)))
		for b.Loop() {
			require.NoError(b, meter.ObserveBody(data))
		}
	})
}

func BenchmarkMeter(b *testing.B) {
	for _, megabytes := range []int{1, 100} {
		b.Run(fmt.Sprintf("source=%dMB", megabytes), func(b *testing.B) {
			index := private(b, map[string]string{"a.txt": prose(1, megabytes*1e6/46, latin), "b.env": "PASSWORD=x1y2z3a4b5c6"})
			for _, size := range []int{4e3, 4e5, 4e6} {
				observe(b, fmt.Sprintf("code=%dKB", size/1000), index, conversation(b, size))
			}
			observe(b, "prose=400KB", index, chat(prose(2, 8700, latin)))
			observe(b, "quoted=400KB", index, chat(prose(1, 8700, latin)))
		})
	}
}

func BenchmarkAwkward(b *testing.B) {
	for _, size := range []int{4e5, 4e6} {
		log := corpora[1].text(size)
		index := private(b, map[string]string{"a.log": log, "b.txt": strings.Repeat("a", size), "c.csv": table(size)})
		for name, content := range map[string]string{
			"log": numbered(log, "%d: "), "one-letter": strings.Repeat(strings.Repeat("a", 99)+"b ", size/100), "table": strings.ReplaceAll(table(size), "Name", ""),
			"percent": strings.Repeat("%25", size/3), "backslashes": strings.Repeat(`\`, size/2), "image": b64(png + noise(size)), "Chinese": prose(1, size/120, "的一是不了人我在有他"),
		} {
			observe(b, fmt.Sprintf("%s/%dKB", name, size/1000), index, chat(content))
		}
	}
}

func BenchmarkTransport(b *testing.B) {
	index := private(b, map[string]string{"a.txt": prose(1, 22_000, latin)})
	transport := &boundary.Transport{
		Meter: boundary.NewMeter(index, boundary.MeterOptions{}),
		Base:  roundTrip(func(*http.Request) (*http.Response, error) { return &http.Response{Body: http.NoBody}, nil }),
	}
	for name, body := range map[string]string{"4KB": conversation(b, 4e3), "400KB": conversation(b, 4e5), "400KB-withheld": chat(prose(1, 8700, latin))} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(body)))
			for b.Loop() {
				response, err := transport.RoundTrip(post(body))
				require.NoError(b, err)
				_ = response.Body.Close()
			}
		})
	}
}
