package sovereignty_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/sovereignty-go/protocol/internal/vectors"
	"github.com/sovereignty-go/protocol/schemas"
	sov "github.com/sovereignty-go/protocol/sovereignty"
)

func loop(b *testing.B, name string, size int, call func() error) {
	b.Run(name, func(b *testing.B) {
		b.SetBytes(int64(size))
		b.ReportAllocs()
		for b.Loop() {
			if err := call(); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkPacket(b *testing.B) {
	policy := must(sov.Parse[sov.Policy](vectors.Example(b, schemas.Policy)))
	budget := sov.NewTracker(sov.Budget{MaxExposure: sov.ClassSummary, MaxProposals: new(int64(1e6))}, nil)
	for _, size := range []struct {
		name  string
		scale int
	}{{"1.5KB", 1}, {"1MB", 1000}} {
		packet := examplePacket(b)
		packet.LocalOutput = must(json.Marshal(map[string]string{"summary": strings.Repeat("The export job retries without a limit. ", 17*size.scale)}))
		for i := range 2*size.scale - 1 {
			packet.SideEffects = append(packet.SideEffects, packet.SideEffects[0])
			packet.SideEffects[i+1].EffectID = fmt.Sprint("more_", i)
		}
		data := must(packet.MarshalJSON())
		run := func(name string, call func() error) { loop(b, name+"/"+size.name, len(data), call) }
		run("schema", func() error { return schemas.Validate(schemas.ReviewPacket, data) })
		run("Check", func() error { return sov.Validator{}.Check(schemas.ReviewPacket, data).Err() })
		run("Check+policy+budget", func() error {
			return sov.Validator{Policy: &policy, Budget: budget}.Check(schemas.ReviewPacket, data).Err()
		})
		run("Parse", func() error { _, err := sov.Parse[sov.Packet](data); return err })
		run("Marshal", packet.Validate)
		run("NewPacket", func() error { _, err := sov.NewPacket(packet); return err })
	}
}

func BenchmarkParse(b *testing.B) {
	for name, decode := range vectors.Decoders {
		data := vectors.Example(b, name)
		loop(b, string(name), len(data), func() error { _, err := decode(data); return err })
	}
}

func BenchmarkDecide(b *testing.B) {
	example := must(sov.Parse[sov.BrokerDecision](vectors.Example(b, schemas.BrokerDecision)))
	for _, count := range []int{2, 2000} {
		backends := make([]sov.Backend, count)
		for i := range backends {
			backends[i] = example.Candidates[i%2].Backend
			backends[i].BackendID = fmt.Sprint("backend-", i)
		}
		loop(b, fmt.Sprint(count), 0, func() error { _, err := sov.Decide(example.BrokerRequest, backends); return err })
	}
}
